"""The spam filter: a database of what was learned, and the ways to change it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Self
lazy from datetime import UTC, datetime

from textgraph.core.errors import require
from textgraph.core.files import PathLike
from textgraph.core.processes import stream_in_processes
from textgraph.core.progress import counted, notice, stage
from textgraph.jobs.spam.classifying import Judge
from textgraph.jobs.spam.database import Database, Entry, Source, default_folder, pack, unpack
from textgraph.jobs.spam.learner import Learner
from textgraph.jobs.spam.verdicts import ENOUGH_OF_EACH, Cutoffs, Verdict
from textgraph.jobs.spam.weights import Weights, stored_features
from textgraph.readers.mime import Excerpt, identify
lazy from textgraph.readers.mail import Message, in_batches, is_mail

# A slot counts messages in 16 bits.
MOST_MESSAGES = 50_000
# Up to this many messages at once, someone is correcting the filter rather than loading an archive.
_BY_HAND = 16

type Outcome = Literal["new", "known", "corrected", "conflicting"]
type Mail = Iterable[Message | bytes]


@dataclass(frozen=True)
class Lesson:
    """What `learn` made of one folder. `conflicting` messages were given as both ham and spam."""

    folder: str
    label: str
    new: int = 0
    known: int = 0
    corrected: int = 0
    conflicting: int = 0


@dataclass(frozen=True)
class Status:
    """`own_verdicts` counts the messages, among `ham` and `spam`, whose label nobody has confirmed."""

    database: str
    ham: int
    spam: int
    own_verdicts: int
    oldest: str | None
    newest: str | None
    missing: str | None


@dataclass(frozen=True)
class _Example:
    id: str
    folder: str
    spam: bool
    identity: bytes
    excerpt: bytes


class SpamFilter:
    """Learns from and judges whole messages, as bytes. Any number of processes can share a `folder`.

    It defaults to $TEXTGRAPH_DB, else the user's data folder. With `processes` above 1, bulk work forks.
    """

    def __init__(
        self, folder: PathLike | Database | None = None, cutoffs: Cutoffs | None = None, processes: int = 1
    ) -> None:
        folder = default_folder() if folder is None else folder
        self.database = folder if isinstance(folder, Database) else Database(folder)
        self.cutoffs, self.processes = cutoffs or Cutoffs(), processes
        self._weights = Weights(self.database, processes)
        self._latest: tuple[object, Learner] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    def judge(self) -> Judge:
        """The filter as it stands, with what other processes have taught it. Good until the next call."""
        # Asked first, so that a change made while the weights are read is seen the next time.
        edition = self.database.edition()
        if self._latest is None or edition != self._latest[0]:
            with self.database.transaction():
                self._latest = edition, self._weights.current()
        return Judge(self._latest[1], self.cutoffs)

    def check(self, message: bytes, learn: bool = False) -> Verdict:
        """With `learn`, a verdict other than unsure is learned too, once the filter knows enough."""
        judge = self.judge()
        verdict = judge.check(message)
        if learn and verdict.label != "unsure" and not missing(judge.messages) and is_mail(message):
            ham, spam = ([], [message]) if verdict.label == "spam" else ([message], [])
            self.learn(ham, spam, own_verdicts=True)
        return verdict

    def learn(self, ham: Mail = (), spam: Mail = (), own_verdicts: bool = False) -> list[Lesson]:
        """All or nothing. A message already learned changes nothing, unless its label is now the other one.

        `own_verdicts` marks labels that came from the filter, which never replace a label that is there.
        """
        examples = [*self._examples(ham, False), *self._examples(spam, True)]
        as_ham = {example.identity for example in examples if not example.spam}
        conflicts = {example.identity for example in examples if example.spam} & as_ham
        tally = Counter[tuple[str, bool, Outcome]]()
        removed: list[Entry] = []
        doubted = self._misjudged(examples) if len(examples) <= _BY_HAND and not own_verdicts else set()
        with self.database.transaction(write=True):
            for example in examples:
                outcome: Outcome = "conflicting"
                if example.identity in conflicts:
                    if example.spam:
                        notice(f"{example.id}: given as both ham and spam, so left alone")
                else:
                    outcome = self._store(example, own_verdicts, example.identity in doubted, removed)
                tally[example.folder, example.spam, outcome] += 1
            self._weights.settle(removed + self._make_room())
        outcomes: tuple[Outcome, ...] = "new", "known", "corrected", "conflicting"
        return [
            Lesson(folder, "spam" if side else "ham", *(tally[folder, side, outcome] for outcome in outcomes))
            for folder, side in dict.fromkeys(key[:2] for key in tally)
        ]

    def forget(
        self,
        messages: Mail = (),
        older_than_days: float | None = None,
        only: Literal["ham", "spam"] | None = None,
    ) -> int:
        """Remove these messages, and those learned longer ago than the age. Return how many there were."""
        identities = {identify(message.data)[0] for message in _as_messages(messages)}
        if not self.database.exists:
            return 0
        with self.database.transaction(write=True):
            entries = set(filter(None, map(self.database.find, identities)))
            if older_than_days is not None:
                entries.update(self.database.before(time.time() - older_than_days * 86400))
            found = [entry for entry in entries if only in (None, "spam" if entry.spam else "ham")]
            found.sort(key=lambda entry: entry.number)
            self.database.remove(found)
            self._weights.settle(found)
        # Even if none was found, since an earlier attempt may have been cut short just here.
        self.database.scrub()
        return len(found)

    def rebuild(self) -> None:
        """Derive the weights afresh from the stored messages."""
        self.require_database()
        with self.database.transaction(write=True):
            self._weights.rebuild()

    def back_up(self, folder: PathLike) -> None:
        """Copy the database as it stands at one moment, while others go on using it."""
        self.require_database()
        self.database.copy_to(Database(folder))

    def excerpts(self) -> list[tuple[Excerpt, bool]]:
        """All that the database holds of people's mail, each with whether it is spam."""
        with self.database.transaction():
            return [(unpack(entry.excerpt), entry.spam) for entry in self.database.after(0)]

    def status(self) -> Status:
        with self.database.transaction():
            census = self.database.census()
        ham, spam = (sum(row[2] for row in census if row[0] == side) for side in (False, True))
        own = sum(row[2] for row in census if row[1] == Source.VERDICT)
        times = sorted(
            datetime.fromtimestamp(when, UTC).isoformat(timespec="seconds")
            for row in census
            for when in row[3:]
        )
        oldest, newest = (times[0], times[-1]) if times else (None, None)
        return Status(str(self.database.folder), ham, spam, own, oldest, newest, missing([ham, spam]))

    def require_database(self) -> None:
        require(
            self.database.exists,
            f"{self.database.folder}: there is no spam database here; `spam learn` creates it",
        )

    def _examples(self, messages: Mail, spam: bool) -> Iterator[_Example]:
        def digest(batch: list[Message]) -> list[_Example]:
            identified = (identify(message.data) for message in batch)
            return [
                _Example(message.id, message.folder, spam, identity, pack(excerpt))
                for message, (identity, excerpt) in zip(batch, identified, strict=True)
            ]

        with stage(f"Reading {'spam' if spam else 'ham'}") as advance:
            for examples in stream_in_processes(digest, in_batches(_as_messages(messages)), self.processes):
                yield from examples
                advance(len(examples))

    def _make_room(self) -> list[Entry]:
        if (excess := self.database.count() - MOST_MESSAGES) <= 0:
            return []
        # More than need be, so that the next message does not have to do this again.
        oldest = self.database.oldest(excess + MOST_MESSAGES // 100)
        self.database.remove(oldest)
        notice(f"forgot the oldest {counted(len(oldest), 'message')}, to stay within {MOST_MESSAGES:,}")
        return oldest

    def _misjudged(self, examples: list[_Example]) -> set[bytes]:
        """Those already learned with this label, which later mail has pushed to the wrong side."""
        wrong = set()
        for example in examples:
            with self.database.transaction():
                entry = self.database.find(example.identity)
            if entry and entry.spam == example.spam:
                margin = self.judge().learner.read(stored_features(example.excerpt)).margin
                if margin < 0 if example.spam else margin > 0:
                    wrong.add(example.identity)
        return wrong

    def _store(self, example: _Example, own_verdict: bool, misjudged: bool, removed: list[Entry]) -> Outcome:
        outcome: Outcome = "new"
        source = Source.VERDICT if own_verdict else Source.USER
        if entry := self.database.find(example.identity):
            outcome = (
                "known" if own_verdict or (entry.spam == example.spam and not misjudged) else "corrected"
            )
            if outcome == "known" and (own_verdict or entry.source != Source.VERDICT):
                return outcome
            source = Source.CORRECTION if outcome == "corrected" else source
            self.database.remove([entry])
            removed.append(entry)
        self.database.add(example.identity, example.spam, source, time.time(), example.excerpt)
        return outcome


def missing(messages: list[int]) -> str | None:
    """What must still be learned, given how many ham and spam have been."""
    wanted = [
        f"{ENOUGH_OF_EACH - count} more {label}"
        for label, count in zip(("ham", "spam"), messages, strict=True)
        if count < ENOUGH_OF_EACH
    ]
    return f"do not rely on the filter until it has learned {' and '.join(wanted)}" if wanted else None


def _as_messages(messages: Mail) -> Iterator[Message]:
    require(
        not isinstance(messages, bytes | str), "expected a list of messages, not a single message or a path"
    )
    return (Message("-", "-", message) if isinstance(message, bytes) else message for message in messages)
