"""How well clusters agree with known classes, or with judgements of which pairs belong together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from textgraph.core.arrays import Array, Sparse
from textgraph.core.errors import require


@dataclass(frozen=True)
class Alignment:
    """`classes` maps clusters to classes, one to one, so that most samples are right: a share `accuracy`.

    A cluster left over is not in it. `purity` is the share if each cluster takes its commonest class.
    """

    classes: dict[Any, Any]
    accuracy: float
    purity: float


@dataclass(frozen=True)
class PairCounts:
    """A pair is positive if it is in one cluster, and true if that is right. A figure of 0/0 is 0."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def accuracy(self) -> float:
        """The Rand index."""
        right = self.true_positives + self.true_negatives
        return right / max(right + self.false_positives + self.false_negatives, 1)

    @property
    def precision(self) -> float:
        return self.true_positives / max(self.true_positives + self.false_positives, 1)

    @property
    def recall(self) -> float:
        return self.true_positives / max(self.true_positives + self.false_negatives, 1)

    @property
    def f1(self) -> float:
        twice = 2 * self.true_positives
        return twice / max(twice + self.false_positives + self.false_negatives, 1)

    @property
    def adjusted_rand(self) -> float:
        """1 if no pair is wrong, and about 0 for random clusters (Hubert and Arabie 1985)."""
        wrong = self.false_positives + self.false_negatives
        gain = 2 * (self.true_positives * self.true_negatives - self.false_positives * self.false_negatives)
        return gain / (gain + wrong * (wrong + self.true_positives + self.true_negatives)) if wrong else 1.0


def align(classes: ArrayLike, clusters: ArrayLike) -> Alignment:
    """
    >>> align(["a", "a", "b", "b"], [1, 1, 1, 0])
    Alignment(classes={0: 'b', 1: 'a'}, accuracy=0.75, purity=0.75)
    """
    table, cluster_names, class_names = _contingency(classes, clusters)
    # Every cluster also gets a class of its own, worth nothing, so that all can be matched. An edge of
    # weight 0 would be no edge, so 1 is added to each.
    edges = sparse.hstack([table + table.sign(), sparse.eye_array(len(cluster_names))], format="csr")
    rows, columns = min_weight_full_bipartite_matching(edges, maximize=True)
    rows, columns = rows[real := columns < len(class_names)], columns[real]
    return Alignment(
        dict(zip(cluster_names[rows].tolist(), class_names[columns].tolist(), strict=True)),
        accuracy=float(table[rows, columns].sum() / table.sum()),
        purity=float(table.max(axis=1).sum() / table.sum()),
    )


def count_pairs(classes: ArrayLike, clusters: ArrayLike) -> PairCounts:
    """Over all pairs of samples, without listing them.

    >>> count_pairs(["a", "a", "b", "b"], [1, 1, 1, 0])
    PairCounts(true_positives=1, false_positives=2, false_negatives=1, true_negatives=2)
    """
    table = _contingency(classes, clusters)[0]
    both, clustered, classed, everything = (
        int(np.sum(sizes * (sizes - 1) // 2))
        for sizes in (table.data, table.sum(axis=1), table.sum(axis=0), table.data.sum())
    )
    return PairCounts(both, clustered - both, classed - both, everything - clustered - classed + both)


def count_judged_pairs(pairs: ArrayLike, together: ArrayLike, clusters: ArrayLike) -> PairCounts:
    """Over some pairs of sample numbers, for each of which someone has said whether it belongs `together`."""
    pairs, together, clusters = np.asarray(pairs), np.asarray(together), np.asarray(clusters)
    require(together.ndim == 1 and pairs.shape == (len(together), 2), "expected one judgement for each pair")
    require(np.isin(together, (0, 1)).all(), "a judgement is true or false")
    require(
        pairs.dtype.kind in "iu" and ((pairs >= 0) & (pairs < len(clusters))).all(),
        f"a pair holds two sample numbers, from 0 to {len(clusters) - 1}",
    )
    apart = clusters[pairs[:, 0]] != clusters[pairs[:, 1]]
    return PairCounts(*np.bincount(2 * apart + (together == 0), minlength=4).tolist())


def _contingency(classes: ArrayLike, clusters: ArrayLike) -> tuple[Sparse, Array, Array]:
    """How many samples each cluster (a row) has of each class (a column), and the names of both."""
    classes, clusters = np.asarray(classes), np.asarray(clusters)
    require(
        classes.ndim == 1 and classes.shape == clusters.shape and len(classes),
        f"expected a class and a cluster for each sample, got shapes {classes.shape} and {clusters.shape}",
    )
    (cluster_names, rows), (class_names, columns) = _numbered(clusters), _numbered(classes)
    return sparse.csr_array((np.ones(len(rows), np.int64), (rows, columns))), cluster_names, class_names


def _numbered(labels: Array) -> tuple[Array, Array]:
    """Only the distinct labels are sorted, where `return_inverse` would sort them all."""
    names = np.unique(labels)
    return names, names.searchsorted(labels)
