import gzip
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite, savemat

from textgraph.core.errors import InputError
from textgraph.readers.edges import read_edges
from textgraph.readers.node_labels import read_node_labels

WRITERS = {"graphml": nx.write_graphml, "gexf": nx.write_gexf, "gml": nx.write_gml}
NAMES = ["007", "NA", "null", "#python", "Zoë & <co>", "alone"]
ARROWS = np.array([[0, 2.5, 0], [0, 0, 1], [0, 0, 0]])


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def network(kind=nx.Graph):
    graph = kind()
    graph.add_nodes_from(NAMES)
    graph.add_weighted_edges_from(zip(NAMES, NAMES[1:], [0.5, 2.0, 1e-5, 3.0], strict=False))
    graph.add_edge("NA", "007", weight=4.0)
    return graph


def pairs(graph):
    return {graph.nodes[i] + graph.nodes[j] for i, j in zip(*graph.adjacency.nonzero(), strict=True)}


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("name", ["g.{}", "g.{}.gz", "g.txt"])
def test_names_weights_and_direction_are_those_that_were_saved(tmp_path, format, kind, name):
    expected, path = network(kind), tmp_path / name.format(format)
    WRITERS[format](expected, path)
    graph = read_edges(path)
    assert (graph.nodes, graph.directed) == (NAMES, expected.is_directed())
    assert graph.adjacency.toarray().tolist() == nx.to_numpy_array(expected).tolist()


@pytest.mark.parametrize("format", WRITERS)
def test_options_override_a_formats_direction_and_weights(tmp_path, format):
    WRITERS[format](nx.DiGraph([("a", "b", {"weight": 2.0, "calls": 7})]), path := tmp_path / f"g.{format}")
    assert read_edges(path, directed=False).adjacency.toarray().tolist() == [[0, 2], [2, 0]]
    assert read_edges(path, weighted=False).adjacency.sum() == 1
    assert read_edges(path, weight_column="calls").adjacency.sum() == 7


@pytest.mark.parametrize("format", WRITERS)
def test_a_negative_weight_is_named_with_its_edge(tmp_path, format):
    WRITERS[format](nx.Graph([("a", "b", {"weight": -2.0})]), path := tmp_path / f"g.{format}")
    with pytest.raises(InputError, match=f'g.{format}: the edge from "a" to "b": weight "-2" is negative'):
        read_edges(path)


def test_gml_may_repeat_edges_and_write_exponents_without_a_point(saved):
    edge = "edge [\nsource 1\ntarget 2\nvalue 5e-01\n]\n"
    graph = read_edges(saved("g.gml", f'Creator "x"\ngraph\n[\nnode [ id 1 ]\nnode [ id 2 ]\n{edge * 3}]\n'))
    assert (graph.nodes, graph.adjacency[0, 1]) == (["1", "2"], 1.5)


