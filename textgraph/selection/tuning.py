"""Choosing an estimator's settings by cross-validation."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Array, MatrixLike, as_sample_weights, as_training_matrix, dense
from textgraph.core.errors import ConvergenceWarning, require
from textgraph.core.progress import stage
from textgraph.evaluation.holdout import plain_folds
from textgraph.evaluation.regression import mean_squared_error
from textgraph.evaluation.splits import Split, stratified_folds
from textgraph.supervised.classifier import Classifier
from textgraph.supervised.regressor import Regressor


@dataclass(frozen=True)
class Trial:
    settings: dict[str, Any]
    score: float


@dataclass(frozen=True)
class Tuning[E]:
    """`estimator` has the `best` settings, and is fitted on all rows. `trials` are in the grid's order."""

    estimator: E
    best: Trial
    trials: list[Trial]


def grid_search[E: Classifier | Regressor](
    estimator: E,
    grid: Mapping[str, Iterable[Any]],
    X: MatrixLike,
    y: ArrayLike,
    folds: int | Iterable[Split] = 5,
    seed: int = 0,
    scoring: Callable[[Array, Array], float] | None = None,
    sample_weight: ArrayLike | None = None,
) -> Tuning[E]:
    """Try every combination of the values in `grid`. The highest score wins, and of equals the first.

    `folds` is a number, stratified for a classifier, or the splits themselves: `leave_one_out(len(y))`, say,
    or `[(train, validation)]`. `scoring(truth, predicted)` is given all held-out rows together; by default
    it is accuracy, or minus the mean squared error. `sample_weight` bears on fitting, not on scores.

    >>> from textgraph.supervised.linear_regression import LinearRegression
    >>> grid_search(LinearRegression(), {"alpha": [10, 0]}, [[1], [2], [3], [4]], [2, 4, 6, 8]).best.settings
    {'alpha': 0}
    """
    combinations = _combinations(grid)
    matrix, targets = as_training_matrix(X, estimator.takes_gaps), dense(y)
    samples, classifies = matrix.shape[0], isinstance(estimator, Classifier)
    require(targets.shape[:1] == (samples,), f"there are {samples} samples, but y has shape {targets.shape}")
    weights = None if sample_weight is None else as_sample_weights(sample_weight, samples)
    if isinstance(folds, int | np.integer):
        folds = stratified_folds(targets, folds, seed) if classifies else plain_folds(samples, folds, seed)

    def with_settings(settings: dict[str, Any]) -> Any:
        return estimator.clone().set_params(**settings)

    tested, predictions = [], [list[Array]() for _ in combinations]
    fits = len(folds) * len(combinations) if isinstance(folds, list) else None
    with (
        stage("Tuning", fits) as advance,
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        for train, test in folds:
            known = matrix[train], targets[train], None if weights is None else weights[train]
            unknown = matrix[test]
            tested.append(targets[test])
            for settings, own in zip(combinations, predictions, strict=True):
                own.append(with_settings(settings).fit(*known).predict(unknown))
                advance(1)
    require(tested, "there is no split to validate on; cross-validation needs a class with two samples")
    truth, scoring = np.concatenate(tested), scoring or (_accuracy if classifies else _closeness)
    truth = truth[:, 0] if truth.shape[1:] == (1,) else truth
    trials = [
        Trial(settings, float(scoring(truth, np.concatenate(own))))
        for settings, own in zip(combinations, predictions, strict=True)
    ]
    scored = [trial for trial in trials if not np.isnan(trial.score)]
    require(scored, "every score is NaN; give a scoring function that is defined on these rows")
    best = max(scored, key=lambda trial: trial.score)
    return Tuning(with_settings(best.settings).fit(matrix, targets, weights), best, trials)


def _combinations(grid: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    choices = []
    for name, values in grid.items():
        listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
        require(listed, f"the grid gives {values!r} for {name}; give a list of the values to try")
        choices.append(listed)
    return [dict(zip(grid, values, strict=True)) for values in product(*choices)]


def _accuracy(truth: Array, predicted: Array) -> float:
    return float((truth == predicted).reshape(len(truth), -1).all(axis=1).mean())


def _closeness(truth: Array, predicted: Array) -> float:
    return -mean_squared_error(truth, predicted)
