"""Random walks on a graph, made as they are needed."""

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Array, Integers, Sparse
from textgraph.core.kernels import Kernel
from textgraph.core.kernels.random import choose, draw
from textgraph.embeddings.embedding import BREAK
from textgraph.embeddings.sampling import alias_tables

_SIDE_BY_SIDE = 64


class Walker:
    """Each step follows one of a node's links, in proportion to their weights, which must be above zero."""

    def __init__(self, adjacency: Sparse) -> None:
        self._indptr, self._indices = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32)
        self._choices = alias_tables(adjacency.data, adjacency.indptr)

    def walk(self, starts: Integers, length: int, random: np.uint64) -> NDArray[np.int32]:
        """A row for each start: `length` nodes, or as many as lead to a sink, and then BREAKs."""
        walks = np.full((len(starts), length + 1), BREAK, np.int32)
        walks[:, 0] = starts
        _walk(self._indptr, self._indices, self._choices, random, walks)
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
