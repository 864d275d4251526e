"""word2vec's inner loop: CBOW and skip-gram with negative sampling (Mikolov et al. 2013).

One set of negative samples serves a word's whole window (Ji et al. 2016). An update is then a small matrix
product, between the window's input vectors and GROUP output vectors, which stay in registers.
Rows are addressed by their flat offsets. The last row of each matrix is spare.
"""

from typing import Any

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import (
    LANES,
    add,
    divide,
    fold,
    load,
    maximum,
    minimum,
    multiply,
    prefetch,
    splat,
    store,
    subtract,
)
from textgraph.core.kernels.random import below, choose, draw, fraction

# The word itself and the usual five negative samples. Twice as many registers are in use at once.
GROUP = 6
_FLOATS_A_CACHE_LINE = 16


@subroutine
def _sigmoid(scores: Any) -> Any:
    """Within 0.0001: exp(−x) is taken as exp(−x/32) to the 32nd power, and that from its series."""
    one, limit = splat(np.float32(1)), np.float32(12)
    small = multiply(minimum(maximum(scores, splat(-limit)), splat(limit)), splat(np.float32(-1 / 32)))
    power = add(splat(np.float32(1 / 2)), multiply(small, splat(np.float32(1 / 6))))
    power = add(one, multiply(small, add(one, multiply(small, power))))
    for _ in range(5):
        power = multiply(power, power)
    return divide(one, add(one, power))


@subroutine
def _update(
    inputs: Floats,
    sources: Integers,
    outputs: Floats,
    targets: Integers,
    truth: Any,
    rates: Any,
    steps: Floats,
) -> None:
    """One gradient step on every pair of a source row and a target row. Lane `k` belongs to target `k`."""
    width, zero = inputs.shape[1], splat(np.float32(0))
    t0, t1, t2, t3, t4, t5 = targets[0], targets[1], targets[2], targets[3], targets[4], targets[5]
    for place in range(len(sources)):
        d0 = d1 = d2 = d3 = d4 = d5 = zero
        for lane in range(0, width, LANES):
            x = load(inputs, sources[place] + lane)
            d0 = add(d0, multiply(x, load(outputs, t0 + lane)))
            d1 = add(d1, multiply(x, load(outputs, t1 + lane)))
            d2 = add(d2, multiply(x, load(outputs, t2 + lane)))
            d3 = add(d3, multiply(x, load(outputs, t3 + lane)))
            d4 = add(d4, multiply(x, load(outputs, t4 + lane)))
            d5 = add(d5, multiply(x, load(outputs, t5 + lane)))
        scores = fold(fold(fold(d0, d1), fold(d2, d3)), fold(fold(d4, d5), zero))
        store(steps, place * LANES, scores if LANES == 8 else fold(scores, zero))
    for place in range(len(sources)):
        store(steps, place * LANES, multiply(rates, subtract(truth, _sigmoid(load(steps, place * LANES)))))
    for lane in range(0, width, LANES):
        y0, y1, y2 = load(outputs, t0 + lane), load(outputs, t1 + lane), load(outputs, t2 + lane)
        y3, y4, y5 = load(outputs, t3 + lane), load(outputs, t4 + lane), load(outputs, t5 + lane)
        d0 = d1 = d2 = d3 = d4 = d5 = zero
        for place in range(len(sources)):
            offset = sources[place] + lane
            x = load(inputs, offset)
            g0, g1, g2 = splat(steps[place, 0]), splat(steps[place, 1]), splat(steps[place, 2])
            g3, g4, g5 = splat(steps[place, 3]), splat(steps[place, 4]), splat(steps[place, 5])
            d0, d1, d2 = add(d0, multiply(g0, x)), add(d1, multiply(g1, x)), add(d2, multiply(g2, x))
            d3, d4, d5 = add(d3, multiply(g3, x)), add(d4, multiply(g4, x)), add(d5, multiply(g5, x))
            x = add(add(add(x, multiply(g0, y0)), multiply(g1, y1)), multiply(g2, y2))
            store(inputs, offset, add(add(add(x, multiply(g3, y3)), multiply(g4, y4)), multiply(g5, y5)))
        # Each row is read again, because the same one may have been drawn twice.
        store(outputs, t0 + lane, add(load(outputs, t0 + lane), d0))
        store(outputs, t1 + lane, add(load(outputs, t1 + lane), d1))
        store(outputs, t2 + lane, add(load(outputs, t2 + lane), d2))
        store(outputs, t3 + lane, add(load(outputs, t3 + lane), d3))
        store(outputs, t4 + lane, add(load(outputs, t4 + lane), d4))
        store(outputs, t5 + lane, add(load(outputs, t5 + lane), d5))


