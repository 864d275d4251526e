import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.core.graph import Graph
from textgraph.readers.edges import read_edges
from textgraph.readers.graph_export import is_graph_export, write_graph

NAMES = ["out.graphml", "out.gexf", "out.graphml.gz"]
PAIR = Graph.from_edges("a", "b")


def read_back(path):
    return (nx.read_gexf if ".gexf" in path.name else nx.read_graphml)(path)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("directed", [False, True])
def test_networkx_reads_back_the_graph_and_its_columns(tmp_path, name, directed):
    graph = Graph.from_edges(["007", "NA"], ["NA", "NA"], np.array([0.25, 3]), directed).including(["東 京"])
    columns = {"class": ["1", None, "<b> & 'c'"], "share": [1, np.float32(0.5), None], "known": [True] * 3}
    write_graph(tmp_path / name, graph, columns)
    network = read_back(tmp_path / name)
    assert dict(network.nodes(data=True)) == {
        "007": {"label": "007", "class": "1", "share": 1, "known": True},
        "NA": {"label": "NA", "share": 0.5, "known": True},
        "東 京": {"label": "東 京", "class": "<b> & 'c'", "known": True},
    }
    assert network.is_directed() == directed
    assert list(network.edges(data="weight")) == [("007", "NA", 0.25), ("NA", "NA", 3)]
    assert read_edges(tmp_path / name).adjacency.toarray().tolist() == graph.adjacency.toarray().tolist()


@given(st.text('a"<&]> \t\n\x85\u2028é😀', min_size=1), st.sampled_from(NAMES))
def test_text_comes_back_as_it_was(tmp_path_factory, text, name):
    path = tmp_path_factory.mktemp("export") / name
    write_graph(path, Graph.from_edges([text], ["z"]), {"class": [text, None]})
    assert read_back(path).nodes[text]["class"] == text


@pytest.mark.parametrize("name", NAMES)
def test_characters_that_xml_cannot_hold_are_spelled_out(tmp_path, name):
    write_graph(tmp_path / name, Graph.from_edges(["a\0"], ["a\1"]), {"class": ["\x0b", "\udc80\uffff"]})
    assert dict(read_back(tmp_path / name).nodes(data="class")) == {
        r"a\x00": r"\x0b",
        r"a\x01": r"\udc80\uffff",
    }


@pytest.mark.parametrize("name", NAMES)
def test_only_a_file_that_was_written_here_is_an_export(tmp_path, name):
    path = tmp_path / name
    assert not is_graph_export(path)
    write_graph(path, PAIR, {})
    assert is_graph_export(path)
    nx.write_graphml(read_back(path), path)
    assert not is_graph_export(path)


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("out.csv", {}, "must end in .graphml or .gexf"),
        ("out.gexf", {"id": ["x", "y"]}, 'cannot be named "id"'),
        ("out.gexf", {"class": ["x"]}, "1 values for 2 nodes"),
    ],
)
def test_a_refused_export_leaves_the_old_file(tmp_path, name, columns, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        write_graph(tmp_path / name, PAIR, columns)
    assert (tmp_path / name).read_text() == "old"
