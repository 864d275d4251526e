"""The mean, variance and range of each column, leaving out its gaps."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, Sparse, canonical
from textgraph.core.errors import require
from textgraph.core.row_blocks import by_blocks

# numpy pays for each row that it reduces, so short rows are laid side by side.
_ROWS_ABREAST = 32


@dataclass(frozen=True)
class Moments:
    """A column with no values has a mean and a variance of 0."""

    count: Floats
    mean: Floats
    variance: Floats

    @property
    def scale(self) -> Floats:
        """The standard deviation, or 1 where that is only rounding error."""
        deviation = np.sqrt(self.variance)
        return np.where(deviation > 16 * np.finfo(np.float64).eps * np.abs(self.mean), deviation, 1)


def column_moments(matrix: Matrix, threads: int | None) -> Moments:
    """Blocks are merged as by Chan, Golub and LeVeque (1983), so a large mean costs no precision."""
    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(matrix, np.ndarray):
            parts = by_blocks(lambda block: _of_block(matrix[block]), len(matrix), matrix.shape[1], threads)
            moments = parts[0] if len(parts) == 1 else _merged(parts)
        else:
            moments = _of_sparse(canonical(matrix))  # type: ignore[arg-type]
    require(np.isfinite(moments.variance).all(), "the matrix holds values too large to square; rescale them")
    return moments


def column_ranges(matrix: Floats, threads: int | None) -> tuple[Floats, Floats]:
    """The least and the greatest values, which are 0 for a column with none."""

    def extremes(block: slice) -> Floats:
        return np.array([_reduced(np.fmin, matrix[block]), _reduced(np.fmax, matrix[block])], np.float64)

    found = np.concatenate(by_blocks(extremes, len(matrix), matrix.shape[1], threads))
    least, greatest = np.fmin.reduce(found), np.fmax.reduce(found)
    empty = np.isnan(least)
    least[empty] = greatest[empty] = 0
    return least, greatest


def _reduced(operation: np.ufunc, block: Floats) -> Floats:
    if whole := len(block) // _ROWS_ABREAST * _ROWS_ABREAST:
        abreast = operation.reduce(block[:whole].reshape(whole // _ROWS_ABREAST, -1))
        block = np.concatenate([abreast.reshape(_ROWS_ABREAST, -1), block[whole:]])
    return np.asarray(operation.reduce(block))


@np.errstate(over="ignore", invalid="ignore")
def _of_block(block: Floats) -> Moments:
    # Measured from one of its own values, a constant column is exactly zero.
    origin = block[0].astype(np.float64)
    if np.isnan(origin).any():
        origin = np.nan_to_num(_reduced(np.fmax, block)).astype(np.float64)
    offsets = np.subtract(block, origin, order="C")
    count, total = np.full(block.shape[1], float(len(block))), _reduced(np.add, offsets)
    if np.isnan(total).any():
        gaps = np.flatnonzero(np.isnan(offsets))
        offsets.ravel()[gaps] = 0
        count -= np.bincount(gaps % len(count), minlength=len(count))
        total = _reduced(np.add, offsets)
    # That value is within √rows deviations of the mean, which bounds what this subtraction can cancel.
    mean = total / np.maximum(count, 1)
    variance = np.einsum("ij,ij->j", offsets, offsets) / np.maximum(count, 1) - mean**2
    return Moments(count, origin + mean, np.maximum(variance, 0))


def _merged(parts: list[Moments]) -> Moments:
    counts, means, variances = np.array([(part.count, part.mean, part.variance) for part in parts]).swapaxes(
        0, 1
    )
    count = counts.sum(axis=0)
    share, origin = counts / np.maximum(count, 1), means[counts.argmax(axis=0), np.arange(len(count))]
    mean = origin + (share * (means - origin)).sum(axis=0)
    return Moments(count, mean, (share * (variances + (means - mean) ** 2)).sum(axis=0))


def _of_sparse(matrix: Sparse) -> Moments:
    rows, width = matrix.shape
    values, count = matrix.data.astype(np.float64, copy=False), np.full(width, float(rows))
    if (gaps := np.isnan(values)).any():
        values = np.where(gaps, 0, values)
        count -= np.bincount(matrix.indices[gaps], minlength=width)

    def means(stored: Floats) -> Floats:
        by_column = sparse.csc_array((stored, matrix.indices, matrix.indptr), shape=(width, rows))
        return np.asarray(by_column @ np.ones(rows) / np.maximum(count, 1))

    mean = means(values)
    variance = means(np.square(values)) - mean**2
    # That subtraction cancels only in a column with almost no zeros, which costs little to make dense.
    if len(full := np.flatnonzero(variance < 1e-4 * mean**2)):
        exact = _of_block(matrix[:, full].toarray())
        mean[full], variance[full] = exact.mean, exact.variance
    return Moments(count, mean, variance)
