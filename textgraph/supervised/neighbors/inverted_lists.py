"""Inverted lists: for each column, the points that are not zero there.

Only the columns that a query shares with a point make their distance differ from that of two rows with
nothing in common. So the lists of the query's columns give every distance, and no neighbour is missed.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from textgraph.core.arrays import Floats, Integers, Matrix, with_entries
from textgraph.supervised.flat_rows import Rows
from textgraph.supervised.neighbors.metrics import PRODUCT, Metric
from textgraph.supervised.neighbors.search import Search
from textgraph.supervised.neighbors.search_kernel import search_lists


class InvertedLists(Search):
    def __init__(self, matrix: Matrix, metric: Metric) -> None:
        super().__init__(sparse.csr_array(matrix) if isinstance(matrix, np.ndarray) else matrix, metric)

    @cached_property
    def _lists(self) -> tuple[Rows, Rows, Floats]:
        """The points by row and by column, and the measure of each from a row of zeros."""
        points, power = sparse.csr_array(self.metric.points(self.matrix)), self.metric.power
        sizes = np.zeros(points.shape[0])
        if power != PRODUCT:
            with np.errstate(over="ignore"):
                terms = np.abs(points.data) ** power * (points.data != 0)
            sizes += with_entries(points, terms).sum(axis=1)
        return Rows.of(points), Rows.of(points.T.tocsr()), sizes

    @cached_property
    def _entries_a_query(self) -> float:
        """For a query that is like the points."""
        lengths = np.diff(self._lists[1].starts)
        return float(lengths @ lengths / self.matrix.shape[0])

    def _work(self) -> float:
        return self._entries_a_query + int(self.matrix.shape[0])

    def _search(self, queries: Matrix, measures: Floats, found: Integers) -> None:
        points, lists, sizes = self._lists
        changes = np.zeros_like(sizes)
        search_lists(Rows.of(queries), points, self.metric.power, lists, sizes, changes, measures, found)
