import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn import metrics

from textgraph.core.errors import InputError
from textgraph.evaluation.metrics import (
    calibration_error,
    confusion_matrix,
    figures,
    micro_f1_interval,
    roc_area,
    top_k,
)

ONE_HOT = np.eye(5, dtype=bool)
classes = arrays(int, 12, elements=st.integers(0, 4))


@given(classes, classes)
def test_figures_for_one_label_are_scikit_learns(truth, predicted):
    found = figures(ONE_HOT[truth], ONE_HOT[predicted])
    assert found.accuracy == found.micro_f1 == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert found.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert_array_equal(
        confusion_matrix(ONE_HOT[truth], ONE_HOT[predicted]),
        metrics.confusion_matrix(truth, predicted, labels=range(5)),
    )


@given(arrays(bool, (8, 3)), arrays(bool, (8, 3)))
def test_figures_for_several_labels_are_scikit_learns(truth, predicted):
    found = figures(truth, predicted)
    assert_allclose(
        [found.precision, found.recall, found.f1, found.support],
        metrics.precision_recall_fscore_support(truth, predicted, average=None, zero_division=0),
    )
    assert found.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert found.micro_f1 == pytest.approx(
        metrics.f1_score(truth, predicted, average="micro", zero_division=0)
    )


def test_top_k_marks_each_rows_best_and_gives_a_tie_to_the_first():
    scores = np.array([[1.0, 3, 2], [5, 5, 5], [1, 2, 3], [-np.inf, 0, 1]])
    assert top_k(scores, np.array([2, 1, 0, 9])).tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 0], [1, 1, 1]]


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_the_roc_area_is_the_share_of_pairs_in_the_right_order(positives, negatives):
    expected = np.mean([(high > low) + (high == low) / 2 for high in positives for low in negatives])
    truth = [True] * len(positives) + [False] * len(negatives)
    assert roc_area(truth, positives + negatives) == pytest.approx(expected)


def test_the_roc_area_needs_both_classes():
    with pytest.raises(InputError, match="both classes"):
        roc_area([True, True], [0.1, 0.2])


@given(classes, classes, st.integers(1, 3))
def test_the_interval_is_wilsons_and_copies_do_not_narrow_it(truth, predicted, copies):
    expected = binomtest(int((truth == predicted).sum()), 12).proportion_ci(method="wilson")
    rows = np.tile(np.arange(12), copies)
    found = micro_f1_interval(ONE_HOT[truth[rows]], ONE_HOT[predicted[rows]], rows)
    assert found == pytest.approx(tuple(expected), abs=1e-6)


def test_the_calibration_error_weighs_each_bins_gap_by_its_samples():
    confidence, right = [1, 1, 0.5, 0.5, 0.1], [True, False, True, False, True]
    assert calibration_error(confidence, right) == pytest.approx(2 / 5 * 0.5 + 2 / 5 * 0 + 1 / 5 * 0.9)
