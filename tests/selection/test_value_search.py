import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn import linear_model
from sklearn.model_selection import cross_val_predict

from textgraph import KNeighborsRegressor, LinearRegression
from textgraph.selection.estimates import Term
from textgraph.selection.value_search import ValueSearch, blend_weights

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.normal(size=(200, 3)), RANDOM.normal(size=(200, 3))
Y = X @ [1, 2, 3] + RANDOM.normal(size=200)


def line(features):
    return Term(features, "linear", LinearRegression(), 1.0)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_weights_are_the_constrained_minimum_in_any_unit(unit):
    errors = np.random.default_rng(0).normal(size=(5000, 3)) @ [[1, 0.5, 3], [0, 1, 0], [0, 0, 1]]
    best = minimize(
        lambda weights: np.mean((errors @ weights) ** 2),
        np.ones(3) / 3,
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    )
    assert_allclose(blend_weights(errors * unit), best.x, atol=0.005)


def test_a_regressor_without_error_takes_all_the_weight():
    assert blend_weights(np.array([[1.0, 0], [-1, 0]])).tolist() == [0, 1]


def test_a_useless_regressor_is_dropped_and_the_error_is_that_of_held_out_rows():
    search = ValueSearch({"x": X, "noise": NOISE}, Y, np.arange(200), 0, None)
    assert [term.features for term in search.choose([line("noise"), line("x")]).terms] == ["x"]
    choice, peer = search.choose([line("x")]), linear_model.LinearRegression()
    held_out = cross_val_predict(peer, X, Y, cv=search.splits)
    assert choice.validation.mse == pytest.approx(np.mean((held_out - Y) ** 2))
    assert_allclose(search.conclude(choice).values(lambda _: X), peer.fit(X, Y).predict(X))


def test_copies_share_a_fold_so_that_memorising_earns_nothing():
    groups = np.arange(600) % 200
    search = ValueSearch({"noise": NOISE[groups]}, Y[groups], groups, 0, None)
    assert search.choose([Term("noise", "knn", KNeighborsRegressor(1), 1.0)]).validation.r2 < 0
