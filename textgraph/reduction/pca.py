"""Principal component analysis: the eigenvectors of the covariance matrix, along which rows vary most."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from textgraph.core.arrays import Floats, Matrix, MatrixLike, with_entries
from textgraph.core.distances import require_finite_squares
from textgraph.core.errors import require, require_not_negative
from textgraph.core.moments import column_moments
from textgraph.core.row_blocks import product
from textgraph.reduction.axes import is_exact, leading_axes, require_room_for_axes, signed, spectrum
from textgraph.reduction.moments import mean_and_covariance
from textgraph.reduction.svd import Projection

_FIRST_GUESS = 50


@dataclass(eq=False)
class PCA(Projection):
    """`n_components` is a number of components, a share of the variance to explain, or None for all.

    `standardise` gives each column variance 1 first, for columns in different units. Components beyond
    the data's rank are zeros. A large matrix is decomposed by a random search, which more `n_iter` makes
    more exact; a sparse one stays sparse.

    >>> model = PCA(0.9).fit([[0, 0], [3, 4], [6, 8]])
    >>> model.components_.round(1).tolist(), model.transform([[6, 8]]).round(1).tolist()
    ([[0.6, 0.8]], [[5.0]])
    """

    n_components: float | None = None
    standardise: bool = False
    n_iter: int = 6
    seed: int = 0
    threads: int | None = None

    def inverse_transform(self, X: MatrixLike) -> Floats:
        return super().inverse_transform(X) * self.scale_ + self.mean_

    def _fit(self, matrix: Matrix) -> None:
        samples, wanted = matrix.shape[0], self.n_components
        require(samples > 1, "there is only 1 sample; variance needs two or more")
        require_not_negative(n_iter=self.n_iter, seed=self.seed)
        require_finite_squares(matrix)
        if wanted is None or (isinstance(wanted, Integral) and wanted > 0):
            count = int(min(wanted or samples, *matrix.shape))
            axes, variances, total = self._decompose(matrix, count)
        else:
            require(
                isinstance(wanted, Real) and 0 < wanted < 1,
                f"n_components is {wanted}; it must be a whole number above 0, or a share between 0 and 1",
            )
            axes, variances, total = self._explain(matrix, wanted)
            count = max(len(variances), 1)
        self.axes_ = np.zeros((len(axes), count), matrix.dtype)
        self.explained_variance_: Floats = np.zeros(count)
        self.axes_[:, : len(variances)], self.explained_variance_[: len(variances)] = axes, variances
        self.explained_variance_ratio_: Floats = self.explained_variance_ / (total or 1)
        self.explained_variance_ *= samples / (samples - 1)
        self.n_components_ = count

    def _explain(self, matrix: Matrix, share: float) -> tuple[Floats, Floats, float]:
        count, most = _FIRST_GUESS, min(matrix.shape)
        while True:
            count = most if is_exact(matrix, count) else count
            axes, variances, total = self._decompose(matrix, count)
            if (missing := share * total - variances.sum()) <= 0 or len(variances) < count or count == most:
                needed = variances.cumsum().searchsorted(share * total) + 1
                return axes[:, :needed], variances[:needed], total
            # No further component explains more than the last one did.
            count = min(most, max(2 * count, count + int(missing / variances[-1])))

    def _decompose(self, matrix: Matrix, count: int) -> tuple[Floats, Floats, float]:
        """Up to `count` axes, the variance along each, and the variance in all."""
        require_room_for_axes(matrix, count)
        if matrix.shape[0] >= matrix.shape[1] and is_exact(matrix, count):
            mean, covariance = mean_and_covariance(matrix)
            total = self._measure(mean, covariance.diagonal())
            axes, variances = spectrum(covariance / np.outer(self.scale_, self.scale_), count)
            return signed(axes), variances, total
        moments = column_moments(matrix, self.threads)
        total = self._measure(moments.mean, moments.variance)
        rows: Matrix
        if isinstance(matrix, np.ndarray):
            rows, shift = ((matrix - self.mean_) / self.scale_).astype(matrix.dtype, copy=False), None
        else:
            rows = with_entries(matrix, matrix.data / self.scale_[matrix.indices])
            shift = self.mean_ / self.scale_
        axes, squares = leading_axes(rows, count, self.n_iter, self.seed, self.threads, shift)
        return axes, squares / matrix.shape[0], total

    def _measure(self, mean: Floats, variances: Floats) -> float:
        self.mean_: Floats = mean
        self.scale_: Floats = np.sqrt(np.where((variances > 0) & self.standardise, variances, 1))
        total = float((variances / self.scale_**2).sum())
        # Where it costs few digits, the mean is taken from the projection rather than from every row.
        self.far_: bool = bool(np.square(mean / self.scale_).sum() > 1e3 * total)
        return total

    def _transform(self, matrix: Matrix) -> Floats:
        axes = self.axes_ / self.scale_[:, None] if self.standardise else self.axes_
        if self.far_ and isinstance(matrix, np.ndarray):
            return (matrix - self.mean_) @ axes
        axes = axes.astype(np.float64, copy=False) if self.far_ else axes
        coordinates = product(matrix, axes, self.threads)
        coordinates -= self.mean_.astype(axes.dtype) @ axes
        return coordinates
