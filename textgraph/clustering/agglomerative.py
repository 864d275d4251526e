"""Agglomerative clustering: from a cluster for each row, merge the closest two until one is left."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from textgraph.clustering.clusterer import Clusterer, require_clusters
from textgraph.core.arrays import Floats, Integers, Matrix
from textgraph.core.distances import require_finite_squares
from textgraph.core.errors import require, require_choice, require_not_negative
lazy from textgraph.clustering.linkage import linkage_matrix

type Linkage = Literal["single", "complete", "average", "centroid", "ward"]

# Pairs of rows times the work on each: on one core, roughly an hour's worth.
_MOST_WORK, _WORK_A_PAIR = 4e12, 8


@dataclass(eq=False)
class AgglomerativeClustering(Clusterer):
    """Merges until `n_clusters` are left or, if `distance_threshold` is given, until none are nearer than it.

    `linkage` says how far apart two clusters are: their nearest rows ("single"), their furthest ("complete"),
    the mean over pairs ("average"), their centroids ("centroid"), or by what merging adds to the sum of
    squares ("ward"). `linkage_matrix_` is the whole tree, as `scipy.cluster.hierarchy` takes it.

    >>> model = AgglomerativeClustering(2, "complete").fit([[0], [1], [5], [7]])
    >>> model.labels_.tolist(), model.linkage_matrix_[:, 2].tolist(), model.cut(3).tolist()
    ([0, 0, 1, 1], [1.0, 2.0, 7.0], [0, 0, 1, 2])
    """

    n_clusters: int = 2
    linkage: Linkage = "ward"
    distance_threshold: float | None = None
    threads: int | None = None

    def cut(self, n_clusters: int) -> Integers:
        """The labels for any number of clusters, numbered in the order of their first rows."""
        self._require_fitted()
        count = len(self.linkage_matrix_) + 1
        require_clusters(n_clusters, count)
        children = self.linkage_matrix_[: count - n_clusters, :2].astype(np.intp)
        roots = np.arange(count + len(children))
        roots[children] = np.arange(count, len(roots))[:, None]
        for _ in range(count.bit_length()):
            roots = roots[roots]
        firsts = np.full(len(roots), count)
        np.minimum.at(firsts, roots[:count], np.arange(count))
        leaders = firsts[roots[:count]]
        return np.flatnonzero(leaders == np.arange(count)).searchsorted(leaders)

    def _fit(self, matrix: Matrix) -> None:
        require_choice("linkage", self.linkage, get_args(Linkage.__value__))
        require_finite_squares(matrix)
        if self.distance_threshold is None:
            require_clusters(self.n_clusters, matrix.shape[0])
        else:
            require_not_negative(distance_threshold=self.distance_threshold)
        self.linkage_matrix_: Floats = linkage_matrix(matrix, self.linkage, self.threads)
        self.n_clusters_: int = self.n_clusters
        if self.distance_threshold is not None:
            heights = np.maximum.accumulate(self.linkage_matrix_[:, 2])
            self.n_clusters_ = 1 + int((heights >= self.distance_threshold).sum())
        self.labels_ = self.cut(self.n_clusters_)


def require_time_to_merge(rows: int, columns: int, alternative: str) -> None:
    """For a command, whose user should not have to wait to learn that the input is too large."""
    most = int((_MOST_WORK / (columns + _WORK_A_PAIR)) ** 0.5)
    require(
        rows <= most,
        f"agglomerative clustering compares every pair, which for {rows:,} rows could take hours; "
        f"give it at most {most:,}, or {alternative}",
    )
