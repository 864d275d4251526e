"""A matrix a few rows at a time: so that temporary arrays stay in the cache, or to share it among threads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, Sparse, dense
from textgraph.core.threads import shares, thread_count

_CELLS_A_BLOCK = 1 << 15
# With fewer rows, a matrix product spends its time reading the other factor.
_LEAST_ROWS = 128
_ENTRIES_WORTH_A_THREAD = 100_000


def row_slices(rows: int, width: int, least: int = _LEAST_ROWS) -> list[slice]:
    """There is always a slice, even of no rows."""
    step = max(_CELLS_A_BLOCK // max(width, 1), least)
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]


def row_blocks(matrix: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """A sparse matrix is one block."""
    if isinstance(matrix, np.ndarray):
        yield from dense_blocks(matrix)
    else:
        yield slice(None), matrix


def dense_blocks(matrix: Matrix, least: int = _LEAST_ROWS) -> Iterator[tuple[slice, Floats]]:
    for rows in row_slices(matrix.shape[0], matrix.shape[1], least):
        yield rows, dense(matrix[rows])


def thread_blocks(matrix: Sparse, threads: int | None) -> list[tuple[slice, Sparse]]:
    """A block for each thread that there is work for. scipy's products release the GIL."""
    parts = min(thread_count(threads), matrix.nnz // _ENTRIES_WORTH_A_THREAD)
    if parts < 2:
        return [(slice(None), matrix)]
    blocks = []
    for start, stop in shares(matrix.shape[0], parts):
        starts = matrix.indptr[start : stop + 1]
        span = slice(starts[0], starts[-1])
        arrays = matrix.data[span], matrix.indices[span], starts - starts[0]
        blocks.append((slice(start, stop), sparse.csr_array(arrays, shape=(stop - start, matrix.shape[1]))))
    return blocks


def with_entries(matrix: Matrix, values: Any) -> Matrix:
    """A matrix of the same pattern, with these in place of its stored values."""
    if isinstance(matrix, np.ndarray):
        return np.asarray(values)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
