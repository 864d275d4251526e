"""What word2vec and DeepWalk share: their settings, and the form in which they hand over sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Floats, Integers, scale_to_unit_rows
from textgraph.core.errors import require_not_negative, require_positive
from textgraph.core.estimator import Estimator

BREAK = -1


@dataclass(frozen=True)
class Sentences:
    """All passes over the data, as one run of `length` token numbers with a BREAK after each sentence.

    `read(start, stop)` gives about that stretch. `counts` are in proportion to each token's frequency.
    """

    counts: Integers
    length: int
    read: Callable[[int, int], NDArray[np.int32]]


@dataclass(eq=False)
class Embedding(Estimator):
    """Tokens more frequent than `subsampling` are partly skipped; 0 keeps them all.

    The same input, seed and number of threads give the same vectors, on the same kind of processor.
    """

    dimensions: int = 100
    window: int = 5
    epochs: int = 5
    negatives: int = 5
    subsampling: float = 1e-3
    learning_rate: float | None = None
    seed: int = 0
    threads: int | None = None

    def _check_settings(self) -> None:
        require_positive(
            dimensions=self.dimensions, window=self.window, epochs=self.epochs, negatives=self.negatives
        )
        require_not_negative(subsampling=self.subsampling, seed=self.seed)
        if self.learning_rate is not None:
            require_positive(learning_rate=self.learning_rate)


def centred(vectors: Floats, centre: Floats) -> Floats:
    """For classifiers: without their common part, and of length 1. Zeros mean "unknown", and stay."""
    result: Floats = (vectors - centre) * vectors.any(axis=1, keepdims=True)
    scale_to_unit_rows(result)
    return result


def centre_of(vectors: Floats) -> Floats:
    """The mean of those that are not "unknown"."""
    total: Floats = vectors.sum(axis=0)
    return total / max(int(np.count_nonzero(vectors.any(axis=1))), 1)
