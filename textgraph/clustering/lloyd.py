"""One run of K-means: greedy k-means++ (Arthur and Vassilvitskii 2007), then Lloyd's iterations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from textgraph.clustering.kmeans_kernel import BATCH, RowArrays, assign, recentre, transfer, try_seeds
from textgraph.core.arrays import Array, Floats, Integers, Matrix, entries
from textgraph.core.distances import squared_norms
from textgraph.core.kernels.lanes import aligned_rows
from textgraph.core.threads import gather, shares

# In products of an entry and a centre: the least worth handing to threads, and the most for one call.
_LEAST_SHARED = 1 << 23
_LONGEST_CALL = 1 << 29
_SPARSE_ENTRY_COST = 8


@dataclass(frozen=True)
class Centres:
    columns: Floats
    norms: Floats

    @classmethod
    def at(cls, points: Matrix, dtype: np.dtype[np.floating]) -> Self:
        count, width = points.shape
        columns = aligned_rows(width, count, dtype)
        if isinstance(points, np.ndarray):
            columns[:, :count] = points.T
        else:
            columns[points.indices, np.repeat(np.arange(count), np.diff(points.indptr))] = points.data
        return cls(columns, squared_norms(points).astype(np.float64, copy=False))

    def points(self) -> Floats:
        return self.columns[:, : len(self.norms)].T


@dataclass(frozen=True)
class Rows:
    """A matrix as the kernels take it, and its rows' squared norms."""

    matrix: Matrix
    arrays: RowArrays
    norms: Floats
    threads: int

    @classmethod
    def of(cls, matrix: Matrix, norms: Floats, threads: int) -> Self:
        parts: tuple[Array, ...]
        if isinstance(matrix, np.ndarray):
            parts = matrix, np.empty(0), np.empty(0), np.empty(0)
        else:
            parts = np.empty((0, 0)), matrix.indptr, matrix.indices, matrix.data
        table, indptr, indices, values = map(
            _frozen, parts, (matrix.dtype, np.int64, np.uint32, matrix.dtype), strict=True
        )
        return cls(matrix, (table, indptr, indices, values), norms.astype(np.float64, copy=False), threads)

    def sweep(self, kernel: Callable[..., None], centres: Centres, *arguments: Array) -> None:
        width = centres.columns.shape[1]

        def run(span: tuple[int, int]) -> None:
            scratch = np.zeros(BATCH, np.int64), np.empty((BATCH, width), self.matrix.dtype)
            kernel(self.arrays, self.norms, *span, centres.columns, centres.norms, *scratch, *arguments)

        cost = 1 if isinstance(self.matrix, np.ndarray) else _SPARSE_ENTRY_COST
        work = (cost * entries(self.matrix).size + 16 * len(self.norms)) * width
        if work < _LEAST_SHARED:
            run((0, len(self.norms)))
        else:
            parts = self.threads * (1 + work // (self.threads * _LONGEST_CALL))
            gather(run, shares(len(self.norms), parts), self.threads)

    def nearest(self, centres: Centres) -> tuple[Integers, Floats, Floats]:
        """Each row's nearest centre, the distance to it, and the distance to the next."""
        count = len(self.norms)
        found = np.zeros(count, np.int64), np.zeros(count), np.zeros(count)
        self.sweep(assign, centres, np.zeros(len(centres.norms)), *found)
        return found


def _frozen(array: Array, dtype: type | np.dtype[np.floating]) -> Array:
    """Always read-only, or numba would compile once for arrays that are and again for those that are not."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def seeds(rows: Rows, weights: Floats, count: int, random: np.random.Generator) -> Centres:
    """Draw rows in proportion to their squared distance from those chosen; keep the best of a few draws."""
    closest = np.full(len(weights), np.inf)
    trials = np.empty((2 + int(np.log(count)), len(weights)))
    chosen: list[int] = []
    for _ in range(count):
        ladder = (weights * closest if chosen else weights).cumsum()
        if not ladder[-1] > 0:
            ladder = weights.cumsum()
        drawn = ladder.searchsorted((1 - random.random(len(trials) if chosen else 1)) * ladder[-1])
        drawn = np.minimum(drawn, len(weights) - 1)
        rows.sweep(try_seeds, Centres.at(rows.matrix[drawn], rows.matrix.dtype), closest, trials)
        # Not BLAS, whose threads would go on spinning in the way of ours.
        best = np.einsum("ti,i->t", trials[: len(drawn)], weights).argmin()
        closest[:] = trials[best]
        chosen.append(drawn[best])
    return Centres.at(rows.matrix[np.array(chosen)], rows.matrix.dtype)


def settle(rows: Rows, weights: Floats, centres: Centres, max_iter: int, tol: float) -> int:
    """Move `centres` until they rest, and return the number of iterations."""
    count, width = len(centres.norms), len(centres.columns)
    sums, totals, shifts = np.zeros((count, width)), np.zeros((count, 2)), np.zeros(count)
    homes = np.full(len(weights), -1)
    labels, upper, lower = rows.nearest(centres)
    transfer(rows.arrays, weights, labels, homes, sums, totals)
    mean = sums.sum(axis=0) / weights.sum()
    variance = max((weights * rows.norms).sum() / weights.sum() - np.square(mean).sum(), 0) / width
    for iteration in range(1, max_iter):
        if not totals[:, 1].all():
            labels, upper, lower = rows.nearest(centres)
            # An empty cluster takes the row that is served worst.
            empty = np.setdiff1d(np.arange(count), labels[weights > 0])
            worst = np.argsort(-upper * (weights > 0))[: len(empty)]
            worst = worst[upper[worst] > 0]
            labels[worst], upper[worst] = empty[: len(worst)], np.inf
            transfer(rows.arrays, weights, labels, homes, sums, totals)
        recentre(sums, totals, centres.columns, centres.norms, shifts)
        if shifts @ shifts <= tol * variance:
            return iteration
        rows.sweep(assign, centres, shifts, labels, upper, lower)
        if not transfer(rows.arrays, weights, labels, homes, sums, totals) and totals[:, 1].all():
            return iteration + 1
    recentre(sums, totals, centres.columns, centres.norms, shifts)
    return max_iter
