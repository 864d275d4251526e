"""Naive Bayes, in log space: log p(class) + Σ log p(feature | class)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import sparse
lazy from sklearn.utils import Tags

from textgraph.core.arrays import (
    Floats,
    Matrix,
    MatrixLike,
    as_training_matrix,
    canonical,
    dense,
    entries,
    in_float64,
    squared,
)
from textgraph.core.errors import require, require_positive
from textgraph.supervised.classifier import Classifier, Targets


@dataclass(eq=False)
class _NaiveBayes(Classifier):
    """With several labels, each label and its absence are two classes: the labels first, then absences."""

    def _log_likelihood(self, matrix: Matrix) -> Floats:
        raise NotImplementedError

    def _scores(self, matrix: Matrix) -> Floats:
        self.class_count_: Floats
        with np.errstate(divide="ignore"):
            joint: Floats = self._log_likelihood(matrix) + np.log(self.class_count_)
        return np.subtract(*np.hsplit(joint, 2)) if self.multi_label_ else joint


def _class_sums(matrix: Matrix, targets: Targets) -> Floats:
    """The weighted sum of each class's rows."""
    membership = sparse.csr_array(targets.members.T * targets.sample_weight)
    sums = dense(membership @ matrix)
    if targets.multi_label:
        return np.vstack([sums, targets.sample_weight @ matrix - sums])
    return sums


def _class_counts(targets: Targets) -> Floats:
    return _class_sums(np.ones((len(targets.members), 1)), targets)[:, 0].clip(min=0)


@dataclass(eq=False)
class MultinomialNaiveBayes(_NaiveBayes):
    """For counts: p(feature | class) = (count + alpha) / (the class's total + alpha × outcomes).

    The outcomes are the features and, with `reserve_unseen`, one more that has not been seen yet:

    >>> red_and_green = [[5, 3], [1, 1]]
    >>> model = MultinomialNaiveBayes(reserve_unseen=True).fit(red_and_green, ["urn", "other"])
    >>> round(float(1 / np.exp(model.unseen_log_prob_[1])))
    11
    """

    alpha: float = 1.0
    reserve_unseen: bool = False

    def partial_fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add samples to what was learned. The first call names all `classes`, unless `y` has them all."""
        if self.__sklearn_is_fitted__():
            matrix = self._checked(X)
            targets = Targets.of(y, matrix.shape[0], sample_weight, self.classes_)
            same = targets.multi_label == self.multi_label_ and len(targets.classes) == len(self.classes_)
            require(same, "y does not have the shape that it had at first")
            self._add(matrix, targets, self.class_count_, self.feature_count_)
        else:
            matrix = as_training_matrix(X)
            targets = Targets.of(
                y, matrix.shape[0], sample_weight, None if classes is None else np.asarray(classes)
            )
            self._fit(matrix, targets)
            self._remember(matrix, targets)
        return self

    @property
    def unseen_log_prob_(self) -> Floats:
        """For each class, the log-probability of an outcome that it has never shown."""
        outcomes = self.feature_count_.shape[1] + self.reserve_unseen
        return np.log(self.alpha / (self.feature_count_.sum(axis=1) + self.alpha * outcomes))  # type: ignore[no-any-return]

    @property
    def feature_log_prob_(self) -> Floats:
        return np.log1p(self.feature_count_ / self.alpha) + self.unseen_log_prob_[:, None]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = True
        return tags

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        self._add(matrix, targets, 0.0, 0.0)

    def _add(
        self, matrix: Matrix, targets: Targets, classes: Floats | float, features: Floats | float
    ) -> None:
        require_positive(alpha=self.alpha)
        require(
            entries(matrix).min(initial=0) >= 0,
            "Negative values in data: multinomial Naive Bayes needs counts; use GaussianNaiveBayes",
        )
        self.class_count_ = classes + _class_counts(targets)
        self.feature_count_: Floats = features + _class_sums(matrix, targets).clip(min=0)

    def _log_likelihood(self, matrix: Matrix) -> Floats:
        return matrix @ self.feature_log_prob_.T


@dataclass(eq=False)
class GaussianNaiveBayes(_NaiveBayes):
    """For measurements, such as embeddings: each feature is normal within each class.

    `var_smoothing` times the largest variance of any feature is added to every variance.
    """

    var_smoothing: float = 1e-9

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_positive(var_smoothing=self.var_smoothing)
        # Variances come from sums of squares, which lose their digits unless the data lie around zero.
        shift = isinstance(matrix, np.ndarray)
        self.centre_: Floats = matrix.mean(axis=0, dtype=np.float64) if shift else np.zeros(matrix.shape[1])
        centred = self._centred(matrix)
        squares = squared(centred)
        self.class_count_ = _class_counts(targets)
        counts = np.where(self.class_count_ > 0, self.class_count_, 1)[:, None]
        means = _class_sums(centred, targets) / counts
        shares = targets.sample_weight / targets.sample_weight.sum()
        widest = (shares @ squares - (shares @ centred) ** 2).max()
        spread = (_class_sums(squares, targets) / counts - means**2).clip(min=0)
        self.theta_: Floats = means + self.centre_
        self.var_: Floats = spread + self.var_smoothing * (widest if widest > 0 else 1)

    def _centred(self, matrix: Matrix) -> Matrix:
        if isinstance(matrix, np.ndarray) or self.centre_.any():
            return np.asarray(matrix - self.centre_)
        return in_float64(canonical(matrix))

    def _log_likelihood(self, matrix: Matrix) -> Floats:
        centred, means = self._centred(matrix), self.theta_ - self.centre_
        constant = (np.log(2 * np.pi * self.var_) + means**2 / self.var_).sum(axis=1)
        return centred @ (means / self.var_).T - (squared(centred) @ (1 / self.var_).T + constant) / 2
