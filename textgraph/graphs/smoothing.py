"""Spreading values along links, as personalised PageRank does (Gasteiger, Bojchevski and Günnemann 2019)."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Sparse, scale_to_unit_rows

_FARTHEST_NEWCOMER = 20
# Even its square is a float32, so no link vanishes.
_FAINTEST = 1e-15


@dataclass(frozen=True)
class Reach:
    """At each of the `steps`, a node takes this `share` of its value from its neighbours."""

    share: float
    steps: int


def proportions(adjacency: Sparse) -> Sparse:
    """Without loops, and with weights of 1 on average, so that their unit does not matter."""
    links = sparse.csr_array(adjacency - sparse.diags_array(adjacency.diagonal(), dtype=np.float64))
    if links.nnz:
        # Near the ends of float64's range, the mean itself would overflow or lose its digits.
        links.data /= links.data.max()
        links.data = np.maximum(links.data / links.data.mean(), _FAINTEST)
    return links


def two_way(adjacency: Sparse) -> Sparse:
    """The `proportions` of every link in both directions."""
    links = proportions(adjacency)
    return proportions(sparse.csr_array(links + links.T)).astype(np.float32)


def with_loops(links: Sparse) -> Sparse:
    return sparse.csr_array(links + sparse.eye_array(links.shape[0], dtype=np.float32))


def normalised(links: Sparse, slack: float = 0.0) -> Sparse:
    """Each weight divided by the roots of the degrees at both its ends, which are raised by the `slack`."""
    degrees = links.sum(axis=1) + slack
    scales = np.where(degrees > 0, degrees, 1) ** np.float32(-0.5)
    values = links.data * scales[links.indices] * np.repeat(scales, np.diff(links.indptr))
    return sparse.csr_array((values, links.indices, links.indptr), shape=links.shape)


def smoothed(links: Sparse, values: Floats, reach: Reach) -> Floats:
    """`links` are `normalised`, and `values` has a row for each node."""
    result, own = values, (1 - reach.share) * values
    for _ in range(reach.steps):
        result = links @ result
        result *= reach.share
        result += own
    return result


def filled_in(links: Sparse, known: Floats) -> Floats:
    """`known` has the first nodes' vectors. A node without one takes its neighbours' mean, at length 1."""
    vectors = np.zeros((links.shape[0], known.shape[1]), np.float32)
    vectors[: len(known)] = known
    waiting = np.flatnonzero(~vectors.any(axis=1))
    for _ in range(_FARTHEST_NEWCOMER):
        means = links[waiting] @ vectors
        if not means.any():
            break
        scale_to_unit_rows(means)
        vectors[waiting] = means
        waiting = waiting[~means.any(axis=1)]
    return vectors
