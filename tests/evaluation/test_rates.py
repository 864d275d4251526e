import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics

from textgraph.core.errors import InputError
from textgraph.evaluation.metrics import roc_area
from textgraph.evaluation.rates import f_beta, false_alarm_rate, miss_rate, roc_curve


def test_never_predicting_an_earthquake_raises_no_false_alarm_and_misses_them_all():
    truth, never = np.arange(100) < 2, np.zeros(100)
    assert (false_alarm_rate(truth, never), miss_rate(truth, never), f_beta(truth, never)) == (0, 1, 0)


@pytest.mark.parametrize("beta", [0.5, 1, 2])
def test_each_classs_figures_are_scikit_learns(beta):
    truth, predicted = np.random.default_rng(0).random((2, 80, 4)) < 0.3
    assert_allclose(
        f_beta(truth, predicted, beta), metrics.fbeta_score(truth, predicted, beta=beta, average=None)
    )
    assert_allclose(miss_rate(truth, predicted), 1 - metrics.recall_score(truth, predicted, average=None))
    assert_allclose(
        false_alarm_rate(truth, predicted), 1 - metrics.recall_score(~truth, ~predicted, average=None)
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(-4, 4))))
def test_the_roc_curve_is_scikit_learns_and_encloses_its_area(pairs):
    positive, scores = zip((True, 0), (False, 1), *pairs, strict=True)
    curve = roc_curve(positive, scores)
    expected = metrics.roc_curve(positive, scores, drop_intermediate=False)
    assert_allclose([curve.false_alarm_rate, curve.recall, curve.thresholds], expected)
    assert np.trapezoid(curve.recall, curve.false_alarm_rate) == pytest.approx(roc_area(positive, scores))


@pytest.mark.parametrize(
    ("measure", "truth", "other", "complaint"),
    [
        (miss_rate, ["spam", "ham"], [1, 0], "positive class"),
        (miss_rate, [1, -1], [1, 0], "0 or 1"),
        (f_beta, [1, 0], [[1], [0]], "shape"),
        (roc_curve, [1, 1], [1, 0], "both classes"),
        (roc_curve, [1, 0], [1, np.nan], "NaN"),
    ],
)
def test_unusable_labels_are_refused(measure, truth, other, complaint):
    with pytest.raises(InputError, match=complaint):
        measure(truth, other)
