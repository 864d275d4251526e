"""A tree as rules that people can read: one for each leaf."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from textgraph.core.errors import require
from textgraph.supervised.trees.descent import MASKED
from textgraph.supervised.trees.trees import Trees


@dataclass(frozen=True)
class Interval:
    """`low < Σ coefficient × feature <= high`. Only an oblique split has more than one feature.

    `missing` says that training had gaps in these features, and that gaps meet the condition.
    """

    features: tuple[str, ...]
    coefficients: tuple[float, ...]
    low: float
    high: float
    missing: bool

    def __str__(self) -> str:
        terms = (
            f"{'-' if factor < 0 else '+'} {'' if abs(factor) == 1 else f'{abs(factor):.4g} * '}{name}"
            for factor, name in zip(self.coefficients, self.features, strict=True)
        )
        subject = " ".join(terms).removeprefix("+ ")
        if self.low >= self.high:
            return f"{subject} is missing"
        if self.low == -np.inf and self.high == np.inf:
            return f"{subject} is known"
        if self.high == np.inf:
            text = f"{subject} > {_number(self.low)}"
        else:
            text = (
                f"{'' if self.low == -np.inf else f'{_number(self.low)} < '}{subject} <= {_number(self.high)}"
            )
        return f"({text} or missing)" if self.missing else text


@dataclass(frozen=True)
class OneOf:
    """The feature is one of these categories. `missing` is as in `Interval`."""

    feature: str
    categories: tuple[str, ...]
    missing: bool

    def __str__(self) -> str:
        if not self.categories:
            return f"{self.feature} is missing"
        names = ", ".join(self.categories)
        text = f"{self.feature} = {names}" if len(self.categories) == 1 else f"{self.feature} in {{{names}}}"
        return f"({text} or missing)" if self.missing else text


type Condition = Interval | OneOf


@dataclass(frozen=True)
class Rule:
    """`prediction` is a class, a tuple of labels or a number. `weight` counts the leaf's training samples.

    `confidence` is the share of them in the predicted class, and None unless there is one such class.
    """

    leaf: int
    conditions: tuple[Condition, ...]
    prediction: Any
    weight: float
    confidence: float | None

    def __str__(self) -> str:
        premise = f"if {' and '.join(map(str, self.conditions))} then" if self.conditions else "always"
        outcome = f"{self.prediction:.6g}" if isinstance(self.prediction, float) else self.prediction
        if isinstance(outcome, tuple):
            outcome = ", ".join(map(str, outcome)) or "no label"
        share = "" if self.confidence is None else f"{self.confidence:.0%} of "
        samples = f"{self.weight:,.1f}".removesuffix(".0")
        return f"{premise} {outcome} ({share}{samples} sample{'' if samples == '1' else 's'})"


def paths(
    tree: Trees,
    gappy: Container[int],
    feature_names: Sequence[str] | None,
    category_names: Mapping[int, Sequence[str]] | None,
) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Each leaf from left to right, with the conditions that lead to it, merged to one for each feature."""
    require(
        feature_names is None or len(feature_names) == tree.columns,
        f"the tree has {tree.columns} features, so feature_names must have as many names",
    )
    routes = tree.routes

    def name(feature: int) -> str:
        return f"x{feature}" if feature_names is None else str(feature_names[feature])

    def category(feature: int, code: float) -> str:
        if (names := (category_names or {}).get(feature)) is None:
            return str(int(code))
        require(code < len(names), f"category_names has no name for code {int(code)} of {name(feature)}")
        return str(names[int(code)])

    def branches(node: int) -> tuple[object, list[Condition]]:
        threshold, feature, _ = routes.nodes[node].item()
        feature &= ~MASKED
        own = slice(routes.starts[node], routes.starts[node + 1])
        targets, values = routes.targets[own].tolist(), routes.values[own].tolist()
        fallback = routes.fallbacks[node].item()
        if targets and np.isnan(routes.cuts[node]):
            groups: list[list[str]] = [[] for _ in range(tree.fans[node])]
            for branch, code in zip(targets, values, strict=True):
                groups[branch].append(category(feature, code))
            return feature, [
                OneOf(name(feature), tuple(group), branch == fallback and feature in gappy)
                for branch, group in enumerate(groups)
            ]
        largest_first = sorted(zip(targets, values, strict=True), key=lambda term: -abs(term[1]))
        features, coefficients = zip(*largest_first or [(feature, 1.0)], strict=True)
        terms = tuple(map(name, features)), coefficients
        cut = routes.cuts[node].item() if targets else threshold
        gaps = any(own in gappy for own in features)
        return ("oblique", node) if targets else feature, [
            Interval(*terms, -np.inf, cut, gaps and fallback == 0),
            Interval(*terms, cut, np.inf, gaps and fallback == 1),
        ]

    pending: list[tuple[int, dict[object, Condition]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        if not tree.fans[node]:
            yield node, tuple(path.values())
            continue
        subject, conditions = branches(node)
        for child, condition in reversed(list(enumerate(conditions, int(routes.nodes[node]["child"])))):
            pending.append((child, path | {subject: _both(path.get(subject), condition)}))


def _both(earlier: Condition | None, later: Condition) -> Condition:
    """A later split lists only categories that passed the earlier one, so those need no merging."""
    if isinstance(earlier, Interval) and isinstance(later, Interval):
        later = replace(later, low=max(earlier.low, later.low), high=min(earlier.high, later.high))
    return replace(later, missing=earlier.missing and later.missing) if earlier else later


def _number(value: float) -> str:
    """The shortest text for a threshold, in the precision that it was chosen in."""
    exact = (
        np.float32(value) if abs(value) < 1e30 and float(np.float32(value)) == value else np.float64(value)
    )
    return (
        np.format_float_positional(exact, trim="-")
        if 1e-5 < abs(value) < 1e16
        else f"{exact!s}".removesuffix(".0")
    )
