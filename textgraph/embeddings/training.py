"""Runs the word2vec kernel over any source of sentences, on threads, with repeatable results.

Each thread learns from its own stretch of the sentences on its own copies of the rows that occur there. After
every stretch the copies are merged, so no result depends on which thread was quicker.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.errors import DivergenceError
from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.core.kernels.random import seed_state
from textgraph.core.progress import stage
from textgraph.core.threads import gather, shares, thread_count
from textgraph.embeddings import kernel
from textgraph.embeddings.embedding import Embedding, Sentences
from textgraph.embeddings.merging import borrow, merge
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
_SPANS_A_PART = 16


@dataclass(frozen=True)
class _Table:
    """Vectors with a spare last row and, if there are several threads, what each has borrowed of them."""

    shared: Floats
    copies: Floats
    places: Integers

    @classmethod
    def of(cls, rows: int, width: int, threads: int) -> _Table:
        # Only the pages that are written to take memory.
        copies = aligned_rows(threads * (rows + 1), width).reshape(threads, rows + 1, width)
        return cls(aligned_rows(rows + 1, width), copies, np.empty((threads, rows + 1), np.int32))

    def lend(self, thread: int, numbers: Integers) -> Floats:
        """The rows for this thread to change, to which `numbers` are made to refer."""
        if len(self.places) == 1:
            return self.shared
        own: Floats = self.copies[thread]
        return own[: borrow(self.shared, numbers.reshape(-1), self.places[thread], own)]

    def take_back(self, threads: int, part: int) -> None:
        """From the first so many threads. Each thread does one `part`, of rows from all over."""
        scratch = aligned_rows(2, self.shared.shape[1])
        for span in shares(len(self.shared), _SPANS_A_PART * len(self.places))[part :: len(self.places)]:
            merge(self.shared, self.copies, self.places[:threads], span[0], span[1], scratch)


def train_vectors(sentences: Sentences, settings: Embedding, cbow: bool, rate: float) -> Floats:
    """Return a vector for each token number."""
    return _trained_inputs(sentences, settings, cbow, rate)[:-1, : settings.dimensions].copy()


def _trained_inputs(sentences: Sentences, settings: Embedding, cbow: bool, rate: float) -> Floats:
    rows, dimensions = len(sentences.counts), settings.dimensions
    width = -(-dimensions // LANES) * LANES
    slots = -(-(settings.negatives + 1) // kernel.GROUP) * kernel.GROUP
    threads, stretch = _divide(sentences.length, rows, width, slots, settings)
    tables = inputs, outputs = _Table.of(rows, width, threads), _Table.of(rows, width, threads)
    first = inputs.shared[:rows]
    np.random.default_rng(settings.seed).random(dtype=np.float32, out=first)
    first[:, :dimensions] -= 0.5
    first[:, :dimensions] *= 2 / dimensions
    first[:, dimensions:] = 0
    learn = _learner(sentences, inputs, outputs, settings, cbow, rate, slots)

    def take_back(used: int, part: int) -> None:
        for table in tables:
            table.take_back(used, part)

    with stage("Learning vectors", sentences.length) as advance:
        for start in range(0, sentences.length, stretch * threads):
            stop = min(start + stretch * threads, sentences.length)
            jobs = [(k, at, min(at + stretch, stop)) for k, at in enumerate(range(start, stop, stretch))]
            gather(lambda job: learn(*job), jobs, threads)
            if threads > 1:
                gather(partial(take_back, len(jobs)), range(threads), threads)
            _require_bounded(inputs.shared[:: max(1, rows // 32)], rate)
            advance(stop - start)
    for table in tables:
        _require_bounded(table.shared, rate)
    return inputs.shared


def _divide(length: int, words: int, width: int, slots: int, settings: Embedding) -> tuple[int, int]:
    """How many threads to use, and how many tokens each learns from between merges."""
    worth_a_thread = max(1, length // (_FEWEST_MERGES * _FEWEST_TOKENS_A_STRETCH))
    room_for_copies = max(2, _MOST_BYTES_OF_COPIES // (2 * 4 * words * width))
    threads = min(thread_count(settings.threads), worth_a_thread, room_for_copies)

    worth_a_merge = max(_TOKENS_A_ROW * words, _FEWEST_TOKENS_A_STRETCH)
    quick_enough = int(_MOST_WORK_A_STRETCH // (3 * width * slots * (settings.window + 1)))
    merged_often_enough = length // (_FEWEST_MERGES * threads)
    return threads, max(min(worth_a_merge, quick_enough, merged_often_enough), _SHORTEST_STRETCH)


def _learner(
    sentences: Sentences,
    inputs: _Table,
    outputs: _Table,
    settings: Embedding,
    cbow: bool,
    rate: float,
    slots: int,
) -> Callable[[int, int, int], None]:
    counts, window = sentences.counts, settings.window
    noise = alias_tables(counts**_NOISE_POWER, np.array([0, len(counts)]))
    rarity = (settings.subsampling or np.inf) * counts.sum() / counts
    chances = (np.sqrt(rarity) + rarity).astype(np.float32)

    def learn(thread: int, start: int, stop: int) -> None:
        tokens = sentences.read(start, stop)
        kept: Integers = np.empty(len(tokens), np.int32)
        kept = kept[: kernel.subsample(tokens, chances, seed_state(settings.seed, start, 0), kept)]
        targets = np.empty((len(kept), slots), np.int32)
        kernel.draw_targets(kept, noise, settings.negatives, seed_state(settings.seed, start, 1), targets)
        kernel.train(
            *(kept, targets, inputs.lend(thread, kept), outputs.lend(thread, targets), cbow, window),
            rate * max(1 - start / sentences.length, _FINAL_RATE_SHARE),
            seed_state(settings.seed, start, 2),
            np.empty(kernel.GROUP + 2 * window + 2, np.int64),
            aligned_rows(2 * window, LANES),
            aligned_rows(3, inputs.shared.shape[1]),
        )

    return learn


def _require_bounded(vectors: Floats, rate: float) -> None:
    if not max(vectors.max(), -vectors.min()) < _LARGEST_ENTRY:
        raise DivergenceError(f"training diverged; use a learning rate below {rate:g}")
