"""A matrix a few rows at a time: so that temporary arrays stay in the cache, or to share it among threads."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, Sparse, dense
from textgraph.core.threads import gather, shares, thread_count

_CELLS_A_BLOCK, _CELLS_A_SHARED_BLOCK = 1 << 15, 1 << 16
# Handing a task to a thread costs as much as a block of simple arithmetic.
_BLOCKS_A_TASK = 4
# With fewer rows, a matrix product spends its time reading the other factor.
_LEAST_ROWS = 128
_ENTRIES_WORTH_A_THREAD = 100_000
MULTIPLICATIONS_WORTH_THREADS = 1 << 22


def row_slices(rows: int, width: int, least: int = _LEAST_ROWS, cells: int = _CELLS_A_BLOCK) -> list[slice]:
    """There is always a slice, even of no rows."""
    step = max(cells // max(width, 1), least)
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


def sparse_blocks(matrix: Sparse, entries: int) -> Iterator[tuple[slice, Sparse]]:
    """Blocks of about this many entries. There is always one."""
    if matrix.nnz <= entries:
        yield slice(0, matrix.shape[0]), matrix
        return
    cuts = np.unique(np.searchsorted(matrix.indptr, np.arange(0, matrix.nnz, entries)))
    for start, stop in pairwise([*cuts.tolist(), matrix.shape[0]]):
        yield slice(start, stop), rows_between(matrix, start, stop)


def by_blocks[R](task: Callable[[slice], R], rows: int, width: int, threads: int | None) -> list[R]:
    """`task(block)` for consecutive blocks of rows. The blocks do not depend on the number of threads."""
    blocks = row_slices(rows, width, least=1, cells=_CELLS_A_SHARED_BLOCK) if rows else []
    parts = [blocks[start:stop] for start, stop in shares(len(blocks), len(blocks) // _BLOCKS_A_TASK or 1)]
    return [result for part in gather(lambda part: list(map(task, part)), parts, threads) for result in part]


def thread_blocks(matrix: Sparse, threads: int | None) -> list[tuple[slice, Sparse]]:
    """A block for each thread that there is work for. scipy's products release the GIL."""
    parts = min(thread_count(threads), matrix.nnz // _ENTRIES_WORTH_A_THREAD)
    if parts < 2:
        return [(slice(None), matrix)]
    return [(slice(*span), rows_between(matrix, *span)) for span in shares(matrix.shape[0], parts)]


def product(matrix: Matrix, factor: Floats, threads: int | None) -> Floats:
    """matrix @ factor"""
    if isinstance(matrix, np.ndarray) or matrix.nnz * factor.shape[1] < MULTIPLICATIONS_WORTH_THREADS:
        return matrix @ factor
    factor = np.ascontiguousarray(factor, np.result_type(matrix.dtype, factor.dtype))
    result = np.empty((matrix.shape[0], factor.shape[1]), factor.dtype)

    def fill(span: tuple[int, int]) -> None:
        result[slice(*span)] = rows_between(matrix, *span) @ factor

    gather(fill, shares(len(result), 8 * thread_count(threads)), threads)
    return result


def rows_between(matrix: Sparse, start: int, stop: int) -> Sparse:
    """Quicker than scipy's slice, which examines every entry."""
    starts = matrix.indptr[start : stop + 1]
    span = slice(starts[0], starts[-1])
    arrays = matrix.data[span], matrix.indices[span], starts - starts[0]
    return sparse.csr_array(arrays, shape=(stop - start, matrix.shape[1]))
