"""What the grower is told, and the memory that it works in."""

from typing import NamedTuple, Self

import numpy as np

from textgraph.core.arrays import Array, Flags, Floats, Integers, offsets_of
from textgraph.core.memory import require_room
from textgraph.supervised.trees.columns import Columns

# Gini impurity is the variance of the classes' indicators, so it shares its code with regression.
VARIANCE, ENTROPY, GAIN_RATIO = range(3)

# The rows of `Bench.sums`. Each describes a set of samples: all of the node's, their mean, two sides of a
# cut, those whose value is missing, those that a sparse column leaves out, and from BINS on one for each bin.
TOTAL, MEAN, LEFT, RIGHT, MISSING, ZERO, BINS = range(7)
# Its columns: from SLOTS on, one for each class that occurs in the node, or one for the target.
COUNT, WEIGHT, SLOTS = range(3)

EXACT_BINS = 512
# This many keys are sorted by comparing every pair.
FEW = 48
RADIX_BITS = 11


def _record(integers: str, floats: str) -> np.dtype[np.void]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i4") for name in integers.split()]
    return np.dtype(fields, align=True)


# A node's entries are a leaf's shares, or a split's terms. `constant` counts the columns that cannot vary.
_NODE = _record("start stop depth constant feature child fan fallback first last", "threshold weight gain")
# With several labels, a member's are `Answers.slots[slot:stop]`. Otherwise `slot` is its column of sums.
_MEMBER = np.dtype([("weight", "f8"), ("amount", "f8"), ("slot", "u4"), ("stop", "u4")], align=True)
# Ranks up to `cut` go left. `spread` is the entropy of the branches' weights.
_TRIAL = _record("feature cut fan fallback", "gain spread")
_STATE = np.dtype([(name, "i8") for name in ("nodes", "pending", "entries", "settled")] + [("random", "u8")])


class Plan(NamedTuple):
    """The settings, as numbers. `bins` is 0 where every threshold is to be tried."""

    criterion: int
    max_depth: int
    min_split: int
    min_leaf: int
    max_features: int
    bins: int
    multiway: bool
    oblique: int


class Answers(NamedTuple):
    """Targets as sparse rows `width` wide: row `i` has `values[i]` in `slots[starts[i]:starts[i + 1]]`."""

    starts: Integers
    slots: Integers
    values: Floats
    width: int
    several: bool
    numeric: bool

    @classmethod
    def of_classes(cls, members: Flags, several: bool) -> Self:
        rows, slots = np.divmod(np.flatnonzero(members), members.shape[1])
        starts = offsets_of(np.bincount(rows, minlength=len(members)))
        return cls(starts, slots.astype(np.uint32), np.ones(len(members)), members.shape[1], several, False)

    @classmethod
    def of_values(cls, values: Floats) -> Self:
        return cls(
            np.arange(len(values) + 1), np.zeros(len(values), np.uint32), values.copy(), 1, False, True
        )


class Bench(NamedTuple):
    """What the search for one node's split needs. The rows of `sums` from BINS on are 0 between searches."""

    members: Array
    sums: Floats
    keys: Integers
    spare: Integers
    digits: Integers
    few: Floats
    slots: Integers
    place_of_slot: Integers
    branch_of_level: Integers
    x_log_x: Floats


class Slant(NamedTuple):
    """For an oblique split: its columns' values, with their weighted sum in the last row."""

    features: Integers
    values: Floats
    equations: Floats


class Sapling(NamedTuple):
    """A growing tree. A node's samples are `rows[start:stop]`, and `place_of_row` inverts that."""

    state: Array
    nodes: Array
    pending: Integers
    rows: Integers
    place_of_row: Integers
    weights: Floats
    features: Integers
    trials: Array
    entry_targets: Integers
    entry_values: Floats

    def enlarged(self) -> Self:
        size = 2 * len(self.entry_values)
        return self._replace(
            entry_targets=np.resize(self.entry_targets, size), entry_values=np.resize(self.entry_values, size)
        )


def prepare(
    columns: Columns, answers: Answers, plan: Plan, weights: Floats, random: int
) -> tuple[Sapling, Bench, Slant, int]:
    """The memory for one tree on the rows that have weight, and the most entries that a node can need."""
    rows = np.flatnonzero(weights > 0).astype(np.uint32)
    size, width = len(rows), len(columns.about)
    categories = int(columns.about["categories"].max())
    bins = max(EXACT_BINS, plan.bins, categories, plan.oblique)
    require_room(8 * bins * answers.width, "counting each class in each category", "drop id-like columns")
    room = max(categories, plan.oblique, answers.width)

    nodes, state = np.empty(2 * size, _NODE), np.array([(1, 1, 0, 0, random)], _STATE)
    nodes[0] = 0
    nodes["stop"][0] = size
    place_of_row = np.full(len(weights) if columns.sparse else 0, -1, np.int32)
    if columns.sparse:
        place_of_row[rows] = np.arange(size)
    sapling = Sapling(
        state,
        nodes,
        np.zeros(size, np.int32),
        rows,
        place_of_row,
        weights,
        np.arange(width, dtype=np.uint32),
        np.empty(width + 1, _TRIAL),
        np.empty(size + room, np.int32),
        np.empty(size + room),
    )
    whole = plan.criterion != VARIANCE and weights.sum() <= 8 * size and (weights == weights.round()).all()
    counts = np.arange(weights.sum() + 1 if whole else 0.0)
    bench = Bench(
        np.empty(size, _MEMBER),
        np.zeros((BINS + bins, SLOTS + answers.width)),
        np.empty(size + 1, np.int64),
        np.empty(size + 1, np.int64),
        np.empty(1 << RADIX_BITS, np.uint32),
        np.zeros(2 * FEW),
        answers.slots,
        np.zeros(answers.width, np.uint32),
        np.empty(len(columns.levels) if categories else 0, np.int32),
        counts * np.log(np.maximum(counts, 1)),
    )
    slant = Slant(
        np.empty(plan.oblique, np.int64),
        np.empty((plan.oblique + 1, size if plan.oblique > 1 else 0)),
        np.empty((plan.oblique, plan.oblique + 2)),
    )
    return sapling, bench, slant, room
