"""A node described by who its neighbours are: one by one, and by the main patterns among them."""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Sparse, has_evidence
from textgraph.features.weighting import weighted
from textgraph.graphs.smoothing import normalised, with_loops
from textgraph.reduction.svd import TruncatedSVD

_PATTERNS = 128
# Between the plain adjacency matrix, whose patterns are all about hubs, and the normalised one at 0.5.
_DEGREE_POWER = 0.35


def neighbourhoods(links: Sparse, known: int) -> Sparse:
    """As tf-idf, in which a node's words are itself and its neighbours among the first `known` nodes."""
    rows = with_loops(links)[:, :known]
    degrees = np.bincount(rows[:known].indices, minlength=known)
    return weighted(rows, np.log1p(known / degrees).astype(np.float32))


def spectrum(links: Sparse, seed: int) -> Floats:
    """The leading eigenvectors of the links, which are symmetric. A node without links has zeros."""
    matrix = normalised(links, _DEGREE_POWER)
    # Shifted, so that the negative eigenvalues, which belong to patterns that alternate, do not lead.
    shift = TruncatedSVD(1, seed=seed).fit(matrix).singular_values_[0] / 2
    linked = has_evidence(links)
    shifted = sparse.csr_array(matrix + sparse.diags_array((shift * linked).astype(np.float32)))
    return TruncatedSVD(_PATTERNS, n_iter=6, seed=seed).fit(shifted).components_.T * linked[:, None]
