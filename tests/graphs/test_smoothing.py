import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from textgraph.graphs.smoothing import Reach, filled_in, normalised, smoothed, two_way


def test_links_lead_both_ways_without_loops_and_weigh_one_on_average():
    links = two_way(sparse.csr_array([[9.0, 1, 0], [0, 0, 2], [0, 1, 0]]))
    np.testing.assert_allclose(links.toarray(), [[0, 0.5, 0], [0.5, 0, 1.5], [0, 1.5, 0]])


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_unit_of_the_weights_does_not_matter(adjacency, scale):
    np.testing.assert_allclose(two_way(adjacency * scale).toarray(), two_way(adjacency).toarray(), rtol=1e-6)


def test_normalised_links_are_what_networkx_takes_from_its_laplacian(network, adjacency):
    expected = -nx.normalized_laplacian_matrix(network, range(len(network))).toarray()
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(normalised(two_way(adjacency)).toarray(), expected, atol=1e-6)


def test_many_steps_reach_the_closed_form_and_leave_the_values_alone(adjacency):
    links, values = normalised(two_way(adjacency)), np.random.default_rng(0).random((43, 3), np.float32)
    result = smoothed(links, values, Reach(0.8, 80))
    np.testing.assert_allclose(result, np.linalg.solve(np.eye(43) - 0.8 * links, 0.2 * values), rtol=1e-4)


def test_newcomers_take_their_neighbours_mean_and_pass_it_on():
    graph = nx.empty_graph(5)
    graph.add_weighted_edges_from([(0, 2, 3), (1, 2, 4), (2, 3, 1)])
    vectors = filled_in(two_way(nx.to_scipy_sparse_array(graph, dtype=float)), np.eye(2))
    np.testing.assert_allclose(vectors, [[1, 0], [0, 1], [0.6, 0.8], [0.6, 0.8], [0, 0]], rtol=1e-6)
