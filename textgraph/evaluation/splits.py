"""Splits that keep each class's share of the samples."""

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Array, Integers
from textgraph.core.errors import require, require_not_negative

type Split = tuple[Integers, Integers]


def _several(labels: Array) -> bool:
    return labels.ndim == 2 and labels.shape[1] > 1


def _strata(y: ArrayLike) -> Integers:
    """A number for each sample's class; with several labels, for its rarest."""
    labels = np.asarray(y)
    if _several(labels):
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


def stratified_folds(
    y: ArrayLike, folds: int = 5, seed: int = 0, groups: ArrayLike | None = None
) -> list[Split]:
    """Up to `folds` splits, whose test rows do not overlap and whose training rows hold every class.

    Samples with the same number in `groups` are never on different sides of a split.
    """
    require(folds > 1, f"folds is {folds}; it must be 2 or more")
    labels = np.asarray(y)
    distinct = np.unique_all(np.arange(len(labels)) if groups is None else np.asarray(groups))
    require(len(distinct.inverse_indices) == len(labels), "there must be a group for each sample")
    order = _dealing_order(labels[distinct.indices], seed)
    dealt = np.full(len(distinct.values), -1)
    dealt[order] = np.arange(len(order)) % folds
    fold_of = dealt[distinct.inverse_indices]
    # A group or a sample can span classes, and so leave all of one in a single fold.
    samples, classes = np.nonzero(labels) if _several(labels) else (np.arange(len(labels)), _strata(labels))
    totals = np.bincount(classes)
    for fold in range(min(folds, len(order))):
        held = np.bincount(classes[fold_of[samples] == fold], minlength=len(totals))
        dealt[distinct.inverse_indices[samples[(held == totals)[classes]]]] = -1
    fold_of = dealt[distinct.inverse_indices]
    tests = (np.flatnonzero(fold_of == fold) for fold in np.unique(dealt[dealt >= 0]))
    return [_holding_out(test, len(labels)) for test in tests]
