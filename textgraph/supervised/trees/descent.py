"""Sending rows down trees. Many walkers take one step each in turn, so that their loads overlap."""

from typing import NamedTuple, Self

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers, Matrix
from textgraph.core.kernels import Kernel, subroutine

# A leaf's child is 0. Its feature and threshold are the target and value of its only entry, unless MIXED.
NODE = np.dtype([("threshold", "f8"), ("feature", "u4"), ("child", "u4")], align=True)
MIXED = 2**32 - 1
# In a feature, this bit says that the threshold is a mask: bit `c` of it is the branch of category `c`.
MASKED = 1 << 31
MASK_BITS = 53
_WALKERS, _GROVE = 128, 8


class Routes(NamedTuple):
    """`Trees`, spread out to one item a node. `cuts` holds the thresholds of splits that have entries."""

    roots: Integers
    nodes: Array
    fallbacks: Integers
    cuts: Floats
    starts: Integers
    targets: Integers
    values: Floats
    has_masks: bool


class Rows(NamedTuple):
    """Dense rows are `cells`. Sparse ones are spread into its only row, one at a time."""

    cells: Floats
    starts: Integers
    indices: Integers
    values: Floats
    walkers: Integers

    @classmethod
    def of(cls, matrix: Matrix, start: int, stop: int) -> Self:
        walkers = np.empty((2, _WALKERS), np.uint64)
        if isinstance(matrix, np.ndarray):
            # numba would compile again for an array that is read-only.
            cells = np.require(matrix[start:stop], np.float64, ["C", "W", "A"])
            return cls(cells, np.empty(0, np.int64), np.empty(0, np.uint32), np.empty(0), walkers)
        starts = matrix.indptr[start : stop + 1].astype(np.int64)
        own = slice(starts[0], starts[-1])
        entries = matrix.indices[own].astype(np.uint32), matrix.data[own].astype(np.float64)
        return cls(np.zeros((1, matrix.shape[1])), starts - starts[0], *entries, walkers)


@Kernel
def descend(
    routes: Routes, rows: Rows, first: int, skipped: Integers, sums: Floats, leaves: Integers
) -> None:
    """Fill `leaves` if it has room, or else add to `sums`, from their row `first` on."""
    sparse, trees = len(rows.starts) > 0, len(routes.roots)
    count = len(rows.starts) - 1 if sparse else len(rows.cells)
    # A block of dense rows shares one tree, which stays in the cache. A sparse row takes a few at once.
    block, grove = (1, _GROVE) if sparse else (_WALKERS, 1)
    # A walker has its row of cells in the upper half, and its node in the lower.
    cells, moving, arrived, nodes = rows.cells, rows.walkers[0], rows.walkers[1], routes.nodes
    half, lower, one = np.uint64(32), np.uint64(0xFFFFFFFF), np.uint64(1)
    for first_tree in range(0, trees, grove):
        for start in range(0, count, block):
            if sparse:
                for entry in range(rows.starts[start], rows.starts[start + 1]):
                    cells[0, rows.indices[entry]] = rows.values[entry]
            active, done, offset = np.uint64(0), np.uint64(0), start if sparse else 0
            for tree in range(first_tree, min(first_tree + grove, trees)):
                root = routes.roots[tree]
                for row in range(start, min(start + block, count)):
                    moving[active] = arrived[done] = row - offset << 32 | root
                    wanted = not (len(skipped) and skipped[tree, first + row >> 3] >> (first + row & 7) & 1)
                    active += np.uint64(wanted & (nodes[root]["child"] > 0))
                    done += np.uint64(wanted & (nodes[root]["child"] == 0))
            while active:
                kept = np.uint64(0)
                for place in range(active):
                    owner, here = moving[place] >> half, moving[place] & lower
                    node = nodes[here]
                    value = cells[owner, node["feature"] & MASKED - 1]
                    branch, rare = np.int64(value > node["threshold"]), np.isnan(value - node["threshold"])
                    if routes.has_masks:
                        # Arithmetic, because the kind of the next split cannot be foreseen.
                        masked, code = node["feature"] >> 31, _within(value, MASK_BITS - 1.0)
                        branch ^= masked & (branch ^ _within(node["threshold"], 2.0**MASK_BITS) >> code)
                        rare |= (masked > 0) & (code != value)
                    if rare:
                        branch = _branch(routes, here, value, cells[owner])
                    onward = np.uint64(node["child"] + branch)
                    if sparse:
                        onward = _past_first_branches(nodes, onward, cells[0])
                    going = np.uint64(nodes[onward]["child"] > 0)
                    moving[kept] = arrived[done] = owner << half | onward
                    kept, done = kept + going, done + (one - going)
                active = kept
            for place in range(done):
                row, leaf = first + offset + int(np.int64(arrived[place] >> half)), arrived[place] & lower
                if len(leaves):
                    leaves[row] = leaf
                elif nodes[leaf]["feature"] != MIXED:
                    sums[row, nodes[leaf]["feature"]] += nodes[leaf]["threshold"]
                else:
                    for entry in range(routes.starts[leaf], routes.starts[leaf + 1]):
                        sums[row, routes.targets[entry]] += routes.values[entry]
            if sparse:
                for entry in range(rows.starts[start], rows.starts[start + 1]):
                    cells[0, rows.indices[entry]] = 0


@subroutine
def _past_first_branches(nodes: Array, here: np.uint64, row: Floats) -> np.uint64:
    """A sparse row lacks most columns, so the processor can foresee these steps."""
    node = nodes[here]
    while node["child"] > 0 and node["feature"] < MASKED and row[node["feature"]] <= node["threshold"]:
        here = np.uint64(node["child"])
        node = nodes[here]
    return here


@subroutine
def _within(value: float, most: float) -> np.int64:
    value = value if value > 0 else 0.0
    return np.int64(value if value < most else most)


@subroutine
def _branch(routes: Routes, node: np.uint64, value: float, row: Floats) -> np.int64:
    """The branch for a missing value, or at a split on categories or on several columns."""
    branch = np.int64(routes.fallbacks[node])
    start, stop = np.uint64(routes.starts[node]), np.uint64(routes.starts[node + 1])
    if start == stop:
        return branch
    if np.isnan(routes.cuts[node]):
        span = stop - start
        while span > 1:
            half = span >> np.uint64(1)
            start += half * np.uint64(routes.values[start + half] <= value)
            span -= half
        return np.int64(routes.targets[start]) if routes.values[start] == value else branch
    total = 0.0
    for entry in range(start, stop):
        total += routes.values[entry] * row[routes.targets[entry]]
    return branch if np.isnan(total) else np.int64(total > routes.cuts[node])
