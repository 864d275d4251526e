"""How much each term counts: by its rarity, and by how unevenly it falls across the classes."""

from collections.abc import Iterator
from functools import reduce
from operator import add

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Flags, Floats, Integers, Sparse, scale_to_unit_rows, with_entries
from textgraph.core.row_blocks import sparse_blocks

_ENTRIES_IN_CACHE, _ENTRIES_AT_ONCE = 1 << 18, 1 << 23


def damped(counts: Sparse) -> Sparse:
    """1 + ln count"""
    return with_entries(counts, 1 + np.log(counts.data))


def weighted(counts: Sparse, weights: Floats, damp: bool = False) -> Sparse:
    """Each term times its weight, in rows of length 1."""
    values = np.empty(counts.nnz, np.result_type(counts.dtype, weights.dtype))
    for rows, block in sparse_blocks(counts, _ENTRIES_IN_CACHE):
        block = with_entries(block, (damped(block) if damp else block).data * weights.take(block.indices))
        scale_to_unit_rows(block)
        values[counts.indptr[rows.start] : counts.indptr[rows.stop]] = block.data
    return with_entries(counts, values)


def rarity(documents: Integers | Floats, total: int) -> Floats:
    """The inverse document frequency of terms that are in these many of `total` documents."""
    return (1 + np.log((1 + total) / (1 + documents))).astype(np.float32)


def documents_with(counts: Sparse, among: Flags | None = None) -> Integers:
    """How many rows have each term."""
    chosen = np.ones(counts.shape[0], np.float32) if among is None else among.astype(np.float32)
    return sum((chosen[rows] @ block).astype(np.int64) for rows, block in _presences(counts))  # type: ignore[return-value]


def documents_by_class(counts: Sparse, members: Flags) -> Sparse:
    """Entry (k, t) is how many documents of class `k` have term `t`."""
    return reduce(add, (sums_by_class(block, members[rows]) for rows, block in _presences(counts)))


def sums_by_class(matrix: Sparse, members: Flags) -> Sparse:
    return sparse.csr_array(sparse.csr_array(members.T, dtype=matrix.dtype) @ matrix)


def concentration(by_class: Sparse) -> Floats:
    """For each term, 1 less the entropy of its classes: 0 if all use it alike, near 1 if only one does.

    Each class is scaled to the same number of terms, and one more document is spread over them all, so that
    a term seen once is not taken for proof. `by_class` comes from `documents_by_class`.
    """
    classes, terms = by_class.shape
    sizes = np.maximum(by_class.sum(axis=1), 1)
    seen = by_class.data * np.repeat(sizes.mean() / sizes, np.diff(by_class.indptr)).astype(np.float64)
    floor = 1 / classes
    totals = np.bincount(by_class.indices, seen, terms) + 1
    # Σ n ln n over all classes, of which those without the term have n = floor.
    excess = (seen + floor) * np.log(seen + floor) - floor * np.log(floor)
    entropy = np.log(totals) - (np.bincount(by_class.indices, excess, terms) + np.log(floor)) / totals
    return np.maximum(1 - entropy / np.log(classes), 0).astype(np.float32)  # type: ignore[no-any-return]


def _presences(counts: Sparse) -> Iterator[tuple[slice, Sparse]]:
    for rows, block in sparse_blocks(counts, _ENTRIES_AT_ONCE):
        yield rows, with_entries(block, np.ones(block.nnz, np.float32))
