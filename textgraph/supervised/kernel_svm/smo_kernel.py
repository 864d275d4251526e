"""The inner loop of SMO, with the second-order choice of pairs (Fan, Chen and Lin 2005).

`weights` are the multipliers with their labels' signs, and a residual is a sample's label less its score.
At the optimum, no weight that can rise has a greater residual than one that can fall.
"""

from typing import NamedTuple

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, load, multiply, splat, store
from textgraph.supervised.flat_rows import Rows
from textgraph.supervised.kernel_svm.similarity import LEAST_EXPONENT

POLYNOMIAL, GAUSSIAN, CUSTOM = range(3)
NO_ROW = -1

_WORK_A_CALL = 100_000_000
_LEAST_CURVATURE = 1e-12
_SQUARINGS = 10
_ALL_BUT_SIGN = 2**63 - 1
# Short of the true limits, with which LLVM rewrites a search into a form that it cannot vectorise.
_LOWEST, _HIGHEST = 2 - 2**63, 2**63 - 2


class Samples(NamedTuple):
    """Dense samples are side by side in `panels`. Sparse ones are in `rows`, and transposed in `lists`."""

    panels: Floats
    rows: Rows
    lists: Rows
    norms: Floats
    kind: int
    gamma: float
    coef0: float
    degree: int


class Cache(NamedTuple):
    """Rows of the kernel matrix. `used` says when each slot was last read, and ends with the time now."""

    rows: Floats
    slots: Integers
    owners: Integers
    used: Integers
    spare: Floats


@subroutine
def _exp(x: float) -> float:
    """For x ≤ 0, to ten digits. Unlike a call to the C library, this becomes SIMD."""
    x = min(max(x, LEAST_EXPONENT), 0.0) * 0.5**_SQUARINGS
    value = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x / 5040))))))
    for _ in range(_SQUARINGS):
        value *= value
    return value


