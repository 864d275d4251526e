"""The groups into which a table's rows fall."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
lazy from scipy import sparse

from textgraph.clustering.agglomerative import AgglomerativeClustering, Linkage, require_time_to_merge
from textgraph.clustering.clusterer import by_size, require_clusters
from textgraph.clustering.gaussian_mixture import GaussianMixture
from textgraph.clustering.kmeans import KMeans
from textgraph.clustering.scree import Scree, scree
from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.errors import require_choice
from textgraph.core.moments import column_moments
from textgraph.core.progress import counted, notice, track
from textgraph.evaluation.clusters import PairCounts, align, count_pairs
from textgraph.jobs.table.exploring.points import Points
from textgraph.jobs.table.overrides import Overrides
from textgraph.reduction.pca import PCA
from textgraph.reduction.plane import on_a_plane

_MOST_CHOSEN, _ROWS_FOR_CHOICE = 12, 5_000
_MOST_COLUMNS = 200
_RESTARTS = 10
# Without this much added to each variance, a component gains without limit from a column of 0 and 1.
_LEAST_VARIANCE = 0.01
_TRAITS, _TRAIT_DEVIATIONS = 3, 0.3


@dataclass(frozen=True)
class Membership:
    """`label` is None for a row with no values. Only a mixture gives a `confidence`."""

    id: str
    label: str | None
    confidence: float | None = None


@dataclass(frozen=True)
class Cluster:
    """`traits` say how its rows differ most from the table's."""

    label: str
    size: int
    traits: list[str]


@dataclass(frozen=True)
class Agreement:
    """With the target's classes: see `Alignment`."""

    accuracy: float
    purity: float
    pairs: PairCounts


@dataclass(frozen=True)
class FoundClusters:
    """The `clusters` are numbered from 1, the largest. `rows` are in the table's order.

    For a plot, `coordinates` put each row on the first two principal components, or at NaN without values.
    `scree` is the curve, if one chose the number of clusters, and `merges` an agglomerative linkage matrix.
    """

    clusters: list[Cluster]
    rows: list[Membership]
    agreement: Agreement | None
    coordinates: Floats = field(repr=False, compare=False)
    scree: Scree | None = field(repr=False, compare=False)
    merges: Floats | None = field(repr=False, compare=False)


