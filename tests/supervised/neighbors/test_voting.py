import numpy as np
import pytest
from scipy import sparse
from sklearn import neighbors
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from textgraph.core.errors import InputError
from textgraph.supervised.neighbors.classifier import KNeighborsClassifier
from textgraph.supervised.neighbors.regressor import KNeighborsRegressor


def table(data, name):
    cells = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)
    X = cells[:, :-1].astype(float)
    return (X - X.mean(axis=0)) / X.std(axis=0), cells[:, -1]


def noisy(rows=60, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3))
    return X, X[:, 0] + random.normal(size=rows)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_votes_and_means_are_scikit_learns(data, weights, metric):
    settings = {"weights": weights, "metric": metric}
    X, y = table(data, "wine")
    ours = KNeighborsClassifier(alpha=1e-9, **settings).fit(X[::2], y[::2])
    theirs = neighbors.KNeighborsClassifier(**settings).fit(X[::2], y[::2])
    np.testing.assert_allclose(ours.predict_proba(X[1::2]), theirs.predict_proba(X[1::2]), atol=1e-5)
    X, y = table(data, "diabetes")
    ours, theirs = (
        kind(**settings).fit(X[::2], y[::2].astype(float)).predict(X[1::2])
        for kind in (KNeighborsRegressor, neighbors.KNeighborsRegressor)
    )
    np.testing.assert_allclose(ours, theirs)


def test_several_labels_are_voted_on_one_by_one():
    X, _ = noisy()
    labels, queries = (X > 0.3).astype(int), noisy(seed=1)[0]
    ours = KNeighborsClassifier().fit(X, labels)
    expected = neighbors.KNeighborsClassifier().fit(X, labels).predict(queries)
    np.testing.assert_array_equal(ours.predict(queries), expected)
    assert np.isfinite(ours.logits(queries)).all()


@pytest.mark.parametrize(("rule", "winner"), [("nearest", "b"), ("prior", "c")])
def test_a_tie_goes_only_to_one_of_the_tied(rule, winner):
    X, y = np.arange(12)[:, None], list("abcbcaaaaaac")
    assert KNeighborsClassifier(5, ties=rule).fit(X, y).predict([[0]]).tolist() == [winner]


@pytest.mark.parametrize(("rule", "expected"), [("nearest", [1, 0]), ("prior", [0, 1])])
def test_the_tie_rules_hold_for_each_of_several_labels(rule, expected):
    model = KNeighborsClassifier(2, ties=rule).fit([[0], [1], [9]], [[1, 0], [0, 1], [0, 1]])
    assert model.predict([[0]]).tolist() == [expected]


@pytest.mark.parametrize("several", [False, True])
def test_random_ties_are_fair_and_repeatable(several):
    X, y = np.arange(1000)[:, None], np.eye(2, dtype=int)[np.arange(1000) % 2]
    queries, y = X[::2] + 0.4, y if several else y[:, 1]
    first, other = (KNeighborsClassifier(2, ties="random", seed=seed).fit(X, y) for seed in (0, 1))
    assert 0.42 < first.predict(queries).mean() < 0.58
    assert 0.42 < (first.predict(queries) == other.predict(queries)).mean() < 0.58
    np.testing.assert_array_equal(first.predict(queries[7:20]), first.predict(queries)[7:20])


def test_auto_takes_the_k_that_leaving_one_out_favours():
    X, y = noisy(16)
    errors = {
        k: np.square(cross_val_predict(neighbors.KNeighborsRegressor(k), X, y, cv=LeaveOneOut()) - y).sum()
        for k in range(1, 16, 2)
        if k != 13
    }
    assert KNeighborsRegressor("auto").fit(X, y).n_neighbors_ == min(errors, key=errors.get)


def test_auto_takes_few_neighbours_for_fine_detail_and_many_for_noise():
    X, y = noisy(600)
    assert KNeighborsClassifier("auto").fit(X, y > 0).n_neighbors_ > 9
    line = np.arange(600)
    assert KNeighborsClassifier("auto").fit((line + line // 2)[:, None], line // 2 % 2).n_neighbors_ == 1


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_a_gap_counts_as_its_columns_mean(layout):
    X = layout([[0, np.nan], [np.nan, np.nan], [3, np.nan], [9, np.nan]])
    model = KNeighborsRegressor(1).fit(X, [0, 4, 3, 9])
    assert model.predict(layout([[np.nan, 0], [4.1, np.nan], [3.4, 0]])).tolist() == [4, 4, 3]
    assert np.isnan(X[1, 0])


def test_sample_weights_scale_votes_and_a_row_of_no_weight_is_no_neighbour():
    model = KNeighborsRegressor(2).fit([[0], [1], [2]], [99, 0, 8], sample_weight=[0, 1, 3])
    assert model.predict([[0]]).tolist() == [6]


def test_by_distance_an_exact_match_decides():
    model = KNeighborsRegressor(3, weights="distance").fit([[0], [0], [1]], [2, 4, 99])
    assert model.predict([[0]]).tolist() == [3]


def test_more_neighbours_than_samples_means_all_of_them():
    assert KNeighborsRegressor(9).fit([[0], [1]], [2, 4]).predict([[0]]).tolist() == [3]


@pytest.mark.parametrize("setting", [{"n_neighbors": 0}, {"ties": "coin"}, {"weights": "rank"}, {"alpha": 0}])
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        KNeighborsClassifier(**setting).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_a_loaded_copy_answers_the_same(kind, layout, tmp_path):
    X, y = noisy()
    X = layout(np.where(X > 1, np.nan, X))
    model = kind("auto").fit(X, y.round())
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(kind.load(tmp_path / "model").predict(X), model.predict(X))


@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
def test_they_follow_scikit_learns_protocol(kind, conforms):
    reason = "a weight scales a row's vote, whereas its copies would take the places of other neighbours"
    conforms(
        kind(), {f"check_sample_weight_equivalence_on_{own}_data": reason for own in ("dense", "sparse")}
    )
