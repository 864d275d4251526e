"""A table's rows as a few coordinates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textgraph.core.arrays import Floats, Matrix
from textgraph.core.distances import squared_norms
from textgraph.core.errors import InputError, require, require_choice, require_positive
from textgraph.core.progress import counted, notice
from textgraph.jobs.table.exploring.points import Points
from textgraph.jobs.table.overrides import Overrides
from textgraph.reduction.pca import PCA
from textgraph.reduction.svd import TruncatedSVD
from textgraph.supervised.discriminant import LinearDiscriminantAnalysis

_USUAL_DIMENSIONS, _FIRST_GUESS = 2, 50
# An axis with a smaller share is only rounding.
_NOTHING = 1e-12


@dataclass(frozen=True, eq=False)
class Projected:
    """`coordinates` has a row for each of the table's, of NaN where that has no values.

    `explained` is each axis's share of the variance: for "lda" of that between the classes, and for "svd" of
    the sum of squares. `labels` are the target's cells.
    """

    ids: list[str]
    coordinates: Floats
    explained: list[float]
    labels: list[str] | None


def project_table(
    data: Any,
    *,
    algorithm: str = "pca",
    dimensions: int | None = None,
    variance: float | None = None,
    target: str | None = None,
    overrides: Overrides | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Projected:
    """On `dimensions` axes (2), or as few as explain a share `variance`. A `target` is left out.

    >>> found = project_table({"cm": [150.0, 170.0, 190.0], "m": [1.5, 1.7, 1.9]}, variance=0.9)
    >>> found.coordinates.round(2).tolist()[::2]
    [[-1.73], [1.73]]
    """
    require_choice("algorithm", algorithm, ("pca", "lda", "svd"))
    require(dimensions is None or variance is None, "give --dimensions or --variance, but not both")
    require(variance is None or 0 < variance <= 1, f"--variance is {variance}; give a share such as 0.9")
    require(
        algorithm != "lda" or target is not None, "lda sets classes apart; name their column with --target"
    )
    wanted = _USUAL_DIMENSIONS if dimensions is None else dimensions
    require_positive(dimensions=wanted)
    points = Points.of(data, target, overrides)
    if algorithm == "lda":
        found, shares = _discriminants(points, seed, threads)
    elif algorithm == "svd":
        found, shares = _singular_vectors(points.standardised, wanted, variance, seed, threads)
    else:
        pca = PCA(None if variance == 1 else variance or wanted, seed=seed, threads=threads)
        found, shares = pca.fit_transform(points.standardised), pca.explained_variance_ratio_
    most = int(np.count_nonzero(shares > _NOTHING))
    require(most, f"{points.table.source}: the rows do not differ along any axis")
    if variance is not None:
        wanted = min(most, int(shares.cumsum().searchsorted(variance - _NOTHING)) + 1)
    elif most < wanted:
        notice(f"the {'classes' if algorithm == 'lda' else 'rows'} span only {counted(most, 'dimension')}")
        wanted = most
    labels = None if points.target is None else points.table[points.target]
    return Projected(points.ids, points.placed(found[:, :wanted]), shares[:wanted].tolist(), labels)


def _discriminants(points: Points, seed: int, threads: int | None) -> tuple[Matrix, Floats]:
    """Rows without a class are placed on the axes that the others give."""
    if (classes := points.classes()) is None:
        raise InputError(f'lda needs classes; use --algorithm pca, or give --categorical "{points.target}"')
    known = np.flatnonzero(~np.isnan(classes))
    require(np.ptp(classes[known]), f'{points.table.source}: "{points.target}" has one class; lda needs two')
    lda = LinearDiscriminantAnalysis(seed=seed, threads=threads)
    lda.fit(points.standardised[known], classes[known].astype(np.int64))
    return lda.transform(points.standardised), lda.explained_variance_ratio_


def _singular_vectors(
    matrix: Matrix, dimensions: int, share: float | None, seed: int, threads: int | None
) -> tuple[Matrix, Floats]:
    count, total = dimensions if share is None else _FIRST_GUESS, squared_norms(matrix).sum() or 1
    while True:
        svd = TruncatedSVD(count, seed=seed, threads=threads).fit(matrix)
        shares = svd.singular_values_**2 / total
        if share is None or shares.sum() >= share or len(shares) < count:
            return svd.transform(matrix), shares
        count *= 2
