"""Random walks on a graph, made as they are needed, with node2vec's bias (Grover and Leskovec 2016).

Biased steps are drawn by rejection, as in KnightKing (Yang et al. 2019), so no pair of links needs a table.
"""

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Array, Floats, Integers, Sparse
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.random import choose, draw, fraction
from textgraph.embeddings.embedding import BREAK
from textgraph.embeddings.sampling import alias_tables

_SIDE_BY_SIDE = 64
_FEWEST_TRIES = 8
# A try costs about as much as looking at this many links in a scan.
_LINKS_A_TRY = 2
# Beyond this a bias changes no walk, and products with it could overflow.
_MOST_BIAS = 1e100


class Walker:
    """Each step follows one of a node's links, in proportion to their weights, which must be above zero.

    After the first step, the weight of the link back is divided by `p`. That of any other is divided by `q`,
    unless the previous node also has a link to where it leads.
    """

    def __init__(self, adjacency: Sparse, p: float = 1, q: float = 1) -> None:
        self._biases = None
        if (p, q) != (1, 1):
            back, away = (1 / min(max(float(value), 1 / _MOST_BIAS), _MOST_BIAS) for value in (p, q))
            self._biases = np.array([back, 1, away]) / max(1, away)
            adjacency = adjacency.astype(np.float64)
            adjacency.sum_duplicates()
            self._shares = adjacency.data / np.repeat(adjacency.sum(axis=1), np.diff(adjacency.indptr))
        self._indptr, self._indices = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32)
        self._choices = alias_tables(adjacency.data, adjacency.indptr)

    def walk(self, starts: Integers, length: int, random: np.uint64) -> NDArray[np.int32]:
        """A row for each start: `length` nodes, or as many as lead to a sink, and then BREAKs."""
        walks = np.full((len(starts), length + 1), BREAK, np.int32)
        walks[:, 0] = starts
        if self._biases is None:
            _walk(self._indptr, self._indices, self._choices, random, walks)
        else:
            _walk_biased(
                self._indptr, self._indices, self._choices, self._shares, self._biases, random, walks
            )
        return walks


@Kernel
def _walk(indptr: Integers, indices: Integers, choices: Array, random: np.uint64, walks: Integers) -> None:
    # One walk waits for memory at every step; several together wait at the same time.
    for first in range(0, len(walks), _SIDE_BY_SIDE):
        for step in range(1, walks.shape[1] - 1):
            for walk in range(first, min(first + _SIDE_BY_SIDE, len(walks))):
                node = walks[walk, step - 1]
                if node >= 0 and indptr[node] < indptr[node + 1]:
                    random, bits = draw(random)
                    walks[walk, step] = indices[choose(bits, choices, indptr[node], indptr[node + 1])]


@Kernel
def _walk_biased(
    indptr: Integers,
    indices: Integers,
    choices: Array,
    shares: Floats,
    biases: Floats,
    random: np.uint64,
    walks: Integers,
) -> None:
    """`biases` are for a step back, to a common neighbour, and away; the larger of the last two is 1."""
    surely_kept = min(biases[0], biases[1], biases[2])
    for walk in walks:
        for step in range(1, len(walk) - 1):
            start, stop = indptr[walk[step - 1]], indptr[walk[step - 1] + 1]
            if start == stop:
                break
            if step == 1 or stop - start == 1:
                random, bits = draw(random)
                walk[step] = indices[choose(bits, choices, start, stop)]
                continue
            previous = walk[step - 2]
            around = indices[indptr[previous] : indptr[previous + 1]]
            # What the link back has above a bias of 1 is drawn apart, so a small p rejects no other link.
            back = _place(indices[start:stop], previous) if biases[0] > 1 else -1
            excess = shares[start + back] * (biases[0] - 1) if back >= 0 else 0.0
            for _ in range(_FEWEST_TRIES + (stop - start) // _LINKS_A_TRY):
                random, bits = draw(random)
                # Above 1, the dart has hit the excess; otherwise it is uniform below 1.
                dart = fraction(bits) * (1 + excess)
                if dart >= 1:
                    walk[step] = previous
                    break
                random, bits = draw(random)
                node = indices[choose(bits, choices, start, stop)]
                if dart < surely_kept or dart < _bias(node, previous, around, biases):
                    walk[step] = node
                    break
            else:
                random, bits = draw(random)
                link = _scan(indices[start:stop], shares[start:stop], previous, around, biases, bits)
                walk[step] = indices[start + link]


@subroutine
def _scan(
    nodes: Integers, shares: Floats, previous: int, around: Integers, biases: Floats, bits: np.uint64
) -> int:
    """A link, drawn exactly, which bounds the work of a step where nearly every try is rejected."""
    total = 0.0
    for link in range(len(nodes)):
        total += shares[link] * _bias(nodes[link], previous, around, biases)
    left = fraction(bits) * total
    for link in range(len(nodes) - 1):
        left -= shares[link] * _bias(nodes[link], previous, around, biases)
        if left < 0:
            return link
    return len(nodes) - 1


@subroutine
def _bias(node: int, previous: int, around: Integers, biases: Floats) -> float:
    return float(biases[0 if node == previous else 1 if _place(around, node) >= 0 else 2])


@subroutine
def _place(ordered: Integers, node: int) -> int:
    """Where `node` stands, or -1."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) >> 1
        if ordered[middle] < node:
            low = middle + 1
        else:
            high = middle
    return low if low < len(ordered) and ordered[low] == node else -1
