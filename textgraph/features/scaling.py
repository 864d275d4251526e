"""Putting columns on one scale: z-scores, or a fixed range."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
lazy from scipy import sparse
lazy from sklearn.utils import Tags

from textgraph.core.arrays import Floats, Matrix, MatrixLike, Sparse, dense
from textgraph.core.errors import require
from textgraph.core.moments import column_moments, column_ranges
from textgraph.features.columns import ColumnMapping


@dataclass(eq=False)
class StandardScaler(ColumnMapping):
    """Z-scores: each column less its mean (`with_mean`), over its standard deviation (`with_std`).

    Gaps are left out and stay gaps, and the `categorical` columns pass through. A sparse matrix needs
    `with_mean=False`, since centring would fill it.

    >>> StandardScaler().fit_transform([[1, 7], [np.nan, 7], [5, 7]]).tolist()
    [[-1.0, 0.0], [nan, 0.0], [1.0, 0.0]]
    """

    takes_sparse: ClassVar[bool] = True

    with_mean: bool = True
    with_std: bool = True

    def inverse_transform(self, X: MatrixLike) -> Matrix:
        matrix = self._checked(X)
        if not isinstance(matrix, np.ndarray):
            return self._stretched(matrix, self.scale_)

        def restore(values: Floats, result: Floats) -> None:
            result[:] = values * self.scale_ + (self.mean_ if self.with_mean else 0)

        return self._mapped(restore, matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self.with_mean
        return tags

    def _in_layout(self, X: MatrixLike) -> MatrixLike:
        require(
            not (self.with_mean and hasattr(X, "tocsr")),
            "centring would fill a sparse matrix; set with_mean=False, or give a dense one",
        )
        return X

    def _fit(self, matrix: Matrix) -> None:
        numeric, moments = self._numeric(matrix), column_moments(matrix, self.threads)
        self.mean_: Floats = moments.mean
        self.var_: Floats = moments.variance
        self.scale_: Floats = np.where(numeric & self.with_std, moments.scale, 1)

    def _transform(self, matrix: Matrix) -> Matrix:
        if isinstance(matrix, np.ndarray):
            return super()._transform(matrix)
        return self._stretched(matrix, 1 / self.scale_)

    def _map(self, values: Floats, result: Floats) -> None:
        np.subtract(values, self.mean_ if self.with_mean else 0, out=result)
        result *= 1 / self.scale_

    @staticmethod
    def _stretched(matrix: Sparse, factors: Floats) -> Sparse:
        values = factors.astype(matrix.dtype).take(matrix.indices)
        values *= matrix.data
        return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


@dataclass(eq=False)
class MinMaxScaler(ColumnMapping):
    """Maps each column's range in training onto `feature_range`. With `clip`, later values stay inside it.

    Gaps are left out and stay gaps, and the `categorical` columns pass through.

    >>> MinMaxScaler().fit([[10], [np.nan], [30]]).transform([[15], [40]]).tolist()
    [[0.25], [1.5]]
    """

    feature_range: tuple[float, float] = (0, 1)
    clip: bool = False

    def inverse_transform(self, X: MatrixLike) -> Floats:
        def restore(values: Floats, result: Floats) -> None:
            result[:] = (values - self.feature_range[0]) / self.scale_ + self.data_min_

        return self._mapped(restore, dense(self._checked(X)))

    def _fit(self, matrix: Matrix) -> None:
        low, high = self.feature_range
        require(low < high, f"feature_range is {self.feature_range}; its first end must be the lower")
        self._numeric(matrix)
        self.data_min_, self.data_max_ = column_ranges(dense(matrix), self.threads)
        span = self.data_max_ - self.data_min_
        self.scale_: Floats = (high - low) / np.where(span > np.finfo(np.float64).tiny, span, 1)

    def _map(self, values: Floats, result: Floats) -> None:
        np.subtract(values, self.data_min_, out=result)
        result *= self.scale_
        if self.feature_range[0]:
            result += self.feature_range[0]
        if self.clip:
            np.clip(result, *self.feature_range, out=result)