def cluster_table(
    data: Any,
    *,
    clusters: int | None = None,
    algorithm: str = "kmeans",
    linkage: Linkage = "ward",
    target: str | None = None,
    overrides: Overrides | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> FoundClusters:
    """Find `clusters` groups, or choose how many. A `target` is left out, and they are measured against it.

    >>> found = cluster_table({"age": [61, 12, 60, 11, 63]}, clusters=2)
    >>> [row.label for row in found.rows], found.clusters[1]
    (['1', '2', '1', '2', '1'], Cluster(label='2', size=2, traits=['low age']))
    """
    require_choice("algorithm", algorithm, ("kmeans", "mixture", "agglomerative"))
    points = Points.of(data, target, overrides)
    classes, matrix = points.classes(), points.standardised
    if clusters is not None:
        require_clusters(clusters, matrix.shape[0])
    if algorithm == "agglomerative":
        require_time_to_merge(matrix.shape[0], min(matrix.shape[1], _MOST_COLUMNS), "use --algorithm kmeans")
    if algorithm != "kmeans" and matrix.shape[1] > _MOST_COLUMNS:
        reduced = PCA(_MOST_COLUMNS, seed=seed, threads=threads).fit_transform(matrix)
        notice(f"reduced {matrix.shape[1]:,} columns to {reduced.shape[1]} principal components")
        matrix = reduced
    confidences: list[float | None] = [None] * len(points.table)
    curve = merges = None
    if algorithm != "mixture" and clusters is None:
        curve = _scree(matrix, seed, threads)
    count = curve.elbow if curve else clusters
    if count is None or algorithm == "mixture":
        mixture = _mixture(dense(matrix), clusters, seed, threads)
        found = mixture.labels_
        confidences = [own or 0.0 for own in points.spread(mixture.predict_proba(matrix).max(axis=1))]
    elif algorithm == "agglomerative":
        tree = AgglomerativeClustering(count, linkage, threads=threads).fit(matrix)
        found, merges = tree.labels_, tree.linkage_matrix_
    else:
        found = KMeans(count, _RESTARTS, seed=seed, threads=threads).fit_predict(matrix)
    found = by_size(found)
    labels = [number and str(number) for number in points.spread(found + 1)]
    return FoundClusters(
        _described(points, found, threads),
        list(map(Membership, points.ids, labels, confidences, strict=True)),
        None if classes is None else _agreement(classes, found),
        points.placed(on_a_plane(matrix, seed, threads)),
        curve,
        merges,
    )


def _sample(matrix: Matrix, seed: int) -> tuple[Matrix, range]:
    """Rows on which to choose the number of clusters, and the numbers worth trying."""
    rows = matrix[np.sort(np.random.default_rng(seed).permutation(matrix.shape[0])[:_ROWS_FOR_CHOICE])]
    direction = np.random.default_rng(seed).random(int(rows.shape[1]))
    distinct = len(np.unique((rows @ direction).round(9)))
    return rows, range(1, 1 + min(_MOST_CHOSEN, distinct, (rows.shape[0] + 1) // 2))


def _scree(matrix: Matrix, seed: int, threads: int | None) -> Scree:
    curve = scree(*_sample(matrix, seed), seed=seed, threads=threads)
    left = " ".join(f"{share:.0%}" for share in curve.inertias / (curve.inertias[0] or 1))
    notice(f"scree curve, the variance left by 1 to {counted(curve.counts[-1], 'cluster')}: {left}")
    notice(f"chose {counted(curve.elbow, 'cluster')}, at its elbow; --clusters sets the number")
    return curve


def _mixture(matrix: Floats, clusters: int | None, seed: int, threads: int | None) -> GaussianMixture:
    rows, counts = _sample(matrix, seed)
    usual = GaussianMixture(n_init=1, max_iter=500, seed=seed, threads=threads, reg_covar=_LEAST_VARIANCE)
    candidates = [
        usual.clone().set_params(n_components=count, covariance_type=covariances)
        for count in ([min(clusters, rows.shape[0])] if clusters else counts)
        for covariances in ("diag", "full")
    ]
    best = min(track(candidates, "Comparing mixtures"), key=lambda mixture: mixture.fit(rows).bic(rows))
    shape = f"{'full' if best.covariance_type == 'full' else 'diagonal'} covariances"
    if clusters:
        notice(f"chose {shape}, by BIC")
    else:
        among = f"the lowest BIC from 1 to {counts[-1]}"
        notice(
            f"chose {counted(best.n_components, 'cluster')} with {shape}, {among}; --clusters sets the number"
        )
    return best.clone().set_params(n_components=clusters or best.n_components, n_init=3).fit(matrix)


def _described(points: Points, found: Integers, threads: int | None) -> list[Cluster]:
    sizes, names = np.bincount(found), points.standardiser.names
    shares = sparse.csr_array((1 / sizes[found], (found, np.arange(len(found)))))
    moments = column_moments(points.standardised, threads)
    is_category = np.isin(points.standardiser.sources, points.columns.categorical)
    clusters = []
    for number, size in enumerate(sizes.tolist()):
        offsets = (dense(shares[[number]] @ points.standardised)[0] - moments.mean) / moments.scale
        # What a cluster is says more than the many categories that it is not.
        strengths = np.where(is_category, offsets, np.abs(offsets))
        traits = [
            names[own] if is_category[own] else f"{'high' if offsets[own] > 0 else 'low'} {names[own]}"
            for own in np.argsort(-strengths, kind="stable")[:_TRAITS]
            if strengths[own] > _TRAIT_DEVIATIONS
        ]
        clusters.append(Cluster(str(number + 1), size, traits))
    return clusters


def _agreement(classes: Floats, found: Integers) -> Agreement:
    known = ~np.isnan(classes)
    aligned = align(classes[known], found[known])
    return Agreement(aligned.accuracy, aligned.purity, count_pairs(classes[known], found[known]))
