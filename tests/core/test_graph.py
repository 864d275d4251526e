import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.core.graph import Graph, linked

nodes = st.sampled_from("abcde")
edge_lists = st.lists(st.tuples(nodes, nodes, st.integers(0, 9)), min_size=1)


@given(edge_lists, st.booleans())
def test_repeated_edges_add_their_weights_as_in_networkx(edges, directed):
    reference = nx.MultiDiGraph() if directed else nx.MultiGraph()
    reference.add_weighted_edges_from(edges)
    sources, targets, weights = zip(*edges, strict=True)
    ours = Graph.from_edges(sources, targets, np.array(weights, float), directed)
    for graph in ours, Graph.from_networkx(reference):
        assert graph.nodes == list(reference)
        assert graph.adjacency.toarray().tolist() == nx.to_numpy_array(reference).tolist()


@given(edge_lists, st.booleans())
def test_without_weights_repeats_count_once(edges, directed):
    reference = (nx.DiGraph if directed else nx.Graph)([edge[:2] for edge in edges])
    sources, targets, _ = zip(*edges, strict=True)
    graph = Graph.from_edges(sources, targets, directed=directed)
    assert graph.adjacency.toarray().tolist() == nx.to_numpy_array(reference, graph.nodes).tolist()


def test_a_loop_or_a_zero_weight_links_nothing():
    graph = Graph.from_edges("acd", "bce", np.array([1.0, 1.0, 0.0]), directed=True)
    assert linked(graph.adjacency).tolist() == [True, True, False, False, False]


def test_nodes_that_would_share_a_name_are_refused():
    with pytest.raises(InputError, match="same name"):
        Graph.from_networkx(nx.Graph([(1, "1")]))