def test_graphml_has_its_default_weights_and_igraphs_names(saved):
    content = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="w" for="edge" attr.name="weight" attr.type="double"><default>3</default></key>
    <key id="n" for="node" attr.name="name" attr.type="string"/><graph edgedefault="undirected">
    <node id="n0"><data key="n">ann</data></node><node id="n1"><data key="n">bob</data></node>
    <edge source="n0" target="n1"/></graph></graphml>"""
    graph = read_edges(saved("g.xml", content))
    assert (graph.nodes, graph.adjacency[0, 1]) == (["ann", "bob"], 3)


@pytest.mark.parametrize("format", WRITERS)
def test_the_class_is_a_node_attribute_other_than_the_display_name(tmp_path, format):
    club, path = nx.karate_club_graph(), tmp_path / f"g.{format}"
    nx.set_node_attributes(club, {0: 7}, "floor")
    WRITERS[format](club, path)
    assert read_node_labels(path, []) == {str(node): [name] for node, name in club.nodes(data="club")}
    assert read_node_labels(path, [], "floor") == {"0": ["7"]}
    WRITERS[format](nx.Graph([("a", "b")]), path)
    with pytest.raises(InputError, match="is the label"):
        read_node_labels(path, [])


@pytest.mark.parametrize(
    "content",
    [
        "a b c\nb c\nd\n",
        "#save.py --all\n# GMT Mon Jan  1 00:00:00 2024\n# \na b c\nb c\nc\nd\n",
        "a,b,c\r\nb,a,c\r\nc,a,b\r\nd,,\r\n",
        "a: b c\nb: c\nd:\n",
        "a: b, c\nb: a, c\nc: a, b\nd:\n",
        "node\tneighbors\na\tb,c\nb\tc\nc\ta b\nd\t\n",
    ],
)
def test_an_adjacency_list_reads_the_same_however_it_was_saved(saved, content):
    for graph in read_edges(saved("g.adjlist", content)), read_edges(saved("g", content), format="adjlist"):
        assert (graph.nodes, pairs(graph)) == (list("abcd"), {"ab", "ba", "ac", "ca", "bc", "cb"})


@pytest.mark.parametrize("values", [ARROWS, ARROWS + ARROWS.T])
@pytest.mark.parametrize("kind", [np.array, sparse.coo_array])
def test_a_matrix_is_numbered_as_its_format_does(tmp_path, saved, values, kind):
    mmwrite(tmp_path / "g.mtx", kind(values))
    savemat(tmp_path / "g.mat", {"other": np.eye(2), "network": kind(values)})
    savemat(tmp_path / "nested.mat", {"Problem": {"title": "x", "A": kind(values)}})
    saved("g.txt", (tmp_path / "g.mtx").read_bytes())
    saved("g.mat.gz", gzip.compress((tmp_path / "g.mat").read_bytes()))
    for name in "g.mtx", "g.txt", "g.mat", "nested.mat", "g.mat.gz":
        graph = read_edges(tmp_path / name)
        assert graph.nodes == list("012" if "mat" in name else "123")
        assert (graph.adjacency.toarray().tolist(), graph.directed) == (values.tolist(), values is ARROWS)


def test_a_square_of_numbers_is_a_matrix_unless_an_option_says_otherwise(tmp_path):
    np.savetxt(path := tmp_path / "g.txt", np.eye(4, k=1), "%d")
    assert pairs(read_edges(path)) == {"01", "12", "23"}
    assert read_edges(path, format="edgelist").nodes == ["0", "1"]


def test_matlab_labels_are_a_matrix_or_a_vector(tmp_path):
    group = sparse.csc_array([[1, 1], [0, 0], [0, 1]])
    savemat(path := tmp_path / "g.mat", {"network": ARROWS, "group": group, "kind": [4, np.nan, 0]})
    assert read_node_labels(path, []) == {"0": ["0", "1"], "2": ["1"]}
    assert read_node_labels(path, [], "kind") == {"0": ["4"], "2": ["0"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.graphml", "<graphml><graph>", "cannot be read as GraphML: no element found: line 1"),
        ("g.gexf", "", "cannot be read as GEXF"),
        ("g.gml", "graph [ edge [ source 1 target 2 ] ]", "cannot be read as GML"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 9 1\n", "cannot be read.*Line 3"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "the matrix is 2 by 3"),
        (
            "g.mtx",
            "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 -1\n",
            'the edge from "1" to "2"',
        ),
        ("g.mat", "a b\n", "cannot be read as a MATLAB file"),
        ("g.mat", "MATLAB 7.3 MAT-file", "MATLAB 7.3 files are not read"),
        ("g.adjlist", "a\nb\n", "there are no edges"),
    ],
)
def test_a_damaged_file_is_named(saved, name, content, message):
    with pytest.raises(InputError, match=f"{name}: {message}"):
        read_edges(saved(name, content))


def test_the_names_of_the_formats_cost_no_heavy_import():
    code = "import sys, textgraph.readers.graph_formats; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_published_adjacency_list_is_the_one_that_networkx_reads(data):
    path = data / "graphs/as-found/karate.adjlist"
    graph = read_edges(path)
    expected = nx.to_numpy_array(nx.read_adjlist(path), graph.nodes)
    assert graph.adjacency.toarray().tolist() == expected.tolist()


def test_blogcatalogs_matlab_file_has_its_published_counts_and_labels(data):
    path = data / "graphs/as-found/blogcatalog.mat"
    graph = read_edges(path)
    assert (len(graph.nodes), graph.edge_count, graph.directed) == (10_312, 333_983, False)
    lines = (data / "graphs/blogcatalog/labels.txt").read_text().splitlines()
    assert read_node_labels(path, graph.nodes) == {node: labels for node, *labels in map(str.split, lines)}


MIXED = {
    "graphml": """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="w" for="edge" attr.name="weight" attr.type="double"><default>3</default></key>
    <graph edgedefault="{}"><node id="a"/><node id="b"/><node id="c"/>
    <edge source="a" target="b" directed="true"/><edge source="b" target="c" directed="false"/>
    <edge source="c" target="a"/></graph></graphml>""",
    "gexf": """<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph defaultedgetype="{}">
    <nodes><node id="a"/><node id="b"/><node id="c"/></nodes><edges>
    <edge source="a" target="b" type="directed" weight="3"/>
    <edge source="b" target="c" type="undirected" weight="3"/>
    <edge source="c" target="a" weight="3"/></edges></graph></gexf>""",
}


@pytest.mark.parametrize("format", MIXED)
@pytest.mark.parametrize(
    ("usual", "expected"), [("directed", "ab bc cb ca"), ("undirected", "ab bc cb ca ac")]
)
def test_among_directed_edges_an_undirected_one_leads_both_ways(saved, format, usual, expected):
    path = saved(f"g.{format}", MIXED[format].format(usual))
    graph = read_edges(path)
    assert (graph.directed, pairs(graph), set(graph.adjacency.data)) == (True, set(expected.split()), {3})
    assert read_edges(path, directed=False).adjacency.toarray().tolist() == (3 - 3 * np.eye(3)).tolist()


@pytest.mark.parametrize("first", [[0, 1, 0, 0], [0, 1, 2, 3]])
def test_a_symmetric_square_of_numbers_has_no_row_of_names(tmp_path, first):
    values = np.eye(4, k=1)
    values[0] = first
    np.savetxt(path := tmp_path / "g.txt", values + values.T, "%d")
    assert read_edges(path).adjacency.toarray().tolist() == (values + values.T).tolist()
