import networkx as nx
import numpy as np
from networkx.algorithms.node_classification import local_and_global_consistency

from textgraph.graphs.propagation import REACH, propagated
from textgraph.graphs.smoothing import normalised, two_way

KNOWN, CLASSES = np.array([3, 10, 17, 24, 31, 38]), [0, 1, 2, 0, 1, 2]


def scores_in(adjacency):
    return propagated(normalised(two_way(adjacency)), KNOWN, np.eye(3, dtype=bool)[CLASSES])


def test_with_classes_of_one_size_the_answers_are_networkxs(network, adjacency):
    labelled = network.copy()
    nx.set_node_attributes(labelled, dict(zip(KNOWN.tolist(), CLASSES, strict=True)), "label")
    expected = local_and_global_consistency(labelled, REACH.share, 200)
    assert np.mean(scores_in(adjacency).argmax(axis=1)[:40] == expected[:40]) >= 0.95


def test_a_node_that_no_label_reaches_favours_none(adjacency):
    assert not scores_in(adjacency)[40:].any()
