"""Trying regressors by cross-validation, and blending them with weights of 0 or more (Breiman 1996)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.optimize import nnls

from textgraph.core.arrays import Floats, Integers, Matrix
from textgraph.core.errors import ConvergenceWarning, require
from textgraph.core.progress import listener, stage
from textgraph.core.threads import stream
from textgraph.evaluation.splits import stratified_folds
from textgraph.selection.estimates import Errors, Term, ValuePredictor

_FEW_SAMPLES = 500
# The weights are drawn toward equal as if by this many samples on which the errors were unrelated.
_PRIOR_SAMPLES = 2
# A regressor costs time and space in every prediction.
_LEAST_WEIGHT = 0.03


@dataclass(frozen=True)
class ValueChoice:
    """The unfitted terms worth keeping, and the errors of values held out from their weights' fit too."""

    terms: list[Term]
    validation: Errors


class ValueSearch:
    """Samples with the same number in `groups` share a fold. A term's `features` name one of `matrices`."""

    def __init__(
        self, matrices: dict[str, Matrix], values: Floats, groups: Integers, seed: int, threads: int | None
    ):
        require(
            len(np.unique(groups)) > 1, "every row is the same apart from its target; nothing can be learned"
        )
        self.matrices, self.values, self.threads = matrices, values, threads
        folds = 10 if len(values) < _FEW_SAMPLES else 5
        self.splits = stratified_folds(np.zeros(len(values)), folds, seed, groups)

    def choose(self, terms: Sequence[Term]) -> ValueChoice:
        def try_fold(task: tuple[int, int]) -> Floats:
            term, (train, test) = terms[task[0]], self.splits[task[1]]
            return self.fitted(term, train).regressor.predict(self.matrices[term.features][test])

        tasks = list(np.ndindex(len(terms), len(self.splits)))
        stack = np.empty((len(self.values), len(terms)))
        with (
            stage("Cross-validating", len(tasks)) as advance,
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            listener.set(lambda message: None),
        ):
            for (term, fold), result in zip(tasks, stream(try_fold, tasks, self.threads), strict=True):
                stack[self.splits[fold][1], term] = result
                advance(1)
        errors, held_out = stack - self.values[:, None], np.empty(len(self.values))
        for train, test in self.splits:
            held_out[test] = stack[test] @ blend_weights(errors[train])
        weights = blend_weights(errors).tolist()
        kept = [replace(term, weight=weight) for term, weight in zip(terms, weights, strict=True) if weight]
        return ValueChoice(kept, Errors.of(self.values, held_out, float(self.values.mean())))

    def conclude(self, choice: ValueChoice) -> ValuePredictor:
        """Fit what was chosen to all the samples."""
        everyone = np.arange(len(self.values))
        with stage("Fitting"):
            members = list(stream(lambda term: self.fitted(term, everyone), choice.terms, self.threads))
        return ValuePredictor(members, float(self.values.mean()), choice.validation)

    def fitted(self, term: Term, rows: Integers) -> Term:
        matrix = self.matrices[term.features][rows]
        return replace(term, regressor=term.regressor.clone().fit(matrix, self.values[rows]))


def blend_weights(errors: Floats) -> Floats:
    """The shares, of 0 or more and 1 in all, under which the columns of `errors` cancel best.

    >>> blend_weights(np.array([[1.0, -1, 90]] * 100)).round(2).tolist()
    [0.5, 0.5, 0.0]
    """
    count, sizes = errors.shape[1], np.sqrt(np.square(errors).mean(axis=0))
    if not sizes.all():
        return np.asarray(np.eye(count)[sizes.argmin()])
    # Scaled so that the row which asks for a sum of 1 is not lost beside the rest.
    system = np.vstack([errors, np.sqrt(_PRIOR_SAMPLES) * np.diag(sizes)]) / sizes.min() / len(errors) ** 0.5
    weights: Floats = nnls(np.vstack([system, np.ones(count)]), np.append(np.zeros(len(system)), 1))[0]
    weights[weights < _LEAST_WEIGHT * weights.sum()] = 0
    return np.asarray(weights / weights.sum())
