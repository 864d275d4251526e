"""Products and ratios of pairs of columns."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, chosen_columns, dense
from textgraph.core.memory import require_room
from textgraph.core.moments import column_ranges
from textgraph.core.row_blocks import by_blocks
from textgraph.features.columns import TableTransformer


@dataclass(eq=False)
class ProductsAndRatios(TableTransformer):
    """The table, then the `products` and the `ratios` of each pair among `columns` (by default, all).

    A column divides others only if its training values were all on one side of zero. If it later holds a
    zero, the training value nearest to zero stands in. A gap in either column gives a gap.

    >>> pairs = ProductsAndRatios()
    >>> pairs.fit_transform([[6, 2], [0, 4]]).tolist()
    [[6.0, 2.0, 12.0, 3.0], [0.0, 4.0, 0.0, 0.0]]
    >>> pairs.get_feature_names_out(["price", "area"]).tolist()
    ['price', 'area', 'price * area', 'price / area']
    """

    columns: tuple[int, ...] | None = None
    products: bool = True
    ratios: bool = True

    def _fit(self, matrix: Matrix) -> None:
        width = matrix.shape[1]
        chosen = chosen_columns("columns", range(width) if self.columns is None else self.columns, width)
        require_room(48 * int(chosen.sum()) ** 2, "pairing the columns", "choose fewer with `columns`")
        least, greatest = column_ranges(dense(matrix), self.threads)
        self.nearest_zero_: Floats = np.clip(0, least, greatest)
        columns = np.flatnonzero(chosen)
        ordered, different = columns[:, None] < columns, columns[:, None] != columns
        divides = self.nearest_zero_[columns] != 0
        self.products_: Integers = columns[np.argwhere(ordered & self.products)]
        self.ratios_: Integers = columns[np.argwhere(different & divides & self.ratios)]

    def _transform(self, matrix: Matrix) -> Floats:
        values, (rows, width) = dense(matrix), matrix.shape
        middle = width + len(self.products_)
        size = middle + len(self.ratios_)
        require_room(rows * size * values.itemsize, f"{size:,} columns", "choose fewer with `columns`")
        result = np.empty((rows, size), values.dtype)

        def combine(block: slice) -> None:
            part = result[block, :width] = values[block]
            divisors = np.where(part == 0, self.nearest_zero_, part)
            result[block, width:middle] = part[:, self.products_[:, 0]] * part[:, self.products_[:, 1]]
            result[block, middle:] = part[:, self.ratios_[:, 0]] / divisors[:, self.ratios_[:, 1]]

        by_blocks(combine, rows, size, self.threads)
        return result

    def _names(self, names: list[str]) -> list[str]:
        products = [f"{names[first]} * {names[second]}" for first, second in self.products_]
        return names + products + [f"{names[first]} / {names[second]}" for first, second in self.ratios_]
