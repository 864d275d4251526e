"""Splits in three, and splits that take no notice of classes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Integers
from textgraph.core.errors import require
from textgraph.evaluation.splits import Split, stratified_folds, stratified_split


def train_validation_test_split(
    y: ArrayLike, validation_share: float = 0.2, test_share: float = 0.2, seed: int = 0, stratify: bool = True
) -> tuple[Integers, Integers, Integers]:
    """The rows to fit on, to choose settings on, and to estimate future error on.

    The shares are of all rows. For a regression's targets, turn `stratify` off.

    >>> [len(rows) for rows in train_validation_test_split(["a", "b"] * 50)]
    [60, 20, 20]
    """
    require(
        validation_share > 0 and test_share > 0 and validation_share + test_share < 1,
        f"the shares are {validation_share} and {test_share}; each must be above 0, and their sum below 1",
    )
    strata = np.asarray(y) if stratify else np.zeros(np.shape(y)[0])
    require(
        strata.dtype.kind != "f" or (strata == strata.round()).all(),
        "y is continuous, and has no classes to keep in balance; pass stratify=False",
    )
    rest, test = stratified_split(strata, test_share, seed)
    train, validation = stratified_split(strata[rest], validation_share / (1 - test_share), seed)
    require(
        len(train) and len(validation) and len(test),
        f"{len(strata):,} samples are too few, in all or in each class, to split in three; use folds",
    )
    return rest[train], rest[validation], test


def plain_folds(samples: int, folds: int = 5, seed: int = 0) -> list[Split]:
    """Up to `folds` splits of shuffled rows, which between them test every row once."""
    _require_two(samples)
    return stratified_folds(np.zeros(samples), folds, seed)


def leave_one_out(samples: int) -> Iterator[Split]:
    """A split for each row. They are made one at a time, since together they hold `samples`² numbers."""
    _require_two(samples)
    rows = np.arange(samples)
    return ((np.delete(rows, row), rows[row : row + 1]) for row in range(samples))


def _require_two(samples: int) -> None:
    require(samples > 1, f"cross-validation needs 2 samples or more, not {samples}")
