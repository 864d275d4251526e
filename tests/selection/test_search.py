import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from textgraph.core.labels import Labels
from textgraph.selection.candidates import QUICK_ALGORITHMS, named, varied
from textgraph.selection.members import Member, merged
from textgraph.selection.predictor import Scores
from textgraph.selection.search import Search, View, fit_one


def view_of(matrix, name="any"):
    return View(name, lambda rows: matrix, "dense")


def fit(matrix, y):
    search = Search(Labels.of(y.tolist()), 0, 1)
    trials = search.run((view_of(matrix), [varied(name, "dense") for name in QUICK_ALGORITHMS[::-1]]))
    return search.conclude(search.choose(trials))


def predict(predictor, matrix):
    scores = Scores(predictor.logits(lambda name: matrix), np.ones(len(matrix), bool))
    return predictor.predict(range(len(matrix)), scores)


def test_the_search_finds_the_only_classifier_that_can_tell_spreads_apart():
    y = np.arange(200) % 2
    matrix = np.random.default_rng(0).normal(size=(200, 5)) * (1 + 5 * y[:, None])
    predictor = fit(matrix, y)
    assert "naive-bayes" in [member.algorithm for member in predictor.members]
    assert predictor.validation.accuracy > 0.95
    one = fit_one(view_of(matrix), named("svm", "dense"), Labels.of(y.tolist()), 0, 1)
    assert ([member.algorithm for member in one.members], one.validation) == (["svm"], None)


def test_noise_that_can_be_learnt_by_heart_validates_at_chance_and_gives_little_confidence():
    matrix = np.random.default_rng(0).normal(size=(400, 300))
    predictor = fit(matrix[:200], np.arange(200) % 2)
    assert predictor.validation.accuracy == pytest.approx(0.5, abs=0.12)
    assert np.mean([own.confidence for own in predict(predictor, matrix[200:])]) < 0.65


def test_one_sample_a_class_is_fitted_without_a_figure():
    predictor = fit(np.eye(3), np.arange(3))
    assert predictor.validation is None
    assert [own.label for own in predict(predictor, np.eye(3))] == ["0", "1", "2"]


def test_a_view_is_never_shown_the_labels_of_the_rows_that_it_is_tested_on():
    y = np.arange(100) % 2

    def cheating(rows):
        return np.where(np.isin(np.arange(100), rows), 2.0 * y - 1, 0)[:, None]

    search = Search(Labels.of(y.tolist()), 0, 1)
    choice = search.choose(search.run((View("cheat", cheating, "dense"), [varied("svm", "dense")])))
    assert search.validate(choice)[1].accuracy == pytest.approx(0.5, abs=0.1)


def test_a_view_must_earn_its_place():
    random, y = np.random.default_rng(0), np.arange(600) % 2
    strengths = {"first": 1, "useful": 1, "noise": 0}
    views = [
        view_of(random.normal(size=(600, 1)) + own * y[:, None], name) for name, own in strengths.items()
    ]
    search = Search(Labels.of(y.tolist()), 0, 1)
    choice = search.choose(search.run(*((view, [varied("logistic", "dense")]) for view in views)), 0.01)
    assert search.conclude(choice).shares == pytest.approx({"first": 0.5, "useful": 0.5}, abs=0.1)


@pytest.mark.parametrize("rows", [1, 80])
@pytest.mark.parametrize(("classes", "several"), [(2, False), (5, False), (5, True)])
def test_merged_bytes_give_the_classifiers_logits_to_within_rounding(classes, several, rows):
    random = np.random.default_rng(0)
    matrix = sparse.random_array((80, 50), density=0.2, format="csr", dtype=np.float32, rng=random)
    y = random.random((80, classes)) < 0.3 if several else np.arange(80) % classes
    members = [
        Member("words", name, named(name, "tfidf").classifier.fit(matrix, y), weight)
        for name, weight in zip(QUICK_ALGORITHMS, [0.3, 0.5, 2], strict=True)
    ]
    [one], some = merged(members, several), matrix[:rows]
    exact = sum(member.logits(some, several) for member in members)
    assert_allclose(one.logits(some, several), exact, atol=(some @ one.classifier.scales).max() / 2)


def test_trials_on_a_sample_keep_every_class_and_the_final_fit_sees_all():
    y = np.array([0, 1] * 200 + [2] * 3)
    search, seen = Search(Labels.of(y.tolist()), 0, 1, most_trained=20), []
    view = View("any", lambda rows: seen.append(rows) or np.eye(3)[y], "dense")
    search.conclude(search.choose(search.run((view, [varied("svm", "dense")]))))
    assert all(len(rows) <= 23 and set(y[rows]) == {0, 1, 2} for rows in seen[:-1])
    assert len(seen[-1]) == len(y)
