"""The K-D tree (Friedman, Bentley and Finkel 1977): halve the points at a median, again and again.

A search also enters every other box that could hold a nearer point, so it misses none.
"""

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.kernels.lanes import LANES
from textgraph.supervised.flat_rows import Rows
from textgraph.supervised.neighbors.metrics import Metric
from textgraph.supervised.neighbors.search import Search
from textgraph.supervised.neighbors.search_kernel import search_tree

_MOST_IN_A_LEAF = 32
_POINTS_FOR_SPREAD = 8


class KDTree(Search):
    def __init__(self, matrix: Matrix, metric: Metric) -> None:
        super().__init__(matrix, metric)
        points = np.ascontiguousarray(dense(metric.points(matrix)))
        count, width = points.shape
        self._levels = ((count - 1) // _MOST_IN_A_LEAF).bit_length()
        # Padded with repeats, all nodes of a level have one size, and are split by one call.
        order = np.arange(count + -count % (1 << self._levels))[None]
        points = np.concatenate([points, points[: order.size - count]])
        for _ in range(self._levels):
            order = _halved(points, order)
        self._points = Rows.of(points.take(order.ravel(), axis=0))
        self._leaves = np.where(order < count, order, -1)
        self._lows, self._highs = np.zeros((2, 2 * len(order), width))
        by_place = points.take(order.T, axis=0)
        for corners, extreme in (self._lows, np.minimum), (self._highs, np.maximum):
            corners[len(order) :] = extreme.reduce(by_place)
            for level in reversed(range(self._levels)):
                children = corners[2 << level : 4 << level]
                corners[1 << level : 2 << level] = extreme(children[::2], children[1::2])

    def _work(self) -> float:
        count, width = self.matrix.shape
        return float(min(count, _MOST_IN_A_LEAF << int(width)) * width)

    def _search(self, queries: Matrix, measures: Floats, found: Integers) -> None:
        tree = self._points, self.metric.power, self._leaves, self._lows, self._highs
        stack = np.empty(self._levels + 2, np.int64), np.empty(self._levels + 2)
        search_tree(Rows.of(queries), *tree, *stack, np.empty(LANES), measures, found)


def _halved(points: Floats, nodes: Integers) -> Integers:
    """Each row of point numbers becomes two, either side of the median of the column that spreads most."""
    count, size = nodes.shape
    sample = points.take(nodes[:, :: size // _POINTS_FOR_SPREAD].T, axis=0)
    columns = (sample.max(axis=0) / 2 - sample.min(axis=0) / 2).argmax(axis=1)
    places = points.take(nodes * points.shape[1] + columns[:, None]).argpartition(size // 2, axis=1)
    places += np.arange(0, nodes.size, size)[:, None]
    return np.reshape(nodes.take(places), (2 * count, -1))
