"""The inner loop of dual coordinate descent: visit a sample, and give it its best multipliers.

`duals[i, k]` is how much of row `i` is in column `k` of the weights. Each step also measures the sample's
share of the duality gap, which bounds how far the objective is from its least value.
"""

import math

import numpy as np

from textgraph.core.arrays import Array, Flags, Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.random import shuffle
from textgraph.core.kernels.sparse_rows import add_row, prefetch_row, score_row

HINGE, SQUARED_HINGE, LOGISTIC, SOFTMAX = range(4)

PROGRESS = np.dtype(
    [
        ("random", np.uint64),
        ("active", np.int64),  # The samples not set aside, which come first in `order`.
        ("entries", np.int64),  # The work done so far.
        ("gap", np.float64),  # As of the last pass over every sample.
        ("objective", np.float64),
        ("next_full_pass", np.int64),
        ("checking", np.bool_),  # The gap looked small while the weights moved, so they now stand still.
        ("converged", np.bool_),
    ],
    align=True,
)

# A sample with less than this share of the mean gap is set aside, for the work of this many full passes.
_NEGLIGIBLE_SHARE = 0.1
_PASSES_ASIDE = 2
# The bias is the weight of a constant feature. Where it has no penalty, any constant gives the same answer,
# and one with about this share of a row's squared length gives it soonest.
FREE_BIAS_LENGTH = 0.3
_LEAST_CURVATURE = 1e-12
_MOST_ROOT_STEPS = 50
_ROOT_TOLERANCE = 1e-2


@subroutine
def _hinge_step(
    margin: float, alpha: float, cost: float, length: float, squared: bool
) -> tuple[float, float, float]:
    """Return the best multiplier, the sample's part of the gap, and its loss."""
    ridge, ceiling = (0.5 / cost, np.inf) if squared else (0.0, cost)
    shortfall = max(1 - margin, 0.0)
    loss = cost * shortfall * (shortfall if squared else 1.0)
    best = alpha + (1 - margin - ridge * alpha) / (length + ridge)
    return min(max(best, 0.0), ceiling), loss + alpha * (margin - 1 + ridge * alpha / 2), loss


@subroutine
def _logistic_step(margin: float, old: float, stiffness: float) -> tuple[float, float]:
    """Solve logit(p) + stiffness × (p − old) = −margin. Return p, and the model's present chance of error."""
    present = 1 / (1 + math.exp(margin))
    target = stiffness * old - margin
    # Mirrored so that the root is below zero, where the function is convex and Newton's method is safe.
    mirrored = target > stiffness / 2
    logit = min(margin if mirrored else -margin, 0.0)
    target = stiffness - target if mirrored else target
    for _ in range(_MOST_ROOT_STEPS):
        chance = 1 / (1 + math.exp(-logit))
        bend = chance * (1 - chance)
        step = (target - logit - stiffness * chance) / (1 + stiffness * bend)
        logit = min(logit + step, 0.0)
        if abs(step) < _ROOT_TOLERANCE:
            chance += bend * step
            break
    return 1 - chance if mirrored else chance, present


@subroutine
def _softmax_step(
    scores: Floats, old: Floats, stiffness: Floats, logs: Floats, shares: Floats
) -> tuple[float, float]:
    """Solve log(shares) + stiffness × (shares − old) = scores + a constant, for shares that add up to 1.

    Return the sample's part of the gap, and the log of the sum of exp(scores).
    """
    classes = range(len(old))
    top, total, gap = -np.inf, 0.0, 0.0
    for k in classes:
        top = max(top, scores[k])
    for k in classes:
        shares[k] = math.exp(scores[k] - top)
        total += shares[k]
    normaliser = shift = top + math.log(total)
    for k in classes:
        logs[k], shares[k] = scores[k] - normaliser, shares[k] / total
        gap += _divergence(old[k], shares[k])
    for _ in range(_MOST_ROOT_STEPS):
        excess, response = -1.0, 0.0
        for k in classes:
            give = shares[k] / (1 + stiffness[k] * shares[k])
            excess += shares[k] + give * (scores[k] - shift - logs[k] - stiffness[k] * (shares[k] - old[k]))
            response += give
        shift += excess / response
        longest = 0.0
        for k in classes:
            step = (scores[k] - shift - logs[k] - stiffness[k] * (shares[k] - old[k])) / (
                1 + stiffness[k] * shares[k]
            )
            longest = max(longest, abs(step))
            logs[k] = min(logs[k] + step, 0.0)
            shares[k] = shares[k] * (1 + step) if abs(step) < _ROOT_TOLERANCE else math.exp(logs[k])
        if longest < _ROOT_TOLERANCE:
            break
    return gap, normaliser


@subroutine
def _divergence(first: float, second: float) -> float:
    """One outcome's term of the Kullback-Leibler divergence, to second order."""
    return (first - second) ** 2 / (first + second + 1e-300)


