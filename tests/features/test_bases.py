import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import preprocessing
from sklearn.datasets import make_circles
from sklearn.metrics.pairwise import rbf_kernel

from textgraph.core.errors import InputError
from textgraph.features.landmarks import LandmarkDistances, RBFBasis
from textgraph.features.polynomial import PolynomialFeatures
from textgraph.features.ratios import ProductsAndRatios
from textgraph.supervised.logistic import LogisticRegression

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])


def accuracy(rows, labels):
    return LogisticRegression(C=1000).fit(rows, labels).score(rows, labels)


@pytest.mark.parametrize(
    "basis",
    [PolynomialFeatures(), ProductsAndRatios(), RBFBasis(landmarks=[[0, 0], [1, 1]], gamma=1), RBFBasis()],
)
def test_logistic_regression_solves_xor_only_after_basis_expansion(basis):
    points, labels = XOR
    assert accuracy(points, labels) <= 0.75
    assert accuracy(basis.fit_transform(points), labels) == 1


def test_the_lift_to_a_paraboloid_separates_a_ring_from_its_centre():
    points, labels = make_circles(200, noise=0.05, factor=0.3, random_state=0)
    x, y, xx, _, yy = PolynomialFeatures(include_bias=False).fit_transform(points).T
    assert accuracy(points, labels) < 0.7
    assert accuracy(np.column_stack([x, y, xx + yy]), labels) == 1
    assert accuracy(LandmarkDistances(landmarks="all").fit_transform(points), labels) == 1


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_the_default_gaussians_fit_a_wave_at_any_scale(unit):
    x = np.linspace(0, 20, 300)[:, None]
    basis = RBFBasis(20).fit_transform(x * unit)
    assert np.abs(basis @ np.linalg.lstsq(basis, np.sin(x))[0] - np.sin(x)).mean() < 0.03


@given(st.integers(1, 6), st.integers(1, 4), st.booleans(), st.booleans())
def test_polynomials_agree_with_scikit_learns_dense_or_sparse(width, degree, interaction_only, include_bias):
    matrix = sparse.random_array((20, width), density=0.5, format="csr", rng=0)
    ours = PolynomialFeatures(degree, interaction_only, include_bias).fit(matrix)
    theirs = preprocessing.PolynomialFeatures(
        degree, interaction_only=interaction_only, include_bias=include_bias
    )
    expected = theirs.fit_transform(matrix.toarray())
    np.testing.assert_allclose(ours.transform(matrix.toarray()), expected)
    np.testing.assert_allclose(ours.transform(matrix).toarray(), expected)
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_wide_sparse_products_are_numbered_beyond_32_bits():
    matrix = sparse.random_array((2000, 130_000), density=2e-4, format="csr", rng=0)
    ours, theirs = (
        PolynomialFeatures().fit_transform(matrix),
        preprocessing.PolynomialFeatures().fit_transform(matrix),
    )
    np.testing.assert_array_equal(ours.indices, theirs.indices)
    np.testing.assert_allclose(ours.data, theirs.data)


@pytest.mark.parametrize(
    ("basis", "shape", "message"),
    [
        (PolynomialFeatures(5), (10, 1000), "GiB.*polynomial kernel"),
        (PolynomialFeatures(50), (1, 1000), "polynomial kernel"),
        (PolynomialFeatures(0), (1, 1), "above 0"),
        (ProductsAndRatios(), (1, 1_000_000), "GiB.*choose fewer"),
        (LandmarkDistances(landmarks="all"), (1_000_000, 1), "GiB.*choose fewer"),
        (LandmarkDistances(landmarks=[[1, 2]]), (1, 3), "have 2 columns; X has 3"),
        (RBFBasis(gamma=-1), (1, 1), "above 0"),
    ],
)
def test_an_impossible_basis_is_refused(basis, shape, message):
    with pytest.raises(InputError, match=message):
        basis.fit_transform(np.ones(shape))


def test_only_columns_that_keep_clear_of_zero_divide():
    pairs = ProductsAndRatios(columns=(0, 1, 3), products=False).fit([[-2, 1, 5, 4], [-4, -1, 6, 8]])
    assert list(pairs.get_feature_names_out("abcd"))[4:] == ["a / d", "b / a", "b / d", "d / a"]
    later = pairs.transform([[0, 6, 0, 3], [1, np.nan, 0, 0]])
    np.testing.assert_array_equal(later[:, 4:], [[0, -3, 2, -1.5], [0.25, np.nan, np.nan, 0]])


@pytest.mark.parametrize("landmarks", ["kmeans", "random", "all"])
def test_distances_and_gaussians_agree_with_their_peers(data, landmarks):
    values = np.loadtxt(data / "tables/wine.csv", delimiter=",", skiprows=1, usecols=range(13))
    distances, basis = LandmarkDistances(9, landmarks).fit(values), RBFBasis(9, landmarks).fit(values)
    assert len(basis.landmarks_) == (len(values) if landmarks == "all" else 9)
    np.testing.assert_allclose(distances.transform(values), cdist(values, distances.landmarks_), atol=1e-4)
    np.testing.assert_allclose(basis.transform(values), rbf_kernel(values, basis.landmarks_, basis.gamma_))


def test_sparse_landmarks_stay_sparse_in_the_model_file(tmp_path):
    matrix = sparse.random_array((30, 50_000), density=1e-3, format="csr", rng=0)
    LandmarkDistances(landmarks="all").fit(matrix).save(tmp_path / "model")
    distances = LandmarkDistances.load(tmp_path / "model").transform(matrix)
    np.testing.assert_allclose(distances, cdist(matrix.toarray(), matrix.toarray()), atol=1e-6)
    assert (tmp_path / "model").stat().st_size < 50_000
