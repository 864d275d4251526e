"""Covariances that keep their digits far from the origin, and are 0 for a constant."""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, dense, in_float64
from textgraph.core.distances import central_point
from textgraph.core.row_blocks import dense_blocks

# A mean square this many times the variance has cost the variance three digits.
_FAR = 1e3


def mean_and_covariance(matrix: Matrix, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The covariance divides by the number of rows, or by their total weight."""
    roots = np.ones(matrix.shape[0]) if weights is None else np.sqrt(weights)
    total = matrix.shape[0] if weights is None else weights.sum()

    def sums(rows: Matrix, part: slice) -> tuple[Floats, Floats]:
        if weights is not None and isinstance(rows, np.ndarray):
            rows = rows * roots[part, None]
        elif weights is not None:
            rows = sparse.csr_array(sparse.diags_array(roots[part]) @ rows)
        return roots[part] @ rows / total, dense(rows.T @ rows) / total

    mean, products = sums(in_float64(matrix), slice(None))
    covariance = products - np.outer(mean, mean)
    if (products.diagonal() <= _FAR * covariance.diagonal()).all():
        return mean, covariance
    counted = np.flatnonzero(roots)
    origin = central_point(dense(matrix[counted[:: max(1, len(counted) // 32)]])).astype(np.float64)
    mean[:] = products[:] = 0
    for part, block in dense_blocks(matrix, least=512):
        first, second = sums(block - origin, part)
        mean += first
        products += second
    return origin + mean, products - np.outer(mean, mean)
