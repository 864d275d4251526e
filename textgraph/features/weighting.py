"""How much each term counts: by its rarity, and by how unevenly it falls across the classes."""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Flags, Floats, Integers, Sparse, scale_to_unit_rows


def damped(counts: Sparse) -> Sparse:
    """1 + ln count"""
    return _with_values(counts, 1 + np.log(counts.data))


def weighted(counts: Sparse, weights: Floats) -> Sparse:
    """Each term times its weight, in rows of length 1."""
    matrix = _with_values(counts, counts.data * weights.take(counts.indices))
    scale_to_unit_rows(matrix)
    return matrix


def rarity(documents: Integers | Floats, total: int) -> Floats:
    """The inverse document frequency of terms that are in these many of `total` documents."""
    return (1 + np.log((1 + total) / (1 + documents))).astype(np.float32)


def documents_by_class(counts: Sparse, members: Flags) -> Sparse:
    """Entry (k, t) is how many documents of class `k` have term `t`."""
    membership = sparse.csr_array(members.T, dtype=np.float32)
    return sparse.csr_array(membership @ _with_values(counts, np.ones_like(counts.data)))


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


def _with_values(matrix: Sparse, values: Floats) -> Sparse:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
