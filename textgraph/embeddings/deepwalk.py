"""DeepWalk (Perozzi, Al-Rfou and Skiena 2014): skip-gram, with random walks on a graph as its sentences."""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Integers, MatrixLike, as_training_matrix
from textgraph.core.errors import require, require_positive
from textgraph.core.graph import linked
from textgraph.core.kernels.random import seed_state
from textgraph.embeddings.embedding import BREAK, Embedding, Sentences
lazy from textgraph.embeddings.training import train_vectors
lazy from textgraph.embeddings.walks import Walker

USUAL_WALKS = 80
_LEARNING_RATE = 0.025
_STEPS_COUNTED_AT_ONCE = 1 << 21


@dataclass(eq=False)
class DeepWalk(Embedding):
    """Starts `walks` (80) walks of `walk_length` nodes from every node, and does so `epochs` times.

    `fit` takes a square matrix whose entry (i, j) is the weight of the link from `i` to `j`. Row `i` of
    `vectors_` is then node `i`'s, and is all zeros if the node has no link to or from another.

    `p` and `q` are node2vec's: a low `p` makes a walk turn back, and a low `q` makes it move outward.
    """

    dimensions: int = 128
    window: int = 10
    epochs: int = 1
    walks: int | None = None
    walk_length: int = 40
    p: float = 1.0
    q: float = 1.0

    def fit(self, adjacency: MatrixLike, y: object = None) -> Self:
        self._check_settings()
        walks = USUAL_WALKS if self.walks is None else self.walks
        require_positive(walks=walks, p=self.p, q=self.q)
        require(self.walk_length > 1, f"walk_length is {self.walk_length}; it must be 2 or more")
        links = sparse.csr_array(as_training_matrix(adjacency), copy=True)
        require(links.shape[0] == links.shape[1], f"an adjacency matrix is square, but this is {links.shape}")
        links.sum_duplicates()
        links.eliminate_zeros()
        require(links.data.min(initial=0) >= 0, "a link's weight is negative; weights must be 0 or more")
        connected = linked(links)
        require(connected.any(), "the graph has no link between two nodes")
        sentences = self._walks(Walker(links, self.p, self.q), links.shape[0], walks)
        self.vectors_: Floats = train_vectors(sentences, self, False, self.learning_rate or _LEARNING_RATE)
        self.vectors_[~connected] = 0
        return self

    def fit_transform(self, adjacency: MatrixLike, y: object = None) -> Floats:
        return self.fit(adjacency).vectors_

    def _walks(self, walker: Walker, nodes: int, walks: int) -> Sentences:
        stride = self.walk_length + 1

        @functools.lru_cache(2)
        def order(sweep: int) -> Integers:
            return np.random.default_rng([self.seed, sweep]).permutation(nodes)

        def read(start: int, stop: int) -> NDArray[np.int32]:
            first, end = -(-start // stride), -(-stop // stride)
            sweeps = range(first // nodes, end // nodes + 1)
            starts = [order(sweep)[max(first - sweep * nodes, 0) : end - sweep * nodes] for sweep in sweeps]
            # Training draws from streams 0 to 2 of the same start, and no number at all would mean 0.
            random = seed_state(self.seed, start, 3)
            return walker.walk(np.concatenate(starts), self.walk_length, random).ravel()

        # One walk from every node tells well enough how often each is visited, and visits each at least once.
        counts, sweep = np.zeros(nodes + 1, np.int64), nodes * stride
        for start in range(0, sweep, _STEPS_COUNTED_AT_ONCE):
            np.add.at(counts, read(start, min(start + _STEPS_COUNTED_AT_ONCE, sweep)), 1)
        return Sentences(counts[:BREAK], self.epochs * walks * sweep, read)
