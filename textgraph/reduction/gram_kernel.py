"""Aᵀ (A F) for a sparse A, a row at a time, so that the tall matrix A F never goes through memory."""

import numpy as np

from textgraph.core.arrays import Floats, Integers, Sparse
from textgraph.core.kernels import Kernel
from textgraph.core.kernels.lanes import aligned_rows
from textgraph.core.kernels.sparse_rows import add_row, score_row
from textgraph.core.threads import gather, thread_count

_MULTIPLICATIONS_A_CALL = 1 << 27


@Kernel
def _accumulate(
    indptr: Integers, indices: Integers, values: Floats, factor: Floats, scores: Floats, total: Floats
) -> None:
    for row in range(len(indptr) - 1):
        start, stop = indptr[row], indptr[row + 1]
        score_row(indices[start:stop], values[start:stop], factor, scores)
        add_row(indices[start:stop], values[start:stop], total, scores)


def sparse_gram_product(matrix: Sparse, factor: Floats, threads: int | None) -> Floats:
    threads, width = thread_count(threads), factor.shape[1]
    padded, *totals = (aligned_rows(len(factor), width, matrix.dtype) for _ in range(threads + 1))
    padded[:, :width] = factor
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    parts = threads * (1 + matrix.nnz * width // (threads * _MULTIPLICATIONS_A_CALL))
    cuts = indptr.searchsorted(np.linspace(0, matrix.nnz, parts + 1))

    def run(part: int) -> None:
        scores, own = np.empty(padded.shape[1], matrix.dtype), indptr[cuts[part] : cuts[part + 1] + 1]
        _accumulate(own, indices, matrix.data, padded, scores, totals[part % threads])

    for first in range(0, parts, threads):
        gather(run, range(first, first + threads), threads)
    return sum(totals[1:], totals[0])[:, :width]
