import numpy as np
import pytest
from scipy import sparse
from sklearn import impute
from sklearn.linear_model import Ridge

from textgraph.core.errors import InputError
from textgraph.features.imputation import SimpleImputer
from textgraph.features.neighbor_imputation import KNNImputer
from textgraph.features.regression_imputation import IterativeImputer


@pytest.fixture(scope="module")
def whole(data):
    return np.loadtxt(data / "tables/breast_cancer.csv", delimiter=",", skiprows=1, usecols=range(12))


def with_gaps(values):
    return np.where(np.random.default_rng(0).random(values.shape) < 0.15, np.nan, values)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        *(
            (SimpleImputer(own), impute.SimpleImputer(strategy=own))
            for own in ("mean", "median", "most_frequent")
        ),
        (KNNImputer(3, standardize=False), impute.KNNImputer(n_neighbors=3)),
    ],
)
def test_agrees_with_scikit_learn(whole, ours, theirs):
    values = with_gaps(whole)
    values[-1] = np.nan
    np.testing.assert_allclose(
        ours.fit(values[:400]).transform(values), theirs.fit(values[:400]).transform(values)
    )


@pytest.mark.filterwarnings("ignore:.*Early stopping")
def test_regression_recovers_values_as_well_as_chained_equations_and_better_than_the_rest(whole):
    scores = (whole - whole.mean(axis=0)) / whole.std(axis=0)
    imputers = IterativeImputer(), impute.IterativeImputer(max_iter=5), KNNImputer(), SimpleImputer()
    ours, theirs, neighbours, means = (
        np.mean((own.fit_transform(with_gaps(scores)) - scores) ** 2) for own in imputers
    )
    assert ours < 1.02 * theirs
    assert ours < neighbours < means / 2


def test_after_whole_rows_any_gaps_are_filled_by_ridge_regression_on_the_rest(whole):
    scores = (whole - whole.mean(axis=0)) / whole.std(axis=0)
    later = scores.copy()
    later[:, :3] = np.nan
    expected = Ridge(alpha=2).fit(scores[:, 3:], scores[:, :3]).predict(scores[:, 3:])
    filled = IterativeImputer(alpha=2).fit(scores).transform(later)
    np.testing.assert_allclose(filled[:, :3], expected.clip(scores.min(axis=0)[:3], scores.max(axis=0)[:3]))


@pytest.mark.parametrize("kind", [KNNImputer, IterativeImputer])
def test_units_do_not_matter(whole, kind):
    values, units = with_gaps(whole), 10.0 ** np.arange(12)
    np.testing.assert_allclose(kind().fit_transform(values * units), kind().fit_transform(values) * units)


@pytest.mark.parametrize("kind", [KNNImputer, IterativeImputer])
def test_codes_are_predicted_and_predict_as_categories(kind):
    random = np.random.default_rng(0)
    classes = random.integers(3, size=300)
    columns = np.array([[0, 9, 4], [0, 10, 0], [0, 0, 10]])[:, classes].T
    imputer = kind(categorical=(0,)).fit(with_gaps(columns + [0, 1, 1] * random.normal(0, 0.1, (300, 3))))
    filled = imputer.transform([[np.nan, 10, 0], [7, 0, 10], [4, np.nan, np.nan]])
    np.testing.assert_allclose(filled, [[9, 10, 0], [4, 0, 10], [4, 0, 10]], atol=0.4)


def test_a_categorical_gap_or_unseen_code_gets_the_commonest_code():
    imputer = SimpleImputer("median", categorical=(0,)).fit([[0], [0], [1], [2], [3]])
    assert imputer.transform([[np.nan], [8], [3]]).ravel().tolist() == [0, 0, 3]


def test_fewer_donors_than_neighbours_are_all_used():
    assert KNNImputer(9).fit([[0, 2], [1, np.nan], [2, 4]]).transform([[0, np.nan]]).tolist() == [[0, 3]]


def test_a_sparse_matrix_is_filled_with_means_that_count_its_zeros():
    matrix = sparse.csr_array([[np.nan, 0], [0, 1], [4, 0]])
    assert SimpleImputer().fit_transform(matrix).toarray().tolist() == [[2, 0], [0, 1], [4, 0]]
    with pytest.raises(InputError, match="only with means"):
        SimpleImputer("median").fit(matrix)


def test_damaged_donors_never_reach_the_kernel():
    imputer = KNNImputer().fit(np.eye(3))
    imputer.donors_ = imputer.donors_[:, :1]
    with pytest.raises(InputError, match="damaged"):
        imputer.transform([[np.nan, 0, 0]])
