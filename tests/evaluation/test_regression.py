import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from textgraph.core.errors import InputError
from textgraph.evaluation import regression

PEERS = {
    regression.mean_squared_error: metrics.mean_squared_error,
    regression.mean_absolute_error: metrics.mean_absolute_error,
    regression.median_absolute_deviation: metrics.median_absolute_error,
    regression.correlation: lambda *sides: stats.pearsonr(*sides).statistic,
    regression.rank_correlation: lambda *sides: stats.spearmanr(*sides).statistic,
}


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(-50, 50))))
def test_figures_are_scikit_learns_and_scipys(pairs):
    truth, predicted = np.array([(0, 1), (1, 3), *pairs]).T
    for measure, peer in PEERS.items():
        assert measure(truth[:, None], predicted) == pytest.approx(peer(truth, predicted))


def test_a_constant_prediction_has_no_correlation():
    assert regression.correlation([1, 2, 3], [0.1] * 3) == regression.rank_correlation([1, 2], [5, 5]) == 0


@pytest.mark.parametrize(("truth", "predicted"), [([], []), ([1, 2], [1]), ([1], [np.nan])])
def test_values_that_do_not_pair_up_are_refused(truth, predicted):
    with pytest.raises(InputError, match=r"shapes|NaN"):
        regression.mean_squared_error(truth, predicted)
