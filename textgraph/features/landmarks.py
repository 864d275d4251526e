"""Rows described by how far they are from a few landmarks: the distances, or Gaussians of them."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Floats, Matrix, as_training_matrix
from textgraph.core.distances import squared_distances
from textgraph.core.errors import require, require_choice, require_not_negative, require_positive
from textgraph.core.memory import require_room
from textgraph.core.row_blocks import by_blocks
from textgraph.features.columns import TableTransformer
lazy from textgraph.clustering.kmeans import KMeans

# Each block centres and measures the landmarks again, which pays only while they are small.
_LANDMARK_CELLS_FOR_BLOCKS = 1 << 15
_ROWS_FOR_WIDTH = 500


@dataclass(eq=False)
class LandmarkDistances(TableTransformer):
    """The Euclidean distance from a row to each landmark.

    `landmarks` is a matrix of points, or says how to choose up to `n_landmarks` of them: the centres from
    `kmeans`, or `random` training rows. With `all`, every training row is one.

    >>> LandmarkDistances(landmarks=[[0, 0], [3, 0]]).fit_transform([[3, 4]]).tolist()
    [[5.0, 4.0]]
    """

    takes_sparse: ClassVar[bool] = True
    takes_gaps: ClassVar[bool] = False

    n_landmarks: int = 100
    landmarks: Literal["kmeans", "random", "all"] | ArrayLike = "kmeans"
    seed: int = 0

    def _fit(self, matrix: Matrix) -> None:
        self.landmarks_: Matrix = self._choose(matrix).copy()

    def _choose(self, matrix: Matrix) -> Matrix:
        rows, width = matrix.shape
        if not isinstance(self.landmarks, str):
            points = as_training_matrix(self.landmarks)
            require(points.shape[1] == width, f"the landmarks have {points.shape[1]} columns; X has {width}")
            return points
        require_choice("landmarks", self.landmarks, ("kmeans", "random", "all"))
        require_positive(n_landmarks=self.n_landmarks)
        require_not_negative(seed=self.seed)
        if self.landmarks == "all" or rows <= self.n_landmarks:
            return matrix
        if self.landmarks == "random":
            return matrix[np.random.default_rng(self.seed).choice(rows, self.n_landmarks, replace=False)]
        return (
            KMeans(self.n_landmarks, n_init=1, seed=self.seed, threads=self.threads)
            .fit(matrix)
            .cluster_centers_
        )

    def _transform(self, matrix: Matrix) -> Floats:
        landmarks = self.landmarks_
        rows, count = matrix.shape[0], landmarks.shape[0]
        require_room(16 * rows * count, f"measuring to {count:,} landmarks", "choose fewer, or use a kernel")
        if not isinstance(matrix, np.ndarray) or landmarks.size > _LANDMARK_CELLS_FOR_BLOCKS:
            squares = squared_distances(matrix, landmarks)
            return self._from_squares(squares, squares)
        result = np.empty((rows, count), np.result_type(matrix.dtype, landmarks.dtype))

        def measure(block: slice) -> None:
            self._from_squares(squared_distances(matrix[block], landmarks), result[block])

        by_blocks(measure, rows, count, self.threads)
        return result

    def _from_squares(self, squares: Floats, result: Floats) -> Floats:
        return np.sqrt(squares, out=result)

    def _names(self, names: list[str]) -> list[str]:
        return [f"landmark{number}" for number in range(self.landmarks_.shape[0])]


@dataclass(eq=False)
class RBFBasis(LandmarkDistances):
    """exp(−`gamma` distance²) for each landmark, which is chosen as for `LandmarkDistances`.

    By default a Gaussian's standard deviation is the typical distance from a row to its second nearest
    landmark, so that neighbouring Gaussians overlap at any scale and in any number of dimensions.

    >>> RBFBasis(landmarks=[[0, 0], [1, 1]], gamma=1).fit_transform([[0, 0], [0, 1]]).round(2).tolist()
    [[1.0, 0.14], [0.37, 0.37]]
    """

    gamma: float | None = None

    def _fit(self, matrix: Matrix) -> None:
        super()._fit(matrix)
        self.gamma_ = self._overlapping(matrix) if self.gamma is None else self.gamma
        require_positive(gamma=self.gamma_)

    def _overlapping(self, matrix: Matrix) -> float:
        squares = squared_distances(matrix[:: max(matrix.shape[0] // _ROWS_FOR_WIDTH, 1)], self.landmarks_)
        second = min(1, squares.shape[1] - 1)
        # Repeated landmarks can put every second nearest at no distance.
        return 0.5 / float(np.partition(squares, second)[:, second].mean() or squares.mean() or 0.5)

    def _from_squares(self, squares: Floats, result: Floats) -> Floats:
        squares *= -self.gamma_
        return np.exp(squares, out=result)
