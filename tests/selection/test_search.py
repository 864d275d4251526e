import numpy as np
import pytest

from textgraph.core.labels import Labels
from textgraph.selection.candidates import candidates
from textgraph.selection.search import fit_best


def fit(matrix, y, algorithm="auto"):
    options = candidates("any", True, algorithm, 0, 1)
    return fit_best(options, {"any": matrix}, Labels.of(y.tolist()), algorithm == "auto", 0)


def test_the_search_finds_the_only_classifier_that_can_tell_spreads_apart():
    y = np.arange(200) % 2
    matrix = np.random.default_rng(0).normal(size=(200, 5)) * (1 + 5 * y[:, None])
    assert fit(matrix, y).algorithm == "naive-bayes"
    named = fit(matrix, y, "svm")
    assert (named.algorithm, named.validated) == ("svm", None)


def test_noise_that_can_be_learnt_by_heart_validates_at_chance_and_gives_little_confidence():
    matrix = np.random.default_rng(0).normal(size=(400, 300))
    predictor = fit(matrix[:200], np.arange(200) % 2)
    assert predictor.validated == pytest.approx(0.5, abs=0.12)
    assert np.mean([own.confidence for own in predictor.predict(range(200), matrix[200:])]) < 0.65


def test_one_sample_a_class_is_fitted_without_a_figure():
    predictor = fit(np.eye(3), np.arange(3))
    assert predictor.validated is None
    assert [own.label for own in predictor.predict("xyz", np.eye(3))] == ["0", "1", "2"]
