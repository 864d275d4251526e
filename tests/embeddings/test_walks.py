import numpy as np
import pytest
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


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("p", "q"), [(0.25, 4), (4, 0.25), (0.1, 0.5), (1, 2), (30, 30), (1e-9, 1), (1e9, 1e9), (1e300, 1e-300)]
)
def test_biased_steps_follow_node2vecs_formula(directed, p, q):
    random = np.random.default_rng(3)
    weights = random.integers(1, 6, (8, 8)) * (random.random((8, 8)) < (0.5 if directed else 0.3))
    weights = weights if directed else weights + weights.T
    # Each row's links in falling order, which a search must not trust.
    mirrored = sparse.csr_array(weights[:, ::-1].astype(float))
    adjacency = sparse.csr_array((mirrored.data, 7 - mirrored.indices, mirrored.indptr), shape=(8, 8))
    walks = Walker(adjacency, p, q).walk(np.arange(80_000) % 8, 5, np.uint64(0))
    counts = np.zeros((9, 9, 9))
    np.add.at(counts, (walks[:, :3], walks[:, 1:4], walks[:, 2:5]), 1)
    for previous, node in zip(*weights.nonzero(), strict=True):
        if weights[node].any():
            biases = [1 / p if to == previous else 1 if weights[previous, to] else 1 / q for to in range(8)]
            chances, seen = weights[node] * biases / (weights[node] @ biases), counts[previous, node, :8]
            assert seen.sum() > 200
            spread = np.sqrt(seen.sum() * chances * (1 - chances))
            assert (abs(seen - seen.sum() * chances) <= 4.5 * spread + 1e-6).all()


@pytest.mark.parametrize("p", [1, 0.5])
def test_a_walk_ends_at_a_sink_and_never_leaves_an_isolated_node(p):
    chain = sparse.csr_array(([1.0, 1.0], ([0, 1], [1, 2])), shape=(4, 4))
    walks = Walker(chain, p).walk(np.array([0, 2, 3]), 4, np.uint64(0))
    assert walks.tolist() == [[0, 1, 2, BREAK, BREAK], [2] + [BREAK] * 4, [3] + [BREAK] * 4]
