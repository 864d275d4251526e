"""Back-propagation (Rumelhart, Hinton and Williams 1986) over mini-batches, in float32.

All layers lie end to end in `parameters[0]`: each has a row of weights for every input, then a row of
biases. `parameters[1]` and `[2]` hold the optimiser's running means. Rows are widened to whole lanes, and
nothing reads the padding. A batch's units, and their errors, lie end to end in the same way.
"""

import math

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, load, maximum, multiply, prefetch, splat, store
from textgraph.core.kernels.sparse_rows import add_row, score_row

SQUARED, SOFTMAX, LOGISTIC = range(3)
# A product is computed this many rows at a time.
TILE = 8

# A layer of units, and the weights that lead from it to the next.
LAYER = np.dtype([("size", np.int64), ("stride", np.int64), ("units", np.int64), ("weights", np.int64)])
PLAN = np.dtype(
    [
        ("loss", np.int64),
        ("batch", np.int64),
        ("steps", np.int64),
        ("rate", np.float64),
        ("momentum", np.float64),
        ("alpha", np.float64),
        ("adam", np.bool_),
        ("relu", np.bool_),
    ],
    align=True,
)

_SQUARE_MEMORY = 0.999
_ADAM_FLOOR = 1e-8
# These keep numbers from decaying into subnormals, on which many CPUs are a hundred times slower.
_LEAST_GRADIENT = 1e-15
_LEAST_EXPONENT = -30.0
_ROWS_AHEAD = 4


@subroutine
def _product(
    left: Floats, down: int, along: int, right: Floats, out: Floats, rows: int, depth: int, width: int
) -> None:
    """out = left @ right, where a step down `left` is `down` places, and one along it `along`."""
    step = np.uint64(down)
    for row in range(0, rows, TILE):
        for lane in range(0, width, LANES):
            a = b = c = d = e = f = g = h = splat(np.float32(0))
            for k in range(depth):
                factor, at = load(right, k * width + lane), np.uint64(row * down + k * along)
                a = add(a, multiply(splat(left[at]), factor))
                b = add(b, multiply(splat(left[at + step]), factor))
                c = add(c, multiply(splat(left[at + step * np.uint64(2)]), factor))
                d = add(d, multiply(splat(left[at + step * np.uint64(3)]), factor))
                e = add(e, multiply(splat(left[at + step * np.uint64(4)]), factor))
                f = add(f, multiply(splat(left[at + step * np.uint64(5)]), factor))
                g = add(g, multiply(splat(left[at + step * np.uint64(6)]), factor))
                h = add(h, multiply(splat(left[at + step * np.uint64(7)]), factor))
            place = row * width + lane
            store(out, place, a)
            store(out, place + width, b)
            store(out, place + 2 * width, c)
            store(out, place + 3 * width, d)
            store(out, place + 4 * width, e)
            store(out, place + 5 * width, f)
            store(out, place + 6 * width, g)
            store(out, place + 7 * width, h)


@subroutine
def _activate(units: Floats, biases: Floats, rows: int, width: int, hidden: bool, relu: bool) -> None:
    least = splat(np.float32((0 if relu else _LEAST_EXPONENT) if hidden else -np.inf))
    for row in range(rows):
        for lane in range(0, width, LANES):
            place = row * width + lane
            store(units, place, maximum(least, add(load(units, place), load(biases, lane))))
    if hidden and not relu:
        for place in range(rows * width):
            units[place] = np.float32(1) / (np.float32(1) + math.exp(-units[place]))


@subroutine
def _compare(outputs: Floats, targets: Floats, errors: Floats, loss: int, share: float) -> float:
    """Return one sample's loss, and set `errors` to `share` times its derivative."""
    columns, total = range(len(targets)), 0.0
    if loss == SOFTMAX:
        top, mass = outputs[0], 0.0
        for k in columns:
            top = max(top, outputs[k])
        for k in columns:
            errors[k] = math.exp(max(outputs[k] - top, np.float32(_LEAST_EXPONENT)))
            mass += errors[k]
            total -= targets[k] * (outputs[k] - top)
        scale = 1 / mass
        for k in columns:
            errors[k] = share * (errors[k] * scale - targets[k])
        return total + math.log(mass)
    if loss == LOGISTIC:
        product = 1.0
        for k in columns:
            tail = math.exp(max(-abs(outputs[k]), np.float32(_LEAST_EXPONENT)))
            errors[k] = share * ((1.0 if outputs[k] > 0 else tail) / (1 + tail) - targets[k])
            total += max(outputs[k], np.float32(0)) - targets[k] * outputs[k]
            product *= 1 + tail
            if product > 1e300:
                total, product = total + math.log(product), 1.0
        return total + math.log(product)
    errors[0] = share * (outputs[0] - targets[0])
    return float((outputs[0] - targets[0]) ** 2 / 2)


@subroutine
def _descend(
    parameters: Floats, start: int, gradient: Floats, rate: float, momentum: float, decay: float, adam: bool
) -> None:
    """Move the parameters from `start` on against `gradient`, by Adam (Kingma and Ba 2015) or momentum."""
    weights, means, squares = parameters[0, start:], parameters[1, start:], parameters[2, start:]
    pace, keep, shrink = np.float32(rate), np.float32(momentum), np.float32(decay)
    if adam:
        for k in range(len(gradient)):
            slope = gradient[k] + shrink * weights[k] + np.float32(_LEAST_GRADIENT)
            mean = slope + keep * (means[k] - slope)
            square = squares[k] + np.float32(1 - _SQUARE_MEMORY) * (slope * slope - squares[k])
            means[k], squares[k] = mean, square
            weights[k] -= pace * mean / (np.sqrt(square) + np.float32(_ADAM_FLOOR))
    else:
        for k in range(len(gradient)):
            means[k] = keep * means[k] + gradient[k] + shrink * weights[k] + np.float32(_LEAST_GRADIENT)
            weights[k] -= pace * means[k]


