"""Linear models on dense or narrow data, by Newton's method with conjugate gradients.

The Hessian is formed only if it is small (Lin, Weng and Keerthi 2008). Separate problems, such as each class
against the rest, are solved side by side, each with its own step sizes. The bias is the last row of weights.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from textgraph.core.arrays import Flags, Floats, Matrix, dense, in_float64, squared
from textgraph.core.progress import stage
from textgraph.supervised.losses import Derivatives, Loss
from textgraph.supervised.solution import Solution, require_finite

# Up to this many features, decomposing XᵀX once costs less than the iterations that it saves.
NARROW = 500

# In so small a problem, numpy's overhead on each iteration costs more than each column's whole Hessian.
_WORK_FOR_HESSIANS, _FEW = 2_000_000, 50

_RESIDUAL_SHARE = 0.01
_MOST_CONJUGATE_STEPS = 250
_SUFFICIENT_DECREASE = 0.01
_MOST_HALVINGS = 40
# Up to this condition number of XᵀX, a product in float32 is far more exact than a step needs to be.
_SINGLE_PRECISION_CONDITION = 1e5


def solve_newton(matrix: Matrix, loss: Loss, tol: float, max_iter: int) -> Solution:
    """Stop when no objective can be lowered by more than `tol` of its value."""
    with stage("Fitting") as advance, np.errstate(over="ignore", invalid="ignore"):
        newton = _Newton(matrix, loss)
        iterations, converged = 0, False
        while iterations < max_iter and not converged:
            iterations, converged = iterations + 1, not newton.improve(tol).any()
            advance(1)
    supports = newton.loss.derivatives(newton.scores).slope.any(axis=1)
    return Solution(newton.weights[:-1], newton.weights[-1], supports, iterations, converged)


class _Newton:
    def __init__(self, matrix: Matrix, loss: Loss) -> None:
        if isinstance(matrix, np.ndarray):
            # numpy is slow along short rows, so everything that has a column for each class lies by columns.
            loss = replace(loss, members=np.asfortranarray(loss.members), costs=np.asfortranarray(loss.costs))
        self.matrix, self.loss = in_float64(matrix), loss
        self.weights = np.zeros((matrix.shape[1] + 1, loss.members.shape[1]))
        self.weights[-1] = loss.first_biases()
        self.scores = np.zeros_like(loss.members, np.float64) + self.weights[-1]
        self.ridge = np.append(np.ones(matrix.shape[1]), loss.penalises_bias)[:, None]
        self.objective = self._objective(self.weights, self.scores)
        self.rows, self.axes, self.for_curvature = None, None, self.matrix
        if self.scores.size * len(self.weights) ** 2 <= _WORK_FOR_HESSIANS and len(self.weights) <= _FEW:
            self.rows = np.column_stack([dense(self.matrix), np.ones(matrix.shape[0])])
            require_finite(np.square(self.rows).sum(axis=0))
        elif matrix.shape[1] <= NARROW:
            sums = np.append(np.ones(matrix.shape[0]) @ self.matrix, matrix.shape[0])
            gram = np.block([[dense(self.matrix.T @ self.matrix), sums[:-1, None]], [sums]])
            require_finite(gram)
            self.spread, self.axes = np.linalg.eigh(gram)
            if self.spread[-1] < _SINGLE_PRECISION_CONDITION * self.spread[0]:
                self.for_curvature = matrix
        else:
            self.spread = np.append(squared(self.matrix).sum(axis=0), matrix.shape[0])
            require_finite(self.spread)

    def improve(self, tol: float) -> Flags:
        """Take one step, and say which problems are still unsettled."""
        derivatives = self.loss.derivatives(self.scores)
        gradient = self.ridge * self.weights + _pull(self.matrix, derivatives.slope)
        allowed = 2 * tol * (self.objective + tol)
        if self.loss.penalises_bias:
            # The squared hinge's curvature jumps, so a step can promise little far from the end. But with
            # every weight penalised, half the gradient's squared length bounds what is left to gain.
            unsettled = self._dot(gradient, gradient) > allowed
            step = self._conjugate_gradients(gradient * unsettled, derivatives, np.zeros_like(allowed))
        else:
            step = self._conjugate_gradients(gradient, derivatives, tol * self.objective)
            unsettled = -self._dot(gradient, step) > allowed
        return unsettled & self._line_search(step, -self._dot(gradient, step))

    def _dot(self, first: Floats, second: Floats) -> Floats:
        return self.loss.pool(np.einsum("ik,ik->k", first, second))

    def _objective(self, weights: Floats, scores: Floats) -> Floats:
        return self._dot(self.ridge * weights, weights) / 2 + self.loss.value(scores)

    def _preconditioner(self, curvature: Floats) -> Callable[[Floats], Floats]:
        if self.rows is not None:
            hessians = (self.rows.T * curvature.T[:, None]) @ self.rows
            # The ridge grows where rounding would drown it.
            np.einsum("kii->ki", hessians)[:] += 1 + 1e-12 * np.einsum("kii->ki", hessians)
            inverses = np.linalg.inv(hessians)
            return lambda residual: np.matvec(inverses, residual.T).T
        # The Hessian that a column would have if all its samples curved alike.
        scale, axes = 1 + np.outer(np.abs(self.spread), curvature.mean(axis=0)), self.axes
        return lambda residual: residual / scale if axes is None else axes @ (axes.T @ residual / scale)

    def _conjugate_gradients(self, gradient: Floats, derivatives: Derivatives, negligible: Floats) -> Floats:
        precondition = self._preconditioner(derivatives.curvature)
        step, residual = np.zeros_like(gradient), -gradient
        direction = precondition(residual)
        size = self._dot(residual, direction)
        enough = _RESIDUAL_SHARE * np.maximum(size, negligible)
        for _ in range(_MOST_CONJUGATE_STEPS):
            require_finite(size)
            if not (active := size > enough).any():
                break
            change = _push(self.for_curvature, direction)
            curved = self.ridge * direction + _pull(self.for_curvature, derivatives.curve(change))
            bend = self._dot(curved, direction)
            length = np.divide(size, bend, out=np.zeros_like(size), where=active & (bend > 0))
            step += length * direction
            residual -= length * curved
            steepest = precondition(residual)
            size, previous = self._dot(residual, steepest), size
            direction = (
                steepest + np.divide(size, previous, out=np.zeros_like(size), where=active) * direction
            )
        return step

    def _line_search(self, step: Floats, promise: Floats) -> Flags:
        """Halve the step until it does enough good, and say which problems moved."""
        change, lengths = _push(self.matrix, step), (promise > 0).astype(np.float64)
        for halving in range(_MOST_HALVINGS + 1):
            weights, scores = self.weights + lengths * step, self.scores + lengths * change
            objective = self._objective(weights, scores)
            too_long = (lengths > 0) & ~(
                objective <= self.objective - _SUFFICIENT_DECREASE * lengths * promise
            )
            if not too_long.any():
                break
            lengths[too_long] *= 0.5 if halving < _MOST_HALVINGS - 1 else 0
        self.weights, self.scores, self.objective = weights, scores, objective
        return lengths > 0


def _push(matrix: Matrix, weights: Floats) -> Floats:
    factor = weights[:-1].astype(matrix.dtype, copy=False)
    scores = (factor.T @ matrix.T).T if isinstance(matrix, np.ndarray) else matrix @ factor
    return np.asarray(scores + weights[-1])


def _pull(matrix: Matrix, by_score: Floats) -> Floats:
    return np.vstack([matrix.T @ by_score.astype(matrix.dtype, copy=False), by_score.sum(axis=0)])