@subroutine
def _compute_row(samples: Samples, sample: int, products: Floats, row: Floats) -> int:
    """Return the work that it took."""
    panels, norms, work = samples.panels, samples.norms, samples.panels.size // 2
    if len(panels):
        width, own, lane = panels.shape[1], panels[sample // LANES], sample % LANES
        for panel in range(len(panels)):
            total = splat(0.0)
            for column in range(width):
                others = load(panels, (panel * width + column) * LANES)
                total = add(total, multiply(splat(own[column, lane]), others))
            store(products, panel * LANES, total)
    else:
        rows, lists = samples.rows, samples.lists
        for other in range(len(row)):
            products[other] = 0
        for entry in range(rows.starts[sample], rows.starts[sample + 1]):
            feature, value = rows.columns[entry], rows.values[entry]
            start, stop = lists.starts[feature], lists.starts[feature + 1]
            for place in range(np.uint64(start), np.uint64(stop)):
                products[lists.columns[place]] += value * lists.values[place]
            work += stop - start
    if samples.kind == GAUSSIAN:
        norm = norms[sample]
        for other in range(len(row)):
            row[other] = _exp(samples.gamma * (2 * products[other] - norm - norms[other]))
    else:
        powers = products[len(products) // 2 :]
        for other in range(len(row)):
            powers[other] = 1
        for _ in range(samples.degree):
            for other in range(len(row)):
                powers[other] *= samples.gamma * products[other] + samples.coef0
        for other in range(len(row)):
            row[other] = powers[other]
    return work + len(row)


@subroutine
def _take_slot(cache: Cache, sample: int) -> int:
    """Give the sample the slot that has gone unread for longest."""
    slot, oldest = 0, cache.used[0]
    for other in range(len(cache.owners)):
        if cache.used[other] < oldest:
            slot, oldest = other, cache.used[other]
    if cache.owners[slot] != NO_ROW:
        cache.slots[cache.owners[slot]] = NO_ROW
    cache.owners[slot], cache.slots[sample] = sample, slot
    return slot


@subroutine
def _ranked(value: float, sample: int, mask: int) -> int:
    """An integer that sorts as the value does, and ends in the sample's number.

    The search for the greatest such integer becomes SIMD, which a search for a float's place does not.
    """
    bits = int(np.float64(value).view(np.int64))
    return ((bits ^ ((bits >> 63) & _ALL_BUT_SIGN)) & ~mask) | sample


@subroutine
def _partner(
    first: int, row: Floats, diagonal: Floats, weights: Floats, lows: Floats, residuals: Floats, mask: int
) -> int:
    """The sample whose weight, by falling as the first's rises, would gain the most."""
    top, own, best = residuals[first], diagonal[first], _LOWEST
    for sample in range(len(weights)):
        gap = max(top - residuals[sample], 0.0)
        gain = gap * gap / max(own + diagonal[sample] - 2 * row[sample], _LEAST_CURVATURE)
        rank = _ranked(gain, sample, mask)
        best = max(best, rank if weights[sample] > lows[sample] else _LOWEST)
    return best & mask


@subroutine
def _extremes(
    weights: Floats, lows: Floats, highs: Floats, residuals: Floats, mask: int
) -> tuple[int, float]:
    """The sample that most wants to rise, and by how much it beats the one that most wants to fall."""
    top, bottom = _LOWEST, _HIGHEST
    for sample in range(len(weights)):
        rank = _ranked(residuals[sample], sample, mask)
        top = max(top, rank if weights[sample] < highs[sample] else _LOWEST)
        bottom = min(bottom, rank if weights[sample] > lows[sample] else _HIGHEST)
    if top == _LOWEST or bottom == _HIGHEST:
        return 0, 0.0
    return top & mask, residuals[top & mask] - residuals[bottom & mask]


@Kernel
def optimise(
    samples: Samples,
    cache: Cache,
    diagonal: Floats,
    ridges: Floats,
    lows: Floats,
    highs: Floats,
    weights: Floats,
    residuals: Floats,
    tolerance: float,
    most_steps: int,
) -> tuple[int, float, int]:
    """Take steps for a while. `diagonal` includes `ridges`, which the cache's rows do not.

    Return their number, the gap that is left, and any sample whose row the caller must now put in its slot.
    """
    count, mask, steps, work = len(weights), 1, 0, 0
    while mask < count:
        mask = 2 * mask + 1
    while True:
        first, gap = _extremes(weights, lows, highs, residuals, mask)
        if not tolerance < gap < np.inf or steps >= most_steps or work > _WORK_A_CALL:
            return steps, gap, NO_ROW
        second = first
        for turn in range(2):
            if turn:
                second = _partner(
                    first, cache.rows[cache.slots[first]], diagonal, weights, lows, residuals, mask
                )
            missing = cache.slots[second] == NO_ROW
            slot = _take_slot(cache, second) if missing else cache.slots[second]
            cache.used[-1] += 1
            cache.used[slot] = cache.used[-1]
            if missing:
                if samples.kind == CUSTOM:
                    return steps, gap, second
                work += _compute_row(samples, second, cache.spare, cache.rows[slot])
        rising, falling = cache.rows[cache.slots[first]], cache.rows[cache.slots[second]]
        curvature = max(diagonal[first] + diagonal[second] - 2 * rising[second], _LEAST_CURVATURE)
        headroom, legroom = highs[first] - weights[first], weights[second] - lows[second]
        step = min((residuals[first] - residuals[second]) / curvature, headroom, legroom)
        # A weight that reaches a bound must be at it exactly.
        weights[first] = highs[first] if step == headroom else weights[first] + step
        weights[second] = lows[second] if step == legroom else weights[second] - step
        for sample in range(count):
            residuals[sample] -= step * (np.float64(rising[sample]) - falling[sample])
        residuals[first] -= step * ridges[first]
        residuals[second] += step * ridges[second]
        steps, work = steps + 1, work + count
