"""Finding the stored rows that are nearest to a query."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Literal, Self, get_args

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, MatrixLike, as_training_matrix
from textgraph.core.errors import require, require_choice
from textgraph.core.estimator import MatrixEstimator
from textgraph.core.memory import require_room
from textgraph.core.progress import counted
from textgraph.supervised.neighbors.metrics import PRODUCT, Metric, MetricName
from textgraph.supervised.neighbors.search import Search
lazy from textgraph.supervised.neighbors.brute_force import Scan, ScreenedScan, can_screen
lazy from textgraph.supervised.neighbors.hashing import HashTables
lazy from textgraph.supervised.neighbors.inverted_lists import InvertedLists
lazy from textgraph.supervised.neighbors.kd_tree import KDTree

type Algorithm = Literal["auto", "brute", "kd-tree", "lsh", "inverted-lists"]

# A tree pays once there are this many points for each of the 2^columns corners of the space.
_POINTS_A_CORNER = 16
_POINTS_A_CORNER_IF_SCREENED = 512


@dataclass(eq=False)
class NeighborSettings(MatrixEstimator):
    """How neighbours are found. `NearestNeighbors` says what each setting means."""

    n_neighbors: int | Literal["auto"] = 5
    metric: MetricName = "minkowski"
    p: float = 2
    algorithm: Algorithm = "auto"
    n_tables: int = 24
    n_bits: int | None = None
    seed: int = 0
    threads: int | None = None


@dataclass(eq=False)
class NearestNeighbors(NeighborSettings):
    """An index of rows. It keeps the matrix that it is given, not a copy.

    `metric` is "minkowski" with the power `p` (0 counts the columns that differ), "euclidean", "manhattan",
    "hamming" (the share of columns that differ), "cosine", or "kl": the divergence Σ q log(q / x) of a query
    q from a stored x, both scaled to sum to 1, with no share of x counted as less than 1e-12.

    `algorithm` is "brute", "kd-tree" (few columns), "inverted-lists" (sparse rows) or "auto", which give the
    same neighbours, or "lsh", which can miss some. That has `n_tables` tables of `n_bits` hyperplanes each:
    more tables or fewer bits miss less and take longer. `algorithm_` is the one in use.

    >>> index = NearestNeighbors().fit([[0, 0], [3, 4], [9, 9]])
    >>> distances, rows = index.kneighbors([[3, 4]], 2)
    >>> distances.tolist(), rows.tolist()
    ([[0.0, 5.0]], [[1, 0]])
    """

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        return self.hold(self._training_matrix(X))

    def hold(self, matrix: Matrix) -> Self:
        """`fit`, for a matrix that has been checked."""
        self._search = self._build(matrix)
        self.algorithm_ = self._choice(matrix, self._search.metric)
        self.n_samples_fit_, self.n_features_in_ = map(int, matrix.shape)
        self.points_ = matrix
        return self

    @property
    def matrix(self) -> Matrix:
        """The stored rows."""
        self._require_fitted()
        return self._held(self.points_)

    def kneighbors(
        self, X: MatrixLike | None = None, n_neighbors: int | None = None
    ) -> tuple[Floats, Integers]:
        """The distances and row numbers of each query's neighbours: nearest first, and of equals the earlier.

        Without `X`, those of each stored row among the others.
        """
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        if X is None:
            return self.among_others(np.arange(self.matrix.shape[0]), count)
        queries = self._checked(X)
        return self._search.nearest(queries, self._possible(count, queries.shape[0], 0), self.threads)

    def among_others(self, rows: Integers, n_neighbors: int | str) -> tuple[Floats, Integers]:
        """`kneighbors` for these stored rows, none of which counts as its own neighbour."""
        count = self._possible(n_neighbors, len(rows), 1)
        distances, found = self._search.nearest(self.matrix[rows], count + 1, self.threads)
        others = found != rows[:, None]
        # Earlier copies of a row can crowd it out.
        others[others.all(axis=1), -1] = False
        return distances[others].reshape(-1, count), found[others].reshape(-1, count)

    def _possible(self, count: int | str, queries: int, left_out: int) -> int:
        most = self.matrix.shape[0] - left_out
        require(
            isinstance(count, Integral) and 1 <= int(count) <= most,
            f"n_neighbors is {count!r}; with {counted(most, 'row')} to search it must be from 1 to {most}",
        )
        require_room(16 * queries * int(count), "the table of neighbours", "ask for fewer rows at a time")
        return int(count)

    @cached_property
    def _search(self) -> Search:
        """A model file holds only the rows, so no damage to it can lead a kernel astray."""
        return self._build(as_training_matrix(self.matrix))

    def _choice(self, matrix: Matrix, metric: Metric) -> Algorithm:
        if self.algorithm != "auto":
            return self.algorithm
        if not isinstance(matrix, np.ndarray):
            return "inverted-lists"
        least = _POINTS_A_CORNER_IF_SCREENED if can_screen(matrix, metric) else _POINTS_A_CORNER
        return "kd-tree" if metric.power > 0 and len(matrix) >> matrix.shape[1] >= least else "brute"

    def _build(self, matrix: Matrix) -> Search:
        require_choice("algorithm", self.algorithm, get_args(Algorithm.__value__))
        metric = Metric.named(self.metric, self.p)
        metric.check(matrix)
        match self._choice(matrix, metric):
            case "kd-tree":
                require(
                    isinstance(matrix, np.ndarray) and metric.power != PRODUCT,
                    'a K-D tree takes neither sparse rows nor the metrics "cosine" and "kl"; use "auto"',
                )
                return KDTree(matrix, metric)
            case "inverted-lists":
                return InvertedLists(matrix, metric)
            case "lsh":
                return HashTables(matrix, metric, self.n_tables, self.n_bits, self.seed)
        return (ScreenedScan if can_screen(matrix, metric) else Scan)(matrix, metric)