@Kernel
def propagate(
    rows: Floats,
    indptr: Integers,
    indices: Integers,
    data: Floats,
    targets: Floats,
    sample_weight: Floats,
    order: Integers,
    learn: bool,
    state: Array,
    layers: Array,
    parameters: Floats,
    first: Floats,
    units: Floats,
    errors: Floats,
    scratch: Floats,
    row_gradients: Floats,
    slots: Integers,
    touched: Integers,
    row_slots: Integers,
) -> float:
    """Return the weighted loss of the samples in `order` and, to `learn`, take a step after each batch.

    The input is `rows` or, if that is empty, a CSR matrix. Then `first` is the first layer's weights, of
    which a batch changes only the rows that it names: `touched` lists them, and `slots`, which is otherwise
    all -1, gives each its place in `row_gradients`.
    """
    plan, last, is_sparse, total = state[0], len(layers) - 1, len(rows) == 0, 0.0
    for begin in range(0, len(order), plan["batch"]):
        batch = order[begin : begin + plan["batch"]]
        count = len(batch)
        for row in range(count):
            sample = batch[row]
            if is_sparse:
                start, end, out = indptr[sample], indptr[sample + 1], units[layers[1]["units"] :]
                score_row(indices[start:end], data[start:end], first, out[row * first.shape[1] :])
            else:
                inputs, coming = units[row * layers[0]["stride"] :], batch[min(row + _ROWS_AHEAD, count - 1)]
                for k in range(0, rows.shape[1], LANES):
                    prefetch(rows, coming * rows.shape[1] + k)
                prefetch(targets, coming * targets.shape[1])
                for k in range(rows.shape[1]):
                    inputs[k] = rows[sample, k]

        for place in range(last):
            lower, upper = layers[place], layers[place + 1]
            weights, out, width = parameters[0, lower["weights"] :], units[upper["units"] :], upper["stride"]
            if place or not is_sparse:
                _product(
                    units[lower["units"] :], lower["stride"], 1, weights, out, count, lower["size"], width
                )
            _activate(out, weights[lower["size"] * width :], count, width, place + 1 < last, plan["relu"])

        for row in range(count):
            at, weight = layers[last]["units"] + row * layers[last]["stride"], sample_weight[batch[row]]
            total += weight * _compare(
                units[at:], targets[batch[row]], errors[at:], plan["loss"], weight / count
            )
        if not learn:
            continue

        plan["steps"] += 1
        rate, momentum, decay = plan["rate"], plan["momentum"], plan["alpha"] / count
        if plan["adam"]:
            rate *= math.sqrt(1 - _SQUARE_MEMORY ** plan["steps"]) / (1 - momentum ** plan["steps"])
        for place in range(last - 1, -1, -1):
            lower, upper = layers[place], layers[place + 1]
            size, stride, width, start = lower["size"], lower["stride"], upper["stride"], lower["weights"]
            inputs, above, below = units[lower["units"] :], errors[upper["units"] :], errors[lower["units"] :]
            if place:
                for k in range(upper["size"]):
                    column, source = scratch[k * stride :], parameters[0, start + k :]
                    for unit in range(stride):
                        column[unit] = source[np.uint64(unit * width)] if unit < size else 0
                _product(above, width, 1, scratch, below, count, upper["size"], stride)
                if plan["relu"]:
                    for k in range(count * stride):
                        below[k] *= np.float32(inputs[k] > 0)
                else:
                    for k in range(count * stride):
                        below[k] *= inputs[k] * (np.float32(1) - inputs[k])

            if place or not is_sparse:
                _product(inputs, 1, stride, above, scratch, size, count, width)
                _descend(parameters, start, scratch[: size * width], rate, momentum, decay, plan["adam"])
            else:
                used = 0
                for row in range(count):
                    entry, end = indptr[batch[row]], indptr[batch[row] + 1]
                    for k in range(end - entry):
                        feature = indices[entry + k]
                        if slots[feature] < 0:
                            slots[feature], touched[used] = used, feature
                            used += 1
                        row_slots[k] = slots[feature]
                    add_row(row_slots[: end - entry], data[entry:end], row_gradients, above[row * width :])
                for slot in range(used):
                    coming, gradient = touched[min(slot + _ROWS_AHEAD, used - 1)], row_gradients[slot]
                    for kind in range(2 + plan["adam"]):
                        for k in range(0, width, LANES):
                            prefetch(parameters, kind * parameters.shape[1] + coming * width + k)
                    _descend(parameters, touched[slot] * width, gradient, rate, momentum, decay, plan["adam"])
                    for k in range(0, width, LANES):
                        store(gradient, k, splat(np.float32(0)))
                    slots[touched[slot]] = -1

            for lane in range(0, width, LANES):
                column_sum = splat(np.float32(0))
                for row in range(count):
                    column_sum = add(column_sum, load(above, row * width + lane))
                store(scratch, lane, column_sum)
            _descend(parameters, start + size * width, scratch[:width], rate, momentum, 0.0, plan["adam"])
    return total
