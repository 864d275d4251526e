"""Comparing each query with every point.

Dense rows are first screened in float32, a query in each SIMD lane. Only the points that rounding leaves
in doubt are then measured in float64, so the answer is that of measuring them all.
"""

from functools import cached_property

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.distances import central_point
from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.supervised.flat_rows import Rows
from textgraph.supervised.neighbors.metrics import PRODUCT, Metric
from textgraph.supervised.neighbors.search import Search
from textgraph.supervised.neighbors.search_kernel import GROUP, search_buckets, search_screened

# A score is wrong by less than columns × epsilon × the sizes of the query and the point, and by the triangle
# inequality a near point is not much larger than the query. This covers two such errors.
_DOUBT_A_COLUMN = 16 * float(np.finfo(np.float32).eps)
_LARGEST_SIZE = 1e24
_MOST_SCREENED_COLUMNS = 500_000


def can_screen(matrix: Matrix, metric: Metric) -> bool:
    narrow = matrix.shape[1] <= _MOST_SCREENED_COLUMNS
    return isinstance(matrix, np.ndarray) and narrow and metric.power in (1, 2, PRODUCT)


class Scan(Search):
    @cached_property
    def _points(self) -> Rows:
        return Rows.of(self.metric.points(self.matrix))

    def _work(self) -> float:
        return 5.0 * (len(self._points.values) + int(self.matrix.shape[0]))

    def _search(self, queries: Matrix, measures: Floats, found: Integers) -> None:
        members, spans = self._buckets(queries)
        unseen = np.full(self.matrix.shape[0], -1)
        rows, spare = Rows.of(queries), np.empty(LANES)
        search_buckets(rows, self._points, self.metric.power, members, spans, unseen, spare, measures, found)

    def _buckets(self, queries: Matrix) -> tuple[Integers, Integers]:
        """Points, and for each query the (start, stop) of the stretches of them that it is to measure."""
        count = self.matrix.shape[0]
        return np.arange(count), np.tile([0, count], (queries.shape[0], 1, 1))


class _Sketch:
    """The points in float32, moved and scaled to where it is precise, and interleaved in groups."""

    def __init__(self, points: Floats, power: float) -> None:
        self.points, self.power = Rows.of(points), power
        count, width = points.shape
        self.centre = np.zeros(width) if power == PRODUCT else central_point(points)
        # Halves, because the difference of two floats can overflow.
        moved = points / 2 - self.centre / 2
        self.scale = max(moved.max(), -moved.min()) or 1.0
        moved /= self.scale
        padded = -(-count // GROUP) * GROUP
        rows, offsets = np.zeros((padded, width), np.float32), np.full(padded, np.inf, np.float32)
        # |q − x| is 2 max(q, x) − x − q, and (q − x)² is x² − 2qx + q². What q adds alone changes no order.
        rows[:count] = moved
        rows *= 2 if power == 1 else -2
        offsets[:count] = -moved.sum(axis=1) if power == 1 else np.vecdot(moved, moved) if power == 2 else 0
        self.groups = np.ascontiguousarray(rows.reshape(-1, GROUP, width).transpose(0, 2, 1))
        self.offsets = offsets.reshape(-1, GROUP)

    def of_queries(self, queries: Floats) -> tuple[Floats, Floats]:
        """The queries in the same terms, and their sizes, which are infinite beyond float32's reach."""
        with np.errstate(over="ignore"):
            moved = queries if self.power == PRODUCT else (queries / 2 - self.centre / 2) / self.scale
            sizes = np.vecdot(moved, moved) if self.power == 2 else np.abs(moved).sum(axis=1)
        beyond = sizes > _LARGEST_SIZE
        moved[beyond], sizes[beyond] = 0, np.inf
        return (2 * moved if self.power == 1 else moved).astype(np.float32, order="C"), sizes


class ScreenedScan(Search):
    _batch = LANES

    @cached_property
    def _sketch(self) -> _Sketch:
        return _Sketch(dense(self.metric.points(self.matrix)), self.metric.power)

    def _work(self) -> float:
        return self._sketch.groups.size / (4 * LANES) + len(self._sketch.groups)

    def _search(self, queries: Matrix, measures: Floats, found: Integers) -> None:
        sketch, rows = self._sketch, Rows.of(queries)
        moved, sizes = sketch.of_queries(dense(queries))
        minima, lanes = aligned_rows(len(sketch.groups), LANES), aligned_rows(rows.width, LANES)
        least, spare = aligned_rows(found.shape[1], LANES), np.empty(LANES)
        doubt = _DOUBT_A_COLUMN * (rows.width + 4)
        arrays = sketch.groups, sketch.offsets, lanes, minima, least, spare
        search_screened(rows, sketch.points, sketch.power, moved, sizes, doubt, *arrays, measures, found)
