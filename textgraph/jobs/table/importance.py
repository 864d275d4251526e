"""How much a model needs each column: the rise in its loss on held-out rows when that column is shuffled."""

import warnings
from collections.abc import Callable
from itertools import batched

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.errors import ConvergenceWarning
from textgraph.core.progress import listener, stage
from textgraph.core.threads import stream
from textgraph.evaluation.splits import Split

# Given some cells, and which row of the table each row of them stands for.
type Losses = Callable[[Floats, Integers], Floats]

# Each column costs a prediction from all of them.
MOST_COLUMNS = 1_000
_MOST_ROWS = 2_000
_PREDICTIONS = 40_000
_FEWEST_ROWS = 100
_CELLS_A_CALL = 500_000


def permutation_importances(
    fit: Callable[[Integers], Losses], coded: Floats, splits: list[Split], seed: int, threads: int | None
) -> Floats | None:
    """From as many of the splits as give enough rows. None without any, or with too many columns."""
    width = coded.shape[1]
    if not splits or width > MOST_COLUMNS:
        return None
    wanted = int(np.clip(_PREDICTIONS // width, _FEWEST_ROWS, _MOST_ROWS))
    folds = range(min(len(splits), -(-wanted // len(splits[0][1]))))

    def rises(fold: int) -> Floats:
        (train, test), random = splits[fold], np.random.default_rng((seed, fold))
        losses, rows = fit(train), random.permutation(test)[:wanted]
        # From the whole table, since a small fold has too few values to shuffle among.
        donors, result = coded[random.integers(len(coded), size=len(rows))], []
        for columns in batched(range(width), _CELLS_A_CALL // donors.size + 1, strict=False):
            copies = np.tile(coded[rows], (len(columns), 1, 1))
            copies[np.arange(len(columns)), :, columns] = donors.T[list(columns)]
            result.append(losses(copies.reshape(-1, width), np.tile(rows, len(columns))))
        return np.concatenate(result).reshape(width, -1) - losses(coded[rows], rows)

    parts = []
    with (
        stage("Shuffling columns", len(folds)) as advance,
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        listener.set(lambda message: None),
    ):
        for part in stream(rises, folds, threads):
            parts.append(part)
            advance(1)
    return np.asarray(np.hstack(parts).mean(axis=1))
