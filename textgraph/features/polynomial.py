"""The polynomial basis: every product of columns, up to a degree.

Products come in order of degree, then of their factors. Those of one degree that begin with column j are
column j times a tail of the products of the degree below, so each costs one multiplication.
"""

import math
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, groupby
from typing import ClassVar

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Integers, Matrix, Sparse, canonical, offsets_of
from textgraph.core.errors import require, require_positive
from textgraph.core.kernels import Kernel
from textgraph.core.memory import require_room
from textgraph.core.row_blocks import by_blocks
from textgraph.features.columns import TableTransformer

_ALTERNATIVE = "lower the degree, or use a polynomial kernel"


@dataclass(eq=False)
class PolynomialFeatures(TableTransformer):
    """1 (`include_bias`), the columns, and their products of up to `degree` factors, in float64.

    With `interaction_only`, no product repeats a factor. A sparse matrix stays sparse.

    >>> basis = PolynomialFeatures(2)
    >>> basis.fit_transform([[2, 3]]).tolist()
    [[1.0, 2.0, 3.0, 4.0, 6.0, 9.0]]
    >>> basis.get_feature_names_out(["x", "y"]).tolist()
    ['1', 'x', 'y', 'x^2', 'x y', 'y^2']
    """

    takes_sparse: ClassVar[bool] = True
    takes_gaps: ClassVar[bool] = False

    degree: int = 2
    interaction_only: bool = False
    include_bias: bool = True

    def _fit(self, matrix: Matrix) -> None:
        self.n_output_features_ = self._size(matrix.shape[1])

    def _transform(self, matrix: Matrix) -> Matrix:
        # The kernels' tables come from the settings each time, so a stored model cannot make them disagree.
        rows, width = matrix.shape
        size, bias = self._size(width), int(bool(self.include_bias))
        if not isinstance(matrix, np.ndarray):
            return self._sparse_products(canonical(matrix), size, bias)  # type: ignore[arg-type]
        require_room(8 * rows * size, f"a basis of {size:,} columns", _ALTERNATIVE)
        result, runs = np.empty((rows, size)), self._runs(width, bias)

        def expand(block: slice) -> None:
            part = result[block]
            part[:, :bias], part[:, bias : bias + width] = 1, matrix[block]
            _dense_products(part, bias, runs)

        by_blocks(expand, rows, size, self.threads)
        return result

    def _sparse_products(self, matrix: Sparse, size: int, bias: int) -> Sparse:
        rows, width = matrix.shape
        lengths, places = np.unique_inverse(np.diff(matrix.indptr))
        sizes = [self._size(length) for length in lengths.tolist()]
        stored = sum(size * count for size, count in zip(sizes, np.bincount(places).tolist(), strict=True))
        require_room(16 * stored, f"a basis of {stored:,} stored values", _ALTERNATIVE)
        offsets, runs = offsets_of(np.array(sizes)[places]), self._runs(width, bias)
        data, indices = np.empty(stored), np.empty(stored, np.int64)
        given = matrix.data.astype(np.float64), matrix.indices.astype(np.int64)
        starts = matrix.indptr.astype(np.int64)

        def expand(block: slice) -> None:
            bounds = slice(block.start, block.stop + 1)
            _stored_products(*given, starts[bounds], bias, runs, data, indices, offsets[bounds])

        by_blocks(expand, rows, stored // max(rows, 1), self.threads)
        return sparse.csr_array((data, indices, offsets), shape=(rows, size))

    def _size(self, width: int) -> int:
        require(isinstance(self.degree, int | np.integer), f"degree is {self.degree}; it must be whole")
        require_positive(degree=self.degree)
        if self.interaction_only:
            size = sum(math.comb(width, degree) for degree in range(1, min(self.degree, width) + 1))
        else:
            size = math.comb(width + self.degree, width) - 1
        require(size < 1 << 62, f"the basis would have over 2⁶² columns; {_ALTERNATIVE}")
        return size + bool(self.include_bias)

    def _runs(self, width: int, bias: int) -> Integers:
        """For each degree above 1 and each column: its tail's start and end, and its products' start."""
        runs = np.empty((self.degree - 1, width, 3), np.int64)
        starts = bias + np.arange(width + 1)
        for level in runs:
            tails, end = starts[1:] if self.interaction_only else starts[:-1], starts[-1]
            starts = end + offsets_of(end - tails)
            level[:, 0], level[:, 1], level[:, 2] = tails, end, starts[:-1]
        return runs

    def _names(self, names: list[str]) -> list[str]:
        choose = combinations if self.interaction_only else combinations_with_replacement
        result = ["1"] if self.include_bias else []
        for degree in range(1, self.degree + 1):
            for factors in choose(range(len(names)), degree):
                powers = ((names[column], len(list(repeats))) for column, repeats in groupby(factors))
                result.append(" ".join(name if power == 1 else f"{name}^{power}" for name, power in powers))
        return result


@Kernel
def _dense_products(rows: Floats, bias: int, runs: Integers) -> None:
    for number in range(len(rows)):
        row = rows[number]
        for level in range(len(runs)):
            for column in range(runs.shape[1]):
                tail = row[runs[level, column, 0] : runs[level, column, 1]]
                factor, products = row[bias + column], row[runs[level, column, 2] :]
                for place in range(len(tail)):
                    products[place] = factor * tail[place]


@Kernel
def _stored_products(
    values: Floats,
    columns: Integers,
    starts: Integers,
    bias: int,
    runs: Integers,
    data: Floats,
    indices: Integers,
    offsets: Integers,
) -> None:
    for row in range(len(starts) - 1):
        end = offsets[row]
        if bias:
            data[end], indices[end] = 1, 0
            end += 1
        tail = end
        for entry in range(starts[row], starts[row + 1]):
            data[end], indices[end] = values[entry], bias + columns[entry]
            end += 1
        for level in range(len(runs)):
            below = end
            for entry in range(starts[row], starts[row + 1]):
                first, start = runs[level, columns[entry], 0], runs[level, columns[entry], 2]
                while tail < below and indices[tail] < first:
                    tail += 1
                for place in range(tail, below):
                    data[end], indices[end] = values[entry] * data[place], indices[place] - first + start
                    end += 1
            tail = below
