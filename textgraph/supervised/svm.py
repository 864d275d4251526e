"""The linear support vector machine: minimises ½(‖w‖² + b²) + C Σ loss(margin), each class against the rest.

As in LIBLINEAR, the bias is the weight of a constant feature, and so is penalised with the others.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix
from textgraph.core.errors import require_choice
from textgraph.supervised.classifier import Targets
from textgraph.supervised.linear import LinearClassifier
from textgraph.supervised.losses import Hinge, SquaredHinge

# Cross-validation on text calibrates scores with factors from about 3 to 7.
LOG_ODDS_A_UNIT_OF_SCORE = 4.5


@dataclass(eq=False)
class LinearSVM(LinearClassifier):
    """The widest channel between each class and the rest, less `C` times the cost of samples inside it.

    After `fit`, `support_` numbers the training rows that hold up a boundary, `support_vectors(X)` picks
    them out, and `margin_` is the distance from each boundary to the edge of its channel. `predict_proba`
    ranks well, but is not calibrated.

    >>> svm = LinearSVM(C=100, loss="hinge").fit([[-5], [-2], [2], [7]], [0, 0, 1, 1])
    >>> svm.support_.tolist(), svm.margin_.round(1).tolist()
    ([1, 2], [2.0])
    """

    tol: float = 1e-4
    loss: Literal["squared-hinge", "hinge"] = "squared-hinge"

    @property
    def margin_(self) -> Floats:
        with np.errstate(divide="ignore"):
            return 1 / np.linalg.vector_norm(self.weights_, axis=0)

    def support_vectors(self, X: Matrix) -> Matrix:
        """The support vectors, given the training matrix, of which the model keeps no copy."""
        return self._checked(X)[self.support_]

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_choice("loss", self.loss, ("squared-hinge", "hinge"))
        solution = self._minimise(matrix, targets, Hinge if self.loss == "hinge" else SquaredHinge)
        self.support_: Integers = np.flatnonzero(solution.supports)

    def _logits(self, scores: Floats) -> Floats:
        return super()._logits(LOG_ODDS_A_UNIT_OF_SCORE * scores)
