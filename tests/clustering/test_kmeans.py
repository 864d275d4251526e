import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster, datasets
from sklearn.utils.estimator_checks import check_clustering

from textgraph.clustering.kmeans import KMeans
from textgraph.core.errors import InputError
from textgraph.core.progress import listener

BLOBS = datasets.make_blobs(300, 5, centers=4, random_state=0)[0]


def test_conforms(conforms):
    reason = "seeds are drawn by row, so repeating a row changes the draw"
    conforms(
        KMeans(2), {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}
    )
    check_clustering("KMeans", KMeans())


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("count", [1, 3, 21])
def test_follows_scikit_learn_from_the_same_centres(layout, count):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(503, 7)), random.random(503)
    ours = KMeans(count, init=X[:count]).fit(layout(X), sample_weight=weights)
    theirs = cluster.KMeans(count, init=X[:count]).fit(X, sample_weight=weights)
    assert (ours.labels_ == theirs.labels_).all()
    assert (ours.predict(layout(-X)) == theirs.predict(-X)).all()
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(layout(-X)) == pytest.approx(theirs.score(-X))
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)
    np.testing.assert_allclose(ours.transform(layout(X)), theirs.transform(X), atol=1e-6)


@pytest.mark.parametrize(("name", "count"), [("iris", 3), ("wine", 3), ("digits", 10)])
def test_is_as_good_as_scikit_learn_on_real_tables(data, name, count):
    X = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)[:, :-1].astype(float)
    theirs = cluster.KMeans(count, n_init=10, random_state=0).fit(X)
    assert KMeans(count, n_init=10).fit(X).inertia_ < 1.005 * theirs.inertia_


@given(
    st.integers(0, 1000),
    st.integers(1, 20),
    st.integers(1, 4),
    st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_rows_are_with_their_nearest_centre_and_centres_at_their_means(seed, count, width, layout):
    X = np.random.default_rng(seed).integers(0, 4, (20, width)).astype(float)
    model = KMeans(count, tol=0, seed=seed).fit(layout(X))
    distances = cdist(X, model.cluster_centers_, "sqeuclidean")
    np.testing.assert_allclose(distances[np.arange(20), model.labels_], distances.min(axis=1), atol=1e-9)
    assert len(set(model.labels_)) == min(count, len(np.unique(X, axis=0)))
    for label in set(model.labels_):
        np.testing.assert_allclose(
            model.cluster_centers_[label], X[model.labels_ == label].mean(axis=0), atol=1e-9
        )


def test_restarts_escape_a_local_minimum():
    X = datasets.make_blobs(400, centers=25, random_state=1)[0]
    assert KMeans(25, n_init=20).fit(X).inertia_ < KMeans(25, n_init=1).fit(X).inertia_


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 1e10), (np.float32, 1e4)])
def test_distance_from_the_origin_changes_nothing(dtype, offset):
    far = (BLOBS + offset).astype(dtype)
    near, model = KMeans(4, n_init=1).fit(BLOBS), KMeans(4, n_init=1).fit(far)
    assert (model.labels_ == near.labels_).all()
    assert (model.predict(far) == near.labels_).all()
    assert model.inertia_ == pytest.approx(near.inertia_, rel=1e-3)


def test_an_empty_cluster_takes_the_worst_served_row():
    model = KMeans(3, init=[[0], [10], [500]]).fit([[0], [1], [10], [11], [30]])
    assert model.cluster_centers_[:, 0].tolist() == [0.5, 10.5, 30]


def test_says_when_too_few_rows_are_distinct():
    notices = []
    token = listener.set(notices.append)
    KMeans(3).fit([[0.1], [0.1], [0.7], [0.7]])
    listener.reset(token)
    assert notices == ["only 2 of the 3 clusters have rows; too few rows are distinct"]


def test_threads_change_nothing():
    X = np.random.default_rng(0).normal(size=(20_001, 40))
    one, three = (KMeans(9, n_init=1, max_iter=5, threads=threads).fit(X) for threads in (1, 3))
    assert (one.cluster_centers_ == three.cluster_centers_).all()


def test_a_loaded_copy_answers_the_same_unless_it_is_damaged(tmp_path):
    model = KMeans(4).fit(BLOBS)
    model.save(tmp_path / "model")
    loaded = KMeans.load(tmp_path / "model")
    assert (loaded.predict(BLOBS) == model.labels_).all()
    loaded.cluster_centers_ = loaded.cluster_centers_[:, :2]
    with pytest.raises(InputError, match="damaged"):
        loaded.predict(BLOBS)


@pytest.mark.parametrize(
    ("model", "scale", "message"),
    [
        (KMeans(301), 1, "cannot make 301 clusters of 300 samples"),
        (KMeans(2.5), 1, "whole number"),
        (KMeans(2, init=[[1, 2]]), 1, "init has shape"),
        (KMeans(2, init="random"), 1, "matrix of centres"),
        (KMeans(2), 1e200, "too large"),
    ],
)
def test_refuses_what_cannot_work(model, scale, message):
    with pytest.raises(InputError, match=message):
        model.fit(BLOBS * scale)
