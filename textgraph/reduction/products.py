"""Products with a matrix that may be sparse, and may stand for itself with its mean taken away."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats, Matrix, dense, in_float64
from textgraph.core.threads import gather, shares, thread_count
lazy from textgraph.reduction.gram_kernel import sparse_gram_product

# In multiplications. Smaller products would not repay the start of numba, or of threads.
_LEAST_COMPILED = 1 << 24
_LEAST_SHARED = 1 << 22


def product(matrix: Matrix, factor: Floats, threads: int | None) -> Floats:
    """matrix @ factor"""
    if isinstance(matrix, np.ndarray) or matrix.nnz * factor.shape[1] < _LEAST_SHARED:
        return matrix @ factor
    factor = np.ascontiguousarray(factor, np.result_type(matrix.dtype, factor.dtype))
    result = np.empty((matrix.shape[0], factor.shape[1]), factor.dtype)

    def fill(span: tuple[int, int]) -> None:
        result[slice(*span)] = matrix[slice(*span)] @ factor

    gather(fill, shares(len(result), 8 * thread_count(threads)), threads)
    return result


@dataclass(frozen=True)
class Shifted:
    """A = matrix - outer(*shift), which is never formed."""

    matrix: Matrix
    shift: tuple[Floats, Floats] | None
    threads: int | None

    def times(self, factor: Floats) -> Floats:
        """A @ factor"""
        result = product(self.matrix, factor, self.threads)
        if self.shift:
            result -= np.outer(self.shift[0], self.shift[1] @ factor)
        return result

    def gram(self) -> Floats:
        """Aᵀ A"""
        precise = in_float64(self.matrix)
        result = dense(precise.T @ precise)
        if self.shift:
            result -= np.matmul(*self._gram_shift())
        return result

    def gram_times(self, factor: Floats) -> Floats:
        """Aᵀ A @ factor"""
        if isinstance(self.matrix, np.ndarray) or self.matrix.nnz * factor.shape[1] < _LEAST_COMPILED:
            result: Floats = self.matrix.T @ (self.matrix @ factor)
        else:
            result = sparse_gram_product(self.matrix, factor, self.threads)
        if self.shift:
            left, right = self._gram_shift()
            result -= left @ (right @ factor)
        return result

    def _gram_shift(self) -> tuple[Floats, Floats]:
        """Two thin factors of what the shift takes from the Gram matrix."""
        assert self.shift
        down, across = self.shift
        cross = self.matrix.T @ down - (down @ down) / 2 * across
        return np.column_stack([cross, across]), np.vstack([across, cross])
