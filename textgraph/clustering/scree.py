"""How many clusters there are: where K-means' inertia stops falling steeply."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from textgraph.clustering.kmeans import KMeans
from textgraph.core.arrays import Floats, Integers, MatrixLike, as_training_matrix
from textgraph.core.errors import require
from textgraph.core.progress import track


@dataclass(frozen=True)
class Scree:
    """The inertia for each of a rising series of numbers of clusters."""

    counts: Integers
    inertias: Floats

    @property
    def elbow(self) -> int:
        """The count at which the curve lies furthest below the line between its ends.

        Heights are logarithms, or the first split, nearly always the largest, would hide the later ones.
        """
        if (spent := self.inertias <= 1e-12 * self.inertias[0]).any():
            return int(self.counts[spent.argmax()])
        heights = np.log(self.inertias)
        line = np.interp(self.counts, self.counts[[0, -1]], heights[[0, -1]])
        return int(self.counts[(line - heights).argmax()])


def scree(
    X: MatrixLike,
    counts: Iterable[int] = range(1, 13),
    n_init: int = 3,
    seed: int = 0,
    threads: int | None = None,
) -> Scree:
    """Run K-means for each of `counts` that is not above the number of rows.

    >>> scree([[0], [1], [2], [50], [51], [52], [90], [91], [92]], range(1, 7)).elbow
    3
    """
    matrix = as_training_matrix(X)
    possible = sorted({count for count in counts if count <= matrix.shape[0]})
    require(possible, f"a scree curve needs a number of clusters from 1 to {matrix.shape[0]:,}")
    models = (KMeans(count, n_init, seed=seed, threads=threads) for count in track(possible, "Scree curve"))
    return Scree(np.array(possible), np.array([model.fit(matrix).inertia_ for model in models]))
