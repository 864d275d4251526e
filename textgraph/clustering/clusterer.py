"""What every clustering method shares."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

lazy from sklearn.utils import Tags

from textgraph.core.arrays import Integers, Matrix, MatrixLike
from textgraph.core.errors import require
from textgraph.core.estimator import MatrixEstimator
from textgraph.core.progress import counted


@dataclass(eq=False)
class Clusterer(MatrixEstimator):
    """A variant supplies `_fit`, which sets `labels_`: each row's cluster, from 0 up."""

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        matrix = self._training_matrix(X)
        self._fit(matrix)
        self.n_features_in_ = matrix.shape[1]
        return self

    def fit_predict(self, X: MatrixLike, y: object = None) -> Integers:
        self.labels_: Integers
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        return tags

    def _fit(self, matrix: Matrix) -> None:
        raise NotImplementedError


def require_clusters(clusters: int, samples: int) -> None:
    require(
        isinstance(clusters, Integral) and 1 <= clusters <= samples,
        f"cannot make {clusters} clusters of {counted(samples, 'sample')}; "
        f"ask for a whole number from 1 to {samples:,}",
    )
