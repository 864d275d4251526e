import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.embeddings import kernel
from textgraph.embeddings.embedding import BREAK
from textgraph.embeddings.sampling import alias_tables

WORDS, RATE, SEED = 12, 0.1, np.uint64(1)


def draw_targets(tokens, negatives, weights=None):
    noise = alias_tables(np.ones(WORDS) if weights is None else weights, np.array([0, WORDS]))
    targets = np.empty((len(tokens), (negatives // kernel.GROUP + 1) * kernel.GROUP), np.int32)
    kernel.draw_targets(tokens, noise, negatives, SEED, targets)
    return targets


def random_vectors(dimensions, spread=1.0):
    vectors = aligned_rows(2 * (WORDS + 1), dimensions).reshape(2, WORDS + 1, -1)
    vectors[:, :WORDS, :dimensions] = np.random.default_rng(0).normal(
        0, spread / dimensions**0.25, (2, WORDS, dimensions)
    )
    return vectors


def train(tokens, targets, vectors, cbow=False, window=1, rate=RATE):
    offsets = np.empty(kernel.GROUP + 2 * window + 2, np.int64)
    buffers = offsets, aligned_rows(2 * window, LANES), aligned_rows(3, vectors.shape[2])
    kernel.train(tokens, targets, *vectors, cbow, window, rate, SEED, *buffers)


def plain_steps(tokens, targets, inputs, outputs, cbow):
    """Gradient ascent on log σ(x·y) + Σ log σ(−x·noise), with a window of one."""
    for place in np.flatnonzero(tokens != BREAK):
        context = [
            tokens[at] for at in (place - 1, place + 1) if 0 <= at < len(tokens) and tokens[at] != BREAK
        ]
        if not context:
            continue
        start = inputs[context].mean(axis=0, keepdims=True) if cbow else inputs[context]
        hidden = start.copy()
        for group in targets[place].reshape(-1, kernel.GROUP):
            rows = group[group != WORDS]
            steps = RATE * ((rows == tokens[place]) - expit(hidden @ outputs[rows].T))
            change = steps @ outputs[rows]
            np.add.at(outputs, rows, steps.T @ hidden)
            hidden += change
        inputs[context] += hidden - start


@pytest.mark.parametrize("cbow", [False, True], ids=["skipgram", "cbow"])
@pytest.mark.parametrize("negatives", [1, 5, 6, 13])
@pytest.mark.parametrize("dimensions", [1, 7, 16, 33, 101])
def test_the_update_is_a_plain_gradient_step(dimensions, negatives, cbow):
    tokens = np.array([0, 1, 2, 3, BREAK, 4, BREAK, BREAK, 5, 0, 11], np.int32)
    targets, vectors = draw_targets(tokens, negatives), random_vectors(dimensions)
    expected = vectors.astype(float)
    plain_steps(tokens, targets, *expected, cbow)
    train(tokens, targets, vectors, cbow)
    assert_allclose(vectors[:, :WORDS], expected[:, :WORDS], atol=2e-4)
    assert not vectors[:, :, dimensions:].any()


def test_scores_far_from_zero_saturate():
    tokens, vectors = np.array([0, 1, 2], np.int32), random_vectors(8, spread=30)
    targets, expected = draw_targets(tokens, 5), vectors.astype(float)
    plain_steps(tokens, targets, *expected, False)
    train(tokens, targets, vectors)
    assert_allclose(vectors, expected, atol=5e-3)


def test_a_neighbour_counts_less_the_further_it_is_and_not_at_all_past_the_window():
    tokens = np.tile(np.array([*range(7), BREAK], np.int32), 4000)
    vectors = aligned_rows(2 * (WORDS + 1), WORDS).reshape(2, WORDS + 1, -1)
    vectors[0, :WORDS, :WORDS] = np.eye(WORDS)
    # At so low a rate every score stays near zero, so an output vector just counts its neighbours.
    train(tokens, draw_targets(tokens, 0), vectors, window=4, rate=1e-6)
    assert_allclose(vectors[1, 0, :7] / (4000 * 1e-6 / 2), [0, 1, 0.75, 0.5, 0.25, 0, 0], atol=0.03)


def test_negative_samples_follow_the_noise_and_are_never_the_word_itself():
    weights = np.arange(1.0, WORDS + 1)
    targets = draw_targets(np.full(20_000, 3, np.int32), 7, weights)
    assert (targets[:, 0] == 3).all()
    assert (targets[:, 8:] == WORDS).all()
    shares = np.bincount(targets[:, 1:8].ravel()) / targets[:, 1:8].size
    assert_allclose(shares, np.r_[weights[:3], 0, weights[4:], weights[3]] / weights.sum(), atol=0.003)


def test_subsampling_keeps_each_token_with_its_chance_and_every_break():
    tokens = np.tile(np.array([0, 1, 2, BREAK], np.int32), 20_000)
    kept = np.empty_like(tokens)
    kept = kept[: kernel.subsample(tokens, np.array([np.inf, 0.3, 0], np.float32), SEED, kept)]
    assert_array_equal(kept[kept != 1], np.tile([0, BREAK], 20_000))
    assert (kept == 1).sum() == pytest.approx(6000, rel=0.04)
