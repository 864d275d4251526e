"""How good predictions are. Labels come as 0/1 matrices: a row a sample, a column a class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Flags, Floats, Integers
from textgraph.core.errors import require

_NORMAL_QUANTILE = 1.959964


@dataclass(frozen=True)
class Figures:
    """Each class's figures, and their means. One that would be 0/0 is 0."""

    accuracy: float
    micro_f1: float
    macro_f1: float
    precision: Floats
    recall: Floats
    f1: Floats
    support: Integers


def figures(truth: Flags, predicted: Flags) -> Figures:
    """Accuracy asks for all of a sample's labels. Macro-F1 skips classes neither present nor predicted."""
    hits, support, claims = (truth & predicted).sum(axis=0), truth.sum(axis=0), predicted.sum(axis=0)
    f1, involved = 2 * hits / np.maximum(support + claims, 1), support + claims > 0
    return Figures(
        accuracy=float((truth == predicted).all(axis=1).mean()),
        micro_f1=2 * int(hits.sum()) / max(int((support + claims).sum()), 1),
        macro_f1=float(f1.sum() / max(involved.sum(), 1)),
        precision=hits / np.maximum(claims, 1),
        recall=hits / np.maximum(support, 1),
        f1=f1,
        support=support,
    )


def confusion_matrix(truth: Flags, predicted: Flags) -> Integers:
    """Entry (i, j) counts the samples of class `i` that were given class `j`."""
    return np.asarray(truth.T.astype(float) @ predicted, np.int64)


def top_k(scores: Floats, counts: Integers) -> Flags:
    """Mark the best `counts[i]` classes of row `i`."""
    ranks = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    return ranks < counts[:, None]


def roc_area(positive: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive sample scores above a negative one, a tie counting half."""
    positive, scores = np.asarray(positive, np.bool_), np.asarray(scores)
    require(positive.any() and not positive.all(), "the area under the ROC curve needs both classes")
    negatives = np.sort(scores[~positive])
    below, up_to = (np.searchsorted(negatives, scores[positive], side) for side in ("left", "right"))
    return float((below + up_to).mean() / 2 / len(negatives))


def calibration_error(confidence: ArrayLike, right: ArrayLike, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, in equal bins of confidence (Naeini et al. 2015)."""
    confidence = np.asarray(confidence, np.float64)
    places = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(places, confidence - np.asarray(right))).sum() / len(confidence))


def micro_f1_interval(truth: Flags, predicted: Flags, groups: Integers) -> tuple[float, float]:
    """Wilson's 95% interval, for as many independent samples as would vary as much as these `groups` do."""
    group = np.unique_inverse(groups).inverse_indices
    hits = np.bincount(group, 2 * (truth & predicted).sum(axis=1))
    sizes = np.bincount(group, truth.sum(axis=1) + predicted.sum(axis=1))
    score = hits.sum() / sizes.sum()
    variance = ((hits - score * sizes) ** 2).sum() / sizes.sum() ** 2
    doubt = _NORMAL_QUANTILE**2 * (variance / (score * (1 - score)) if variance else 1 / len(hits))
    reach = np.sqrt(doubt * score * (1 - score) + doubt**2 / 4)
    low, high = np.clip((score + doubt / 2 + np.array([-reach, reach])) / (1 + doubt), 0, 1).tolist()
    return low, high
