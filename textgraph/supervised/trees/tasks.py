"""What turns an estimator of trees, one or many, into a classifier or a regressor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from textgraph.core.arrays import Array, Floats, Matrix, MatrixLike
from textgraph.core.errors import require, require_choice, require_sound
from textgraph.supervised.classifier import Classifier, ClassWeight, Targets
from textgraph.supervised.regressor import Regressor
from textgraph.supervised.trees.growth import TreeEstimator
from textgraph.supervised.trees.trees import Trees
from textgraph.supervised.trees.workspace import ENTROPY, GAIN_RATIO, VARIANCE, Answers

_CRITERIA = {"gini": VARIANCE, "entropy": ENTROPY, "gain-ratio": GAIN_RATIO}
# Added to every share, so that a class with no vote has a finite logit.
_FLOOR = 1e-3


@dataclass(eq=False, kw_only=True)
class TreeModel(TreeEstimator):
    """A variant supplies `_learn`, which sets `trees_`. `truth` has a row of targets for each sample."""

    def _learn(self, matrix: Matrix, truth: Array, answers: Answers, weights: Floats, criterion: int) -> None:
        raise NotImplementedError

    def _means(self, matrix: Matrix, width: int) -> Floats:
        self.trees_: Trees
        require_sound(self.trees_.width <= width)
        means: Floats = self.trees_.sums(matrix, self.threads)
        means /= len(self.trees_.sizes)
        return means


@dataclass(eq=False, kw_only=True)
class TreeClassifier(TreeModel, Classifier):
    criterion: Literal["gini", "entropy", "gain-ratio"] = "gini"
    class_weight: ClassWeight = None

    def predict_proba(self, X: MatrixLike) -> Floats:
        """The classes' shares of the leaf, averaged over the trees. Unlike `logits`, they can be 0."""
        return self._means(self._checked(X), len(self.classes_))

    def predict(self, X: MatrixLike) -> Array:
        shares = self.predict_proba(X)
        return (shares > 0.5).astype(int) if self.multi_label_ else self.classes_[shares.argmax(axis=1)]

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_choice("criterion", self.criterion, tuple(_CRITERIA))
        answers = Answers.of_classes(targets.members, targets.multi_label)
        self._learn(matrix, targets.members, answers, self._weights(targets), _CRITERIA[self.criterion])

    def _weights(self, targets: Targets) -> Floats:
        """All the labels share each split, so a sample has one weight: the mean of its labels'."""
        weights: Floats = targets.weights(self.class_weight).mean(axis=1)
        require(weights.any(), "class_weight leaves every sample with a weight of zero")
        return weights

    def _scores(self, matrix: Matrix) -> Floats:
        shares = self._means(matrix, len(self.classes_))
        return np.log((shares + _FLOOR) / (1 - shares + _FLOOR if self.multi_label_ else 1))


@dataclass(eq=False, kw_only=True)
class TreeRegressor(TreeModel, Regressor):
    def _fit(self, matrix: Matrix, values: Floats, sample_weight: Floats) -> None:
        self._learn(matrix, values[:, None], Answers.of_values(values), sample_weight.copy(), VARIANCE)

    def _predict(self, matrix: Matrix) -> Floats:
        return self._means(matrix, 1)[:, 0]
