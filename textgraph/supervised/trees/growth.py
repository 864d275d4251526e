"""The settings that trees and forests share, and growing one tree under them."""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.errors import require, require_choice
from textgraph.core.estimator import MatrixEstimator
from textgraph.core.progress import Advance
from textgraph.supervised.trees.columns import GAP, Columns
from textgraph.supervised.trees.trees import Trees
from textgraph.supervised.trees.workspace import Answers, Plan, prepare
lazy from textgraph.supervised.trees.grower import breadth_first, grow

type MaxFeatures = Literal["sqrt", "log2"] | int | float | None


@dataclass(frozen=True)
class Grown:
    """A tree, with each split's gain and each node's weight of training samples."""

    tree: Trees
    gains: Floats
    weights: Floats


@dataclass(eq=False, kw_only=True)
class TreeEstimator(MatrixEstimator):
    """`DecisionTreeClassifier` says what the settings mean."""

    takes_gaps: ClassVar[bool] = True

    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_features: MaxFeatures = None
    max_bins: int | None = None
    categorical: tuple[int, ...] = ()
    multiway: bool = True
    oblique: int = 1
    seed: int = 0
    threads: int | None = None

    def _plan(self, criterion: int, width: int) -> Plan:
        require_choice("multiway", self.multiway, (True, False))
        whole("seed", self.seed, 0)
        leaf = whole("min_samples_leaf", self.min_samples_leaf, 1)
        return Plan(
            criterion,
            GAP if self.max_depth is None else whole("max_depth", self.max_depth, 1),
            max(whole("min_samples_split", self.min_samples_split, 2), 2 * leaf),
            leaf,
            self._features_a_split(width),
            0 if self.max_bins is None else min(whole("max_bins", self.max_bins, 2), 1 << 16),
            bool(self.multiway),
            min(whole("oblique", self.oblique, 1), width),
        )

    def _features_a_split(self, width: int) -> int:
        if self.max_features is None:
            return width
        if isinstance(self.max_features, str):
            require_choice("max_features", self.max_features, ("sqrt", "log2"))
            return max(1, int((math.sqrt if self.max_features == "sqrt" else math.log2)(width)))
        return min(portion("max_features", self.max_features, width), width)


def whole(name: str, value: object, least: int) -> int:
    require(
        isinstance(value, int | np.integer) and not isinstance(value, bool) and value >= least,
        f"{name} is {value!r}; it must be a whole number, {least} or more",
    )
    return min(int(value), GAP)  # type: ignore[call-overload]


def portion(name: str, value: float, total: int) -> int:
    """A number of things, given as that number or as a share of `total`."""
    if not isinstance(value, float | np.floating):
        return whole(name, value, 1)
    require(0 < value <= 1, f"{name} is {value}; as a share it must be above 0 and at most 1")
    return max(1, int(value * total))


def grow_tree(
    columns: Columns,
    answers: Answers,
    plan: Plan,
    weights: Floats,
    random: np.random.Generator,
    advance: Advance | None = None,
) -> Grown:
    """`advance` is told how many more rows have reached their leaves."""
    sapling, bench, slant, room = prepare(columns, answers, plan, weights, random.bit_generator.random_raw())
    state = sapling.state[0]
    while state["pending"]:
        if state["entries"] + room > len(sapling.entry_values):
            sapling = sapling.enlarged()
        state["settled"] = 0
        grow(columns, answers, plan, sapling, bench, slant, room)
        if advance:
            advance(int(state["settled"]))

    nodes, entries = np.empty(state["nodes"], sapling.nodes.dtype), np.empty(state["entries"], np.int64)
    breadth_first(sapling.nodes[: len(nodes)], nodes, entries)
    fans, lengths = nodes["fan"].astype(np.uint32), (nodes["last"] - nodes["first"]).astype(np.uint32)
    splits = np.flatnonzero(fans)
    thresholds = nodes["threshold"][splits]
    if len(bench.branch_of_level):
        # Categories are looked up by bisection.
        entries = entries[
            np.lexsort((sapling.entry_values[entries], np.repeat(np.arange(len(fans)), lengths)))
        ]
    tree = Trees(
        np.array([len(nodes)]),
        fans,
        lengths,
        nodes["feature"][splits],
        thresholds,
        nodes["fallback"][splits],
        sapling.entry_targets[entries],
        sapling.entry_values[entries],
        len(columns.about),
        answers.width,
    )
    return Grown(tree, nodes["gain"][splits], nodes["weight"])
