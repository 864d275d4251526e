"""Plain batch gradient descent: w ← w − rate × gradient, over all the data at each step."""

import numpy as np

from textgraph.core.arrays import Matrix, canonical, row_norms
from textgraph.core.errors import DivergenceError
from textgraph.core.progress import stage
from textgraph.supervised.losses import Loss
from textgraph.supervised.solution import Solution


def solve_by_gradient(
    matrix: Matrix, loss: Loss, learning_rate: float | None, tol: float, max_iter: int
) -> Solution:
    """Follow the gradient of the objective divided by the total cost, until no part of it is above `tol`."""
    total = loss.costs.sum(axis=0).max()
    steepest_bend = 1 + ((row_norms(canonical(matrix)) ** 2 + 1) @ loss.costs).max() / 2
    rate = 1 / steepest_bend if learning_rate is None else learning_rate / total
    scores = np.zeros(loss.members.shape)
    weights, bias = np.zeros((matrix.shape[1], scores.shape[1])), np.zeros(scores.shape[1])
    start = loss.value(scores).sum()
    iterations, converged = 0, False
    with stage("Fitting", max_iter) as advance, np.errstate(over="ignore", invalid="ignore"):
        while iterations < max_iter and not converged and np.isfinite(scores).all():
            slope = loss.derivatives(scores).slope
            gradient, bias_gradient = weights + matrix.T @ slope, slope.sum(axis=0)
            weights -= rate * gradient
            bias -= rate * bias_gradient
            scores = matrix @ weights + bias
            iterations += 1
            converged = max(np.abs(gradient).max(), np.abs(bias_gradient).max()) <= tol * total
            advance(1)
        if not np.square(weights).sum() / 2 + loss.value(scores).sum() <= start * (1 + tol):
            raise DivergenceError(f"training diverged; use a learning rate below {rate * total:g}")
    return Solution(weights, bias, loss.costs.any(axis=1), iterations, converged)
