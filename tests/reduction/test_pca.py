import numpy as np
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.preprocessing import scale

from textgraph.core.errors import InputError
from textgraph.reduction.pca import PCA

LAYOUTS = np.asarray, sparse.csr_array


def fading(shape, rate=0.7):
    random, rank = np.random.default_rng(0), min(shape)
    return (
        random.normal(size=(shape[0], rank)) * rate ** np.arange(rank) @ random.normal(size=(rank, shape[1]))
        + 1
    )


def test_conforms(conforms):
    conforms(PCA())


@pytest.mark.parametrize("name", ["iris", "breast_cancer", "digits"])
@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("wanted", [3, 0.9])
def test_agrees_with_scikit_learn_on_real_tables(data, name, standardise, wanted):
    X = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)[:, :-1].astype(float)
    ours, theirs = PCA(wanted, standardise), decomposition.PCA(wanted, svd_solver="full")
    expected = theirs.fit_transform(scale(X) if standardise else X)
    np.testing.assert_allclose(ours.fit_transform(X), expected, atol=1e-7)
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


@pytest.mark.parametrize("shape", [(50, 20), (20, 50), (300, 200), (200, 300)])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("standardise", [False, True])
def test_every_shape_and_layout_gives_the_exact_answer(shape, layout, standardise):
    X = fading(shape).clip(min=0)
    X[:, 3] = 0.1
    expected = decomposition.PCA(3, svd_solver="full").fit_transform(scale(X) if standardise else X)
    np.testing.assert_allclose(PCA(3, standardise).fit_transform(layout(X)), expected, atol=1e-5)


def test_a_share_of_a_large_matrix_takes_the_fewest_components_that_reach_it():
    X = fading((400, 260), 0.99)
    assert PCA(0.9).fit(X).n_components_ == decomposition.PCA(0.9).fit(X).n_components_ > 50


@pytest.mark.parametrize("shape", [(50, 6), (6, 50)])
def test_all_components_restore_the_rows(shape):
    X = fading(shape)
    model = PCA(standardise=True).fit(X)
    np.testing.assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-9)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_distance_from_the_origin_changes_nothing(layout):
    X = fading((2000, 40))
    np.testing.assert_allclose(PCA(3).fit_transform(layout(X + 1e8)), PCA(3).fit_transform(X), atol=1e-5)


def test_components_beyond_the_rank_are_zeros():
    assert PCA(2).fit([[0, 0], [1, 1], [2, 2]]).explained_variance_ratio_.round(9).tolist() == [1, 0]
    assert PCA(0.9, standardise=True).fit_transform(np.full((3, 2), 0.1)).tolist() == [[0]] * 3


def test_a_matrix_too_large_to_fill_in_stays_sparse_and_all_its_components_are_refused():
    X = sparse.random_array((200_000, 300_000), density=1e-7, format="csr", rng=0)
    assert PCA(2, n_iter=0).fit_transform(X).shape == (200_000, 2)
    with pytest.raises(InputError, match="ask for fewer"):
        PCA().fit(X)


def test_a_loaded_copy_answers_the_same(tmp_path):
    X = fading((50, 6))
    model = PCA(0.9, standardise=True).fit(X)
    model.save(tmp_path / "model")
    assert (PCA.load(tmp_path / "model").transform(X) == model.transform(X)).all()


@pytest.mark.parametrize("wanted", [0, -1, 1.0, 2.5, "mle"])
def test_refuses_what_is_neither_a_number_nor_a_share(wanted):
    with pytest.raises(InputError, match="whole number above 0, or a share"):
        PCA(wanted).fit(np.eye(3))
