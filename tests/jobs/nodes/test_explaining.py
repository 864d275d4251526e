import networkx as nx
import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.jobs.nodes.model import NodeModel


def log_odds(prediction):
    return np.log(prediction.confidence / (1 - prediction.confidence))


@pytest.fixture(scope="module")
def path():
    return NodeModel.train(nx.path_graph(12), {0: "left", 1: "left", 10: "right", 11: "right"})


def test_the_nearest_labelled_nodes_come_first_with_their_distances(path):
    prediction, grounds = path.explain(3)
    neighbours = [own for own in grounds if own.kind == "neighbour"]
    assert prediction == next(own for own in path.predict() if own.id == "3")
    assert [(own.name, own.label, own.steps) for own in neighbours] == [
        ("1", "left", 2),
        ("0", "left", 3),
        ("10", "right", 7),
        ("11", "right", 8),
    ]
    assert sum(own.weight for own in neighbours) == pytest.approx(1)


def test_an_unknown_node_is_refused_with_an_id_of_the_graph(path):
    with pytest.raises(InputError, match='no node "x"; the graph has "0"'):
        path.explain("x")


def test_the_telling_word_weighs_what_the_answer_loses_without_it(tangle, known, texts):
    model = NodeModel.train(tangle, known, texts=texts, features="text")
    prediction, grounds = model.explain("n1")
    word = next(own for own in grounds if own.kind == "word")
    assert (word.name, word.label) == ("cherry", "red")
    without = model.extended(texts={node: text.replace("cherry", "") for node, text in texts.items()})
    left = model.predictor.log_odds(without.scores.logits[[1]], "red")[0]
    assert word.weight == pytest.approx(log_odds(prediction) - left, rel=0.1)


def test_the_telling_attribute_comes_first(tangle, known, truth):
    homes = {"red": "Rome", "green": "Cork", "blue": "Nice"}
    records = {node: {"home": homes[truth[node]], "age": row % 7} for row, node in enumerate(truth)}
    grounds = NodeModel.train(tangle, known, attributes=records).explain("n41")[1]
    assert next(own.name for own in grounds if own.kind == "attribute") == "home = Cork"
