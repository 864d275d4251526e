"""A graph whose nodes have names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import networkx as nx
lazy from scipy import sparse

from textgraph.core.arrays import Flags, Floats, Integers, Sparse
from textgraph.core.errors import InputError, require
from textgraph.core.model_file import Stored

type GraphLike = Graph | nx.Graph[Any] | sparse.sparray[Any, Any] | sparse.spmatrix[Any]


@dataclass(frozen=True)
class Graph(Stored):
    """`adjacency[i, j]` is the weight of the link from `nodes[i]` to `nodes[j]`.

    Unless the graph is `directed`, it is symmetric.
    """

    nodes: list[str]
    adjacency: Sparse
    directed: bool = False

    @classmethod
    def of(cls, thing: GraphLike) -> Graph:
        """Checks the weights. A matrix is directed unless it is symmetric, and its nodes count from "0"."""
        if isinstance(thing, Graph):
            graph = cls.of_matrix(thing.adjacency, thing.nodes)
            return replace(graph, directed=thing.directed or graph.directed)
        if sparse.issparse(thing):
            return cls.of_matrix(thing)
        if isinstance(thing, nx.Graph):
            return Links.of_networkx(thing).merged(thing.is_directed())
        raise InputError(
            f"expected a Graph, a networkx graph or a scipy sparse matrix, got {type(thing).__name__}"
        )

    @classmethod
    def of_matrix(cls, matrix: Any, nodes: Sequence[str] | None = None, first: int = 0) -> Graph:
        """Unless the `nodes` are given, they are numbered from `first`."""
        shape = " by ".join(map(str, matrix.shape))
        require(
            matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1],
            f"the matrix is {shape}; a graph needs a square one",
        )
        require(matrix.dtype.kind in "biuf", "the matrix must hold real numbers")
        size = matrix.shape[0]
        names = [str(node) for node in (range(first, first + size) if nodes is None else nodes)]
        require(len(names) == size, f"there are {len(names):,} nodes, but the matrix is {shape}")
        _require_distinct(names)
        summed = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        summed.sum_duplicates()
        summed.eliminate_zeros()
        _require_weights(names, summed)
        adjacency = sparse.csr_array(
            (summed.data, _narrowed(summed.indices), _narrowed(summed.indptr)), shape=summed.shape
        )
        return cls(names, adjacency, not _are_equal(adjacency, adjacency.T.tocsr()))

    @classmethod
    def from_edges(
        cls,
        sources: Sequence[str],
        targets: Sequence[str],
        weights: Floats | None = None,
        directed: bool = False,
    ) -> Graph:
        """Repeated edges become one, with the sum of their weights. Without weights, every edge has 1."""
        return Links.between(sources, targets, weights).merged(directed)

    @property
    def edge_count(self) -> int:
        links = int(self.adjacency.count_nonzero())
        return links if self.directed else (links + int(np.count_nonzero(self.adjacency.diagonal()))) // 2

    @property
    def weighted(self) -> bool:
        return bool((self.adjacency.data != 1).any())

    def including(self, names: Iterable[str]) -> Graph:
        """With those of the names that are new added at the end, as isolated nodes."""
        nodes = list(dict.fromkeys([*self.nodes, *names]))
        old = self.adjacency
        starts = np.pad(old.indptr, (0, len(nodes) - len(self.nodes)), "edge")
        adjacency = sparse.csr_array((old.data, old.indices, starts), shape=(len(nodes), len(nodes)))
        return Graph(nodes, adjacency, self.directed)

    def joined(self, other: Graph) -> Graph:
        """This graph's nodes come first, and it decides the direction and the weight of an edge in both."""
        own = self.including(other.nodes)
        links = Links.of_graph(Graph.of_matrix(other.adjacency, other.nodes))
        places = _numbered(other.nodes, own.nodes)
        added = replace(links, nodes=own.nodes, ends=places[links.ends]).merged(self.directed).adjacency
        new = added - added.multiply(own.adjacency.astype(np.bool_))
        return replace(own, adjacency=sparse.csr_array(own.adjacency + new))


