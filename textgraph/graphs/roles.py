"""A node's structural role, such as hub, bridge or leaf (Henderson et al. 2011)."""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Integers, Sparse
from textgraph.core.kernels import Kernel
from textgraph.graphs.smoothing import Reach, proportions, smoothed, two_way

_PAGERANK = Reach(0.85, 20)
# Each measure's rank is spread over this many bell curves, so that a linear model can favour the middle.
_BELLS = 5
_NODES_A_CALL = 2000


def measures(adjacency: Sparse) -> Floats:
    """A row for each node: degrees, its neighbours' degrees, triangles, clustering and PageRank."""
    directed, links = proportions(adjacency), two_way(adjacency)
    plain = sparse.csr_array((np.ones(links.nnz), links.indices, links.indptr), shape=links.shape)
    degrees, strengths = np.diff(links.indptr).astype(np.float64), links.sum(axis=1, dtype=np.float64)
    logs, corners = np.log1p(degrees), triangles(plain)

    def nearby(values: Floats) -> Floats:
        return plain @ values / np.maximum(degrees, 1)

    inflow = sparse.csr_array(links / np.where(strengths > 0, strengths, 1))
    return np.column_stack(
        [
            *(degrees, directed.sum(axis=0), directed.sum(axis=1), plain @ degrees),
            *(nearby(logs), nearby(logs**2) - nearby(logs) ** 2, nearby(nearby(logs))),
            *(corners, corners / np.maximum(degrees * (degrees - 1) / 2, 1)),
            smoothed(inflow, np.ones(len(degrees)), _PAGERANK),
        ]
    )


def roles(adjacency: Sparse) -> Floats:
    """The `measures` as features. They go by rank, so they keep their meaning as the graph grows."""
    # Rounded, so that nodes in the same position tie whatever order their sums were taken in.
    values = measures(adjacency).round(5).astype(np.float32).T
    ranks = np.empty(values.shape, np.float32)
    for own, rank in zip(values, ranks, strict=True):
        ordered = np.sort(own)
        rank[:] = (ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")) / (2 * len(own))
    distances = (_BELLS - 1) * ranks.T[:, :, None] - np.arange(_BELLS, dtype=np.float32)
    return np.exp(-(distances**2)).reshape(len(distances), -1)


def triangles(links: Sparse) -> Integers:
    """How many each node is a corner of. `links` are symmetric and without loops."""
    # Following links only toward higher degree bounds the work by the number of links to the power 1.5.
    ranks = np.argsort(np.argsort(np.diff(links.indptr), kind="stable"))
    sources = np.repeat(np.arange(len(ranks)), np.diff(links.indptr))
    upward = ranks[sources] < ranks[links.indices]
    starts, targets = np.searchsorted(sources[upward], np.arange(len(ranks) + 1)), links.indices[upward]
    counts, marks = np.zeros(len(ranks), np.int64), np.full(len(ranks), -1)
    targets = targets.astype(np.int32, copy=False)
    for first in range(0, len(ranks), _NODES_A_CALL):
        last = min(first + _NODES_A_CALL, len(ranks))
        _count_triangles.sized(int(len(targets) ** 1.5))(starts, targets, first, last, marks, counts)
    return counts


@Kernel
def _count_triangles(
    starts: Integers, targets: Integers, first: int, last: int, marks: Integers, counts: Integers
) -> None:
    for low in range(first, last):
        above = targets[starts[low] : starts[low + 1]]
        for node in above:
            marks[node] = low
        for middle in above:
            for high in targets[starts[middle] : starts[middle + 1]]:
                if marks[high] == low:
                    counts[low] += 1
                    counts[middle] += 1
                    counts[high] += 1
