"""What cross-validation says that a model will do on new samples."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from textgraph.core.arrays import Flags, Integers
from textgraph.core.labels import Labels
from textgraph.core.model_file import Stored
from textgraph.evaluation.metrics import figures, micro_f1_interval

FEWEST_TO_VALIDATE = 5


@dataclass(frozen=True)
class Validation(Stored):
    """With one label a sample, `micro_f1` is the accuracy. `low` to `high` is its 95% interval.

    `baseline` is the Micro-F1 of always giving the commonest label. The `small_classes` have fewer than five
    distinct samples, so the figures say little of them.
    """

    accuracy: float
    micro_f1: float
    macro_f1: float
    low: float
    high: float
    baseline: float
    samples: int
    folds: int
    small_classes: list[str]


def validation_of(labels: Labels, held: Integers, decided: Flags, groups: Integers, folds: int) -> Validation:
    """`decided` holds the labels given to the `held` rows. Samples in one of the `groups` count as one."""
    truth = labels.members[held]
    # The commonest class of all may be one that was never held out, and its baseline would be 0.
    sizes = truth.sum(axis=0)
    commonest = np.broadcast_to(np.arange(len(sizes)) == sizes.argmax(), truth.shape)
    distinct = np.array([len(np.unique(groups[own])) for own in labels.members.T])
    result = figures(truth, decided)
    # To Micro-F1, no answer is only half a mistake. With one label a sample it must be a whole one.
    unanswered = ~decided.any(axis=1) & (not labels.multi_label)
    padded = np.pad(truth, ((0, 0), (0, 1))), np.column_stack([decided, unanswered])
    return Validation(
        *(result.accuracy, figures(*padded).micro_f1, result.macro_f1),
        *micro_f1_interval(*padded, groups[held]),
        baseline=figures(truth, commonest).micro_f1,
        samples=len(held),
        folds=folds,
        small_classes=list(compress(labels.names, distinct < FEWEST_TO_VALIDATE)),
    )
