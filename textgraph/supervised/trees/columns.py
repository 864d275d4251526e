"""A training matrix by columns, each value replaced by its rank, so that the grower sorts small integers."""

from typing import NamedTuple

import numpy as np

from textgraph.core.arrays import (
    Array,
    Floats,
    Integers,
    Matrix,
    Sparse,
    canonical,
    chosen_columns,
    offsets_of,
)
from textgraph.core.errors import require
from textgraph.core.threads import gather

# The rank of a missing value.
GAP = 2**31 - 1
_CELLS_A_TASK = 1 << 17
_COLUMN = np.dtype(
    [("start", "i8"), ("stop", "i8"), ("levels", "i8"), ("zero", "i4"), ("categories", "i4")], align=True
)


class Columns(NamedTuple):
    """A column's ranks are `ranks[start:stop]`, and rank `r` stands for the value `levels[its levels + r]`.

    If `sparse`, `rows` says whose ranks those are, and every other row has the column's rank `zero`.
    `categories` counts a categorical column's levels, and is 0 for any other.
    """

    about: Array
    ranks: Integers
    rows: Integers
    levels: Floats
    sparse: bool


def ranked(matrix: Matrix, categorical: tuple[int, ...], threads: int | None) -> Columns:
    width = matrix.shape[1]
    about = np.zeros(width, _COLUMN)
    matrix = canonical(matrix)
    if isinstance(matrix, np.ndarray):
        step = max(1, _CELLS_A_TASK // len(matrix))
        blocks = gather(_rank_block, (matrix[:, at : at + step] for at in range(0, width, step)), threads)
        ranks, levels, counts = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
        starts: Integers = np.arange(width + 1) * len(matrix)
        rows: Integers = np.empty(0, np.uint32)
    else:
        ranks, levels, counts, starts, rows, about["zero"] = _rank_sparse(matrix)
    first_levels = offsets_of(counts)
    about["start"], about["stop"], about["levels"] = starts[:-1], starts[1:], first_levels[:-1]
    for column in np.flatnonzero(chosen_columns("categorical", categorical, width)):
        codes = levels[first_levels[column] : first_levels[column + 1]]
        require(
            ((codes >= 0) & (codes == codes.round())).all(),
            f"column {column} is listed as categorical, so it must hold codes 0, 1, 2... or NaN",
        )
        about["categories"][column] = len(codes)
    return Columns(about, ranks, rows, levels, not isinstance(matrix, np.ndarray))


def _rank_block(block: Floats) -> tuple[Integers, Floats, Integers]:
    values = np.array(block.T, np.float64, order="C")
    gaps = np.isnan(values)
    # numpy's SIMD sort gives way to a slow one when it meets NaN.
    values[gaps] = np.inf
    order = values.argsort(axis=1)
    order += np.arange(0, values.size, values.shape[1])[:, None]
    ascending = values.take(order)
    fresh = ascending < np.inf
    fresh[:, 1:] &= ascending[:, 1:] != ascending[:, :-1]
    ranks = np.empty(values.size, np.uint32)
    ranks[order] = fresh.cumsum(axis=1, dtype=np.uint32) - 1
    ranks[gaps.ravel()] = GAP
    return ranks, ascending[fresh], fresh.sum(axis=1)


def _rank_sparse(matrix: Sparse) -> tuple[Integers, Floats, Integers, Integers, Integers, Integers]:
    by_column, width = matrix.tocsc(), matrix.shape[1]
    gaps = np.isnan(by_column.data)
    # Every column gets a zero, for the rows that it does not store.
    values, overall = np.unique_inverse(np.append(np.where(gaps, 0, by_column.data), np.zeros(width)))
    owners = np.append(np.repeat(np.arange(width), np.diff(by_column.indptr)), np.arange(width))
    pairs, places = np.unique_inverse(owners * len(values) + overall)
    counts = np.bincount(pairs // len(values))
    ranks = (places - offsets_of(counts)[owners]).astype(np.uint32)
    stored, zeros = ranks[:-width], ranks[-width:]
    stored[gaps] = GAP
    return (
        stored,
        values[pairs % len(values)],
        counts,
        by_column.indptr,
        by_column.indices.astype("u4"),
        zeros,
    )
