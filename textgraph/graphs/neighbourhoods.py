"""A node described by who its neighbours are."""

import numpy as np

from textgraph.core.arrays import Sparse
from textgraph.features.weighting import weighted
from textgraph.graphs.smoothing import with_loops


def neighbourhoods(links: Sparse, known: int) -> Sparse:
    """As tf-idf, in which a node's words are itself and its neighbours among the first `known` nodes."""
    rows = with_loops(links)[:, :known]
    degrees = np.bincount(rows[:known].indices, minlength=known)
    return weighted(rows, np.log1p(known / degrees).astype(np.float32))
