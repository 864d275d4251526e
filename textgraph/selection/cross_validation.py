"""Trying a classifier on samples that it was not trained on."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Array, Floats, Integers, Matrix, MatrixLike, as_training_matrix, dense
from textgraph.core.errors import ConvergenceWarning, require
from textgraph.evaluation.splits import Split, stratified_folds
from textgraph.supervised.classifier import Classifier


def cross_validate(
    classifier: Classifier, X: MatrixLike, y: ArrayLike, folds: int = 5, seed: int = 0
) -> Floats:
    """The accuracy on each of the stratified folds."""
    matrix, labels = _paired(X, y)
    splits = stratified_folds(labels, folds, seed)
    require(splits, "cross-validation needs a class with two samples")
    return np.array(
        [
            classifier.clone().fit(matrix[train], labels[train]).score(matrix[test], labels[test])
            for train, test in splits
        ]
    )


def held_out_logits(
    classifier: Classifier, X: MatrixLike, y: ArrayLike, splits: list[Split]
) -> tuple[Integers, Floats]:
    """The rows that the splits hold out, and each one's logits from the fit that did not see it."""
    matrix, labels = _paired(X, y)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        logits = [
            classifier.clone().fit(matrix[train], labels[train]).logits(matrix[test])
            for train, test in splits
        ]
    return np.concatenate([test for _, test in splits]), np.concatenate(logits)


def _paired(X: MatrixLike, y: ArrayLike) -> tuple[Matrix, Array]:
    matrix, labels = as_training_matrix(X), dense(y)
    samples = matrix.shape[0]
    require(labels.shape[:1] == (samples,), f"there are {samples} samples, but y has shape {labels.shape}")
    return matrix, labels
