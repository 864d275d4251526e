"""An SVM's kernel: the dot product that two rows would have in another space.

It is called a similarity here, since in this package a kernel is a compiled loop.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Floats, Matrix, dense
from textgraph.core.distances import squared_distances, squared_norms
from textgraph.core.errors import require

type Function = Callable[[Matrix, Matrix], ArrayLike]

TOO_LARGE = "the kernel's values are too large; scale the features, or lower gamma or degree"
_DIAGONAL_BLOCK = 64
# exp is slow where its result underflows.
LEAST_EXPONENT = -80.0


@dataclass(frozen=True)
class Polynomial:
    """(gamma a·b + coef0) ** degree, which by default is the linear kernel."""

    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 1

    def between(self, first: Matrix, second: Matrix) -> Floats:
        return self._of(dense(first @ second.T))

    def diagonal(self, rows: Matrix) -> Floats:
        return self._of(squared_norms(rows))

    def _of(self, products: Floats) -> Floats:
        products *= self.gamma
        products += self.coef0
        # numpy's power is many times slower than multiplying.
        values = products * products if self.degree > 1 else products
        for _ in range(self.degree - 2):
            values *= products
        return values


@dataclass(frozen=True)
class Gaussian:
    """exp(−gamma ‖a − b‖²)"""

    gamma: float

    def between(self, first: Matrix, second: Matrix) -> Floats:
        values = squared_distances(first, second)
        values *= -self.gamma
        return np.exp(np.maximum(values, LEAST_EXPONENT, out=values), out=values)

    def diagonal(self, rows: Matrix) -> Floats:
        return np.ones(rows.shape[0])


@dataclass(frozen=True)
class Custom:
    function: Function

    def between(self, first: Matrix, second: Matrix) -> Floats:
        values = np.asarray(dense(self.function(first, second)), np.float64)
        shape = first.shape[0], second.shape[0]
        require(
            values.shape == shape,
            f"the kernel returned shape {values.shape}, not {shape}; give a value for each pair of rows",
        )
        require(np.isfinite(values).all(), "the kernel returned NaN or inf; its values must be finite")
        return values

    def diagonal(self, rows: Matrix) -> Floats:
        blocks = (rows[start : start + _DIAGONAL_BLOCK] for start in range(0, rows.shape[0], _DIAGONAL_BLOCK))
        return np.concatenate([self.between(block, block).diagonal() for block in blocks])


type Similarity = Polynomial | Gaussian | Custom


def rows_a_block(rows: Matrix) -> int:
    """How many rows to compare with these at a time: few enough for the CPU's cache, if that can help."""
    values = 1 << 18 if isinstance(rows, np.ndarray) else 1 << 21
    return max(values // max(int(rows.shape[0]), 1), 128)
