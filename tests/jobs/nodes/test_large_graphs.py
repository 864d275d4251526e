import pickle

import cloudpickle
import numpy as np
import pytest
from scipy import sparse

from textgraph.core.graph import Graph
from textgraph.embeddings.deepwalk import DeepWalk
from textgraph.jobs.nodes.model import NodeModel
from textgraph.jobs.nodes.task import Task

NODES = 4_000


@pytest.fixture(autouse=True)
def _large_from_a_thousand_nodes(monkeypatch):
    monkeypatch.setattr("textgraph.jobs.nodes.task._WALKS_IN_ALL", 10_000)


@pytest.fixture(scope="module")
def comet():
    """A hub with half of the nodes as its leaves, and the other half as one chain from it."""
    nodes = np.arange(1, NODES)
    links = sparse.csr_array(
        (np.ones(NODES - 1), (nodes, np.where(nodes <= NODES // 2, 0, nodes - 1))), (NODES,) * 2
    )
    return Graph.of(links + links.T), {node: "head" if node < NODES // 2 else "tail" for node in range(NODES)}


def test_a_large_hub_and_a_long_chain_are_classified_without_walks(comet, notices):
    graph, truth = comet
    model = NodeModel.train(graph, dict(list(truth.items())[::20]))
    assert any("stands in for DeepWalk" in notice for notice in notices)
    assert "deepwalk" not in model.signals.embeddings
    assert model.evaluate(truth).accuracy > 0.99


@pytest.mark.parametrize(
    ("embedding", "first"),
    [(DeepWalk(seed=3), "spectrum"), (DeepWalk(walks=2), "deepwalk"), (DeepWalk(q=0.5), "deepwalk")],
)
def test_a_setting_for_walks_brings_them_back(comet, embedding, first):
    task = Task.of(comet[0], {1: "head", NODES - 1: "tail"}, None, None, "auto", embedding, 0, 1)
    assert task.worth_trying("auto")[0] == f"{first}-smoothed"


def test_a_view_travels_without_the_graphs_names_or_text(communities, known, texts):
    task = Task.of(communities, known, texts, None, "auto", DeepWalk(walks=2), 0, 1)
    for view in map(task.view, task.worth_trying("auto")):
        packed, rows = cloudpickle.dumps(view.matrix), np.arange(30)
        assert b"n119" not in packed
        assert b"lettuce" not in packed
        assert not abs(pickle.loads(packed)(rows) - view.matrix(rows)).sum()
