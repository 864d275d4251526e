"""Runs the word2vec kernel over any source of sentences, on threads, with repeatable results.

Each thread learns from its own stretch of the sentences on its own copy of the vectors. After every
stretch the copies are merged, so no result depends on which thread was quicker.
"""

from collections.abc import Callable

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers
from textgraph.core.errors import DivergenceError
from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.core.kernels.random import seed_state
from textgraph.core.progress import stage
from textgraph.core.threads import gather, shares, thread_count
from textgraph.embeddings import kernel
from textgraph.embeddings.embedding import Embedding, Sentences
from textgraph.embeddings.merging import merge
from textgraph.embeddings.sampling import alias_tables

_NOISE_POWER = 0.75
_FINAL_RATE_SHARE = 0.004
# Trained vectors have entries near 1.
_LARGEST_ENTRY = 1e3
# A merge costs about as much for each row as training does for each token.
_TOKENS_A_ROW = 8
_FEWEST_TOKENS_A_STRETCH = 2_000
_FEWEST_MERGES = 200
# No window reaches from one stretch into the next, so shorter ones would lose many pairs.
_SHORTEST_STRETCH = 200
# About a tenth of a second of work, in multiplications.
_MOST_WORK_A_STRETCH = 2e9
_MOST_BYTES_OF_COPIES = 2 << 30


def train_vectors(sentences: Sentences, settings: Embedding, cbow: bool, rate: float) -> Floats:
    """Return a vector for each token number."""
    rows, dimensions = len(sentences.counts), settings.dimensions
    # The input vectors, then the output vectors, each with a spare row.
    shared = aligned_rows(2 * (rows + 1), dimensions)
    width = shared.shape[1]
    np.random.default_rng(settings.seed).random(dtype=np.float32, out=shared[:rows])
    shared[:rows, :dimensions] -= 0.5
    shared[:rows, :dimensions] *= 2 / dimensions
    shared[:rows, dimensions:] = 0

    slots = -(-(settings.negatives + 1) // kernel.GROUP) * kernel.GROUP
    threads, stretch = _divide(sentences.length, shared, slots, settings)
    copies = shared[None]
    if threads > 1:
        copies = aligned_rows(threads * len(shared), width).reshape(threads, -1, width)
        copies[:] = shared
    touched = np.zeros((threads, len(shared)), np.bool_)
    learn = _learner(sentences, settings, cbow, rate, slots)

    def merge_rows(bounds: tuple[int, int]) -> None:
        merge(shared, copies, touched, bounds[0], bounds[1], aligned_rows(2, width))

    with stage("Learning vectors", sentences.length) as advance:
        for start in range(0, sentences.length, stretch * threads):
            stop = min(start + stretch * threads, sentences.length)
            jobs = [
                (copies[thread], touched[thread], at, min(at + stretch, stop))
                for thread, at in enumerate(range(start, stop, stretch))
            ]
            gather(lambda job: learn(*job), jobs, threads)
            if threads > 1:
                gather(merge_rows, shares(len(shared), threads), threads)
            _require_bounded(shared[:: max(1, rows // 32)], rate)
            advance(stop - start)
    _require_bounded(shared, rate)
    return shared[:rows, :dimensions].copy()


def _divide(length: int, shared: Floats, slots: int, settings: Embedding) -> tuple[int, int]:
    """How many threads to use, and how many tokens each learns from between merges."""
    worth_a_thread = max(1, length // (_FEWEST_MERGES * _FEWEST_TOKENS_A_STRETCH))
    room_for_copies = max(2, _MOST_BYTES_OF_COPIES // shared.nbytes)
    threads = min(thread_count(settings.threads), worth_a_thread, room_for_copies)

    words, width = len(shared) // 2 - 1, shared.shape[1]
    worth_a_merge = max(_TOKENS_A_ROW * words, _FEWEST_TOKENS_A_STRETCH)
    quick_enough = int(_MOST_WORK_A_STRETCH // (3 * width * slots * (settings.window + 1)))
    merged_often_enough = length // (_FEWEST_MERGES * threads)
    return threads, max(min(worth_a_merge, quick_enough, merged_often_enough), _SHORTEST_STRETCH)


def _learner(
    sentences: Sentences, settings: Embedding, cbow: bool, rate: float, slots: int
) -> Callable[[Floats, Flags, int, int], None]:
    counts, window = sentences.counts, settings.window
    noise = alias_tables(counts**_NOISE_POWER, np.array([0, len(counts)]))
    rarity = (settings.subsampling or np.inf) * counts.sum() / counts
    chances = (np.sqrt(rarity) + rarity).astype(np.float32)

    def learn(vectors: Floats, touched: Flags, start: int, stop: int) -> None:
        tokens = sentences.read(start, stop)
        kept: Integers = np.empty(len(tokens), np.int32)
        kept = kept[: kernel.subsample(tokens, chances, seed_state(settings.seed, start, 0), kept)]
        targets = np.empty((len(kept), slots), np.int32)
        kernel.draw_targets(kept, noise, settings.negatives, seed_state(settings.seed, start, 1), targets)
        inputs, outputs = np.vsplit(vectors, 2)
        kernel.train(
            *(kept, targets, inputs, outputs, touched.reshape(2, -1), cbow, window),
            rate * max(1 - start / sentences.length, _FINAL_RATE_SHARE),
            seed_state(settings.seed, start, 2),
            np.empty(kernel.GROUP + 2 * window + 2, np.int64),
            aligned_rows(2 * window, LANES),
            aligned_rows(3, inputs.shape[1]),
        )

    return learn


def _require_bounded(vectors: Floats, rate: float) -> None:
    if not max(vectors.max(), -vectors.min()) < _LARGEST_ENTRY:
        raise DivergenceError(f"training diverged; use a learning rate below {rate:g}")
