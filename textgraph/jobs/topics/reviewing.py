"""What cross-validation tells of labelled documents: which method suits them, and which labels are wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from textgraph.core.arrays import probabilities
from textgraph.core.labels import Labelling
from textgraph.core.progress import notice
from textgraph.core.texts import Texts
from textgraph.embeddings.vectors import Vectors
from textgraph.jobs.topics.examples import Examples, ids_for
from textgraph.jobs.topics.searching import candidate, if_possible, start_search, try_out, worth_trying
from textgraph.jobs.topics.views import Views
from textgraph.selection.candidates import QUICK_ALGORITHMS
from textgraph.selection.comparison import Comparison, Contest
from textgraph.selection.decisions import decide

_ALWAYS_COMPARED = ["counts", "tfidf", "words", "pairs", "characters", "word2vec"]


@dataclass(frozen=True)
class Finding:
    """For a doubtful "label", `score` is the chance of the `suggested` one, and None there means dropping it.

    For a "duplicate", `score` is the share of words in common with `other`, whose label is `suggested`.
    """

    id: str
    problem: Literal["label", "duplicate"]
    label: str | None
    suggested: str | None
    score: float
    other: str | None


def compare_topics(
    texts: Iterable[str],
    labels: Iterable[Labelling],
    *,
    ignore_patterns: Sequence[str] = (),
    multi_label: bool = False,
    vectors: Vectors | None = None,
    algorithms: Sequence[str] = QUICK_ALGORITHMS,
    seed: int = 0,
    threads: int | None = None,
) -> list[Comparison]:
    """Every kind of features with each algorithm, and `auto`, on the same folds. The best comes first."""
    examples = Examples.of(texts, labels, ignore_patterns, multi_label, threads)
    contest = Contest(start_search(Views(examples, vectors, None, seed, threads)), algorithms)
    views = Views(examples, vectors, None, seed, threads)
    contest.enter_auto(lambda: try_out(contest.search, views, "auto", "auto"))
    for name in dict.fromkeys([*_ALWAYS_COMPARED, *worth_trying(views)]):
        # Fresh views each time, so that the seconds include counting the terms.
        with if_possible(name):
            contest.enter(name, Views(examples, vectors, None, seed, threads).named, candidate)
    return contest.results()


def audit_topics(
    texts: Iterable[str],
    labels: Iterable[Labelling],
    ids: Sequence[str] | None = None,
    *,
    ignore_patterns: Sequence[str] = (),
    multi_label: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> list[Finding]:
    """The labels that a model which never saw them disagrees with, the likeliest first; then duplicates."""
    texts = Texts.of(texts)
    ids, examples = ids_for(texts, ids), Examples.of(texts, labels, ignore_patterns, multi_label, threads)
    ids = [ids[row] for row in examples.rows.tolist()]
    views = Views(examples, None, None, seed, threads)
    return _doubtful_labels(views, ids) + _duplicates(views, ids)


def _doubtful_labels(views: Views, ids: list[str]) -> list[Finding]:
    search, labels = start_search(views, every_fold=True), views.examples.labels
    if not search.splits:
        notice("no class has two documents, so no label can be checked")
        return []
    choice = try_out(search, views, "auto", "auto")
    logits, answered = choice.logits, search.answered(choice)[:, None]
    truth, chances = labels.members[search.held], probabilities(logits, labels.multi_label)
    names = labels.names
    if labels.multi_label:
        rows, columns = np.nonzero((truth != (logits > 0)) & answered)
        given, doubts = truth[rows, columns], np.abs(logits[rows, columns])
        changes = [
            (names[k], None) if had else (None, names[k]) for k, had in zip(columns, given, strict=True)
        ]
        scores = np.abs(given - chances[rows, columns])
    else:
        rows = np.flatnonzero((decide(logits, False) & ~truth & answered).any(axis=1))
        old, new = truth[rows].argmax(axis=1), logits[rows].argmax(axis=1)
        changes = [(names[before], names[after]) for before, after in zip(old, new, strict=True)]
        doubts = logits[rows, new] - logits[rows, old]
        # Of the two labels, the chance that it is the other one.
        scores = probabilities(doubts, True)
    return [
        Finding(
            ids[search.held[rows[place]]],
            "label",
            changes[place][0],
            changes[place][1],
            float(scores[place]),
            None,
        )
        for place in np.argsort(-doubts, kind="stable")
    ]


def _duplicates(views: Views, ids: list[str]) -> list[Finding]:
    """Each document once, beside the earlier one that it is most like. Those that disagree come first."""
    pairs, examples = views.near_duplicates, views.examples
    members = examples.labels.members
    agree = (members[pairs.first] == members[pairs.second]).all(axis=1)
    order = np.lexsort([-pairs.likeness, agree])
    order = order[np.sort(np.unique(pairs.second[order], return_index=True)[1])]

    def label(row: int) -> str:
        return ", ".join(examples.labels.names[k] for k in np.flatnonzero(members[row]))

    return [
        Finding(ids[row], "duplicate", label(row), label(other), likeness, ids[other])
        for row, other, likeness in zip(
            *(column[order].tolist() for column in (pairs.second, pairs.first, pairs.likeness)), strict=True
        )
    ]
