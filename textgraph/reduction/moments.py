"""Means, variances and covariances that keep their digits far from the origin, and are 0 for a constant."""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, canonical, dense, in_float64
from textgraph.core.distances import central_point

_BLOCK_ENTRIES = 1 << 16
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
    step = max(512, _BLOCK_ENTRIES // matrix.shape[1])
    for start in range(0, matrix.shape[0], step):
        part = slice(start, start + step)
        first, second = sums(dense(matrix[part]) - origin, part)
        mean += first
        products += second
    return origin + mean, products - np.outer(mean, mean)


def mean_and_variance(matrix: Matrix) -> tuple[Floats, Floats]:
    """Of each column, dividing by the number of rows."""
    count, width = matrix.shape
    origin = dense(matrix[:1])[0].astype(np.float64)
    if isinstance(matrix, np.ndarray):
        moved = matrix - origin
        mean = moved.mean(axis=0)
        moved -= mean
        return origin + mean, np.einsum("ij,ij->j", moved, moved) / count
    stored = sparse.csr_array(canonical(matrix))
    columns = stored.indices
    zeros = count - np.bincount(columns, minlength=width)
    origin[zeros > 0] = 0
    mean = origin + np.bincount(columns, stored.data - origin[columns], width) / count
    return mean, (np.bincount(columns, (stored.data - mean[columns]) ** 2, width) + zeros * mean**2) / count
