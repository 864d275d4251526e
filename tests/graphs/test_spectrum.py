import networkx as nx
import numpy as np
from scipy import linalg

from textgraph.graphs.smoothing import two_way
from textgraph.graphs.spectrum import spectrum


def test_the_leading_columns_span_what_a_dense_solver_finds():
    graph = nx.planted_partition_graph(4, 100, 0.1, 0.015, seed=0)
    adjacency = nx.to_scipy_sparse_array(graph, dtype=float)
    degrees = adjacency.sum(axis=1) + adjacency.sum() / 400
    expected = np.linalg.eigh(adjacency.toarray() / np.sqrt(np.outer(degrees, degrees)))[1][:, -4:]
    found = spectrum(two_way(adjacency), 12, 0, 1)
    assert linalg.subspace_angles(found[:, :4], expected).max() < 0.01
    np.testing.assert_allclose(found.T @ found, np.eye(12), atol=1e-4)


def test_a_small_graph_has_a_column_for_each_node_and_zeros_for_an_isolated_one(adjacency):
    found = spectrum(two_way(adjacency), 128, 0, 1)
    assert found.shape == (43, 43)
    assert found.any(axis=1).tolist() == [True] * 42 + [False]
