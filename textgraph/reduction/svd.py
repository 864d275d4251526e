"""Truncated singular value decomposition, by random projection (Halko, Martinsson and Tropp 2011)."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats, Matrix
from textgraph.core.errors import require_not_negative, require_positive
from textgraph.core.estimator import Transformer

_SPARE_DIRECTIONS = 10


@dataclass(eq=False)
class TruncatedSVD(Transformer):
    """The directions along which rows, not centred, reach furthest: up to `n_components`, and the rank.

    >>> TruncatedSVD(1).fit([[3, 4], [6, 8]]).components_.round(1).tolist()
    [[0.6, 0.8]]
    """

    n_components: int = 100
    n_iter: int = 4
    seed: int = 0

    def _fit(self, matrix: Matrix) -> None:
        require_positive(n_components=self.n_components)
        require_not_negative(n_iter=self.n_iter, seed=self.seed)
        width = min(self.n_components + _SPARE_DIRECTIONS, *matrix.shape)
        random = np.random.default_rng(self.seed)
        left = _orthonormal(matrix @ random.standard_normal((matrix.shape[1], width)).astype(matrix.dtype))[0]
        for _ in range(self.n_iter):
            left = _orthonormal(matrix @ (matrix.T @ left))[0]
        right, values = _orthonormal(matrix.T @ left)
        right = right[:, : self.n_components]
        # Either sign is right; this one does not depend on the seed.
        right *= np.sign(right[np.abs(right).argmax(axis=0), np.arange(right.shape[1])])
        self.components_: Floats = right.T
        self.singular_values_: Floats = values[: self.n_components]

    def _transform(self, matrix: Matrix) -> Floats:
        return matrix @ self.components_.T


def _orthonormal(tall: Floats) -> tuple[Floats, Floats]:
    """The left singular vectors, and the singular values from the largest down."""
    precise = tall.astype(np.float64)
    variances, axes = np.linalg.eigh(precise.T @ precise)
    rounding = np.finfo(np.float64).eps * len(variances) * variances.max(initial=0)
    kept = np.flatnonzero(variances > rounding)[::-1]
    values = np.sqrt(variances[kept])
    return tall @ (axes[:, kept] / values).astype(tall.dtype), values
