"""The support vector machine with a kernel: minimises ½‖w‖² + C Σ slackᵏ in the kernel's space.

Several classes get a boundary for each pair, as in LIBSVM. Several labels get one for each label.
"""

import math
import warnings
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from threading import Event
from typing import Literal

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import (
    Floats,
    Matrix,
    MatrixLike,
    canonical,
    dense,
    entries,
    in_float64,
    offsets_of,
)
from textgraph.core.distances import central_point
from textgraph.core.errors import ConvergenceWarning, require, require_choice, require_positive
from textgraph.core.progress import stage
from textgraph.core.threads import stream
from textgraph.supervised.classifier import Classifier, ClassWeight, Targets
from textgraph.supervised.kernel_svm.similarity import (
    TOO_LARGE,
    Custom,
    Function,
    Gaussian,
    Polynomial,
    Similarity,
    rows_a_block,
)
lazy from textgraph.supervised.kernel_svm.boundaries import Training
lazy from textgraph.supervised.kernel_svm.smo import Solver

# Platt scaling typically finds a factor of 2 to 4.
_LOG_ODDS_A_UNIT_OF_SCORE = 3.0
_MOST_DEGREE = 100


@dataclass(eq=False)
class KernelSVM(Classifier):
    """The widest channel between classes in a kernel's space, less `C` times the slack of samples inside it.

    `kernel` is "rbf", exp(−gamma ‖a − b‖²); "poly", (gamma a·b + coef0) ** degree; "linear"; or a function
    from two matrices to the matrix of values for their rows, with which the model cannot be saved. `gamma`
    "scale" is 1 / (columns × variance). Slack counts to the power `slack_power`, 1 or 2, and `C=math.inf`
    allows none: a hard margin. Fitting holds at most `cache_size` MiB of the kernel matrix, and takes at most
    `max_iter` steps for each boundary. `predict_proba` ranks well, but is not calibrated.

    `support_` numbers the training rows that hold up a boundary, and `dual_coef_` has their signed
    multipliers: a row for each label, or for each class but their own. A boundary between two classes
    scores in favour of the later.

    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
    >>> KernelSVM(C=math.inf).fit(X, y).predict([[0.9, 0.8], [0.1, 0.9]]).tolist()
    ['same', 'differ']
    """

    C: float = 1.0
    kernel: Literal["rbf", "poly", "linear"] | Function = "rbf"
    gamma: float | Literal["scale"] = "scale"
    degree: int = 3
    coef0: float = 0.0
    slack_power: Literal[1, 2] = 1
    class_weight: ClassWeight = None
    tol: float = 1e-3
    max_iter: int = 100_000_000
    cache_size: float = 512
    threads: int | None = None

    @property
    def support_vectors_(self) -> Matrix:
        return self._held(self.supports_)

    def decision_function(self, X: MatrixLike) -> Floats:
        """For two classes, one score. For more, each class's score against its closest rival."""
        scores = self._scores(self._checked(X))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require(self.C > 0, f"C is {self.C}; it must be above 0")
        require_positive(tol=self.tol, max_iter=self.max_iter, cache_size=self.cache_size)
        require_choice("slack_power", self.slack_power, (1, 2))
        matrix = in_float64(canonical(matrix))
        gamma = _scale(matrix) if self.gamma == "scale" else self.gamma
        similarity = self._similarity(gamma)
        weights = targets.weights(self.class_weight)
        costs = np.multiply(weights, self.C, out=np.zeros_like(weights), where=weights > 0)
        # These kernels give the same boundary wherever the origin is, and lose fewest digits near it.
        movable = self.kernel in ("rbf", "linear") and isinstance(matrix, np.ndarray)
        centre = central_point(dense(matrix)) if movable else None
        solver = Solver(self.slack_power, math.isinf(self.C), float(self.tol), int(self.max_iter), Event())
        training = Training(
            matrix if centre is None else matrix - centre,
            similarity,
            solver,
            self.cache_size * 2**20,
            self.threads,
        )
        fit = (training.by_label if targets.multi_label else training.by_pair)(targets.members, costs)
        if not fit.converged:
            warnings.warn(
                f"KernelSVM stopped after {self.max_iter:,} steps, short of the best fit; scale the features "
                "or lower C",
                ConvergenceWarning,
                stacklevel=3,
            )
        self.gamma_ = float(gamma)
        self.support_, self.n_support_, self.n_iter_ = fit.support, fit.counts, fit.steps
        self.dual_coef_, self.intercept_ = fit.weights, fit.biases
        self.supports_ = matrix[fit.support]
        if centre is not None and self.kernel == "linear":
            self.intercept_ = fit.biases - self._normals() @ centre

    def _similarity(self, gamma: float) -> Similarity:
        if callable(self.kernel):
            return Custom(self.kernel)
        require_choice("kernel", self.kernel, ("rbf", "poly", "linear"))
        require(not isinstance(gamma, str), f'gamma is {gamma!r}; it must be a number or "scale"')
        require_positive(gamma=gamma)
        if self.kernel == "poly":
            whole = isinstance(self.degree, Integral) and 1 <= self.degree <= _MOST_DEGREE
            require(whole, f"degree is {self.degree}; it must be a whole number from 1 to {_MOST_DEGREE}")
            return Polynomial(float(gamma), float(self.coef0), int(self.degree))
        return Gaussian(float(gamma)) if self.kernel == "rbf" else Polynomial()

    def _scores(self, matrix: Matrix) -> Floats:
        similarity, supports = self._similarity(self.gamma_), self.support_vectors_
        is_dense, size = isinstance(supports, np.ndarray), rows_a_block(supports)
        normals = self._normals() if is_dense and self.kernel == "linear" else None

        def score(start: int) -> Floats:
            rows = in_float64(matrix[start : start + size])
            rows = dense(rows) if is_dense else sparse.csr_array(rows)
            sums: Floats
            with np.errstate(over="ignore", invalid="ignore"):
                if normals is not None:
                    sums = normals @ dense(rows).T
                elif len(self.support_) and rows.shape[0]:
                    sums = self._weighted(similarity.between(rows, supports).T)
                else:
                    sums = np.zeros((len(self.intercept_), rows.shape[0]))
                return self._by_class(sums + self.intercept_[:, None]).T

        starts, blocks = range(0, max(matrix.shape[0], 1), size), []
        # BLAS has threads of its own.
        threads = 1 if is_dense or len(starts) == 1 or callable(self.kernel) else self.threads
        with stage("Scoring", matrix.shape[0]) as advance:
            for block in stream(score, starts, threads):
                blocks.append(block)
                advance(len(block))
        scores = np.concatenate(blocks)
        require(np.isfinite(scores).all(), TOO_LARGE)
        return scores

    def _normals(self) -> Floats:
        """The w of each linear boundary. Its multipliers sum to zero, so centring only saves digits."""
        supports = dense(self.supports_)
        return self._weighted(supports - central_point(supports))

    def _weighted(self, values: Floats) -> Floats:
        """From a row for each support vector to a row for each boundary."""
        others = len(self.dual_coef_)
        if others == len(self.intercept_):
            return self.dual_coef_ @ values
        spans = pairwise(offsets_of(self.n_support_).tolist())
        sums = np.array([self.dual_coef_[:, start:stop] @ values[start:stop] for start, stop in spans])
        return np.concatenate([sums[own, own:] + sums[own + 1 :, own] for own in range(others)])

    def _by_class(self, duels: Floats) -> Floats:
        """Each class's worst duel. Only a class that wins them all scores above 0."""
        classes = len(self.classes_)
        if self.multi_label_ or classes == 2:
            return duels
        worst = np.full((classes, duels.shape[1]), np.inf)
        for own in range(classes - 1):
            later, duels = duels[: classes - 1 - own], duels[classes - 1 - own :]
            np.minimum(worst[own + 1 :], later, out=worst[own + 1 :])
            np.minimum(worst[own], -later.max(axis=0), out=worst[own])
        return worst

    def _logits(self, scores: Floats) -> Floats:
        logits = _LOG_ODDS_A_UNIT_OF_SCORE * scores
        if self.multi_label_:
            return logits
        return (np.hstack([-logits, logits]) if scores.shape[1] == 1 else logits) / 2


def _scale(matrix: Matrix) -> float:
    rows, columns = map(int, matrix.shape)
    values, cells = entries(matrix), rows * columns
    with np.errstate(over="ignore", invalid="ignore"):
        mean = values.sum() / cells
        spread = float(np.square(values - mean).sum() + (cells - values.size) * mean**2)
    require(math.isfinite(spread), TOO_LARGE)
    return rows / spread if spread > 0 else 1.0
