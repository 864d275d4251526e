"""Filling gaps by linear regression on the rest of their row.

One covariance matrix, found by EM (Dempster, Laird and Rubin 1977), holds the regression for every pattern
of gaps: with precision P, the gaps m of a centred row are −P[m, m]⁻¹ P[m, o] x[o], given the others o.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers, Matrix, dense
from textgraph.core.errors import require_not_negative, require_positive
from textgraph.core.memory import require_room
from textgraph.core.moments import column_moments, column_ranges
from textgraph.core.progress import track
from textgraph.core.threads import stream
from textgraph.features.codes import count_codes
from textgraph.features.imputation import Imputer

# A row costs the cube of its number of gaps, and a missing category is a gap in each of its indicators.
_MOST_CODES = 24
_CELLS_A_GROUP = 1 << 18


@dataclass(frozen=True)
class _Group:
    """Rows with the same number of gaps, and the columns of each one's gaps."""

    rows: Integers
    columns: Integers


@dataclass(eq=False)
class IterativeImputer(Imputer):
    """Fills gaps by ridge regression, with penalty `alpha`, on the z-scores that their row does have.

    Fitting stops after `max_iter` rounds, or once no correlation changes by `tol`. Filled values stay within
    their column's range in training. A `categorical` column acts through an indicator for each of its 24
    commonest codes, and is filled with the code whose indicator is predicted highest.

    >>> table = [[x, 2 * x] for x in range(100)]
    >>> IterativeImputer().fit(table).transform([[40, np.nan]]).round().tolist()
    [[40.0, 80.0]]
    """

    alpha: float = 1.0
    max_iter: int = 30
    tol: float = 1e-3

    def _fit(self, matrix: Matrix) -> None:
        require_positive(alpha=self.alpha, max_iter=self.max_iter)
        require_not_negative(tol=self.tol)
        values = dense(matrix)
        self._fit_typical(values)
        self._choose_terms(values)
        self.data_min_, self.data_max_ = column_ranges(values, self.threads)
        rows, width = len(values), len(self.sources_)
        require_room(8 * width * (6 * width + 3 * rows), "imputing by regression", "use SimpleImputer")
        terms = self._terms(values)
        moments = column_moments(terms, self.threads)
        scores = (terms - moments.mean) / moments.scale
        # A column with no values would keep all its uncertainty, and slow EM for nothing.
        groups = list(_groups(np.isnan(scores) & (moments.count > 0)))
        scores[np.isnan(scores)] = 0
        centre, ridge = np.zeros(width), self.alpha / rows * np.eye(width)
        covariance = scores.T @ scores / rows
        covariance[np.diag_indices(width)] = moments.variance / moments.scale**2
        self.n_iter_ = 0
        for _ in track(range(self.max_iter), "Fitting regressions"):
            self.n_iter_ += 1
            doubt = self._expect(scores, groups, np.linalg.inv(covariance + ridge))
            shift = scores.mean(axis=0)
            scores -= shift
            centre += shift
            previous, covariance = covariance, (scores.T @ scores + doubt) / rows
            if np.abs(covariance - previous).max() < self.tol:
                break
        self.mean_: Floats = moments.mean + centre * moments.scale
        self.scale_: Floats = moments.scale
        self.precision_: Floats = np.linalg.inv(covariance + ridge)

    def _transform(self, matrix: Matrix) -> Floats:
        result = self._with_gaps(dense(matrix))
        rows = np.flatnonzero(np.isnan(result).any(axis=1))
        part = result[rows]
        scores = (self._terms(part) - self.mean_) / self.scale_
        self._expect(scores, list(_groups(np.isnan(scores))), self.precision_)
        expected = scores * self.scale_ + self.mean_
        guesses = expected[:, np.searchsorted(self.sources_, np.arange(part.shape[1]))]
        for column in self.columns_:
            own = self.sources_ == column
            guesses[:, column] = self.codes_[own][expected[:, own].argmax(axis=1)]
        result[rows] = np.where(np.isnan(part), guesses.clip(self.data_min_, self.data_max_), part)
        return result

    def _choose_terms(self, values: Floats) -> None:
        """A term is a numeric column, whose code is −1, or the indicator of one code."""
        codes = [np.array([-1])] * values.shape[1]
        for column in self.columns_:
            counts = count_codes(values, column)
            commonest = np.argsort(-counts, stable=True)[: min(_MOST_CODES, np.count_nonzero(counts))]
            codes[column] = commonest if len(commonest) else np.array([0])
        self.codes_: Integers = np.concatenate(codes)
        self.sources_: Integers = np.repeat(np.arange(len(codes)), list(map(len, codes)))

    def _terms(self, values: Floats) -> Floats:
        terms = values.take(self.sources_, axis=1).astype(np.float64, copy=False)
        indicators = self.codes_ >= 0
        terms[:, indicators] = 1 - np.sign(np.abs(terms[:, indicators] - self.codes_[indicators]))
        return terms

    def _expect(self, scores: Floats, groups: list[_Group], precision: Floats) -> Floats:
        """Write each gap's expected value into `scores`, and return the sum of the gaps' covariances."""
        width = len(precision)
        for group in groups:
            scores[group.rows, group.columns] = 0
        pull, doubt = scores @ precision, np.zeros(width * width)

        def solve(group: _Group) -> tuple[Integers, Floats]:
            pairs = group.columns[:, :, None] * width + group.columns[:, None, :]
            covariances = np.linalg.inv(precision.take(pairs))
            scores[group.rows, group.columns] = -np.einsum(
                "gij,gj->gi", covariances, pull[group.rows, group.columns]
            )
            return pairs.ravel(), covariances.ravel()

        for pairs, covariances in stream(solve, groups, self.threads if scores.size > _CELLS_A_GROUP else 1):
            np.add.at(doubt, pairs, covariances)
        return doubt.reshape(width, width)


def _groups(gaps: Flags) -> Iterator[_Group]:
    counts = np.count_nonzero(gaps, axis=1)
    for count in np.unique(counts[counts > 0]):
        alike, step = np.flatnonzero(counts == count), max(_CELLS_A_GROUP // count**2, 1)
        for start in range(0, len(alike), step):
            rows = alike[start : start + step]
            yield _Group(rows[:, None], np.nonzero(gaps[rows])[1].reshape(-1, count))
