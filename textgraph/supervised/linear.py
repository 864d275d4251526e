"""What logistic regression and the SVM share: a score w·x + b for each class."""

import warnings
from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, MatrixLike, in_float64
from textgraph.core.errors import ConvergenceWarning, require_not_negative, require_positive
from textgraph.supervised.classifier import Classifier, ClassWeight, Targets
from textgraph.supervised.losses import Hinge, Loss
from textgraph.supervised.newton import NARROW, solve_newton
from textgraph.supervised.solution import Solution
lazy from textgraph.supervised.dual_descent import solve_dual


@dataclass(eq=False)
class LinearClassifier(Classifier):
    """`C` weighs the loss against ½‖w‖². Fitting ends within a share `tol` of the least objective."""

    C: float = 1.0
    class_weight: ClassWeight = None
    tol: float = 1e-6
    max_iter: int = 1000
    seed: int = 0
    threads: int | None = None

    @property
    def coef_(self) -> Floats:
        """A row of weights for each class; for two classes, one row in favour of the second."""
        return self.weights_.T

    def decision_function(self, X: MatrixLike) -> Floats:
        scores = self._scores(self._checked(X))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def _scores(self, matrix: Matrix) -> Floats:
        return matrix @ self.weights_ + self.intercept_

    def _logits(self, scores: Floats) -> Floats:
        return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores

    def _solve(self, matrix: Matrix, loss: Loss) -> Solution:
        # Coordinate descent is quick when rows have little in common; Newton's method does not mind.
        if isinstance(loss, Hinge) or (not isinstance(matrix, np.ndarray) and matrix.shape[1] > NARROW):
            rows = sparse.csr_array(matrix)
            if isinstance(loss, Hinge):
                # At the hinge's corner, float32's rounding of a margin, times C, can exceed the tolerance.
                rows = in_float64(rows)
            return solve_dual(rows, loss, self.tol, self.max_iter, self.seed, self.threads)
        return solve_newton(matrix, loss, self.tol, self.max_iter)

    def _minimise(self, matrix: Matrix, targets: Targets, loss: type[Loss]) -> Solution:
        require_positive(C=self.C, tol=self.tol, max_iter=self.max_iter)
        require_not_negative(seed=self.seed)
        solution = self._solve(matrix, loss(targets.sides(), self.C * targets.weights(self.class_weight)))
        if not solution.converged:
            warnings.warn(
                f"{type(self).__name__} stopped after {solution.iterations} iterations, short of the best "
                "fit; scaled features, such as tf-idf, converge sooner",
                ConvergenceWarning,
                stacklevel=4,
            )
        self.weights_: Floats = np.ascontiguousarray(solution.weights, matrix.dtype)
        self.intercept_: Floats = solution.bias.astype(np.float64)
        self.n_iter_: int = solution.iterations
        return solution