@subroutine
def _prefetch_row(matrix: Floats, row: int) -> None:
    for column in range(0, matrix.shape[1], _FLOATS_A_CACHE_LINE):
        prefetch(matrix, row * matrix.shape[1] + column)


@Kernel
def subsample(tokens: Integers, chances: Floats, random: np.uint64, kept: Integers) -> int:
    """Copy each token with its chance, and every break between sentences. Return how many were copied."""
    count = 0
    for token in tokens:
        random, bits = draw(random)
        kept[count] = token
        count += int((token < 0) | (fraction(bits) < chances[token]))
    return count


@Kernel
def draw_targets(
    tokens: Integers, noise: Array, negatives: int, random: np.uint64, targets: Integers
) -> None:
    """Fill a row for each token: itself, its negative samples, and the spare row where there is none."""
    spare = len(noise)
    for position in range(len(tokens)):
        token = tokens[position]
        targets[position, 0] = spare if token < 0 else token
        for slot in range(1, targets.shape[1]):
            random, bits = draw(random)
            negative = choose(bits, noise, 0, spare)
            targets[position, slot] = spare if slot > negatives or negative == token else negative


@Kernel
def train(
    tokens: Integers,
    targets: Integers,
    inputs: Floats,
    outputs: Floats,
    cbow: bool,
    window: int,
    rate: float,
    random: np.uint64,
    offsets: Integers,
    steps: Floats,
    scratch: Floats,
) -> None:
    """Learn from `tokens`, in which a negative number ends a sentence."""
    width, spare = inputs.shape[1], len(outputs) - 1
    group, hidden, context = offsets[:GROUP], offsets[GROUP : GROUP + 1], offsets[GROUP + 1 :]
    mean, rates, first = scratch[0], scratch[1], scratch[2]
    hidden[0], first[0] = (len(inputs) - 1) * width, 1
    start = stop = 0
    for position in range(len(tokens)):
        if tokens[position] < 0:
            start = position + 1
            continue
        stop = max(stop, position)
        while stop < min(len(tokens), position + window + 1) and tokens[stop] >= 0:
            stop += 1
        _prefetch_row(inputs, max(tokens[min(position + window + 2, len(tokens) - 1)], 0))
        for row in targets[min(position + 1, len(tokens) - 1)]:
            _prefetch_row(outputs, row)

        random, bits = draw(random)
        reach, size = 1 + int(below(bits, window)), 0
        for neighbour in range(max(start, position - reach), min(stop, position + reach + 1)):
            context[size] = tokens[neighbour] * width
            size += int(neighbour != position)
        if size == 0:
            continue

        if cbow:
            for lane in range(0, width, LANES):
                total = splat(np.float32(0))
                for source in context[:size]:
                    total = add(total, load(inputs, source + lane))
                total = multiply(total, splat(np.float32(1 / size)))
                store(mean, lane, total)
                store(inputs, hidden[0] + lane, total)
        for slot in range(0, targets.shape[1], GROUP):
            for k in range(GROUP):
                row = targets[position, slot + k]
                group[k], rates[k] = row * width, rate * (row != spare)
            truth = load(first, 0) if slot == 0 else splat(np.float32(0))
            _update(inputs, hidden if cbow else context[:size], outputs, group, truth, load(rates, 0), steps)
        if cbow:
            for lane in range(0, width, LANES):
                change = subtract(load(inputs, hidden[0] + lane), load(mean, lane))
                for source in context[:size]:
                    store(inputs, source + lane, add(load(inputs, source + lane), change))
