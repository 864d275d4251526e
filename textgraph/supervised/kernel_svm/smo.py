"""Sequential minimal optimisation (Platt 1998): the SVM's dual problem, solved two multipliers at a time.

Most samples soon settle at a bound. The others are then solved as a smaller problem, whose rows of the
kernel matrix are shorter, before the whole is looked at again.
"""

import math
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers
from textgraph.core.errors import require
from textgraph.supervised.kernel_svm.gram import Gram
from textgraph.supervised.kernel_svm.similarity import TOO_LARGE
from textgraph.supervised.kernel_svm.smo_kernel import NO_ROW, optimise

_STEPS_A_ROUND = 1000
# A part is solved once it is this share of the whole or less, until it has this share of the gap left.
_PART_SHARE = 0.25
_GAP_SHARE = 0.1
_LEAST_TO_SHRINK = 32
# As a share of the longest row. A thinner margin is lost in the cache's rounding.
_THINNEST_MARGIN = 1e-4


@dataclass(frozen=True)
class Boundary:
    weights: Floats
    bias: float
    steps: int
    converged: bool


class _Dual(NamedTuple):
    """In the order that `optimise` takes them. It changes the last two."""

    diagonal: Floats
    ridges: Floats
    lows: Floats
    highs: Floats
    weights: Floats
    residuals: Floats

    def part(self, samples: Integers) -> _Dual:
        return _Dual(*(array[samples] for array in self))

    def extremes(self) -> tuple[float, float]:
        """The greatest residual of a weight that can rise, and the least of one that can fall."""
        top = self.residuals.max(where=self.weights < self.highs, initial=-np.inf)
        return float(top), float(self.residuals.min(where=self.weights > self.lows, initial=np.inf))

    def unsettled(self) -> Flags:
        top, bottom = self.extremes()
        rising = (self.weights < self.highs) & (self.residuals >= bottom)
        return rising | ((self.weights > self.lows) & (self.residuals <= top))

    def bias(self) -> float:
        """Midway between the extremes. If only one side has any samples, that side's label."""
        top, bottom = self.extremes()
        return (
            (top + bottom) / 2
            if math.isfinite(top + bottom)
            else float(math.isfinite(top) - math.isfinite(bottom))
        )


@dataclass(frozen=True)
class Solver:
    """A sample's slack, to this `power`, is multiplied by its cost. An infinite cost allows none."""

    power: int
    hard: bool
    tolerance: float
    most_steps: int
    halted: Event

    def solve(self, gram: Gram, inside: Flags, costs: Floats) -> Boundary:
        ridges = np.zeros(len(costs))
        if self.power == 2:
            # Squared slack is a hard margin, with a little added to each sample's kernel with itself.
            np.divide(0.5, costs, out=ridges, where=costs > 0)
        ceilings = np.where(costs > 0, np.inf, 0) if self.hard or self.power == 2 else costs
        highs, lows = np.where(inside, ceilings, 0), np.where(inside, 0, -ceilings)
        dual = _Dual(gram.diagonal + ridges, ridges, lows, highs, np.zeros(len(costs)), 2.0 * inside - 1)
        steps, gap = self._improve(gram, dual, self.tolerance, self.most_steps)
        return Boundary(dual.weights, dual.bias(), steps, gap <= self.tolerance)

    def _improve(self, gram: Gram, dual: _Dual, tolerance: float, most_steps: int) -> tuple[int, float]:
        """Return the steps taken and the gap left."""
        steps, count = 0, len(dual.weights)
        while True:
            done, gap = self._round(gram, dual, tolerance, min(_STEPS_A_ROUND, most_steps - steps))
            steps += done
            if self.hard:
                _require_margin(dual)
            if gap <= tolerance or steps >= most_steps or self.halted.is_set():
                return steps, gap
            if count >= _LEAST_TO_SHRINK and (unsettled := dual.unsettled()).mean() <= _PART_SHARE:
                steps += self._improve_part(
                    gram, dual, unsettled, max(tolerance, gap * _GAP_SHARE), most_steps - steps
                )

    def _round(self, gram: Gram, dual: _Dual, tolerance: float, most_steps: int) -> tuple[int, float]:
        steps = 0
        while True:
            done, gap, wanted = optimise(gram.samples, gram.cache, *dual, tolerance, most_steps - steps)
            steps += done
            require(math.isfinite(gap), TOO_LARGE)
            if wanted == NO_ROW:
                return steps, gap
            gram.fill(wanted)

    def _improve_part(
        self, gram: Gram, dual: _Dual, unsettled: Flags, tolerance: float, most_steps: int
    ) -> int:
        chosen, others = np.flatnonzero(unsettled), np.flatnonzero(~unsettled)
        part = dual.part(chosen)
        steps, _ = self._improve(gram.part(chosen), part, tolerance, most_steps)
        changes = part.weights - dual.weights[chosen]
        dual.weights[chosen], dual.residuals[chosen] = part.weights, part.residuals
        dual.residuals[others] -= gram.scores(others, chosen[changes != 0], changes[changes != 0])
        return steps


def _require_margin(dual: _Dual) -> None:
    """Whatever the multipliers, no margin is wider than ‖w‖ over their sum."""
    total = np.abs(dual.weights).sum()
    squared_length = total - dual.weights @ dual.residuals
    require(
        total == 0 or squared_length > (_THINNEST_MARGIN * total) ** 2 * dual.diagonal.max(),
        "no hard margin separates these classes with this kernel; give C a finite value",
    )
