import hashlib

import numpy as np
import pytest

from textgraph import DeepWalk, Graph, NodeModel, read_edges, read_node_labels, read_node_texts


@pytest.fixture(scope="module")
def cora(data):
    folder = data / "graphs/cora"
    graph = read_edges(folder / "edges.txt")
    labels = [read_node_labels(folder / f"{part}.txt", graph.nodes) for part in ("train", "test")]
    return graph, *labels, read_node_texts(folder / "text.tsv", graph.nodes, labels_elsewhere=True)


def test_cora_from_links_and_140_labels_beats_label_propagation(cora):
    graph, train, test, _ = cora
    evaluation = NodeModel.train(graph, train, threads=2).evaluate(test)
    assert evaluation.accuracy >= 0.725
    assert evaluation.calibration_error < 0.08


def test_cora_with_text_beats_graph_networks(cora):
    graph, train, test, texts = cora
    evaluation = NodeModel.train(graph, train, texts=texts, threads=2).evaluate(test)
    assert evaluation.accuracy >= 0.84
    assert evaluation.calibration_error < 0.08


def test_a_tenth_of_cora_that_comes_after_training_is_classified_as_well(cora):
    graph, train, test, texts = cora
    late = dict(list(test.items())[:270])
    early = np.flatnonzero([node not in late for node in graph.nodes])
    before = Graph([graph.nodes[node] for node in early], graph.adjacency[early][:, early])
    written = {node: texts[node] for node in before.nodes}
    model = NodeModel.train(before, train, texts=written, embedding=DeepWalk(walks=10), threads=2)
    assert model.extended(graph, texts).evaluate(late).accuracy >= 0.8


def test_airports_are_classified_by_their_roles(data):
    graph = read_edges(data / "graphs/airports-europe/edges.txt")
    labels = read_node_labels(data / "graphs/airports-europe/labels.txt", graph.nodes)
    known = {n: own for n, own in labels.items() if int(hashlib.md5(n.encode()).hexdigest(), 16) % 100 < 20}
    model = NodeModel.train(graph, known, threads=2)
    assert model.evaluate(labels).accuracy >= 0.54
    assert next(iter(model.predictor.shares)) == "role"
