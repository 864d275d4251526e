"""The on-line learner: Naive Bayes, with a margin learner that corrects its mistakes.

A message's margin has two parts. One is the mean log-odds of its features, from how many ham and spam
messages had each. The other is a linear model on the features, each scaled by how telling it is, and it
takes a passive-aggressive step (Crammer et al. 2006) whenever the whole margin falls short of 1.
"""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.features.mail import BLOCKS, SLOT_BITS

# Stored weights are used only if they were made by this version of the features and of this file.
VERSION = 1
SLOT = np.dtype([("ham", "<u2"), ("spam", "<u2"), ("weight", "<f4")])

# docs/performance.md says how these were chosen.
_SMOOTHING = 0.1
_LEAST_SCALE = 0.2
_NORM_PADDING = 30.0
_SOFTNESS = 0.5
_LOG_ODDS_A_MARGIN = 6.0
_MESSAGES_FOR_HALF_CONFIDENCE = 3.0
_PRIOR_FEATURES = 100
# How much each block has to say: headers as much as two views of the body, and a short block less.
_SAYS = (2.0, 1.0, 1.0, 1.0)
_FEATURES_FOR_HALF_A_SAY = 50

_BLOCK_STARTS = np.arange(BLOCKS + 1, dtype=np.uint32) << SLOT_BITS

type Features = NDArray[np.uint32]


@dataclass(frozen=True, slots=True)
class Reading:
    """What the learner sees in a message. `shares` are the features' parts of the margin."""

    slots: Integers
    rows: Array
    sizes: list[int]
    values: Floats
    shares: Floats

    @property
    def margin(self) -> float:
        return float(self.shares.sum())


@dataclass(eq=False)
class Learner:
    """`totals` has a row for ham and one for spam: the features seen in each block, and then the messages.

    `steps` remembers the size of each message's step, by the message's number, so that it can be undone.
    """

    table: Array = field(default_factory=lambda: np.zeros(1 << SLOT_BITS, SLOT))
    totals: Integers = field(default_factory=lambda: np.zeros((2, BLOCKS + 1), "<i8"))
    steps: dict[int, float] = field(default_factory=dict)

    @property
    def messages(self) -> list[int]:
        """How many ham and how many spam."""
        return self.totals[:, -1].tolist()  # type: ignore[no-any-return]

    def log_odds(self, margin: float) -> float:
        """Ruling a class out takes examples of that class, so a margin counts for less while they are few."""
        examples = self.messages[margin < 0]
        return _LOG_ODDS_A_MARGIN * margin * examples / (examples + _MESSAGES_FOR_HALF_CONFIDENCE)

    def read(self, features: Features) -> Reading:
        slots = (features & ((1 << SLOT_BITS) - 1)).astype(np.intp)
        rows = self.table.view(np.uint64).take(slots).view(SLOT)
        bounds = features.searchsorted(_BLOCK_STARTS).tolist()
        sizes = [end - start for start, end in pairwise(bounds)]
        ham, spam = self.totals.tolist()
        # Counts are set against the features seen in each class, so that the wordier gains nothing.
        ratios = [(spam[block] + _PRIOR_FEATURES) / (ham[block] + _PRIOR_FEATURES) for block in range(BLOCKS)]
        says = [
            say * size / (size + _FEATURES_FOR_HALF_A_SAY) for say, size in zip(_SAYS, sizes, strict=True)
        ]
        ratio, floor, portion = np.array(
            [
                ratios,
                [_SMOOTHING / (1 + ratio) for ratio in ratios],
                [say / size / sum(says) if size else 0 for say, size in zip(says, sizes, strict=True)],
            ],
            np.float32,
        ).repeat(sizes, axis=1)
        log_odds = np.log((rows["spam"] / ratio + floor) / (rows["ham"] + floor))
        values = np.abs(log_odds) + _LEAST_SCALE
        for (start, end), say in zip(pairwise(bounds), _SAYS, strict=True):
            own = values[start:end]
            own *= math.sqrt(say / (own @ own + _NORM_PADDING))
        shares = portion * log_odds + values * rows["weight"]
        return Reading(slots, rows, sizes, values, shares)

    def learn(self, number: int, features: Features, spam: bool, confirmed: bool = True) -> None:
        """A label that no one has `confirmed` is counted, but gets no step, which would harden a guess."""
        reading, sign, step = self.read(features), 1 if spam else -1, 0.0
        if confirmed and (shortfall := 1 - sign * reading.margin) > 0:
            step = self.steps[number] = (
                sign * shortfall / (float(reading.values @ reading.values) + _SOFTNESS)
            )
        self._change(reading, spam, 1, step)

    def unlearn(self, number: int, features: Features, spam: bool) -> None:
        """The counts go exactly. The step goes nearly, since later mail has changed the features' scales."""
        self._change(self.read(features), spam, -1, 0)
        self._change(self.read(features), spam, 0, -self.steps.pop(number, 0))

    def _change(self, reading: Reading, spam: bool, count: int, step: float) -> None:
        counts = reading.rows["spam" if spam else "ham"]
        counts += np.int16(count).view(np.uint16)
        if step:
            reading.rows["weight"] += step * reading.values
        self.table.view(np.uint64)[reading.slots] = reading.rows.view(np.uint64)
        self.totals[int(spam), :-1] += count * np.array(reading.sizes)
        self.totals[int(spam), -1] += count
