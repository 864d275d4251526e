"""What the indexes share: queries are answered in blocks, on threads."""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.progress import stage
from textgraph.core.threads import stream, thread_count
from textgraph.supervised.neighbors.metrics import Metric
lazy from textgraph.supervised.neighbors import search_kernel

# In steps of about a nanosecond.
_LEAST_WORK_A_TASK = 500_000
_MOST_WORK_A_TASK = 30_000_000
_WORK_A_NEIGHBOR = 100


class Search:
    """A variant supplies `_work` and `_search`. It is given the points as they were fitted."""

    # Blocks are a multiple of this many queries.
    _batch = 1

    def __init__(self, matrix: Matrix, metric: Metric) -> None:
        self.matrix, self.metric = matrix, metric

    def nearest(self, queries: Matrix, count: int, threads: int | None) -> tuple[Floats, Integers]:
        total = queries.shape[0]
        distances = np.full((total, count), np.inf)
        found = np.full((total, count), self.matrix.shape[0], np.int64)
        work, threads = self._work() + _WORK_A_NEIGHBOR * count, thread_count(threads)
        size = int(min(max(total / threads, _LEAST_WORK_A_TASK / work), _MOST_WORK_A_TASK / work))
        size += self._batch - size % self._batch

        def answer(start: int) -> int:
            block = slice(start, start + size)
            rows = queries[block] if size < total else queries
            rows = dense(rows) if isinstance(self.matrix, np.ndarray) else sparse.csr_array(rows)
            rows = self.metric.queries(rows)
            self._search(rows, distances[block], found[block])
            search_kernel.sort_heaps(distances[block], found[block])
            distances[block] = self.metric.distances(distances[block], rows)
            return int(rows.shape[0])

        with stage("Finding neighbours", total) as advance:
            for done in stream(answer, range(0, total, size), threads if size < total else 1):
                advance(done)
        return distances, found

    def _work(self) -> float:
        """Roughly what a query costs. It is asked before any thread starts."""
        raise NotImplementedError

    def _search(self, queries: Matrix, measures: Floats, found: Integers) -> None:
        raise NotImplementedError
