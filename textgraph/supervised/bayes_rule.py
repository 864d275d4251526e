"""What every kind of Naive Bayes shares: log p(class) + Σ log p(feature | class), and sums by class."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import sparse

from textgraph.core.arrays import (
    Flags,
    Floats,
    Matrix,
    MatrixLike,
    as_sample_weights,
    entries,
    offsets_of,
    with_entries,
)
from textgraph.core.row_blocks import row_blocks
from textgraph.supervised.classifier import Classifier, Targets

# Log-odds that are finite, but whose probability rounds to exactly 0 or 1.
_CERTAIN = 750.0


@dataclass(eq=False)
class NaiveBayes(Classifier):
    """With several labels, each label and its absence are two classes: the labels first, then absences.

    A variant supplies `_fit`, `_tabulate`, which works out once what scoring needs, and `_log_likelihood`.
    """

    def fit_unlabelled(self, X: MatrixLike, sample_weight: ArrayLike | None = None) -> Self:
        """Take all rows as one class, so that `score_samples` can find the unusual ones."""
        matrix = self._training_matrix(X)
        weights = as_sample_weights(sample_weight, matrix.shape[0])
        targets = Targets(np.zeros(1, int), np.ones((len(weights), 1), np.bool_), False, weights)
        self._fit(matrix, targets)
        self._remember(matrix, targets)
        return self

    def score_samples(self, X: MatrixLike) -> Floats:
        """log p(row), which is low for an outlier. With several labels, the mean over the labels' models."""
        joint = self._joint(self._checked(X))
        if self.multi_label_:
            total = self.class_count_.sum() / len(self.classes_)
            return np.asarray(np.logaddexp(*np.hsplit(joint, 2)).mean(axis=1) - np.log(total))
        return np.asarray(np.logaddexp.reduce(joint, axis=1) - np.log(self.class_count_.sum()))

    def _tabulate(self) -> Any:
        raise NotImplementedError

    def _log_likelihood(self, matrix: Matrix, tables: Any) -> Floats:
        raise NotImplementedError

    @cached_property
    def _memo(self) -> dict[str, Any]:
        return {}

    def _tables(self) -> Any:
        """Smoothing may be changed after `fit`, so the tables are kept with the settings that made them."""
        settings = repr(self.get_params())
        if (tables := self._memo.get(settings)) is None:
            self._memo.clear()
            tables = self._memo[settings] = self._tabulate()
        return tables

    def _count_classes(self, targets: Targets, earlier: Floats | float = 0.0) -> None:
        self.class_count_: Floats = earlier + class_counts(targets)
        self._memo.clear()

    def _joint(self, matrix: Matrix) -> Floats:
        tables = self._tables()
        parts = [self._log_likelihood(block, tables) for _, block in row_blocks(matrix)]
        joint = parts[0] if len(parts) == 1 else np.concatenate(parts)
        with np.errstate(divide="ignore"):
            joint += np.log(self.class_count_)
        return joint

    def _scores(self, matrix: Matrix) -> Floats:
        joint, empty = self._joint(matrix), self.class_count_ == 0
        if self.multi_label_:
            odds: Floats = np.subtract(*np.hsplit(joint, 2))
            return np.nan_to_num(odds, posinf=_CERTAIN, neginf=-_CERTAIN) if empty.any() else odds
        if empty.any():
            joint[:, empty] = joint[:, ~empty].min(axis=1, keepdims=True) - _CERTAIN
        return joint


def class_counts(targets: Targets) -> Floats:
    if targets.multi_label:
        return targets.sample_weight @ _memberships(targets)
    samples, classes = targets.members.shape
    owners = np.flatnonzero(targets.members) - np.arange(0, samples * classes, classes)
    return np.bincount(owners, targets.sample_weight, classes).astype(np.float64)


def class_sums(
    matrix: Matrix, targets: Targets, terms: Callable[[Matrix], list[Matrix]] = lambda rows: [rows]
) -> list[Floats]:
    """The weighted sum of each class's rows, in float64, for each of the matrices that `terms` makes."""
    if not isinstance(matrix, np.ndarray):
        return [_sparse_sums(term, targets) for term in terms(matrix)]
    members, sums = _memberships(targets), list[Floats]()
    for rows, block in row_blocks(matrix):
        weights = members[rows].T * targets.sample_weight[rows]
        for place, term in enumerate(terms(block)):
            if place < len(sums):
                sums[place] += weights @ term
            else:
                sums.append(weights @ term)
    return sums


def without_gaps(matrix: Matrix) -> tuple[Matrix, Matrix | None]:
    """The matrix with 0 for NaN and, if there were any, a 0/1 matrix of their places."""
    values = entries(matrix)
    if not (gaps := np.isnan(values)).any():
        return matrix, None
    return with_entries(matrix, np.where(gaps, 0, values)), with_entries(matrix, gaps.astype(np.float64))


def _memberships(targets: Targets) -> Flags:
    return np.hstack([targets.members, ~targets.members]) if targets.multi_label else targets.members


def _sparse_sums(matrix: Any, targets: Targets) -> Floats:
    # Laid end to end, a class's rows are one row with repeated columns, which `toarray` adds up.
    classes, rows = np.nonzero(targets.members.T)
    picked, weights = matrix[rows], targets.sample_weight[rows]
    values = picked.data.astype(np.float64, copy=False)
    if (weights != 1).any():
        values *= weights.repeat(np.diff(picked.indptr))
    count = len(targets.classes)
    starts = picked.indptr[offsets_of(np.bincount(classes, minlength=count))]
    merged = sparse.csr_array((values, picked.indices, starts), shape=(count, matrix.shape[1]))
    if not targets.multi_label:
        return merged.toarray()
    sums = np.empty((2 * count, matrix.shape[1]))
    merged.toarray(out=sums[:count])
    np.subtract(targets.sample_weight @ matrix, sums[:count], out=sums[count:])
    if entries(matrix).min(initial=0) >= 0:
        # Rounding must not leave a count below zero.
        np.maximum(sums[count:], 0, out=sums[count:])
    return sums
