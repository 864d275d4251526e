"""How far predicted numbers are from the true ones."""

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Floats
from textgraph.core.errors import require


def mean_squared_error(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.square(np.subtract(*_paired(truth, predicted))).mean())


def mean_absolute_error(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.abs(np.subtract(*_paired(truth, predicted))).mean())


def median_absolute_deviation(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The median of |prediction − truth|, which a few wild errors do not move.

    >>> median_absolute_deviation([1, 2, 3], [2, 3, 1000])
    1.0
    """
    return float(np.median(np.abs(np.subtract(*_paired(truth, predicted)))))


def correlation(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Pearson's. It is 0 if either side is constant."""
    truth, predicted = _paired(truth, predicted)
    if not (np.ptp(truth) and np.ptp(predicted)):
        return 0.0
    first, second = ((side - side.mean()) / np.ptp(side) for side in (truth, predicted))
    return float(np.clip(first @ second / np.sqrt((first @ first) * (second @ second)), -1, 1))


def rank_correlation(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Spearman's: the correlation of the ranks, with equal values sharing the mean of theirs."""
    return correlation(*map(_ranks, _paired(truth, predicted)))


def _ranks(values: Floats) -> Floats:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])


def _paired(truth: ArrayLike, predicted: ArrayLike) -> tuple[Floats, Floats]:
    sides = [np.asarray(side, np.float64) for side in (truth, predicted)]
    first, second = (side[:, 0] if side.shape[1:] == (1,) else side for side in sides)
    require(
        first.ndim == 1 and first.shape == second.shape and len(first),
        f"expected a prediction for each of 1 or more values, got shapes {second.shape} and {first.shape}",
    )
    require(np.isfinite(first).all() and np.isfinite(second).all(), "a value is NaN or inf; drop that sample")
    return first, second
