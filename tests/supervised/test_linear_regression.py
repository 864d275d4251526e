import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import linear_model

from textgraph.core.errors import ConvergenceWarning, DivergenceError, InputError
from textgraph.supervised.linear_regression import LinearRegression


def noisy(samples=60, width=3, density=1.0, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(1, 1, (samples, width)) * (random.random((samples, width)) < density)
    return X, X @ random.normal(size=width) + random.normal(5, 1, samples), random.uniform(0.5, 2, samples)


def test_scikit_learns_checks_pass(conforms):
    conforms(LinearRegression())


@pytest.mark.parametrize("alpha", [0, 3])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_diabetes_gets_scikit_learns_weights(data, alpha, fit_intercept):
    cells = np.loadtxt(data / "tables/diabetes.csv", delimiter=",", skiprows=1)
    X, y = cells[:, :-1], cells[:, -1]
    peer = linear_model.Ridge(alpha, fit_intercept=fit_intercept, solver="svd").fit(X, y)
    model = LinearRegression(alpha, fit_intercept).fit(X, y)
    assert_allclose([*model.coef_, model.intercept_], [*peer.coef_, peer.intercept_], rtol=1e-8)


@pytest.mark.parametrize("alpha", [0, 2])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(500, 20), (500, 210), (40, 210), (10, 30)])
def test_weights_and_leverages_are_the_pseudo_inverses(shape, layout, alpha):
    X, y, weights = noisy(*shape, density=0.3)
    weights[3] = 0
    roots = np.sqrt(weights)
    design = (X - np.average(X, 0, weights)) * roots[:, None]
    inverse = np.linalg.pinv(np.vstack([design, np.sqrt(alpha) * np.eye(shape[1])]), 1e-10)[:, : len(y)]
    model = LinearRegression(alpha, tol=1e-11).fit(layout(X), y, weights)
    assert_allclose(model.coef_, inverse @ (roots * (y - np.average(y, weights=weights))), atol=1e-7)
    leverage = np.diag(design @ inverse) + weights / weights.sum()
    assert_allclose(model.diagnose(layout(X), y, weights).leverage, leverage, atol=1e-8)


@given(st.integers(2, 40), st.integers(1, 5), st.sampled_from([np.float32, np.float64]), st.integers(0, 99))
def test_dependent_and_constant_columns_get_the_shortest_solution(samples, width, dtype, seed):
    X, y, _ = noisy(samples + 2 * width, width, seed=seed)
    X = np.column_stack([X, X.sum(axis=1), 3 * X[:, 0], np.full(len(y), 0.1)])
    expected = np.linalg.pinv(X - X.mean(axis=0), 1e-10) @ y
    assert_allclose(LinearRegression().fit(X.astype(dtype), y).coef_, expected, atol=1e-4)


def test_the_units_of_a_column_do_not_matter():
    X, y, _ = noisy()
    odd = np.column_stack([X[:, 0] * 1e-12, X[:, 1] + 1e7, X[:, 2] * 1e9, X[:, 2] * 2e9])
    expected = LinearRegression().fit(X, y).predict(X)
    assert_allclose(LinearRegression().fit(odd, y).predict(odd), expected, atol=1e-6)


def test_a_polynomial_that_defeats_the_normal_equations_is_recovered():
    X = np.linspace(0, 1, 200)[:, None] ** np.arange(1, 13)
    assert_allclose(LinearRegression().fit(X, X.sum(axis=1)).coef_, 1, rtol=1e-5)


def test_threads_share_a_large_sparse_fit():
    X, y, _ = noisy(2000, 250, density=0.5)
    model = LinearRegression(1, threads=2).fit(sparse.csr_array(X), y)
    assert_allclose(model.coef_, linear_model.Ridge(1).fit(X, y).coef_, atol=1e-4)
    with pytest.warns(ConvergenceWarning, match="raise alpha or max_iter"):
        model.set_params(max_iter=1).fit(sparse.csr_array(X), y)


def test_influence_is_what_leaving_each_sample_out_shows():
    X, y, _ = noisy()
    y[17] += 9
    found = LinearRegression().fit(X, y).diagnose(X, y)
    design = np.column_stack([X, np.ones(60)])
    variance = np.linalg.lstsq(design, y)[1][0] / 56
    assert found.outliers.tolist() == [17]
    assert found.standard_error == pytest.approx(np.sqrt(variance))
    for row in range(60):
        others = np.delete(design, row, axis=0)
        weights, (total,), *_ = np.linalg.lstsq(others, np.delete(y, row))
        error = np.sqrt(total / 55 * (1 + design[row] @ np.linalg.solve(others.T @ others, design[row])))
        assert found.studentised[row] == pytest.approx((y[row] - design[row] @ weights) / error)
        moved = np.square(design @ weights - found.fitted).sum()
        assert found.cooks_distance[row] == pytest.approx(moved / 4 / variance)


@pytest.mark.parametrize("bend", [0, 1])
def test_nonlinearity_is_the_f_test_of_the_fitted_values_powers(bend):
    X, y, _ = noisy(200, 2)
    y += bend * X.sum(axis=1) ** 2
    found = LinearRegression().fit(X, y).diagnose(X, y)
    wider = np.column_stack([X, found.fitted[:, None] ** [0, 2, 3]])
    after = np.linalg.lstsq(wider, y)[1][0]
    statistic = (found.residuals @ found.residuals - after) / 2 / (after / 195)
    assert (found.nonlinearity, found.nonlinearity_p) == pytest.approx(
        (statistic, stats.f.sf(statistic, 2, 195))
    )
    assert (found.nonlinearity_p < 0.01) == bend


def test_an_exact_fit_has_no_outliers():
    X, _, _ = noisy()
    found = LinearRegression().fit(X, X.sum(axis=1)).diagnose(X, X.sum(axis=1))
    assert (found.outliers.tolist(), found.standard_error, np.isnan(found.nonlinearity_p)) == ([], 0, True)


def test_a_loaded_copy_answers_the_same(tmp_path):
    X, y, _ = noisy()
    (model := LinearRegression().fit(X, y)).save(tmp_path / "model")
    assert_array_equal(LinearRegression.load(tmp_path / "model").predict(X), model.predict(X))


def test_what_cannot_be_used_is_named():
    X, y, _ = noisy()
    with pytest.raises(InputError, match="alpha is -1"):
        LinearRegression(-1).fit(X, y)
    with pytest.raises(DivergenceError, match="scale the features"):
        LinearRegression().fit(X * 1e200, y)
    with pytest.raises(InputError, match="give the training data"):
        LinearRegression().fit(X, y).diagnose(X[:9], y[:9])
    huge, targets = sparse.eye_array(500_000), np.zeros(500_000)
    with pytest.raises(InputError, match="a sample of the rows"):
        LinearRegression().fit(huge, targets).diagnose(huge, targets)
