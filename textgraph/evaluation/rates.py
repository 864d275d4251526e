"""The two ways to be wrong, and the trade between them.

Labels are flags: one for each sample, or a matrix with a column for each class, which gives a figure for
each class. A figure that would be 0/0 is 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Array, Flags, Floats
from textgraph.core.errors import require, require_positive


@dataclass(frozen=True)
class RocCurve:
    """The rates when a score of `thresholds[i]` or more counts as positive. The first threshold is inf."""

    false_alarm_rate: Floats
    recall: Floats
    thresholds: Floats


def false_alarm_rate(truth: ArrayLike, predicted: ArrayLike) -> Floats:
    """FP / (FP + TN): the share of negatives that were called positive."""
    truth, predicted = _paired(truth, predicted)
    return _share((predicted & ~truth).sum(axis=0), (~truth).sum(axis=0))


def miss_rate(truth: ArrayLike, predicted: ArrayLike) -> Floats:
    """FN / (FN + TP): the share of positives that were called negative."""
    truth, predicted = _paired(truth, predicted)
    return _share((truth & ~predicted).sum(axis=0), truth.sum(axis=0))


def f_beta(truth: ArrayLike, predicted: ArrayLike, beta: float = 1.0) -> Floats:
    """The harmonic mean of precision and recall, with recall `beta` times as important.

    >>> float(f_beta([1, 1, 1, 0], [1, 0, 0, 0], beta=1))
    0.5
    """
    require_positive(beta=beta)
    truth, predicted = _paired(truth, predicted)
    hits = (truth & predicted).sum(axis=0)
    return _share((1 + beta**2) * hits, beta**2 * truth.sum(axis=0) + predicted.sum(axis=0))


def roc_curve(positive: ArrayLike, scores: ArrayLike) -> RocCurve:
    """A point for each distinct score, from (0, 0) to (1, 1)."""
    positive, scores = _flags(positive), np.asarray(scores, np.float64)
    require(
        positive.ndim == 1 and positive.shape == scores.shape,
        f"expected a score for each label, got shapes {scores.shape} and {positive.shape}",
    )
    require(np.isfinite(scores).all(), "the scores hold NaN or inf; drop those samples")
    require(positive.any() and not positive.all(), "the ROC curve needs both classes")
    thresholds = np.append(np.inf, np.unique(scores)[::-1])

    def reaching(own: Floats) -> Floats:
        return (len(own) - np.searchsorted(np.sort(own), thresholds)) / len(own)

    return RocCurve(reaching(scores[~positive]), reaching(scores[positive]), thresholds)


def _flags(labels: ArrayLike) -> Flags:
    labels = np.asarray(labels)
    require(
        labels.ndim in (1, 2) and labels.dtype.kind in "biuf" and ((labels == 0) | (labels == 1)).all(),
        'labels must be true or false, or 0 or 1; compare them with the positive class, as in y == "spam"',
    )
    return labels.astype(np.bool_, copy=False)


def _paired(truth: ArrayLike, predicted: ArrayLike) -> tuple[Flags, Flags]:
    truth, predicted = _flags(truth), _flags(predicted)
    require(
        truth.shape == predicted.shape,
        f"the truth has shape {truth.shape}, but the predictions have {predicted.shape}",
    )
    return truth, predicted


def _share(part: Array, whole: Array) -> Floats:
    return part / np.where(whole > 0, whole, 1)
