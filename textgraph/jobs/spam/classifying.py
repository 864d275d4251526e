"""Judging messages by what has been learned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from textgraph.core.processes import stream_in_processes
from textgraph.features.mail import MailText, features_of
from textgraph.jobs.spam.learner import Learner
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
from textgraph.readers.mime import excerpt_of
lazy from textgraph.core.executor import spread
lazy from textgraph.readers.mail import Message, in_batches


@dataclass(frozen=True)
class Clue:
    """`weight` is what a word added to the log-odds of spam, with its share of the phrases that it is in."""

    where: str
    text: str
    weight: float


@dataclass(frozen=True)
class Judge:
    """Weights and cut-offs. Judging touches no file."""

    learner: Learner
    cutoffs: Cutoffs

    @property
    def messages(self) -> list[int]:
        return self.learner.messages

    def check(self, message: bytes, name: str = "-") -> Verdict:
        excerpt = excerpt_of(message)
        margin = self.learner.read(features_of(excerpt.headers, excerpt.body)).margin
        return self.cutoffs.verdict(name, self.learner.log_odds(margin), self.messages)

    def check_all(self, messages: Iterable[Message], processes: int = 1) -> Iterator[Verdict]:
        batches = spread(self._check_batch, in_batches(messages), processes, stream_in_processes)
        return chain.from_iterable(batches)

    def explain(self, message: bytes) -> list[Clue]:
        """Every word, the weightiest first. The weights add up to the log-odds of the message's score."""
        excerpt = excerpt_of(message)
        text = MailText(excerpt.headers, excerpt.body)
        keys, which, repeats = np.unique(text.keys(), return_inverse=True, return_counts=True)
        reading = self.learner.read(keys)
        scale = self.learner.log_odds(reading.margin) / reading.margin if reading.margin else 0.0
        shares = (scale * reading.shares / repeats)[which].tolist()
        weights: dict[tuple[str, str], float] = {}
        for (where, words), share in zip(text.origins(), shares, strict=True):
            for word in words:
                weights[where, word] = weights.get((where, word), 0) + share / len(words)
        clues = [Clue(where, word, weight) for (where, word), weight in weights.items() if weight]
        return sorted(clues, key=lambda clue: -abs(clue.weight))

    def _check_batch(self, batch: list[Message]) -> list[Verdict]:
        return [self.check(message.data, message.id) for message in batch]
