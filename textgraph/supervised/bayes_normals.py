"""A normal distribution for each class and numeric column, from the values that are not missing."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Flags, Floats, Matrix, canonical, in_float64, squared
from textgraph.core.errors import require
from textgraph.core.row_blocks import dense_blocks
from textgraph.supervised.bayes_rule import class_counts, class_sums, without_gaps
from textgraph.supervised.classifier import Targets

# A difference below this share of what was subtracted is rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Moments:
    """A class that has no value in a column (see `observed`) is given the moments of the whole column."""

    centre: Floats
    means: Floats
    variances: Floats
    column_variances: Floats
    observed: Flags


def moments(matrix: Matrix, targets: Targets) -> Moments:
    # Variances come from sums of squares, which lose their digits unless the data lie around zero.
    def terms(block: Matrix) -> list[Matrix]:
        centred, gaps = without_gaps(_centred(block, centre))
        return [centred, squared(centred)] + ([] if gaps is None else [gaps])

    with np.errstate(over="ignore", invalid="ignore"):
        centre = _centre(matrix)
        sums, squares, *missing = class_sums(matrix, targets, terms)
    require(np.isfinite(squares).all(), "the values are too large to square; scale the features")
    everyone = class_counts(targets)[:, None]
    counts = everyone - missing[0] if missing else everyone
    observed = counts > _ROUNDING * everyone
    counts = np.where(observed, counts, 0)
    # With several labels every sample is counted once for each, which changes no mean.
    totals = counts.sum(axis=0)
    column_means, column_variances = _mean_and_variance(sums.sum(axis=0), squares.sum(axis=0), totals)
    column_variances[column_variances < _ROUNDING * column_means**2] = 0
    means, variances = _mean_and_variance(sums, squares, counts)
    if not observed.all():
        means = np.where(observed, means, column_means)
        variances = np.where(observed, variances, column_variances)
    means += centre
    return Moments(centre, means, variances, column_variances, observed)


class Normals:
    """log N(x) = x × linear + x² × quadratic + constant, with x measured from `centre`."""

    def __init__(self, centre: Floats, means: Floats, variances: Floats) -> None:
        offsets, variances = np.subtract(means.T, centre[:, None], order="C"), variances.T.copy()
        self.centre, self.linear, self.quadratic = centre, offsets / variances, -0.5 / variances
        self.constants = (np.log(2 * np.pi * variances) + offsets * self.linear) / -2
        self.constant = self.constants.sum(axis=0)

    def log_density(self, matrix: Matrix) -> Floats:
        if not isinstance(matrix, np.ndarray) and self.centre.any():
            return np.concatenate([self.log_density(block) for _, block in dense_blocks(matrix)])
        centred, gaps = without_gaps(_centred(matrix, self.centre))
        densities: Floats = centred @ self.linear
        densities += squared(centred) @ self.quadratic
        densities += self.constant if gaps is None else self.constant - gaps @ self.constants
        return densities


def _centre(matrix: Matrix) -> Floats:
    if not isinstance(matrix, np.ndarray):
        return np.zeros(matrix.shape[1])
    centre: Floats = np.einsum("ij->j", matrix, dtype=np.float64) / len(matrix)
    if np.isnan(centre).any():
        known = ~np.isnan(matrix)
        centre = matrix.sum(axis=0, dtype=np.float64, where=known) / known.sum(axis=0).clip(min=1)
    return centre


def _centred(matrix: Matrix, centre: Floats) -> Matrix:
    return matrix - centre if isinstance(matrix, np.ndarray) else in_float64(canonical(matrix))


def _mean_and_variance(sums: Floats, squares: Floats, counts: Floats) -> tuple[Floats, Floats]:
    counts = np.where(counts > 0, counts, 1)
    means = sums / counts
    return means, np.maximum(squares / counts - means**2, 0)
