"""K-means: the centres that make the sum of squared distances from rows to their nearest centre least."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags, TransformerTags

from textgraph.clustering.clusterer import Clusterer, require_clusters
from textgraph.core.arrays import (
    Floats,
    Integers,
    Matrix,
    MatrixLike,
    as_matrix,
    as_sample_weights,
    canonical,
    dense,
)
from textgraph.core.distances import central_point, require_finite_squares, squared_distances, squared_norms
from textgraph.core.errors import require, require_not_negative, require_positive, require_sound
from textgraph.core.memory import require_room
from textgraph.core.progress import notice, track
from textgraph.core.threads import thread_count
lazy from textgraph.clustering.lloyd import Centres, Rows, seeds, settle


@dataclass(eq=False)
class KMeans(Clusterer):
    """The best of `n_init` runs from k-means++ seeds, or one run from the centres in `init`.

    A run ends when no row changes cluster, when the centres' squared movement is under `tol` times the
    columns' mean variance, or after `max_iter` iterations. `inertia_` is the sum of squared distances.

    >>> model = KMeans(2).fit([[0], [2], [10], [12]])
    >>> sorted(model.cluster_centers_[:, 0].tolist()), model.inertia_
    ([1.0, 11.0], 4.0)
    """

    n_clusters: int = 8
    n_init: int = 3
    init: ArrayLike | None = None
    max_iter: int = 300
    tol: float = 1e-4
    seed: int = 0
    threads: int | None = None

    def fit(self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        matrix = canonical(self._training_matrix(X))
        weights = np.array(as_sample_weights(sample_weight, matrix.shape[0]))
        self._check(matrix)
        origin = _origin(matrix)
        if origin is not None:
            matrix = matrix - origin
        rows = Rows.of(matrix, squared_norms(matrix), thread_count(self.threads))
        random = np.random.default_rng(self.seed)
        for run in track(range(self.n_init if self.init is None else 1), "K-means"):
            if self.init is None:
                centres = seeds(rows, weights, self.n_clusters, random)
            else:
                centres = Centres.at(self._given_centres(matrix, origin), matrix.dtype)
            iterations = settle(rows, weights, centres, self.max_iter, self.tol)
            labels, distances, _ = rows.nearest(centres)
            inertia = float((weights * distances**2).sum())
            if run == 0 or inertia < self.inertia_:
                self.cluster_centers_: Floats = (
                    centres.points() if origin is None else centres.points() + origin
                )
                self.labels_, self.n_iter_ = labels, iterations
                self.inertia_: float = inertia
        self.n_features_in_ = matrix.shape[1]
        if (found := np.count_nonzero(np.bincount(self.labels_))) < self.n_clusters:
            notice(f"only {found} of the {self.n_clusters} clusters have rows; too few rows are distinct")
        return self

    def predict(self, X: MatrixLike) -> Integers:
        return self._nearest(self._checked(X), measure=False)[0]

    def transform(self, X: MatrixLike) -> Floats:
        """The distance from each row to each centre."""
        return np.sqrt(squared_distances(self._checked(X), self.cluster_centers_))

    def fit_transform(self, X: MatrixLike, y: object = None) -> Floats:
        return self.fit(X).transform(X)

    def score(self, X: MatrixLike, y: object = None) -> float:
        """Minus the inertia of these rows, so that more is better."""
        return -float(np.square(self._nearest(self._checked(X), measure=True)[1]).sum())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        return tags

    def _check(self, matrix: Matrix) -> None:
        require_clusters(self.n_clusters, matrix.shape[0])
        require_positive(n_init=self.n_init, max_iter=self.max_iter)
        require_not_negative(tol=self.tol, seed=self.seed)
        require_finite_squares(matrix)
        size = self.n_clusters * matrix.shape[1] * (8 + 2 * matrix.dtype.itemsize)
        require_room(
            size, f"K-means with {self.n_clusters:,} centres", "reduce the columns with TruncatedSVD"
        )

    def _given_centres(self, matrix: Matrix, origin: Floats | None) -> Floats:
        require(not isinstance(self.init, str), "init takes a matrix of centres, or None for k-means++")
        centres, shape = dense(as_matrix(self.init)), (self.n_clusters, matrix.shape[1])
        require(centres.shape == shape, f"init has shape {centres.shape}; it must be {shape}")
        return centres if origin is None else centres - origin

    def _nearest(self, matrix: Matrix, measure: bool) -> tuple[Integers, Floats, Floats]:
        centres = self.cluster_centers_
        require_sound(centres.shape[1:] == matrix.shape[1:] and len(centres))
        matrix = matrix.astype(np.result_type(matrix.dtype, centres.dtype), copy=False)
        if isinstance(matrix, np.ndarray) and (origin := _origin(centres)) is not None:
            matrix, centres = matrix - origin, centres - origin
        norms = squared_norms(matrix) if measure else np.zeros(matrix.shape[0])
        return Rows.of(matrix, norms, thread_count(self.threads)).nearest(Centres.at(centres, matrix.dtype))


def _origin(rows: Matrix) -> Floats | None:
    """A point to subtract from dense rows that lie so far from zero that distances would lose digits."""
    if not isinstance(rows, np.ndarray):
        return None
    sample = rows[:: max(1, len(rows) // 8)]
    centre = central_point(sample)
    spread = np.sort(squared_norms(sample - centre))[len(sample) // 2]
    return centre if centre @ centre > 100 * spread else None
