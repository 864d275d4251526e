"""Products with a matrix that may be sparse, and may stand for itself with its mean taken away."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats, Matrix, dense, in_float64
from textgraph.core.row_blocks import product
lazy from textgraph.reduction.gram_kernel import sparse_gram_product

# In multiplications. A smaller product would not repay the start of numba.
_LEAST_COMPILED = 1 << 24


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
