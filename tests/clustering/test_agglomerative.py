from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_clustering

from textgraph.clustering import linkage as linkage_module
from textgraph.clustering.agglomerative import AgglomerativeClustering
from textgraph.core.errors import InputError


def between_centroids(a, b):
    return np.linalg.norm(a.mean(axis=0) - b.mean(axis=0))


DEFINITIONS = {
    "single": lambda a, b: cdist(a, b).min(),
    "complete": lambda a, b: cdist(a, b).max(),
    "average": lambda a, b: cdist(a, b).mean(),
    "centroid": between_centroids,
    "ward": lambda a, b: between_centroids(a, b) * np.sqrt(2 * len(a) * len(b) / (len(a) + len(b))),
}
each_linkage = pytest.mark.parametrize("linkage", DEFINITIONS)


def test_conforms(conforms):
    conforms(AgglomerativeClustering())
    check_clustering("AgglomerativeClustering", AgglomerativeClustering())


@each_linkage
@pytest.mark.parametrize(("width", "layout"), [(4, np.asarray), (130, np.asarray), (4, sparse.csr_array)])
def test_gives_scipys_tree_however_the_work_is_cut_up(linkage, width, layout, monkeypatch):
    monkeypatch.setattr(linkage_module, "_ENTRIES_A_CALL", 20_000)
    monkeypatch.setattr(linkage_module, "_ROWS_A_PRODUCT", 64)
    X = np.random.default_rng(0).normal(size=(203, width))
    found = AgglomerativeClustering(linkage=linkage).fit(layout(X)).linkage_matrix_
    np.testing.assert_allclose(found, hierarchy.linkage(X, linkage))


@each_linkage
def test_gives_scipys_tree_on_a_real_table_far_from_the_origin(data, linkage):
    X = np.loadtxt(data / "tables" / "breast_cancer.csv", delimiter=",", skiprows=1, usecols=range(30)) + 1e9
    found = AgglomerativeClustering(linkage=linkage).fit(X).linkage_matrix_
    np.testing.assert_allclose(found, hierarchy.linkage(X, linkage))


@each_linkage
@given(st.integers(0, 10_000), st.integers(1, 11), st.sampled_from([np.asarray, sparse.csr_array]))
def test_every_merge_is_of_a_closest_pair_even_among_ties(linkage, seed, count, layout):
    X = np.random.default_rng(seed).integers(0, 3, (count, 2)) / 8
    clusters, distance = dict(enumerate(X[:, None])), DEFINITIONS[linkage]
    tree = AgglomerativeClustering(1, linkage).fit(layout(X)).linkage_matrix_
    for step, (first, second, height, size) in enumerate(tree):
        least = min(distance(*pair) for pair in combinations(clusters.values(), 2))
        a, b = clusters.pop(first), clusters.pop(second)
        assert (height, distance(a, b), size) == pytest.approx((least, least, len(a) + len(b)), abs=1e-7)
        clusters[count + step] = np.vstack([a, b])
    assert len(clusters) == 1


@each_linkage
def test_a_threshold_cuts_where_scipy_does(linkage):
    X = np.random.default_rng(1).normal(size=(90, 2))
    model = AgglomerativeClustering(linkage=linkage, distance_threshold=0.45).fit(X)
    expected = hierarchy.fcluster(hierarchy.linkage(X, linkage), 0.45, "distance")
    assert adjusted_rand_score(model.labels_, expected) == 1
    assert model.n_clusters_ == expected.max() == model.labels_.max() + 1


def test_refuses_at_once_a_matrix_of_distances_that_cannot_fit():
    with pytest.raises(InputError, match=r"average linkage of 1,000,000 rows needs .* use KMeans, or ward"):
        AgglomerativeClustering(linkage="average").fit(np.zeros((1_000_000, 1)))


def test_a_loaded_copy_cuts_the_same(tmp_path):
    model = AgglomerativeClustering(5).fit(np.random.default_rng(0).normal(size=(30, 2)))
    model.save(tmp_path / "model")
    assert (AgglomerativeClustering.load(tmp_path / "model").cut(5) == model.labels_).all()
