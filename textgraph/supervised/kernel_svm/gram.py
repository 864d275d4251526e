"""The kernel matrix of some samples, of which only the rows read most recently are ever held."""

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix
from textgraph.core.distances import squared_norms
from textgraph.core.errors import require
from textgraph.core.kernels.lanes import LANES
from textgraph.supervised.flat_rows import Rows
from textgraph.supervised.kernel_svm.similarity import (
    TOO_LARGE,
    Gaussian,
    Polynomial,
    Similarity,
    rows_a_block,
)
from textgraph.supervised.kernel_svm.smo_kernel import CUSTOM, GAUSSIAN, NO_ROW, POLYNOMIAL, Cache, Samples

_NO_PANELS = np.empty((0, 0, LANES))
_NO_ENTRIES = Rows.of(np.empty((0, 0)))
_SHARE_FOR_PARTS = 0.25
_LARGEST = float(np.finfo(np.float32).max)


class Gram:
    """`room` is in bytes, for this cache and those of its parts. A cache holds at least two rows."""

    def __init__(self, matrix: Matrix, similarity: Similarity, room: float) -> None:
        self.matrix, self.similarity, self.room = matrix, similarity, room
        with np.errstate(over="ignore"):
            self.samples = _laid_out(matrix, similarity)
            diagonal = similarity.diagonal(matrix)
        require(np.abs(diagonal).max() < _LARGEST and self.samples.norms.max() < np.inf, TOO_LARGE)
        # Rounded as the cache is, so that two copies of a sample are at no distance.
        self.diagonal: Floats = diagonal.astype(np.float32).astype(np.float64)
        count = matrix.shape[0]
        slots = max(min(int(room * (1 - _SHARE_FOR_PARTS)) // (4 * count), count), 2)
        places = np.full(count + slots, NO_ROW)
        self.cache = Cache(
            np.empty((slots, count), np.float32),
            places[:count],
            places[count:],
            np.zeros(slots + 1, np.int64),
            np.empty(2 * (count + LANES)),
        )

    def part(self, samples: Integers) -> Gram:
        return Gram(self.matrix[samples], self.similarity, self.room * _SHARE_FOR_PARTS)

    def fill(self, sample: int) -> None:
        """Compute in Python a row that has been given a slot."""
        row = self.similarity.between(self.matrix[sample : sample + 1], self.matrix)
        self.cache.rows[self.cache.slots[sample]] = row[0]

    def scores(self, samples: Integers, supports: Integers, weights: Floats) -> Floats:
        """The matrix's block for these two sets, times `weights`."""
        scores, others = np.zeros(len(samples)), self.matrix[supports]
        size = rows_a_block(others)
        for start in range(0, len(samples) if len(supports) else 0, size):
            block = slice(start, start + size)
            scores[block] = self.similarity.between(self.matrix[samples[block]], others) @ weights
        return scores


def _laid_out(matrix: Matrix, similarity: Similarity) -> Samples:
    norms = squared_norms(matrix)
    match similarity:
        case Gaussian(gamma):
            formula = GAUSSIAN, gamma, 0.0, 1
        case Polynomial(gamma, coef0, degree):
            formula = POLYNOMIAL, gamma, coef0, degree
        case _:
            return Samples(_NO_PANELS, _NO_ENTRIES, _NO_ENTRIES, norms, CUSTOM, 0.0, 0.0, 1)
    if isinstance(matrix, np.ndarray):
        count, width = matrix.shape
        padded = np.concatenate([matrix, np.zeros((-count % LANES, width))])
        panels = np.ascontiguousarray(padded.reshape(-1, LANES, width).transpose(0, 2, 1))
        return Samples(panels, _NO_ENTRIES, _NO_ENTRIES, norms, *formula)
    return Samples(_NO_PANELS, Rows.of(matrix), Rows.of(matrix.T.tocsr()), norms, *formula)
