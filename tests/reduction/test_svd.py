import numpy as np
import pytest
from scipy import sparse
from sklearn import decomposition

from textgraph.core.errors import InputError
from textgraph.core.row_blocks import product
from textgraph.reduction.products import Shifted
from textgraph.reduction.svd import TruncatedSVD


def with_singular_values(values, shape):
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(side, len(values))))[0] for side in shape)
    return left * values @ right.T, right


def test_conforms(conforms):
    conforms(TruncatedSVD(2))


@pytest.mark.parametrize("shape", [(60, 40), (40, 60), (300, 200), (200, 300)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_finds_axes_whose_strengths_differ_ten_thousand_times(shape, layout, dtype):
    values = 0.1 ** np.arange(30)
    X, axes = with_singular_values(values, shape)
    model = TruncatedSVD(5).fit(layout(X.astype(dtype)))
    assert model.components_.dtype == dtype
    np.testing.assert_allclose(model.singular_values_, values[:5], rtol=1e-3)
    np.testing.assert_allclose(abs(model.components_ @ axes[:, :5]), np.eye(5), atol=2e-3)


@pytest.mark.parametrize("shape", [(20, 9), (9, 20), (300, 200), (200, 300)])
@pytest.mark.parametrize("rank", [0, 3])
def test_stops_at_the_rank_and_restores_the_rows(shape, rank):
    X = with_singular_values(np.arange(rank) + 1, shape)[0]
    model = TruncatedSVD(8).fit(X)
    assert len(model.components_) == rank
    np.testing.assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-10)


def test_agrees_with_scikit_learn_signs_included(data):
    X = np.loadtxt(data / "tables" / "digits.csv", delimiter=",", skiprows=1)[:, :-1]
    theirs = decomposition.TruncatedSVD(9, algorithm="arpack").fit_transform(X)
    np.testing.assert_allclose(TruncatedSVD(9).fit_transform(X), theirs, atol=1e-8)


@pytest.mark.parametrize("threads", [1, 3])
def test_large_sparse_products_equal_scipys(threads):
    X = sparse.random_array((3000, 500), density=0.12, format="csr", rng=0, dtype=np.float32)
    factor = np.random.default_rng(0).random((500, 101), np.float32)
    np.testing.assert_allclose(Shifted(X, None, threads).gram_times(factor), X.T @ (X @ factor), rtol=1e-4)
    assert (product(X, factor, threads) == X @ factor).all()


def test_a_loaded_copy_answers_the_same(tmp_path):
    X = sparse.random_array((200, 300), density=0.1, rng=0)
    model = TruncatedSVD(4).fit(X)
    model.save(tmp_path / "model")
    assert (TruncatedSVD.load(tmp_path / "model").transform(X) == model.transform(X)).all()


def test_refuses_a_share():
    with pytest.raises(InputError, match="PCA takes a share"):
        TruncatedSVD(0.9).fit(np.eye(3))
