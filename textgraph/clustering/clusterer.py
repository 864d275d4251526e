"""What every clustering method shares."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
lazy from sklearn.utils import Tags

from textgraph.core.arrays import Integers, MatrixLike
from textgraph.core.errors import require
from textgraph.core.estimator import Unsupervised
from textgraph.core.progress import counted


@dataclass(eq=False)
class Clusterer(Unsupervised):
    """A variant supplies `_fit`, which sets `labels_`: each row's cluster, from 0 up."""

    def fit_predict(self, X: MatrixLike, y: object = None) -> Integers:
        self.labels_: Integers
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        return tags


def by_size(clusters: Integers) -> Integers:
    """Numbered from the largest, and of equals from the earliest, with no number unused."""
    found = np.unique_all(clusters)
    return np.lexsort((found.indices, -found.counts)).argsort()[found.inverse_indices]


def require_clusters(clusters: int, samples: int) -> None:
    require(
        isinstance(clusters, Integral) and 1 <= clusters <= samples,
        f"cannot make {clusters} clusters of {counted(samples, 'sample')}; "
        f"ask for a whole number from 1 to {samples:,}",
    )
