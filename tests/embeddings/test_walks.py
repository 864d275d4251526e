import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from textgraph.embeddings.embedding import BREAK
from textgraph.embeddings.walks import Walker


def test_steps_follow_links_in_proportion_to_their_weights():
    weights = np.array([[0, 1, 9, 0], [2, 1, 3, 4], [5, 0, 0, 5], [1, 0, 0, 0]], float)
    walks = Walker(sparse.csr_array(weights)).walk(np.arange(5001) % 4, 30, np.uint64(0))
    steps = np.zeros_like(weights)
    np.add.at(steps, (walks[:, :29], walks[:, 1:30]), 1)
    assert ((steps > 0) == (weights > 0)).all()
    assert_allclose(steps / steps.sum(axis=1)[:, None], weights / weights.sum(axis=1)[:, None], atol=0.015)
    assert (walks[:, 30] == BREAK).all()


def test_a_walk_ends_at_a_sink_and_never_leaves_an_isolated_node():
    chain = sparse.csr_array(([1.0, 1.0], ([0, 1], [1, 2])), shape=(4, 4))
    walks = Walker(chain).walk(np.array([0, 2, 3]), 4, np.uint64(0))
    assert walks.tolist() == [[0, 1, 2, BREAK, BREAK], [2] + [BREAK] * 4, [3] + [BREAK] * 4]
