"""Keeping the learner's weights in step with the stored messages.

Writing the weights takes far longer than writing a message, so they may lag by a few messages, which every
reader replays for itself. Everything here runs inside a transaction.
"""

import os
from collections.abc import Iterator, Sequence
from itertools import batched, chain

from textgraph.core.processes import stream_in_processes
from textgraph.core.progress import stage
from textgraph.features.mail import features_of
from textgraph.jobs.spam.database import Database, Entry, Source, unpack
from textgraph.jobs.spam.learner import Features, Learner

_MOST_LAG = 16
# Few enough messages to learn afresh while mail is being delivered.
_QUICK_REBUILD = 2000
_BATCH = 64


class Weights:
    """The weights in memory, which follow the database as this process or another changes it."""

    def __init__(self, database: Database, processes: int) -> None:
        self._database, self._processes = database, processes
        self._learner: Learner | None = None
        # The stored weights that `_learner` started from, and the messages that it has replayed since.
        self._stamp = b""
        self._replayed: list[Entry] = []

    def current(self) -> Learner:
        coverage = self._database.coverage()
        lagging = self._database.after(coverage.through)
        learner, self._learner = self._learner, None
        if len(lagging) > _MOST_LAG:  # The stored weights are of another version.
            lagging = _mixed(lagging)
        continues = lagging[: len(self._replayed)] == self._replayed
        if learner is None or coverage.stamp != self._stamp or not continues:
            learner, self._replayed = self._database.load_weights(), []
        self._replay(learner, lagging[len(self._replayed) :])
        self._learner, self._stamp, self._replayed = learner, coverage.stamp, lagging
        return learner

    def settle(self, removed: Sequence[Entry]) -> None:
        """Bring the stored weights up to date, if they need it, after messages were added or `removed`."""
        coverage = self._database.coverage()
        lag = self._database.count(coverage.through)
        counted = [entry for entry in removed if entry.number <= coverage.through]
        if lag <= _MOST_LAG and not counted:
            return
        stored = self._database.count()
        if lag + len(counted) >= stored / 2 or (counted and stored <= _QUICK_REBUILD):
            self.rebuild()
            return
        new = self._database.after(coverage.through)
        # A long run of one class would drag the weights its way, so old mail of the other is learned again.
        excess = sum(1 if entry.spam else -1 for entry in new)
        rehearsed = (
            self._database.sample(excess < 0, abs(excess), coverage.through, new[0].identity) if new else []
        )
        learner = self._database.load_weights()
        for entry, features in _with_features(counted + rehearsed, self._processes):
            learner.unlearn(entry.number, features, entry.spam)
        self._replay(learner, _mixed(rehearsed + new))
        self._store(learner)

    def rebuild(self) -> None:
        learner = Learner()
        self._replay(learner, _mixed(self._database.after(0)))
        self._store(learner)

    def _store(self, learner: Learner) -> None:
        # If the transaction fails after all, no stored weights have this stamp, and they are read again.
        self._learner, self._stamp, self._replayed = learner, os.urandom(8), []
        self._database.store_weights(learner, self._stamp)

    def _replay(self, learner: Learner, entries: Sequence[Entry]) -> None:
        for entry, features in _with_features(entries, self._processes):
            learner.learn(entry.number, features, entry.spam, confirmed=entry.source != Source.VERDICT)


def _mixed(entries: Sequence[Entry]) -> list[Entry]:
    """Shuffled, since mail is often given as all the ham and then all the spam, but with corrections last."""
    return sorted(entries, key=lambda entry: (entry.source == Source.CORRECTION, entry.identity[::-1]))


def stored_features(packed: bytes) -> Features:
    excerpt = unpack(packed)
    return features_of(excerpt.headers, excerpt.body)


def _with_features(entries: Sequence[Entry], processes: int) -> Iterator[tuple[Entry, Features]]:
    batches = batched((entry.excerpt for entry in entries), _BATCH, strict=False)
    results = stream_in_processes(lambda batch: list(map(stored_features, batch)), batches, processes)
    with stage("Learning", len(entries)) as advance:
        for pair in zip(entries, chain.from_iterable(results), strict=True):
            yield pair
            advance(1)
