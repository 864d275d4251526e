"""Turning a score into spam, ham or unsure."""

import math
from dataclasses import dataclass
from typing import Literal

from textgraph.core.errors import require

type Label = Literal["spam", "ham", "unsure"]

# The filter answers unsure until it has learned both classes, and twice this many messages in all.
ENOUGH_OF_EACH = 10


@dataclass(frozen=True)
class Verdict:
    """`score` is the probability that the message is spam."""

    id: str
    label: Label
    score: float


@dataclass(frozen=True)
class Cutoffs:
    """Spam from `spam` up, and ham up to `ham`. With `ham` at 0, whatever is not spam is ham."""

    spam: float = 0.98
    ham: float = 0.45

    def __post_init__(self) -> None:
        require(
            0 <= self.ham <= self.spam <= 1,
            f"the cut-offs are {self.spam} and {self.ham}; it must be 0 <= ham <= spam <= 1",
        )

    def verdict(self, name: str, log_odds: float, messages: list[int]) -> Verdict:
        """`messages` is how many ham and spam have been learned."""
        # Above 36 a double cannot tell the probability from 1.
        score = 1 / (1 + math.exp(-min(max(log_odds, -700), 36))) if all(messages) else 0.5
        grounded = all(messages) and sum(messages) >= 2 * ENOUGH_OF_EACH
        if grounded and score >= self.spam:
            return Verdict(name, "spam", score)
        return Verdict(name, "ham" if not self.ham or (grounded and score <= self.ham) else "unsure", score)
