import networkx as nx
import numpy as np
from scipy import sparse

from textgraph.graphs.roles import measures, roles, triangles
from textgraph.graphs.smoothing import two_way


def test_degrees_triangles_clustering_and_pagerank_are_networkxs(network, adjacency):
    found = measures(adjacency)
    for column, expected in (
        (0, dict(network.degree)),
        (7, nx.triangles(network)),
        (8, nx.clustering(network)),
    ):
        np.testing.assert_allclose(found[:, column], [expected[node] for node in range(43)])
    ranks = nx.pagerank(network, tol=1e-10, max_iter=1000)
    np.testing.assert_allclose(
        found[:42, 9] / found[0, 9], [ranks[n] / ranks[0] for n in range(42)], rtol=1e-3
    )


def test_a_directed_graph_has_degrees_in_and_out():
    found = measures(sparse.csr_array([[0.0, 1, 1], [0, 0, 1], [0, 0, 0]]))
    assert found[:, 1:3].tolist() == [[0, 2], [1, 1], [2, 0]]


def test_nodes_have_the_same_role_exactly_when_they_are_in_the_same_position():
    found = roles(nx.to_scipy_sparse_array(nx.balanced_tree(3, 3), dtype=float))
    depths = np.repeat(range(4), [1, 3, 9, 27])
    np.testing.assert_array_equal((found[:, None] == found).all(axis=2), depths[:, None] == depths)


def test_a_hub_of_a_hundred_thousand_has_its_triangles_counted():
    rim = np.arange(1, 100_001)
    ends = np.r_[0 * rim, rim], np.r_[rim, np.roll(rim, 1)]
    counts = triangles(two_way(sparse.csr_array((np.ones(200_000), ends))))
    assert (counts[0], set(counts[1:])) == (100_000, {2})
