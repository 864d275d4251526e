"""Rows as points to plot."""

import numpy as np

from textgraph.core.arrays import Floats, Matrix, dense
from textgraph.reduction.pca import PCA


def on_a_plane(matrix: Matrix, seed: int = 0, threads: int | None = None) -> Floats:
    """The first two principal components. The second is 0 where there is only one.

    >>> on_a_plane(np.array([[1.0], [3.0]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    points = dense(PCA(2, seed=seed, threads=threads).fit_transform(matrix))
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
