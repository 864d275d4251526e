"""Filling gaps with a typical value of their column."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
lazy from sklearn.utils import Tags

from textgraph.core.arrays import Floats, Integers, Matrix, MatrixLike, canonical, chosen_columns
from textgraph.core.errors import require, require_choice
from textgraph.core.moments import Moments, column_moments
from textgraph.core.row_blocks import by_blocks
from textgraph.features.codes import CodeTable, count_codes
from textgraph.features.columns import TableTransformer


@dataclass(eq=False, kw_only=True)
class Imputer(TableTransformer):
    """What every imputer shares. `statistics_` holds each column's mean, or its commonest code.

    No column is dropped: one with no values in training is filled with 0. In a `categorical` column, a
    code unseen in training is a gap.
    """

    categorical: tuple[int, ...] = ()

    def _fit_typical(self, matrix: Matrix) -> Moments:
        columns = np.flatnonzero(chosen_columns("categorical", self.categorical, matrix.shape[1]))
        counts = [count_codes(np.asarray(matrix), column) for column in columns.tolist()]
        moments = column_moments(matrix, self.threads)
        self.columns_: Integers = columns
        self.categories_: list[Integers] = list(map(np.flatnonzero, counts))
        self.statistics_: Floats = moments.mean.copy()
        self.statistics_[columns] = [own.argmax() if len(own) else 0 for own in counts]
        return moments

    def _with_gaps(self, values: Floats) -> Floats:
        """A copy in which unseen codes are gaps."""
        result = values.copy()
        if len(self.columns_):
            codes = values[:, self.columns_]
            result[:, self.columns_] = np.where(
                CodeTable.of(self.categories_).places(codes) < 0, np.nan, codes
            )
        return result


@dataclass(eq=False)
class SimpleImputer(Imputer):
    """Fills a gap with its column's mean, median or mode, and in a `categorical` column with the mode.

    A sparse matrix is filled only with means.

    >>> SimpleImputer(categorical=(1,)).fit_transform([[1, 2], [2, 2], [6, 0], [np.nan, np.nan]])[-1].tolist()
    [3.0, 2.0]
    """

    takes_sparse: ClassVar[bool] = True

    strategy: Literal["mean", "median", "most_frequent"] = "mean"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._only_means()
        return tags

    def _only_means(self) -> bool:
        return self.strategy == "mean" and not len(self.categorical)

    def _in_layout(self, X: MatrixLike) -> MatrixLike:
        require(
            self._only_means() or not hasattr(X, "tocsr"),
            "a sparse matrix can be filled only with means; give a dense one",
        )
        return X

    def _fit(self, matrix: Matrix) -> None:
        require_choice("strategy", self.strategy, ("mean", "median", "most_frequent"))
        numeric = self._fit_typical(matrix).count > 0
        if self.strategy != "mean":
            numeric[self.columns_] = False
            for column in np.flatnonzero(numeric):
                values = np.sort(np.asarray(matrix)[:, column])
                values = values[: np.searchsorted(values, np.nan)]
                self.statistics_[column] = _median(values) if self.strategy == "median" else _mode(values)

    def _transform(self, matrix: Matrix) -> Matrix:
        if not isinstance(matrix, np.ndarray):
            filled = canonical(matrix).copy()
            assert not isinstance(filled, np.ndarray)
            gaps = np.isnan(filled.data)
            filled.data[gaps] = self.statistics_[filled.indices[gaps]]
            return filled
        values = self._with_gaps(matrix) if len(self.columns_) else matrix
        result = np.empty(values.shape, values.dtype)

        def fill(block: slice) -> None:
            part = result[block]
            part[:] = values[block]
            gaps = np.flatnonzero(np.isnan(part))
            part.ravel()[gaps] = self.statistics_[gaps % part.shape[1]]

        by_blocks(fill, len(values), values.shape[1], self.threads)
        return result


def _median(ordered: Floats) -> float:
    return (float(ordered[(len(ordered) - 1) // 2]) + float(ordered[len(ordered) // 2])) / 2


def _mode(ordered: Floats) -> float:
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    return float(ordered[starts[np.diff(starts, append=len(ordered)).argmax()]])
