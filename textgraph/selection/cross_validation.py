"""Trying a classifier on samples that it was not trained on."""

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Floats, MatrixLike, as_training_matrix, dense
from textgraph.core.errors import require
from textgraph.evaluation.splits import stratified_folds
from textgraph.supervised.classifier import Classifier


def cross_validate(
    classifier: Classifier, X: MatrixLike, y: ArrayLike, folds: int = 5, seed: int = 0
) -> Floats:
    """The accuracy on each of the stratified folds."""
    matrix, labels = as_training_matrix(X, classifier.takes_gaps), dense(y)
    samples = matrix.shape[0]
    require(labels.shape[:1] == (samples,), f"there are {samples} samples, but y has shape {labels.shape}")
    splits = stratified_folds(labels, folds, seed)
    require(splits, "cross-validation needs a class with two samples")
    return np.array(
        [
            classifier.clone().fit(matrix[train], labels[train]).score(matrix[test], labels[test])
            for train, test in splits
        ]
    )
