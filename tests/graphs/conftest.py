import networkx as nx
import numpy as np
import pytest


@pytest.fixture(scope="session", params=range(3))
def network(request):
    """Weighted, with hubs and triangles, a separate pair (40 and 41) and an isolated node (42)."""
    graph = nx.powerlaw_cluster_graph(40, 3, 0.5, seed=request.param)
    graph.add_edge(40, 41)
    graph.add_node(42)
    weights = np.random.default_rng(request.param).uniform(0.5, 3, graph.number_of_edges())
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    return graph


@pytest.fixture(scope="session")
def adjacency(network):
    return nx.to_scipy_sparse_array(network, range(len(network)))
