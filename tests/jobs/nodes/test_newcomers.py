import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.core.graph import Graph
from textgraph.jobs.nodes.model import NodeModel

LINK_FEATURES = ["auto", "deepwalk", "propagation", "spectrum", "neighbours"]


@pytest.fixture(scope="module")
def model(communities, known):
    return NodeModel.train(communities, known)


def answers(model):
    return {own.id: own.label for own in model.predict()}


@pytest.mark.parametrize("features", LINK_FEATURES)
def test_new_nodes_join_the_community_that_they_link_to(communities, known, features):
    edges = Graph.from_edges(["a", "a", "a", "b", "b", "b"], ["n1", "n3", "n5", "n81", "n83", "n85"])
    found = answers(NodeModel.train(communities, known, features=features).extended(edges))
    assert (found["a"], found["b"]) == ("red", "blue")


def test_a_label_reaches_a_new_node_through_another(model):
    assert answers(model.extended(Graph.from_edges(["a", "b"], ["n41", "a"])))["b"] == "green"


@pytest.mark.parametrize("features", [*LINK_FEATURES, "role", "text"])
def test_a_saved_model_given_its_own_input_again_scores_alike(communities, known, texts, tmp_path, features):
    model = NodeModel.train(communities, known, texts=texts, features=features)
    model.save(tmp_path / "model")
    again = NodeModel.load(tmp_path / "model").extended(communities, texts)
    np.testing.assert_allclose(again.scores.logits, model.scores.logits, atol=1e-4)


def test_extending_leaves_the_model_as_it_was(model, tmp_path):
    model.save(tmp_path / "before")
    model.extended(Graph.from_edges(["a", "n1"], ["n41", "n81"]))
    model.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_edges_of_another_graph_are_refused_with_an_id_from_each(model):
    with pytest.raises(InputError, match='one has "1", but the graph has "n0"'):
        model.extended(Graph.from_edges(["1"], ["2"]))


def test_a_new_node_is_known_by_its_text_even_without_an_edge(tangle, known, texts):
    model = NodeModel.train(tangle, known, texts=texts)
    found = answers(model.extended(Graph.from_edges(["a"], ["n0"]), {"a": "ocean stone", "b": "lettuce"}))
    assert (found["a"], found["b"]) == ("blue", "green")
    with pytest.raises(InputError, match='of the text are in the graph: one is "1", but the graph has "n0"'):
        model.extended(texts={"1": "ocean"})
