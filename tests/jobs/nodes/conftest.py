import networkx as nx
import numpy as np
import pytest

from textgraph.core.graph import Graph
from textgraph.core.progress import listener

KINDS = ["red", "green", "blue"]


@pytest.fixture
def notices():
    token = listener.set((said := []).append)
    yield said
    listener.reset(token)


@pytest.fixture(scope="session")
def truth():
    return {f"n{node}": KINDS[node // 40] for node in range(120)}


@pytest.fixture(scope="session")
def known(truth):
    return dict(list(truth.items())[::2])


@pytest.fixture(scope="session")
def unknown(truth):
    return dict(list(truth.items())[1::2])


@pytest.fixture(scope="session")
def communities(truth):
    """Links follow the labels."""
    return Graph(list(truth), Graph.of(nx.planted_partition_graph(3, 40, 0.25, 0.01, seed=0)).adjacency)


@pytest.fixture(scope="session")
def tangle(truth):
    """Links say nothing of the labels."""
    return Graph(list(truth), Graph.of(nx.random_regular_graph(4, 120, seed=0)).adjacency)


@pytest.fixture(scope="session")
def texts(truth):
    """One word gives the label away, among others that do not."""
    random, telling = np.random.default_rng(0), {"red": "cherry", "green": "lettuce", "blue": "ocean"}
    filler = ["table", "window", "paper", "stone", "music", "garden", "bottle", "engine"]
    return {node: " ".join([telling[label], *random.choice(filler, 3)]) for node, label in truth.items()}
