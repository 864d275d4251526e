"""A column of codes as a column of zeros and ones for each category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse
lazy from sklearn.utils import Tags

from textgraph.core.arrays import Array, Floats, Integers, Matrix, chosen_columns, dense, offsets_of
from textgraph.core.memory import require_room
from textgraph.core.row_blocks import by_blocks
from textgraph.core.threads import gather
from textgraph.features.codes import CodeTable, count_codes
from textgraph.features.columns import TableTransformer, column_names

_WIDE = 256
_SPARSE_GROWTH = 4
_ROWS_FOR_THREADS = 20_000


@dataclass(eq=False)
class OneHotEncoder(TableTransformer):
    """Replaces each `categorical` column (by default, all) where it stands, and passes the others through.

    A gap, or a code unseen in training, gives zeros. Unless `sparse_output` decides, the result is sparse
    if it has over 256 columns, and over four times as many as the input.

    >>> encoder = OneHotEncoder(categorical=(0,)).fit([[0, 1.5], [1, 2.5]])
    >>> encoder.transform([[1, 3.5], [7, 4.5]]).tolist()
    [[0.0, 1.0, 3.5], [0.0, 0.0, 4.5]]
    >>> encoder.get_feature_names_out(["colour", "size"], {0: ["blue", "red"]}).tolist()
    ['colour_blue', 'colour_red', 'size']
    """

    categorical: tuple[int, ...] | None = None
    sparse_output: bool | None = None

    @property
    def sources_(self) -> Integers:
        """The input column of each output column."""
        return np.repeat(np.arange(self.n_features_in_), self._widths(self.n_features_in_))

    def get_feature_names_out(
        self,
        input_features: Sequence[str] | None = None,
        categories: Mapping[int, Sequence[object]] | Sequence[Sequence[object]] | None = None,
    ) -> Array:
        """`categories[column][code]`, as in an `OrdinalEncoder`'s `categories_`, is shown for a code."""
        self._require_fitted()
        names = [[name] for name in column_names(input_features, self.n_features_in_)]
        for column, codes in zip(self.columns_.tolist(), self.categories_, strict=True):
            shown = codes if categories is None else [categories[column][code] for code in codes]
            names[column] = [f"{names[column][0]}_{category}" for category in shown]
        return np.array([name for own in names for name in own], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags

    def _fit(self, matrix: Matrix) -> None:
        values, (rows, width) = dense(matrix), matrix.shape
        chosen = range(width) if self.categorical is None else self.categorical
        columns = np.flatnonzero(chosen_columns("categorical", chosen, width))
        threads = self.threads if rows >= _ROWS_FOR_THREADS else 1
        counts = gather(lambda column: count_codes(values, column), columns.tolist(), threads)
        self.columns_: Integers = columns
        self.categories_: list[Integers] = list(map(np.flatnonzero, counts))
        wide = self._widths(width).sum() > max(_WIDE, _SPARSE_GROWTH * width)
        self.sparse_output_ = bool(wide if self.sparse_output is None else self.sparse_output)

    def _transform(self, matrix: Matrix) -> Matrix:
        values, (rows, width) = dense(matrix), matrix.shape
        starts, table = offsets_of(self._widths(width)), CodeTable.of(self.categories_)
        columns = slice(None) if len(self.columns_) == width else self.columns_
        # Each input cell gives one entry. An unknown code's is a zero, put under the first category.
        data = np.empty(values.shape, values.dtype)
        indices = np.empty(values.shape, np.int32 if max(values.size, starts[-1]) < 1 << 31 else np.int64)

        def encode(block: slice) -> None:
            places = table.places(values[block, columns])
            data[block], indices[block] = values[block], starts[:-1]
            data[block, columns] = places >= 0
            indices[block, columns] += np.maximum(places, 0)

        by_blocks(encode, rows, width, self.threads)
        if not (has_columns := np.diff(starts) > 0).all():
            data, indices = data[:, has_columns], indices[:, has_columns]
        return (self._as_sparse if self.sparse_output_ else self._as_dense)(data, indices, int(starts[-1]))

    def _widths(self, width: int) -> Integers:
        widths = np.ones(width, np.int64)
        widths[self.columns_] = list(map(len, self.categories_))
        return widths

    def _as_sparse(self, data: Floats, indices: Integers, width: int) -> Matrix:
        offsets = np.arange(len(data) + 1, dtype=indices.dtype) * data.shape[1]
        result = sparse.csr_array((data.ravel(), indices.ravel(), offsets), shape=(len(data), width))
        result.eliminate_zeros()
        return result

    def _as_dense(self, data: Floats, indices: Integers, width: int) -> Matrix:
        require_room(len(data) * width * data.itemsize, "a dense one-hot matrix", "set sparse_output=True")
        result = np.zeros((len(data), width), data.dtype)

        def scatter(block: slice) -> None:
            part = result[block]
            part.ravel()[indices[block] + width * np.arange(len(part))[:, None]] = data[block]

        by_blocks(scatter, len(data), data.shape[1], self.threads)
        return result
