"""What every classifier shares: reading labels, and turning scores into predictions."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import ClassifierTags, Tags

from textgraph.core.arrays import (
    Array,
    Flags,
    Floats,
    Matrix,
    MatrixLike,
    as_sample_weights,
    dense,
    probabilities,
)
from textgraph.core.errors import InputError, require
from textgraph.core.estimator import MatrixEstimator

type ClassWeight = Literal["balanced"] | dict[Any, float] | None


@dataclass(frozen=True)
class Targets:
    """`members[i, k]` says whether sample `i` is in `classes[k]`."""

    classes: Array
    members: Flags
    multi_label: bool
    sample_weight: Floats

    @classmethod
    def of(cls, y: Any, samples: int, sample_weight: ArrayLike | None, classes: Array | None = None) -> Self:
        """`y` is a label for each sample, or a 0/1 matrix with a column for each label."""
        require(y is not None, "this classifier requires y to be passed, but the target y is None")
        labels = dense(y)
        labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
        require(
            labels.shape[:1] == (samples,), f"there are {samples} samples, but y has shape {labels.shape}"
        )
        weights = as_sample_weights(sample_weight, samples)
        if labels.ndim > 1:
            require(labels.ndim == 2 and np.isin(labels, (0, 1)).all(), "a label matrix holds only 0 and 1")
            return cls(np.arange(labels.shape[1]), labels.astype(np.bool_), True, weights)
        if labels.dtype.kind == "f":
            whole = np.isfinite(labels).all() and (labels == labels.round()).all()
            require(whole, "Unknown label type: y is continuous, and a classifier needs classes")
        classes = np.unique(labels if classes is None else classes)
        require(len(classes) > 1, f"there is only one class ({classes[0]}); at least two are needed")
        members = labels[:, None] == classes
        if len(strangers := labels[~members.any(axis=1)]):
            raise InputError(f"the label {strangers[0]} is not among the classes")
        return cls(classes, members, False, weights)

    def sides(self) -> Flags:
        """`members`, as yes-or-no problems: one for each class, but only one in all for two classes."""
        return self.members[:, 1:] if len(self.classes) == 2 and not self.multi_label else self.members

    def weights(self, class_weight: ClassWeight) -> Floats:
        """Each sample's weight times its class's: one column, or with several labels one for each."""
        weights = self.sample_weight[:, None]
        if class_weight is None:
            return weights
        totals, everything = self.sample_weight @ self.members, self.sample_weight.sum()
        if isinstance(class_weight, dict):
            names = self.classes.tolist()
            require(
                set(class_weight) <= set(names) or set(names) <= set(class_weight),
                f"class_weight names {list(class_weight)}, but the classes are {names}",
            )
            inside, outside = np.array([class_weight.get(name, 1.0) for name in names]), np.ones(len(names))
            require(np.isfinite(inside).all() and inside.min() >= 0, "class weights must be 0 or more")
        else:
            require(class_weight == "balanced", 'class_weight must be None, "balanced" or a dict')
            share = everything / (2 if self.multi_label else len(self.classes))
            inside, outside = (share / np.where(side > 0, side, 1) for side in (totals, everything - totals))
        if self.multi_label:
            return weights * np.where(self.members, inside, outside)
        return weights * inside[self.members.argmax(axis=1), None]  # type: ignore[no-any-return]


@dataclass(eq=False)
class Classifier(MatrixEstimator):
    """A variant supplies `_fit` and `_scores`, and `_logits` unless its scores are log-odds already."""

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from a label for each row of `X`, or from a 0/1 matrix with a column for each label."""
        matrix = self._training_matrix(X)
        targets = Targets.of(y, matrix.shape[0], sample_weight)
        self._fit(matrix, targets)
        self._remember(matrix, targets)
        return self

    def logits(self, X: MatrixLike) -> Floats:
        """A column for each class: log-probabilities up to a constant, or with several labels log-odds."""
        return self._logits(self._scores(self._checked(X)))

    def predict_proba(self, X: MatrixLike) -> Floats:
        return probabilities(self.logits(X), self.multi_label_)

    def predict(self, X: MatrixLike) -> Array:
        logits = self.logits(X)
        return (logits > 0).astype(int) if self.multi_label_ else self.classes_[logits.argmax(axis=1)]

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of samples whose labels are all right."""
        predicted = self.predict(X)
        right = (predicted == dense(y).reshape(predicted.shape)).reshape(len(predicted), -1).all(axis=1)
        return float(np.average(right, weights=None if sample_weight is None else np.asarray(sample_weight)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.target_tags.required = "classifier", True
        tags.classifier_tags = ClassifierTags(multi_label=True)
        return tags

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        raise NotImplementedError

    def _scores(self, matrix: Matrix) -> Floats:
        raise NotImplementedError

    def _logits(self, scores: Floats) -> Floats:
        return scores

    def _remember(self, matrix: Matrix, targets: Targets) -> None:
        self.classes_: Array = targets.classes
        self.multi_label_: bool = targets.multi_label
        self.n_features_in_ = matrix.shape[1]
