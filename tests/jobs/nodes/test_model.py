import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from textgraph.core.errors import InputError
from textgraph.core.graph import Graph
from textgraph.embeddings.deepwalk import DeepWalk
from textgraph.jobs.nodes.model import NodeModel, compare_nodes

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


def test_labelled_nodes_without_edges_are_kept_and_reported_but_make_no_class(graph, notices):
    model = NodeModel.train(graph, KNOWN | {"alone": "other", "absent": "left"})
    assert model.predictor.classes == ["left", "right"]
    assert (model.known_labels()["alone"], model.known_labels()["absent"]) == (["other"], ["left"])
    assert '5 of 6 ids of the labels are in the graph; "absent" is not' in notices
    assert any(notice.startswith("2 labelled nodes with no edge") for notice in notices)


def test_a_fully_labelled_graph_leaves_nothing_to_predict(graph):
    assert NodeModel.train(graph, {node: len(node) for node in graph.nodes}).predict() == []


def test_evaluation_leaves_out_training_nodes_and_counts_strangers_as_mistakes(graph):
    model = NodeModel.train(graph, KNOWN)
    evaluation = model.evaluate(KNOWN | {2: "left", 3: "left", 9: "right", "stranger": "right"})
    assert (evaluation.samples, evaluation.accuracy) == (4, 0.75)
    with pytest.raises(InputError, match="was trained on"):
        model.evaluate(KNOWN)


def test_labels_for_another_graph_are_refused_with_an_id_from_each(graph):
    with pytest.raises(InputError, match=r'only 0 of 2 ids .* one is "1\.0", but the graph has "0"'):
        NodeModel.train(graph, {"1.0": "left", "10.0": "right"})


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_only_the_proportions_of_the_weights_matter(graph, scale):
    model = NodeModel.train(Graph(graph.nodes, graph.adjacency * scale), KNOWN)
    assert model.evaluate({2: "left", 9: "right"}).accuracy == 1


@pytest.mark.parametrize("features", ["deepwalk", "propagation", "spectrum", "neighbours"])
def test_each_signal_of_the_links_finds_communities_alone(communities, known, unknown, features):
    model = NodeModel.train(communities, known, features=features, algorithm="logistic")
    assert model.predictor.features == [features]
    assert model.evaluate(unknown).accuracy >= 0.9


def test_auto_finds_labels_that_follow_roles_in_parts_of_the_graph_without_labels(notices):
    stars = nx.disjoint_union_all([nx.star_graph(5)] * 20)
    truth = [(node, "leaf" if node % 6 else "hub") for node in stars]
    model = NodeModel.train(stars, dict(truth[:60]))
    assert next(iter(model.predictor.shares)) == "role"
    assert model.evaluate(dict(truth[60:])).accuracy == 1
    assert any("no path leads from a labelled node to 60 linked nodes" in notice for notice in notices)


def test_auto_turns_to_the_text_where_links_say_nothing(tangle, known, unknown, texts):
    model = NodeModel.train(tangle, known, texts=texts)
    assert next(iter(model.predictor.shares)).startswith("text")
    assert model.evaluate(unknown).accuracy == 1


def test_with_nothing_to_learn_neither_validation_nor_confidence_is_high(tangle, known):
    model = NodeModel.train(tangle, known)
    assert model.predictor.validation.accuracy < 0.5
    assert np.mean([own.confidence for own in model.predict()]) < 0.55


def test_text_that_is_the_labels_is_refused(tangle, known, truth):
    with pytest.raises(InputError, match="text is their labels"):
        NodeModel.train(tangle, known, texts=truth)


def test_features_of_content_that_was_not_given_are_refused(tangle, known):
    with pytest.raises(InputError, match="give --text"):
        NodeModel.train(tangle, known, features="text")


@pytest.mark.parametrize("options", [{}, {"features": "propagation", "algorithm": "svm"}])
def test_several_labels_go_by_thresholds_and_are_evaluated_by_top_k_too(communities, known, unknown, options):
    def tagged(labels):
        return {node: [label, "cool"] if label != "red" else [label] for node, label in labels.items()}

    model = NodeModel.train(communities, tagged(known), **options)
    assert model.predictor.thresholds.shape == (4,)
    right = [set(own.labels) == set(tagged(unknown)[own.id]) for own in model.predict()]
    evaluation = model.evaluate(tagged(unknown))
    assert evaluation.accuracy == np.mean(right) > 0.9
    assert evaluation.top_k_micro_f1 > 0.9


def test_a_directed_graph_with_sinks_is_classified(communities, known, unknown):
    downhill = Graph(communities.nodes, sparse.csr_array(sparse.triu(communities.adjacency)), directed=True)
    assert NodeModel.train(downhill, known).evaluate(unknown).accuracy >= 0.95


def test_a_comparison_has_every_signal_and_auto_with_the_best_first(tangle, known, texts):
    results = compare_nodes(tangle, known, texts=texts, algorithms=["svm"], embedding=DeepWalk(walks=5))
    figures = {own.features: own.accuracy for own in results}
    assert list(figures.values()) == sorted(figures.values(), reverse=True)
    assert min(figures["auto"], figures["text"]) == 1
    assert max(figures[name] for name in ("deepwalk", "propagation", "spectrum", "neighbours", "role")) < 0.55


@pytest.mark.parametrize(("name", "read"), [("g.graphml", nx.read_graphml), ("g.gexf", nx.read_gexf)])
def test_an_export_holds_the_edges_and_each_nodes_given_or_predicted_label(graph, tmp_path, name, read):
    model = NodeModel.train(graph, KNOWN)
    model.export(tmp_path / name)
    exported = read(tmp_path / name)
    assert set(map(frozenset, exported.edges)) == {
        frozenset(map(str, e)) for e in nx.barbell_graph(6, 0).edges
    }
    assert dict(exported.nodes(data="class")) == {"alone": None} | {
        str(node): "left" if node < 6 else "right" for node in range(12)
    }
    assert {int(node) for node, given in exported.nodes(data="known") if given} == set(KNOWN)
    assert all(exported.nodes[own.id]["confidence"] == own.confidence for own in model.predict())
