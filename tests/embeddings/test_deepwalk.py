import numpy as np
import pytest
from scipy import sparse

from textgraph import DeepWalk
from textgraph.core.errors import InputError

GROUPS = np.arange(200) % 4
TOGETHER = GROUPS[:, None] == GROUPS
UPPER = np.triu(np.random.default_rng(0).random((200, 200)) < np.where(TOGETHER, 0.3, 0.01), 1)
COMMUNITIES = sparse.csr_array(UPPER | UPPER.T)


@pytest.mark.parametrize("threads", [1, 2])
def test_communities_are_recovered(purity, threads):
    assert purity(DeepWalk(16, walks=100, threads=threads).fit_transform(COMMUNITIES), GROUPS) > 0.98


def test_communities_that_only_the_weights_show_are_recovered(purity):
    assert purity(DeepWalk(16, walks=30).fit_transform(np.where(TOGETHER, 50, 1)), GROUPS) > 0.98


def test_p_and_q_change_the_vectors_and_keep_the_communities(purity):
    plain, biased = (DeepWalk(16, walks=40, **bias).fit_transform(COMMUNITIES) for bias in ({}, {"q": 4}))
    assert not np.array_equal(plain, biased)
    assert purity(biased, GROUPS) > 0.98


def test_the_same_seed_and_threads_give_the_same_bytes():
    first, again, other_seed, one_thread = (
        DeepWalk(8, window=2, walks=100, seed=seed, threads=threads).fit_transform(COMMUNITIES).tobytes()
        for seed, threads in [(1, 2), (1, 2), (2, 2), (1, 1)]
    )
    assert first == again != other_seed
    assert first != one_thread, "the input is too small for two threads to be used"


@pytest.mark.parametrize("walk_length", [2, 1000])
def test_only_nodes_without_a_link_to_or_from_another_are_all_zeros(walk_length):
    # A link to a sink, a loop, a link of no weight, and a node with nothing.
    links = sparse.csr_array(([1.0, 1.0, 0.0], ([0, 2, 3], [1, 2, 0])), shape=(5, 5))
    vectors = DeepWalk(8, walk_length=walk_length).fit_transform(links)
    assert vectors.any(axis=1).tolist() == [True, True, False, False, False]
    assert links.nnz == 3


@pytest.mark.parametrize(
    ("settings", "adjacency", "complaint"),
    [
        ({}, np.ones((2, 3)), "square"),
        ({}, [[0, -1], [1, 0]], "negative"),
        ({}, [[0, np.inf], [1, 0]], "inf"),
        ({}, np.eye(2), "no link between two nodes"),
        ({"walk_length": 1}, np.ones((2, 2)), "walk_length is 1"),
        ({"walks": 0}, np.ones((2, 2)), "walks is 0"),
        ({"p": 0}, np.ones((2, 2)), "p is 0"),
        ({"q": np.inf}, np.ones((2, 2)), "q is inf"),
    ],
)
def test_unusable_input_is_explained(settings, adjacency, complaint):
    with pytest.raises(InputError, match=complaint):
        DeepWalk(**settings).fit(adjacency)
