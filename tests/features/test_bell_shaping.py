import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn import preprocessing

from textgraph.core.errors import InputError
from textgraph.features.bell_shaping import LogTransformer, PowerTransformer, RootTransformer


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("box-cox", lambda values: values),
        ("yeo-johnson", lambda values: values),
        ("yeo-johnson", lambda values: -values),
        ("yeo-johnson", lambda values: values - np.median(values, axis=0)),
    ],
)
def test_powers_agree_with_scikit_learns(data, method, change):
    values = change(np.loadtxt(data / "tables/wine.csv", delimiter=",", skiprows=1, usecols=range(13)))
    values[::9, ::2] = np.nan
    ours, theirs = PowerTransformer(method).fit(values), preprocessing.PowerTransformer(method).fit(values)
    np.testing.assert_allclose(ours.lambdas_, theirs.lambdas_, atol=1e-4)
    later = values if method == "box-cox" else np.vstack([values, -values[:5]])
    np.testing.assert_allclose(ours.transform(later), theirs.transform(later), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("transformer", "skewed"),
    [(LogTransformer(), np.exp), (RootTransformer(3), lambda x: x**3), (PowerTransformer(), np.exp)],
)
def test_a_skewed_column_becomes_a_bell(transformer, skewed):
    values = skewed(np.random.default_rng(0).normal(5, 1, (5000, 1)))
    assert abs(stats.skew(transformer.fit_transform(values))) < 0.1 < 1 < stats.skew(values)


@pytest.mark.parametrize("method", ["yeo-johnson", "box-cox"])
@pytest.mark.parametrize("sign", [1, -1])
def test_years_stay_distinct_under_an_extreme_power(method, sign):
    years = 2000 + sign * np.random.default_rng(0).exponential(20, (500, 1)).round()
    result = PowerTransformer(method).fit_transform(years)
    assert len(np.unique(result)) == len(np.unique(years))
    assert abs(stats.skew(result)) < abs(stats.skew(years))


@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=20), st.floats(-1e300, 1e300))
def test_a_power_keeps_order_and_stays_finite(column, later):
    fitted = PowerTransformer().fit(np.array(column)[:, None])
    result = fitted.transform(np.sort([*column, later])[:, None]).ravel()
    assert np.isfinite(result).all()
    assert (np.diff(result) >= -1e-9 * np.abs(result[1:])).all()


@pytest.mark.parametrize("kind", [LogTransformer, RootTransformer])
def test_a_sparse_matrix_stays_sparse(kind):
    values = np.array([[0, 4, -9], [3, 0, 0]])
    result = kind(categorical=(1,)).fit_transform(sparse.csr_array(values))
    np.testing.assert_array_equal(result.toarray(), kind(categorical=(1,)).fit_transform(values))


def test_box_cox_names_the_column_that_has_no_logarithm():
    fitted = PowerTransformer("box-cox", categorical=(0,)).fit([[0, 1], [1, 2], [0, 5]])
    with pytest.raises(InputError, match=r"column 1 .*yeo-johnson"):
        fitted.transform([[0, 0]])


def test_values_whose_powers_would_overflow_are_refused():
    with pytest.raises(InputError, match="rescale"):
        PowerTransformer().fit([[-1e200], [1e200]])
