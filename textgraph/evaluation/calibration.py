"""Weights on several classifiers' logits, and a bias for each class, that make confidence match accuracy.

With one classifier this is temperature scaling (Guo et al. 2017); with more it is stacking (Wolpert 1992).
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import minimize

from textgraph.core.arrays import Flags, Floats, log_softmax

# Held-out labels count against a prior, which decides only where they are few.
_WEIGHT_RIDGE = 1.0
_BIAS_RIDGE = 3.0
# Labels that say nothing either way must not leave the classes unranked.
_LEAST_SHARE_OF_PRIOR = 0.02
# A blend that beats the classes' shares by only this many nats may have been lucky, so its logits are halved.
_GAIN_FOR_HALF_TRUST = 1.5
_LEAST_TRUST = 0.4


@dataclass(frozen=True)
class Blend:
    """`loss` is the penalised negative log-likelihood of the labels that it was fitted to."""

    weights: Floats
    bias: Floats
    loss: float

    def logits(self, stack: Floats) -> Floats:
        return np.tensordot(self.weights.astype(stack.dtype), stack, 1) + self.bias


def fit_blend(
    stack: Floats, members: Flags, multi_label: bool, prior: Floats, start: Blend | None = None
) -> Blend:
    """`stack[m]` holds classifier `m`'s held-out logits. Without labels, the weights would be `prior`."""
    count, samples, classes = stack.shape
    # As if one more sample had been a toss-up (Platt 1999), so that a few right answers prove little.
    doubt = 1 / (samples + 1)
    targets = (members * (1 - doubt) + doubt * (members.mean() if multi_label else 1 / classes)).astype("f4")
    # Newton's method would find these scales and offsets for itself; L-BFGS is slow without them.
    offsets = stack.mean(axis=1, dtype=np.float64) * multi_label
    flat = (stack - offsets[:, None].astype(np.float32)).reshape(count, -1)
    steps = np.concatenate(
        [
            1 / np.sqrt(flat.var(axis=1) * samples + _WEIGHT_RIDGE),
            1 / np.sqrt(members.sum(axis=0) + _BIAS_RIDGE),
        ]
    )

    def objective(point: Floats) -> tuple[float, Floats]:
        weights, shift = np.split(point * steps, [count])
        logits = (weights.astype(np.float32) @ flat).reshape(samples, classes) + shift.astype(np.float32)
        if multi_label:
            normaliser = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
            losses, errors = normaliser - targets * logits, np.exp(logits - normaliser) - targets
        else:
            logs = log_softmax(logits)
            losses, errors = -targets * logs, np.exp(logs) - targets
        stray, bias = weights - prior, shift - weights @ offsets
        penalty = (_WEIGHT_RIDGE * stray @ stray + _BIAS_RIDGE * bias @ bias) / 2
        by_weight = flat @ errors.ravel() + _WEIGHT_RIDGE * stray - _BIAS_RIDGE * offsets @ bias
        by_shift = errors.sum(axis=0) + _BIAS_RIDGE * bias
        return losses.sum(dtype=np.float64) + penalty, np.concatenate([by_weight, by_shift]) * steps

    weights, bias = (prior, np.zeros(classes)) if start is None else (start.weights, start.bias)
    least = np.concatenate([_LEAST_SHARE_OF_PRIOR * prior, np.full(classes, -np.inf)]) / steps
    result = minimize(
        objective,
        np.concatenate([weights, bias + weights @ offsets]) / steps,
        method="L-BFGS-B",
        jac=True,
        bounds=[(bound, None) for bound in least],
        options={"ftol": 1e-5, "maxcor": 30},
    )
    weights, shift = np.split(result.x * steps, [count])
    trust = 1.0
    if not multi_label:
        gain = max(_loss_of_shares(targets) - result.fun, 0)
        trust = max(gain / (gain + _GAIN_FOR_HALF_TRUST), _LEAST_TRUST)
    return Blend(trust * weights, trust * (shift - weights @ offsets), float(result.fun))


def _loss_of_shares(targets: Floats) -> float:
    """The loss of answering with each class's share of the samples."""
    totals = targets.sum(axis=0, dtype=np.float64)
    return float(-totals @ np.log(totals / len(targets)))
