"""Truncated singular value decomposition: on a bag of words, latent semantic analysis."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING

from textgraph.core.arrays import Floats, Matrix, MatrixLike, as_matrix, dense
from textgraph.core.distances import require_finite_squares
from textgraph.core.errors import require, require_not_negative, require_positive
from textgraph.core.estimator import Transformer
from textgraph.core.row_blocks import product
from textgraph.reduction.axes import leading_axes


@dataclass(eq=False)
class Projection(Transformer):
    """Rows as coordinates along the columns of `axes_`."""

    if TYPE_CHECKING:
        axes_: Floats = field(init=False)

    @property
    def components_(self) -> Floats:
        """A row for each axis."""
        return self.axes_.T

    def inverse_transform(self, X: MatrixLike) -> Floats:
        """The rows that these coordinates stand for."""
        self._require_fitted()
        coordinates, count = dense(as_matrix(X)), self.axes_.shape[1]
        require(coordinates.shape[1] == count, f"X has {coordinates.shape[1]} columns for {count} components")
        return coordinates @ self.components_


@dataclass(eq=False)
class TruncatedSVD(Projection):
    """The directions along which rows, not centred, reach furthest: up to `n_components`, and the rank.

    A large matrix is decomposed by a random search, which more `n_iter` makes more exact.

    >>> TruncatedSVD(1).fit([[3, 4], [6, 8]]).components_.round(1).tolist()
    [[0.6, 0.8]]
    """

    n_components: int = 100
    n_iter: int = 4
    seed: int = 0
    threads: int | None = None

    def _fit(self, matrix: Matrix) -> None:
        require_positive(n_components=self.n_components)
        require(isinstance(self.n_components, Integral), "n_components must be whole; PCA takes a share")
        require_not_negative(n_iter=self.n_iter, seed=self.seed)
        require_finite_squares(matrix)
        self.axes_, squares = leading_axes(matrix, self.n_components, self.n_iter, self.seed, self.threads)
        self.singular_values_: Floats = squares**0.5

    def _transform(self, matrix: Matrix) -> Floats:
        return product(matrix, self.axes_, self.threads)
