"""Euclidean distances between rows, from one matrix product: |a - b|² = |a|² - 2 a·b + |b|²."""

import numpy as np

from textgraph.core.arrays import Floats, Matrix, canonical, dense, entries, in_float64, squared
from textgraph.core.errors import require


def squared_norms(matrix: Matrix) -> Floats:
    if isinstance(matrix, np.ndarray):
        return np.vecdot(matrix, matrix)  # type: ignore[no-any-return]
    return squared(canonical(matrix)) @ np.ones(matrix.shape[1], matrix.dtype)


def squared_distances(first: Matrix, second: Matrix) -> Floats:
    """A row for each row of `first`, a column for each row of `second`; float32 if both are.

    >>> squared_distances(np.array([[1e9, 0.0]]), np.array([[1e9 + 3, 4.0], [1e9, 0.0]])).tolist()
    [[25.0, 0.0]]
    """
    require(
        first.shape[1] == second.shape[1],
        f"rows of {first.shape[1]} and of {second.shape[1]} values have no distance",
    )
    dtype = np.result_type(first.dtype, second.dtype, np.float32)
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        # The formula loses its digits unless the rows lie around zero. A centre taken from the data keeps
        # whole numbers whole, and so their ties exact.
        centre = central_point(second).astype(dtype)
        # In one layout, since a saved model must round as it did before.
        first, second = first - centre, np.subtract(second, centre, order="C")
    else:
        # Centring would fill a sparse matrix, so more digits stand in for it.
        first, second = in_float64(first), in_float64(second)
    distances = dense(first @ (-2 * second).T)
    distances += squared_norms(first)[:, None]
    distances += squared_norms(second)
    # numpy is slower with a lone zero than with a row of them.
    return np.maximum(distances, np.zeros(second.shape[0], distances.dtype), out=distances).astype(
        dtype, copy=False
    )


def central_point(rows: Floats) -> Floats:
    """Each column's median over a few rows: a value of the data, which an outlier does not move."""
    sample = np.sort(rows[:: max(1, len(rows) // 32)], axis=0)
    return sample[len(sample) // 2] if len(sample) else np.zeros(rows.shape[1])


def require_finite_squares(matrix: Matrix) -> None:
    """Refuse values so large that sums of squared distances would overflow."""
    values = entries(matrix).ravel(order="K")
    # Not BLAS, whose threads would go on spinning in the way of the caller's.
    total = float(np.einsum("i,i->", values, values))
    # Two rows can be twice as far apart as from the origin, and a sum may count each for every row.
    limit = float(np.finfo(matrix.dtype).max) / (8 * matrix.shape[0])
    require(total < limit, "the values are too large to square; scale them down")
