"""Logistic regression: minimises ½‖w‖² + C Σ −log p(label | x). The bias is not penalised."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from textgraph.core.arrays import Floats, Matrix
from textgraph.core.errors import require_choice, require_positive
from textgraph.supervised.classifier import Targets
from textgraph.supervised.gradient_descent import solve_by_gradient
from textgraph.supervised.linear import LinearClassifier
from textgraph.supervised.losses import Logistic, Loss, Softmax
from textgraph.supervised.solution import Solution


@dataclass(eq=False)
class LogisticRegression(LinearClassifier):
    """Two classes, several through a softmax or one against the rest, or several labels a sample.

    The `auto` solver is dual coordinate descent for wide sparse data and Newton's method for the rest.
    `gradient-descent` moves `learning_rate` times the gradient of the mean loss; by default that is a
    rate at which it cannot diverge.

    >>> LogisticRegression().fit([[0], [1], [4], [5]], ["low", "low", "high", "high"]).predict([[6]]).tolist()
    ['high']
    """

    multi_class: Literal["softmax", "one-vs-rest"] = "softmax"
    solver: Literal["auto", "gradient-descent"] = "auto"
    learning_rate: float | None = None

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_choice("multi_class", self.multi_class, ("softmax", "one-vs-rest"))
        require_choice("solver", self.solver, ("auto", "gradient-descent"))
        softmax = self.multi_class == "softmax" and len(targets.classes) > 2 and not targets.multi_label
        self._minimise(matrix, targets, Softmax if softmax else Logistic)

    def _solve(self, matrix: Matrix, loss: Loss) -> Solution:
        if self.solver == "auto":
            return super()._solve(matrix, loss)
        if self.learning_rate is not None:
            require_positive(learning_rate=self.learning_rate)
        return solve_by_gradient(matrix, loss, self.learning_rate, self.tol, self.max_iter)

    def _logits(self, scores: Floats) -> Floats:
        if self.multi_class == "one-vs-rest" and scores.shape[1] > 1 and not self.multi_label_:
            return -np.logaddexp(0, -scores)
        return super()._logits(scores)