@dataclass(frozen=True)
class Links:
    """Edges as their source lists them, repeats and all. `ends` has a row of two node numbers for each.

    `two_way` marks those, or all, that lead both ways even in a directed graph.
    """

    nodes: list[str]
    ends: Integers
    weights: Floats | None = None
    two_way: Flags | bool = False

    def __post_init__(self) -> None:
        if self.weights is not None:
            for edge in _first_bad(self.weights):
                weight, (source, target) = self.weights[edge], self.ends[edge]
                raise _bad_weight(self.nodes[source], self.nodes[target], f"{weight:g}", weight < 0)

    @classmethod
    def between(
        cls,
        sources: Sequence[str],
        targets: Sequence[str],
        weights: Floats | None = None,
        nodes: list[str] | None = None,
    ) -> Links:
        """Unless the `nodes` are given, they are in the order of their first edges."""
        ends = [node for edge in zip(sources, targets, strict=True) for node in edge]
        nodes = list(dict.fromkeys(ends)) if nodes is None else nodes
        return cls(nodes, _numbered(ends, nodes).reshape(-1, 2), weights)

    @classmethod
    def of_networkx(cls, graph: nx.Graph[Any], weight: str | None = "weight") -> Links:
        """An edge without the `weight` attribute has 1."""
        edges = [(str(u), str(v), data.get(weight or "")) for u, v, data in graph.edges(data=True)]
        weighted = any(edge[2] is not None for edge in edges)
        _require_distinct(nodes := [str(node) for node in graph])
        links = cls.between(
            [edge[0] for edge in edges],
            [edge[1] for edge in edges],
            np.array([_as_weight(*edge) for edge in edges]) if weighted else None,
            nodes,
        )
        return replace(links, two_way=not graph.is_directed())

    @classmethod
    def of_graph(cls, graph: Graph) -> Links:
        entries = (graph.adjacency if graph.directed else sparse.triu(graph.adjacency)).tocoo()
        return cls(graph.nodes, np.column_stack(entries.coords), entries.data, not graph.directed)

    def merged(self, directed: bool) -> Graph:
        """Repeats become one edge, with the sum of any weights. A weight of 0 is no link."""
        back = (self.ends[:, 0] != self.ends[:, 1]) & (self.two_way if directed else True)
        adjacency = self._pattern(back) if self.weights is None else self._sums(self.weights, back)
        return Graph(self.nodes, adjacency, directed)

    def _pattern(self, back: Flags) -> Sparse:
        """Sorting each link as one number takes a fraction of the time that scipy takes to place them."""
        size, count = len(self.nodes), len(self.ends)
        keys = np.empty(count + np.count_nonzero(back), "<i8")
        targets, sources = keys.view("<i4").reshape(-1, 2).T
        sources[:count], targets[:count] = self.ends.T
        sources[count:], targets[count:] = self.ends[:, 1][back], self.ends[:, 0][back]
        keys.sort()
        new = np.ones(len(keys), np.bool_)
        np.not_equal(keys[1:], keys[:-1], out=new[1:])
        starts = np.searchsorted(keys, np.arange(size + 1) << 32)
        starts -= np.searchsorted(np.flatnonzero(~new), starts)
        indices = targets[new]
        # Their memory is taken over by the weights.
        del keys, sources, targets
        return sparse.csr_array((np.ones(len(indices)), indices, _narrowed(starts)), shape=(size, size))

    def _sums(self, weights: Floats, back: Flags) -> Sparse:
        values, shape = np.asarray(weights, np.float64), (len(self.nodes), len(self.nodes))
        sources, targets = self.ends.T
        returns = sparse.csr_array((values[back], (targets[back], sources[back])), shape=shape)
        adjacency = sparse.csr_array((values, (sources, targets)), shape=shape) + returns
        adjacency.eliminate_zeros()
        _require_weights(self.nodes, adjacency)
        return adjacency


def linked(adjacency: Sparse) -> Flags:
    """Which nodes have a link to or from another."""
    loops = adjacency.diagonal() != 0
    found: Flags = adjacency.count_nonzero(axis=1) > loops
    return found if found.all() else found | (adjacency.count_nonzero(axis=0) > loops)


def _narrowed(indices: Integers) -> Integers:
    """scipy keeps the widest type that it is given, for both of a matrix's arrays of indices."""
    return indices.astype(np.int32, copy=False) if indices.max(initial=0) < 2**31 else indices


def _are_equal(one: Sparse, other: Sparse) -> bool:
    return all(
        np.array_equal(getattr(one, part), getattr(other, part)) for part in ("indptr", "indices", "data")
    )


def _require_distinct(nodes: list[str]) -> None:
    require(len(set(nodes)) == len(nodes), "two nodes have the same name when written as text")


def _first_bad(weights: Floats) -> Integers:
    return np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]


def _require_weights(nodes: list[str], adjacency: Sparse) -> None:
    for link in _first_bad(adjacency.data):
        source, weight = np.searchsorted(adjacency.indptr, link, "right") - 1, adjacency.data[link]
        raise _bad_weight(nodes[source], nodes[adjacency.indices[link]], f"{weight:g}", weight < 0)


def _numbered(names: Sequence[str], nodes: Sequence[str]) -> Integers:
    numbers = {node: number for number, node in enumerate(nodes)}
    return np.fromiter(map(numbers.__getitem__, names), np.int32, len(names))


def _as_weight(source: str, target: str, value: Any) -> float:
    try:
        return 1.0 if value is None else float(value)
    except (TypeError, ValueError) as error:
        raise _bad_weight(source, target, value, negative=False) from error


def _bad_weight(source: str, target: str, weight: object, negative: bool) -> InputError:
    fault = "is negative; weights must be 0 or more" if negative else "is not a finite number"
    return InputError(f'the edge from "{source}" to "{target}": weight "{weight}" {fault}')