@subroutine
def _fit_bias_lengths(
    duals: Floats, costs: Floats, lengths: Floats, imbalance: Floats, bias_lengths: Floats, sums: Floats
) -> float:
    """Suit each free bias's constant to how loosely the data hold it. Return the biases' part of the gap.

    With curvatures h, the objective bends along a bias by at least Σh / (1 + Σ h × length), however the
    weights respond. Its slope there is the sum of the duals, `imbalance`.
    """
    curvature, reach, columns, gap = sums[0], sums[1], range(len(imbalance)), 0.0
    for k in columns:
        curvature[k], reach[k] = _LEAST_CURVATURE, 0
    for sample in range(len(duals)):
        for k in columns:
            alpha, cost = abs(duals[sample, k]), costs[sample, min(k, costs.shape[1] - 1)]
            bend = alpha * (1 - alpha / cost) if alpha < cost else 0.0
            curvature[k] += bend
            reach[k] += bend * lengths[sample]
    for k in columns:
        bias_lengths[k] = (1 + FREE_BIAS_LENGTH * reach[k]) / curvature[k]
        gap += imbalance[k] ** 2 * (1 + reach[k]) / curvature[k]
    return gap


@Kernel
def measure_rows(indptr: Integers, indices: Integers, data: Floats, row: Floats, lengths: Floats) -> None:
    """Each row's squared length, even where it names a column twice. `row` is zeros, before and after."""
    for sample in range(len(lengths)):
        start, end, length = indptr[sample], indptr[sample + 1], 0.0
        columns, values = indices[start:end], data[start:end]
        for entry in range(len(columns)):
            length += values[entry] * (values[entry] + 2 * row[columns[entry]])
            row[columns[entry]] += values[entry]
        for column in columns:
            row[column] = 0
        lengths[sample] = length


@Kernel
def descend(
    indptr: Integers,
    indices: Integers,
    data: Floats,
    lengths: Floats,
    members: Flags,
    costs: Floats,
    loss: int,
    free_bias: bool,
    tol: float,
    entries: int,
    duals: Floats,
    weights: Floats,
    bias: Floats,
    bias_lengths: Floats,
    order: Integers,
    state: Array,
    lanes: Floats,
    scratch: Floats,
) -> None:
    """Make whole passes, until they have done the work of this many `entries`."""
    progress, columns = state[0], range(members.shape[1])
    products, changes = lanes[0], lanes[1]
    scores, best, old, logs, imbalance = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    stiffness, stop = scratch[5], progress["entries"] + entries
    while progress["entries"] < stop and not progress["converged"]:
        active = progress["active"]
        progress["random"] = shuffle(order[:active], progress["random"])
        kept, total_gap, objective = 0, 0.0, 0.0
        negligible = _NEGLIGIBLE_SHARE * progress["gap"] / len(order)
        for place in range(active):
            sample, coming = order[place], order[min(place + 1, active - 1)]
            prefetch_row(
                indices[indptr[coming] : indptr[coming + 1]], data[indptr[coming] : indptr[coming + 1]]
            )
            start, end, length = indptr[sample], indptr[sample + 1], lengths[sample]
            progress["entries"] += end - start + members.shape[1]
            score_row(indices[start:end], data[start:end], weights, products)
            for k in columns:
                scores[k] = products[k] + bias[k]
            gap = 0.0
            if loss == SOFTMAX:
                cost = costs[sample, 0]
                for k in columns:
                    old[k] = members[sample, k] - duals[sample, k] / cost
                    stiffness[k] = cost * (length + bias_lengths[k])
                    objective -= cost * members[sample, k] * scores[k]
                part, normaliser = _softmax_step(scores, old, stiffness, logs, best)
                gap += cost * part
                objective += cost * normaliser
                for k in columns:
                    best[k] = cost * (members[sample, k] - best[k])
            else:
                for k in columns:
                    cost, sign = costs[sample, min(k, costs.shape[1] - 1)], 2.0 * members[sample, k] - 1
                    margin, alpha = sign * scores[k], sign * duals[sample, k]
                    whole = length + bias_lengths[k]
                    if cost == 0:
                        best[k] = 0
                    elif loss == LOGISTIC:
                        chance, present = _logistic_step(margin, alpha / cost, cost * whole)
                        best[k] = sign * cost * chance
                        gap += cost * (
                            _divergence(alpha / cost, present) + _divergence(1 - alpha / cost, 1 - present)
                        )
                        objective += cost * present
                    else:
                        alpha, part, paid = _hinge_step(margin, alpha, cost, whole, loss == SQUARED_HINGE)
                        best[k] = sign * alpha
                        gap += part
                        objective += paid
            moved = False
            for k in columns:
                change = 0.0 if progress["checking"] else best[k] - duals[sample, k]
                objective += duals[sample, k] * scores[k] / 2
                moved |= change != 0
                changes[k] = change
                duals[sample, k] += change
                bias[k] += bias_lengths[k] * change
                imbalance[k] += change
            if moved:
                add_row(indices[start:end], data[start:end], weights, changes)
            total_gap += gap
            if gap > negligible:
                order[place], order[kept] = order[kept], sample
                kept += 1
        if active == len(order):
            if free_bias:
                total_gap += _fit_bias_lengths(duals, costs, lengths, imbalance, bias_lengths, scratch[6:])
            # A label that is always on, or never, has an objective that only approaches zero.
            small = total_gap <= tol * (objective + free_bias * tol)
            progress["converged"] = small and progress["checking"]
            progress["checking"], progress["gap"], progress["objective"] = small, total_gap, objective
            progress["next_full_pass"] = progress["entries"] + (not small) * _PASSES_ASIDE * (
                len(data) + members.size
            )
            if free_bias and not small:
                # A bias without a penalty needs duals that add up to zero. Moving the centre of its penalty
                # to where it now stands (the method of multipliers) brings that about.
                for k in columns:
                    bias[k] += bias_lengths[k] * imbalance[k]
        progress["active"] = kept if kept and progress["entries"] < progress["next_full_pass"] else len(order)
