"""Grown trees: the few arrays that are saved, and the answers that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers, Matrix, canonical, offsets_of
from textgraph.core.errors import require_sound
from textgraph.core.model_file import Stored
from textgraph.core.threads import gather, shares, thread_count
from textgraph.supervised.trees.descent import MASK_BITS, MASKED, MIXED, NODE, Routes, Rows, descend

# In descents of one row through one tree.
_WORTH_A_THREAD, _MOST_A_TASK = 8_000, 500_000


@dataclass(eq=False)
class Trees(Stored):
    """One tree after another, each level by level, so that no pointer needs to be kept.

    A tree has a size. A node has a fan (its number of children) and a length (its number of entries). A split
    has a feature, a threshold and a fallback: the branch that a missing value takes. An entry has a target
    and a value, whose meaning depends on its node:

    - a leaf: a class and its share, or 0 and the mean;
    - a split whose threshold is NaN: a branch, and a category that takes it;
    - any other split: a column, and its weight in the sum that an oblique split compares.
    """

    sizes: Integers
    fans: Integers
    lengths: Integers
    features: Integers
    thresholds: Floats
    fallbacks: Integers
    targets: Integers
    values: Floats
    columns: int
    width: int

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All the parts' trees, with each array in the smallest type that holds it exactly."""
        arrays = (np.concatenate([getattr(part, own.name) for part in parts]) for own in fields(cls)[:-2])
        return cls(*map(_narrowed, arrays), parts[0].columns, parts[0].width)  # type: ignore[call-arg, arg-type]

    def sums(self, matrix: Matrix, threads: int | None, skipped: Integers | None = None) -> Floats:
        """The leaves' values added over the trees. `skipped` has a bit for each tree and row."""
        sums = np.zeros((matrix.shape[0], self.width))
        self._descend(matrix, threads, skipped, sums, np.empty(0, np.int64))
        return sums

    def leaves(self, matrix: Matrix, threads: int | None) -> Integers:
        """The node at which each row ends, in a single tree."""
        leaves = np.empty(matrix.shape[0], np.int64)
        self._descend(matrix, threads, None, np.empty((0, 0)), leaves)
        return leaves

    def importances(self, gains: Floats) -> Floats:
        """Each column's share of the splits' gains. An oblique split's columns share evenly."""
        splits = self.fans > 0
        terms = np.where(np.isnan(self.thresholds), 0, self.lengths[splits])
        totals = np.bincount(self.features, np.where(terms, 0, gains), self.columns).astype(np.float64)
        if terms.any():
            splits[splits] = terms > 0
            each = np.repeat(gains / np.maximum(terms, 1), terms)
            totals += np.bincount(self.targets[np.repeat(splits, self.lengths)], each, self.columns)
        return totals / (totals.sum() or 1)

    def levels(self) -> list[slice]:
        """The nodes at each depth of a single tree."""
        ends, levels = offsets_of(self.fans) + 1, [slice(0, 1)]
        while (stop := levels[-1].stop) < ends[stop]:
            levels.append(slice(stop, int(ends[stop])))
        return levels

    def leaf_values(self) -> Floats:
        """A row for each node; those of splits are 0."""
        owners = np.repeat(np.arange(len(self.fans)), self.lengths)
        values, of_leaf = np.zeros((len(self.fans), self.width)), self.fans[owners] == 0
        values[owners[of_leaf], self.targets[of_leaf]] = self.values[of_leaf]
        return values

    @property
    def routes(self) -> Routes:
        return self._routes

    @cached_property
    def _routes(self) -> Routes:
        """The form that the kernel reads. It checks no bounds, so all that it follows is checked here."""
        counts = self.sizes, self.fans, self.lengths, self.features, self.fallbacks, self.targets
        require_sound(all(own.ndim == 1 and own.dtype.kind == "u" and own.itemsize < 8 for own in counts))
        splits, size = np.flatnonzero(self.fans), len(self.fans)
        fans, roots, starts = self.fans[splits], offsets_of(self.sizes), offsets_of(self.lengths)
        require_sound(
            0 < roots[-1] == size == len(self.lengths) == len(self.sizes) + fans.sum()
            and self.sizes.all()
            and self.features.shape == self.thresholds.shape == self.fallbacks.shape == splits.shape
            and self.targets.shape == self.values.shape == (starts[-1],)
        )
        trees = np.repeat(np.arange(1, len(roots)), np.diff(np.searchsorted(splits, roots)))
        children = offsets_of(fans)[:-1] + trees
        special = np.flatnonzero(self.lengths[splits])
        limits = np.full(size, self.width, np.uint32)
        limits[splits[special]] = np.where(
            np.isnan(self.thresholds[special]), fans[special], np.uint32(self.columns)
        )
        require_sound(
            (
                (children > splits) & (fans > 1) & (self.fallbacks < fans) & (self.features < self.columns)
            ).all()
            and (self.targets < np.repeat(limits, self.lengths)).all()
        )
        # NaN sends a split that is not a plain comparison down the slow path.
        nodes, fallbacks, cuts = (
            np.zeros(size, NODE),
            np.zeros(size, np.uint32),
            np.empty(size if len(special) else 0),
        )
        if len(self.values):
            nodes["threshold"] = self.values.take(starts[:-1], mode="clip")
            nodes["feature"] = self.targets.take(starts[:-1], mode="clip")
        nodes["feature"][self.lengths != 1] = MIXED
        nodes["threshold"][splits], nodes["feature"][splits] = self.thresholds, self.features
        nodes["child"][splits], fallbacks[splits] = children, self.fallbacks
        nodes["threshold"][splits[special]], cuts[splits[special]] = np.nan, self.thresholds[special]
        masked, masks = self._masks(splits, special, starts)
        nodes["threshold"][masked] = masks
        nodes["feature"][masked] |= MASKED
        entries = self.targets.astype(np.uint32), self.values.astype(np.float64)
        return Routes(roots[:-1], nodes, fallbacks, cuts, starts, *entries, len(masked) > 0)

    def _masks(self, splits: Integers, special: Integers, starts: Integers) -> tuple[Integers, Floats]:
        """The nodes that divide low-numbered categories in two, and those divisions as bits."""
        chosen = special[np.isnan(self.thresholds[special]) & (self.fans[splits[special]] == 2)]
        nodes, fallbacks = splits[chosen], self.fallbacks[chosen]
        lengths = self.lengths[nodes]
        owners = np.repeat(np.arange(len(nodes)), lengths)
        entries = np.arange(len(owners)) + (starts[nodes] - offsets_of(lengths)[:-1])[owners]
        codes = self.values[entries].astype(np.float64)
        low = (codes >= 0) & (codes < MASK_BITS)
        bits = np.exp2(np.where(low, codes, 0)) * (self.targets[entries] != fallbacks[owners])
        departures = np.bincount(owners, bits, len(nodes))
        fit = np.bincount(owners, ~low, len(nodes)) == 0
        return nodes[fit], np.where(fallbacks, 2.0**MASK_BITS - 1 - departures, departures)[fit]

    def __getstate__(self) -> dict[str, object]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def _descend(
        self, matrix: Matrix, threads: int | None, skipped: Integers | None, sums: Floats, leaves: Integers
    ) -> None:
        require_sound(matrix.shape[1] == self.columns > 0)
        routes, matrix, count = self.routes, canonical(matrix), matrix.shape[0]
        bits = np.empty((0, 0), np.uint8) if skipped is None else skipped
        work = count * len(self.sizes)
        busy = max(min(thread_count(threads), work // _WORTH_A_THREAD), 1)
        tasks = busy * (1 + work // (busy * _MOST_A_TASK))

        def task(share: tuple[int, int]) -> None:
            descend(routes, Rows.of(matrix, *share), share[0], bits, sums, leaves)

        gather(task, shares(count, tasks), threads)


def _narrowed(values: Array) -> Array:
    if values.dtype.kind != "f":
        return values.astype(np.min_scalar_type(values.max(initial=0)))
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    return single if ((single == values) | np.isnan(values)).all() else values
