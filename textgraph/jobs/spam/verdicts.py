"""Turning a score into spam, ham or unsure."""

import math
from dataclasses import dataclass
from typing import Literal

from textgraph.core.errors import require

type Label = Literal["spam", "ham", "unsure"]

# The filter answers unsure until it has learned both classes, and twice this many messages in all.
ENOUGH_OF_EACH = 10
_AMPLE_HAM = 500
_DOUBT_POWER = 1.5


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
        ham, spam = messages
        score = _probability(log_odds) if ham and spam else 0.5
        grounded = ham and spam and ham + spam >= 2 * ENOUGH_OF_EACH
        # Beside much spam and little ham, unfamiliar ham looks like spam, so it takes higher odds.
        doubt = _DOUBT_POWER * math.log(max(min(spam, _AMPLE_HAM) / max(ham, 1), 1))
        if grounded and _probability(log_odds - doubt) >= self.spam:
            return Verdict(name, "spam", score)
        return Verdict(name, "ham" if not self.ham or (grounded and score <= self.ham) else "unsure", score)


def _probability(log_odds: float) -> float:
    # Above 36 a double cannot tell the probability from 1.
    return 1 / (1 + math.exp(-min(max(log_odds, -700), 36)))
