"""Training rows that a model keeps, dense or sparse, as a model file holds them and as kernels take them."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Array, Floats, Integers, Matrix, as_matrix, entries
from textgraph.core.errors import require
from textgraph.core.model_file import Stored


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


class StoredMatrix(Stored):
    def __init__(self, matrix: Matrix) -> None:
        self.shape = int(matrix.shape[0]), int(matrix.shape[1])
        self.arrays: list[Array] = (
            [matrix] if isinstance(matrix, np.ndarray) else [matrix.data, matrix.indices, matrix.indptr]
        )
        self._matrix = matrix

    def matrix(self, columns: int) -> Matrix:
        """Kernels trust the width that the model claims, so it is checked here."""
        require(self._matrix.shape[1] == columns, "the model is damaged; copy or train it again")
        return self._matrix

    @cached_property
    def _matrix(self) -> Matrix:
        if len(self.arrays) == 1:
            return as_matrix(self.arrays[0])
        values, columns, starts = self.arrays
        return as_matrix(sparse.csr_array((values, columns, starts), shape=self.shape))
