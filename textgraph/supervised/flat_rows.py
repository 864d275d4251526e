"""A dense or sparse matrix in one form, so that one compiled kernel takes both."""

from typing import NamedTuple, Self

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, entries


class Rows(NamedTuple):
    """A matrix in CSR form, or if dense with no `starts` and no `columns`."""

    values: Floats
    columns: Integers
    starts: Integers
    width: int

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        values = np.require(entries(matrix), np.float64, ("C", "W")).ravel()
        if isinstance(matrix, np.ndarray):
            return cls(values, np.empty(0, np.uint32), np.empty(0, np.int64), matrix.shape[1])
        return cls(values, matrix.indices.astype(np.uint32), matrix.indptr.astype(np.int64), matrix.shape[1])
