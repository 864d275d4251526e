"""Label propagation (Zhou et al. 2004): each known label spreads along the links, and fades as it goes."""

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers, Sparse
from textgraph.graphs.smoothing import Reach, smoothed

REACH = Reach(0.9, 15)
# Every node also gets this share of a typical node's votes, cast as the known labels are.
_PRIOR_VOTES = 0.02


def propagated(links: Sparse, nodes: Integers, members: Flags) -> Floats:
    """For each node and label, the log of how much commoner the label is nearby than among all the `nodes`.

    `links` are `normalised`, and `members[i]` holds the labels of `nodes[i]`.
    """
    seeds = np.zeros((links.shape[0], members.shape[1]), np.float32)
    seeds[nodes] = members
    votes = smoothed(links, seeds, REACH)
    totals = votes.sum(axis=1, keepdims=True)
    shares = (members.sum(axis=0) + 1e-3) / members.sum()
    # Known nodes hold their own votes, which say nothing of how many reach the others.
    others = np.delete(totals, nodes)
    prior = _PRIOR_VOTES * (others.mean() if others.any() else totals.mean())
    return np.log((votes / shares + prior) / (totals + prior)).astype(np.float32)
