"""Linear regression: minimises Σ (y − w·x − b)² + alpha ‖w‖². The bias is not penalised."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Floats, Matrix, MatrixLike, as_sample_weights, dense
from textgraph.core.errors import ConvergenceWarning, require, require_positive
from textgraph.core.row_blocks import row_blocks
from textgraph.supervised.least_squares import Design, leverages, solve_sparse, solve_tall, solve_wide
from textgraph.supervised.regressor import Regressor, as_values
from textgraph.supervised.residuals import Diagnosis, diagnose

# A sparse matrix with up to this many columns is solved exactly, as blocks of dense rows.
_FEW_COLUMNS = 200


@dataclass(eq=False)
class LinearRegression(Regressor):
    """Least squares or, with `alpha` above 0, ridge regression. Columns may repeat or outnumber the rows.

    The solution is analytic, except for a sparse matrix of over 200 columns. That is solved by steps, on
    `threads`, until the gradient is `tol` of what it was at first, or for at most `max_iter` of them.

    >>> model = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
    >>> model.coef_.round(6).tolist(), round(model.intercept_, 6)
    ([2.0], 1.0)
    """

    alpha: float = 0.0
    fit_intercept: bool = True
    tol: float = 1e-6
    max_iter: int = 2000
    threads: int | None = None

    def diagnose(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None, level: float = 0.05
    ) -> Diagnosis:
        """Examine the residuals of the training data, of which the model keeps no copy.

        `level` is the chance that any outlier is reported when the errors are normal and there is none.
        """
        require(0 < level < 1, f"level is {level}; it must be between 0 and 1")
        matrix = self._checked(X)
        samples = matrix.shape[0]
        require(
            samples == self.n_samples_fit_,
            f"the model was fitted on {self.n_samples_fit_:,} rows, not {samples:,}; give the training data",
        )
        values, weights = as_values(y, samples), as_sample_weights(sample_weight, samples)
        leverage = leverages(self._design(matrix, weights), self.alpha)
        leverage += self.fit_intercept * weights / weights.sum()

        def unexplained(column: Floats) -> Floats:
            return column - self.clone().fit(matrix, column, weights)._predict(matrix)

        return diagnose(values, self._predict(matrix), weights, leverage, unexplained, level)

    def _design(self, matrix: Matrix, weights: Floats) -> Design:
        centre = np.zeros(matrix.shape[1])
        if self.fit_intercept:
            for rows, block in row_blocks(matrix):
                centre += weights[rows] @ block
            centre /= weights.sum()
            # Rounding in the mean of a constant column would pass for variation.
            usual = dense(matrix[[int(weights.argmax())]])[0]
            for column in np.flatnonzero(
                (usual != centre) & (np.abs(usual - centre) < 1e-9 * np.abs(centre))
            ):
                if (dense(matrix[:, [column]])[weights > 0] == usual[column]).all():
                    centre[column] = usual[column]
        return Design(matrix, centre, weights)

    def _fit(self, matrix: Matrix, values: Floats, sample_weight: Floats) -> None:
        require(0 <= self.alpha < np.inf, f"alpha is {self.alpha}; it must be 0 or more")
        require_positive(tol=self.tol, max_iter=self.max_iter)
        samples, width = matrix.shape
        steps, converged = 1, True
        with np.errstate(over="ignore", invalid="ignore"):
            design = self._design(matrix, sample_weight)
            level = sample_weight @ values / sample_weight.sum() if self.fit_intercept else 0.0
            if not isinstance(matrix, np.ndarray) and width > _FEW_COLUMNS:
                coefficients, steps, converged = solve_sparse(
                    design, values - level, self.alpha, self.tol, self.max_iter, self.threads
                )
            elif width > max(samples, _FEW_COLUMNS):
                coefficients = solve_wide(design, values - level, self.alpha, self.fit_intercept)
            else:
                coefficients = solve_tall(design, values - level, self.alpha)
        if not converged:
            warnings.warn(
                f"LinearRegression stopped at step {steps}, short of the best fit; raise alpha or max_iter",
                ConvergenceWarning,
                stacklevel=3,
            )
        self.coef_: Floats = coefficients
        self.intercept_: float = float(level - design.centre @ coefficients)
        self.n_iter_: int = steps
        self.n_samples_fit_: int = samples

    def _predict(self, matrix: Matrix) -> Floats:
        if matrix.dtype == np.float64:
            return matrix @ self.coef_ + self.intercept_
        return np.concatenate([block @ self.coef_ for _, block in row_blocks(matrix)]) + self.intercept_
