import numpy as np
import pytest
from scipy import sparse
from sklearn import preprocessing

from textgraph.core.errors import InputError
from textgraph.features.scaling import MinMaxScaler, StandardScaler


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (StandardScaler, {}),
        (StandardScaler, {"with_mean": False}),
        (StandardScaler, {"with_std": False}),
        (MinMaxScaler, {}),
        (MinMaxScaler, {"feature_range": (-1, 3), "clip": True}),
    ],
)
def test_agrees_with_scikit_learn_on_a_table_with_gaps(data, kind, settings):
    values = np.loadtxt(data / "tables/breast_cancer.csv", delimiter=",", skiprows=1, usecols=range(30))
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    ours = kind(**settings).fit(values[:300])
    theirs = getattr(preprocessing, kind.__name__)(**settings).fit(values[:300])
    np.testing.assert_allclose(ours.transform(values), theirs.transform(values), atol=1e-10)
    np.testing.assert_allclose(ours.inverse_transform(ours.transform(values[:300])), values[:300], atol=1e-10)


def test_a_long_table_keeps_its_precision_far_from_zero():
    values = np.random.default_rng(0).normal(size=(200_001, 3)) * [1, 1, 0] + [1e9, 0, 0.1]
    values[:50_000, :2] = np.nan
    scaler = StandardScaler().fit(values)
    np.testing.assert_allclose(scaler.var_[:2], np.nanvar(values - [1e9, 0, 0], axis=0)[:2], rtol=1e-7)
    assert not scaler.transform(values)[:, 2].any()
    np.testing.assert_array_equal(MinMaxScaler().fit(values).data_max_, np.nanmax(values, axis=0))


def test_a_sparse_matrix_is_scaled_as_its_dense_form_is():
    matrix = sparse.random_array((50, 9), density=0.3, format="csr", rng=0)
    matrix = sparse.hstack([matrix, 1e9 + np.arange(50.0)[:, None], np.full((50, 1), 0.1)], format="csr")
    matrix.data[::7] = np.nan
    scaler = StandardScaler(with_mean=False)
    expected = scaler.fit_transform(matrix.toarray())
    scaled = scaler.fit_transform(matrix)
    np.testing.assert_allclose(scaled.toarray(), expected)
    np.testing.assert_allclose(scaler.inverse_transform(scaled).toarray(), matrix.toarray())


@pytest.mark.parametrize(
    ("scaler", "values", "message"),
    [
        (StandardScaler(), sparse.eye_array(3), "set with_mean=False"),
        (StandardScaler(), [[1e200], [-1e200]], "too large to square"),
        (MinMaxScaler((1, 0)), [[1]], "must be the lower"),
    ],
)
def test_what_cannot_be_scaled_is_refused(scaler, values, message):
    with pytest.raises(InputError, match=message):
        scaler.fit(values)
