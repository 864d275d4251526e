"""The losses of a linear model, as functions of its scores (a row a sample, a column a class)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from textgraph.core.arrays import Flags, Floats, log_softmax


@dataclass(frozen=True)
class Derivatives:
    """`curve` multiplies by the Hessian, whose diagonal is `curvature`."""

    slope: Floats
    curvature: Floats
    curve: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Loss:
    """`costs` is what a unit of each sample's loss costs. Columns are separate problems unless pooled."""

    members: Flags
    costs: Floats
    penalises_bias: ClassVar[bool] = False

    def value(self, scores: Floats) -> Floats:
        """The loss of each problem."""
        raise NotImplementedError

    def derivatives(self, scores: Floats) -> Derivatives:
        raise NotImplementedError

    def pool(self, by_column: Floats) -> Floats:
        """Add up the figures of columns that belong to one problem."""
        return by_column

    def first_biases(self) -> Floats:
        """Where a solver does well to start."""
        return np.zeros(self.members.shape[1])

    @cached_property
    def _signs(self) -> Floats:
        return 2.0 * self.members - 1

    def _margins(self, scores: Floats) -> Floats:
        return self._signs * scores


class Logistic(Loss):
    """log(1 + exp(−margin))"""

    def value(self, scores: Floats) -> Floats:
        losses = np.log1p(np.exp(-np.abs(scores))) - np.minimum(self._margins(scores), 0)
        return (self.costs * losses).sum(axis=0)  # type: ignore[no-any-return]

    def first_biases(self) -> Floats:
        """The prior log-odds, which for a rare label would otherwise take several steps to reach."""
        inside, outside = ((self.costs * side).sum(axis=0) for side in (self.members, ~self.members))
        both = (inside > 0) & (outside > 0)
        return np.asarray(np.log(np.where(both, inside, 1) / np.where(both, outside, 1)))

    def derivatives(self, scores: Floats) -> Derivatives:
        chance = (1 + np.tanh(scores / 2)) / 2
        curvature = self.costs * chance * (1 - chance)
        return Derivatives(self.costs * (chance - self.members), curvature, curvature.__mul__)


class Hinge(Loss):
    """max(0, 1 − margin), which has no derivative at its corner and so is solved only in the dual."""

    penalises_bias = True


class SquaredHinge(Loss):
    """max(0, 1 − margin)²"""

    penalises_bias = True

    def value(self, scores: Floats) -> Floats:
        return (self.costs * np.maximum(1 - self._margins(scores), 0) ** 2).sum(axis=0)  # type: ignore[no-any-return]

    def derivatives(self, scores: Floats) -> Derivatives:
        curvature = 2 * self.costs * (self._margins(scores) < 1)
        return Derivatives(curvature * (scores - self._signs), curvature, curvature.__mul__)


class Softmax(Loss):
    """−log of the true class's share of exp(scores)"""

    def value(self, scores: Floats) -> Floats:
        return -(self.costs * self.members * log_softmax(scores)).sum(keepdims=True)[0]  # type: ignore[no-any-return]

    def derivatives(self, scores: Floats) -> Derivatives:
        chance = np.exp(log_softmax(scores))
        weighted = self.costs * chance

        def curve(change: Floats) -> Floats:
            return weighted * (change - np.einsum("ik,ik->i", chance, change)[:, None])  # type: ignore[no-any-return]

        return Derivatives(self.costs * (chance - self.members), weighted * (1 - chance), curve)

    def pool(self, by_column: Floats) -> Floats:
        return by_column.sum(keepdims=True)
