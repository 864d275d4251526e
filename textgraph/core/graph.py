"""A graph whose nodes have names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from networkx import Graph as NetworkxGraph
lazy from scipy import sparse

from textgraph.core.arrays import Flags, Floats, Sparse
from textgraph.core.errors import require


@dataclass(frozen=True)
class Graph:
    """`adjacency[i, j]` is the weight of the link from `nodes[i]` to `nodes[j]`."""

    nodes: list[str]
    adjacency: Sparse

    @classmethod
    def from_edges(
        cls,
        sources: Sequence[str],
        targets: Sequence[str],
        weights: Floats | None = None,
        directed: bool = False,
    ) -> Graph:
        """Repeated edges become one, with the sum of their weights. Without weights, every edge has 1."""
        ends = [node for edge in zip(sources, targets, strict=True) for node in edge]
        return cls._linking(list(dict.fromkeys(ends)), ends, weights, directed)

    @classmethod
    def from_networkx(cls, graph: NetworkxGraph[Any]) -> Graph:
        nodes, edges = [str(node) for node in graph], list(graph.edges(data="weight", default=1))
        require(len(set(nodes)) == len(nodes), "two nodes have the same name when written as text")
        ends = [str(node) for edge in edges for node in edge[:2]]
        return cls._linking(nodes, ends, np.array([edge[2] for edge in edges], float), graph.is_directed())

    @classmethod
    def _linking(cls, nodes: list[str], ends: list[str], weights: Floats | None, directed: bool) -> Graph:
        numbers = {node: number for number, node in enumerate(nodes)}
        pairs = np.fromiter(map(numbers.__getitem__, ends), np.int32, len(ends)).reshape(-1, 2)
        values = np.ones(len(pairs)) if weights is None else weights
        adjacency = sparse.csr_array((values, (pairs[:, 0], pairs[:, 1])), shape=(len(nodes), len(nodes)))
        if not directed:
            adjacency = sparse.csr_array(
                adjacency + sparse.triu(adjacency, 1).T + sparse.tril(adjacency, -1).T
            )
        if weights is None:
            adjacency.data[:] = 1
        return cls(nodes, adjacency)


def linked(adjacency: Sparse) -> Flags:
    """Which nodes have a link to or from another."""
    sources, targets = adjacency.nonzero()
    ends = np.concatenate([sources[sources != targets], targets[sources != targets]])
    return np.bincount(ends, minlength=adjacency.shape[0]) > 0
