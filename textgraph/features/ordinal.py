"""Columns of words as columns of codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import InputTags, Tags, TransformerTags

from textgraph.core.arrays import Array, Floats, as_matrix, as_training_matrix, dense
from textgraph.core.errors import InputError, require
from textgraph.core.estimator import Estimator
from textgraph.features.columns import column_names

type Category = str | float


@dataclass(eq=False)
class OrdinalEncoder(Estimator):
    """Numbers each column's values 0, 1, 2... in sorted order, or in the order that `categories` gives.

    `categories` has an entry for each column: all its values from lowest to highest, or None to sort them.
    A value unseen in training becomes NaN, as do None, NaN and anything in `missing_values`.

    >>> encoder = OrdinalEncoder([None, ["poor", "good", "excellent"]])
    >>> encoder.fit_transform([["red", "excellent"], ["blue", "poor"]]).tolist()
    [[1.0, 2.0], [0.0, 0.0]]
    >>> encoder.transform([["green", "good"]]).tolist()
    [[nan, 1.0]]
    """

    categories: Sequence[Sequence[Category] | None] | None = None
    missing_values: tuple[Category, ...] = ("",)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        cells = _as_cells(X)
        if not cells.size:
            # Every estimator refuses an empty table in the same words.
            as_training_matrix(np.empty(cells.shape))
        width = cells.shape[1]
        orders = [None] * width if self.categories is None else self.categories
        require(len(orders) == width, f"categories has {len(orders)} entries, but X has {width} columns")
        self.categories_ = [self._ordered(cells, column, order) for column, order in enumerate(orders)]
        self.n_features_in_ = width
        return self

    def transform(self, X: ArrayLike) -> Floats:
        cells = self._of_fitted_width(_as_cells(X))
        codes = np.empty(cells.shape)
        for column, categories in enumerate(self.categories_):
            code_of = {category: float(code) for code, category in enumerate(categories)}
            found = map(code_of.get, cells[:, column].tolist(), repeat(np.nan))
            codes[:, column] = np.fromiter(found, np.float64, len(cells))
        return codes

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        cells = _as_cells(X)
        return self.fit(cells).transform(cells)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The values that codes stand for, with None for a gap or an unknown code."""
        codes = self._of_fitted_width(dense(as_matrix(X, gaps=True)))
        cells = np.empty(codes.shape, object)
        for column, categories in enumerate(self.categories_):
            known = np.isin(codes[:, column], np.arange(len(categories)))
            cells[known, column] = np.array(categories, object)[codes[known, column].astype(np.intp)]
        return cells

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        self._require_fitted()
        return np.array(column_names(input_features, self.n_features_in_), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(categorical=True, string=True, allow_nan=True)
        tags.transformer_tags = TransformerTags()
        return tags

    def _ordered(self, cells: Array, column: int, order: Sequence[Category] | None) -> list[Category]:
        distinct = map(_plain, set(cells[:, column].tolist()))
        # NaN is the one value that differs from itself.
        seen = {value for value in distinct if value is not None and value == value}
        seen.difference_update(self.missing_values)
        if order is None:
            return sorted(seen, key=lambda value: (isinstance(value, str), value))
        require(not isinstance(order, str), f"the order for column {column} is {order!r}; it must be a list")
        require(len(set(order)) == len(order), f"the order for column {column} repeats a value; give it once")
        if left_out := seen.difference(order):
            raise InputError(
                f"column {column} holds {min(left_out, key=str)!r}, which its order leaves out; "
                "add it to categories or to missing_values"
            )
        return list(map(_plain, order))

    def _of_fitted_width(self, cells: Array) -> Array:
        self._require_fitted()
        require(
            cells.shape[1] == self.n_features_in_,
            f"X has {cells.shape[1]} features, but OrdinalEncoder is expecting "
            f"{self.n_features_in_} features as input",
        )
        return cells


def _as_cells(X: Any) -> Array:
    require(not hasattr(X, "tocsr"), "OrdinalEncoder does not support sparse input; give it a dense table")
    # Left to itself, numpy would turn the numbers and NaNs in a list of mixed rows into text.
    cells = np.asarray(X) if hasattr(X, "__array__") else np.array(X, object)
    require(cells.dtype.kind != "c", "Complex data not supported")
    require(cells.ndim == 2, f"expected rows of equal length, got {cells.ndim}-D input. Reshape your data")
    return cells


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise InputError(f"{value!r} is a {type(value).__name__}; a category must be text or a number")
    return value
