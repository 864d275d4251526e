import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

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
    for graph in ours, Graph.of(reference):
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
        Graph.of(nx.Graph([(1, "1")]))


def weights(graph):
    return {(graph.nodes[i], graph.nodes[j]): weight for (i, j), weight in graph.adjacency.todok().items()}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_networkx_graph_keeps_its_direction_and_isolated_nodes(kind):
    reference = kind([(1, 2, {"weight": 2.5}), (2, 3), (3, 3), (3, 4, {"weight": 0})])
    reference.add_node("alone")
    graph = Graph.of(reference)
    assert graph.nodes == ["1", "2", "3", "4", "alone"]
    assert (graph.directed, graph.edge_count) == (reference.is_directed(), 3)
    assert graph.adjacency.toarray().tolist() == nx.to_numpy_array(reference).tolist()
    assert graph.adjacency.data.all()


@given(
    arrays(np.int8, (3, 3), elements=st.integers(0, 2)),
    st.sampled_from([sparse.coo_matrix, sparse.csc_array]),
)
def test_a_matrix_is_directed_unless_it_is_symmetric(dense, kind):
    for values in dense, dense + dense.T, dense > 0:
        for graph in Graph.of(kind(values)), Graph.of(Graph(list("012"), sparse.csr_array(values))):
            assert graph.nodes == ["0", "1", "2"]
            assert graph.directed == (values != values.T).any()
            assert graph.adjacency.toarray().tolist() == values.tolist()


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (nx.Graph([("a", "b", {"weight": -2})]), 'from "a" to "b": weight "-2" is negative'),
        (nx.Graph([("a", "b", {"weight": "heavy"})]), '"heavy" is not a finite number'),
        (sparse.csr_array([[0, np.nan], [1, 0]]), 'from "0" to "1": weight "nan" is not a finite number'),
        (Graph(["a", "b"], sparse.csr_array([[0, np.inf], [np.inf, 0]])), '"inf" is not a finite number'),
        (Graph(["a"], sparse.csr_array((2, 2))), "1 nodes, but the matrix is 2 by 2"),
        (sparse.csr_array((2, 3)), "2 by 3; a graph needs a square one"),
        (sparse.csr_array([[1j]]), "real numbers"),
        ([("a", "b")], "got list"),
    ],
)
def test_what_is_no_graph_is_refused(thing, message):
    with pytest.raises(InputError, match=message):
        Graph.of(thing)


def test_new_names_are_included_once_at_the_end():
    graph = Graph.from_edges("a", "b", directed=True)
    larger = graph.including(["z", "a", "y", "z"])
    assert (larger.nodes, larger.adjacency.shape, larger.directed) == (list("abzy"), (4, 4), True)
    assert weights(larger) == weights(graph) == {("a", "b"): 1}


@given(edge_lists, edge_lists, st.booleans())
def test_joining_keeps_the_first_graphs_order_and_weights(first, second, directed):
    old, new = (
        Graph.from_edges(
            [e[0] for e in edges], [e[1] for e in edges], np.array([e[2] for e in edges]), directed
        )
        for edges in (first, second)
    )
    joined = old.joined(new)
    assert joined.nodes == old.nodes + [node for node in new.nodes if node not in old.nodes]
    assert weights(joined) == weights(new) | weights(old)


def test_directed_edges_joined_to_an_undirected_graph_lead_both_ways():
    joined = Graph.from_edges("a", "b").joined(Graph.from_edges("c", "a", directed=True))
    assert not joined.directed
    assert set(weights(joined)) == {("a", "b"), ("b", "a"), ("a", "c"), ("c", "a")}
