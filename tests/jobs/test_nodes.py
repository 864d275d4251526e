import networkx as nx
import pytest

from textgraph.core.errors import InputError
from textgraph.core.graph import Graph
from textgraph.embeddings.deepwalk import DeepWalk
from textgraph.jobs.nodes.model import NodeModel
from textgraph.readers.edges import read_edges
from textgraph.readers.node_labels import read_node_labels

KNOWN = {0: "left", 1: "left", 10: "right", 11: "right"}


@pytest.fixture(scope="module")
def graph():
    """Two cliques, 0 to 5 and 6 to 11, with one edge between them; and a node without edges."""
    barbell = nx.barbell_graph(6, 0)
    barbell.add_node("alone")
    return Graph.of(barbell)


@pytest.mark.parametrize("algorithm", ["auto", "naive-bayes", "logistic", "svm"])
def test_every_unlabelled_node_gets_its_cliques_label_or_none_without_edges(graph, algorithm):
    labels = {own.id: own.label for own in NodeModel.train(graph, KNOWN, algorithm=algorithm).predict()}
    assert labels == dict.fromkeys("2345", "left") | dict.fromkeys("6789", "right") | {"alone": None}


def test_a_node_without_edges_makes_no_class(graph):
    assert NodeModel.train(graph, KNOWN | {"alone": "other"}).predictor.classes == ["left", "right"]


def test_a_fully_labelled_graph_leaves_nothing_to_predict(graph):
    assert NodeModel.train(graph, {node: len(node) for node in graph.nodes}).predict() == []


def test_evaluation_leaves_out_training_nodes_and_counts_strangers_as_mistakes(graph):
    model = NodeModel.train(graph, KNOWN)
    evaluation = model.evaluate(KNOWN | {2: "left", 3: "left", 9: "right", "stranger": "right"})
    assert (evaluation.samples, evaluation.accuracy) == (4, 0.75)
    with pytest.raises(InputError, match="was trained on"):
        model.evaluate(KNOWN)


def test_labels_for_another_graph_are_refused_with_an_id_from_each(graph):
    with pytest.raises(InputError, match=r'the labels have "1\.0", the graph has "0"'):
        NodeModel.train(graph, {"1.0": "left", "10.0": "right"})


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_only_the_proportions_of_the_weights_matter(graph, scale):
    model = NodeModel.train(Graph(graph.nodes, graph.adjacency * scale), KNOWN)
    assert model.evaluate({2: "left", 9: "right"}).accuracy == 1


def test_cora_from_links_and_140_labels_reaches_its_floor(data):
    graph = read_edges(data / "graphs/cora/edges.txt")
    train, test = (
        read_node_labels(data / f"graphs/cora/{part}.txt", graph.nodes) for part in ("train", "test")
    )
    model = NodeModel.train(graph, train, embedding=DeepWalk(walks=40), threads=2)
    assert model.evaluate(test).accuracy >= 0.66
