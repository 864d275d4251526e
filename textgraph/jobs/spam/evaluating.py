"""On-line evaluation, as in the TREC spam track: judge each message, and then learn it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from textgraph.evaluation.metrics import figures, roc_area
from textgraph.jobs.spam.database import Database
from textgraph.jobs.spam.filter import SpamFilter
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
from textgraph.readers.mail import Message
from textgraph.readers.mime import Excerpt, identify
from textgraph.selection.candidates import QuickAlgorithm
lazy from textgraph.jobs.spam.plain import PlainJudge

# The plain classifiers learn in batches, so they are fitted again whenever the mail has grown by this share.
_GROWTH_BEFORE_A_FIT = 0.02


@dataclass(frozen=True)
class SpamEvaluation:
    """Unsure counts as not spam, since such mail is delivered. The ROC figure is None with only one class."""

    ham: int
    spam: int
    one_minus_roca_percent: float | None
    ham_called_spam: int
    spam_not_called_spam: int
    unsure: int
    accuracy: float
    micro_f1: float
    macro_f1: float


def judge_then_learn(
    stream: Iterable[tuple[bool, Message]], algorithm: QuickAlgorithm, cutoffs: Cutoffs
) -> Iterator[Verdict]:
    """The verdicts of a filter that starts empty, and is told the truth about each message afterwards."""
    return _online(stream, cutoffs) if algorithm == "auto" else _in_batches(stream, algorithm, cutoffs)


def summarise(truth: Sequence[bool], verdicts: Sequence[Verdict]) -> SpamEvaluation:
    spam, called = np.array(truth), np.array([verdict.label == "spam" for verdict in verdicts])
    overall = figures(np.stack([~spam, spam], axis=1), np.stack([~called, called], axis=1))
    both = spam.any() and not spam.all()
    return SpamEvaluation(
        ham=int((~spam).sum()),
        spam=int(spam.sum()),
        one_minus_roca_percent=100 * (1 - roc_area(spam, [verdict.score for verdict in verdicts]))
        if both
        else None,
        ham_called_spam=int((called & ~spam).sum()),
        spam_not_called_spam=int((spam & ~called).sum()),
        unsure=sum(verdict.label == "unsure" for verdict in verdicts),
        accuracy=overall.accuracy,
        micro_f1=overall.micro_f1,
        macro_f1=overall.macro_f1,
    )


def _online(stream: Iterable[tuple[bool, Message]], cutoffs: Cutoffs) -> Iterator[Verdict]:
    with SpamFilter(Database(None), cutoffs) as scratch:
        for spam, message in stream:
            yield scratch.judge().check(message.data, message.id)
            scratch.learn(spam=[message]) if spam else scratch.learn(ham=[message])


def _in_batches(
    stream: Iterable[tuple[bool, Message]], algorithm: QuickAlgorithm, cutoffs: Cutoffs
) -> Iterator[Verdict]:
    examples: dict[bytes, tuple[Excerpt, bool]] = {}
    stream, start = iter(stream), 0
    while batch := list(islice(stream, max(1, int(start * _GROWTH_BEFORE_A_FIT)))):
        yield from PlainJudge(algorithm, list(examples.values()), cutoffs).check_all(
            message for _, message in batch
        )
        for spam, message in batch:
            identity, excerpt = identify(message.data)
            examples[identity] = excerpt, spam
        start += len(batch)
