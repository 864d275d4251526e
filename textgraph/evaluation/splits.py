"""Splits that keep each class's share of the samples."""

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Integers
from textgraph.core.errors import require, require_not_negative

type Split = tuple[Integers, Integers]


def _strata(y: ArrayLike) -> Integers:
    """A number for each sample's class; with several labels, for its rarest."""
    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] > 1:
        return np.asarray(np.where(labels, labels.sum(axis=0), len(labels) + 1).argmin(axis=1))
    return np.asarray(np.unique_inverse(labels.ravel()).inverse_indices, np.int64)


def _dealing_order(y: ArrayLike, seed: int) -> Integers:
    """The samples, shuffled within each class. A class's only sample is left out: it is needed to learn."""
    require_not_negative(seed=seed)
    strata = _strata(y)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(np.bincount(strata)[strata] > 1))
    return np.asarray(shuffled[np.argsort(strata[shuffled], kind="stable")])


def _holding_out(test: Integers, samples: int) -> Split:
    return np.setdiff1d(np.arange(samples), test, assume_unique=True), np.sort(test)


def stratified_split(y: ArrayLike, test_share: float = 0.2, seed: int = 0) -> Split:
    """The rows to train on, and the rows to test on."""
    require(0 < test_share < 1, f"test_share is {test_share}; it must be between 0 and 1")
    order = _dealing_order(y, seed)
    owed = np.floor(np.arange(len(order) + 1) * test_share + 0.5)
    return _holding_out(order[np.diff(owed) > 0], np.shape(y)[0])


def stratified_folds(y: ArrayLike, folds: int = 5, seed: int = 0) -> list[Split]:
    """Up to `folds` splits, whose test rows do not overlap and whose training rows hold every class."""
    require(folds > 1, f"folds is {folds}; it must be 2 or more")
    order = _dealing_order(y, seed)
    return [_holding_out(order[fold::folds], np.shape(y)[0]) for fold in range(min(folds, len(order)))]
