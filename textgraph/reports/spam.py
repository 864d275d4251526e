"""Reports on the spam filter."""

from collections.abc import Sequence

import numpy as np

from textgraph.core.arrays import Flags
from textgraph.evaluation.rates import roc_curve
from textgraph.jobs.spam.classifying import Judge
from textgraph.jobs.spam.evaluating import summarise
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
from textgraph.readers.mail import Message
from textgraph.readers.mime import excerpt_of
from textgraph.reports import plots
from textgraph.reports.excerpts import MOST_WORDS, Excerpt, masked
from textgraph.reports.page import Grid, Report, Section, figures_of

_MISTAKES, _SPANS = 10, 20


def spam_report(truth: Sequence[bool], verdicts: Sequence[Verdict], cutoffs: Cutoffs | None = None) -> Report:
    """On verdicts in order of arrival. `truth` says which messages are spam."""
    cutoffs, spam = cutoffs or Cutoffs(), np.array(truth, np.bool_)
    scores = np.array([verdict.score for verdict in verdicts])
    called = np.array([verdict.label == "spam" for verdict in verdicts])
    marks = {f"ham ≤ {cutoffs.ham:g}": cutoffs.ham, f"spam ≥ {cutoffs.spam:g}": cutoffs.spam}
    groups = {"ham": scores[~spam], "spam": scores[spam]}
    spread = plots.histogram(groups, "score", bins=np.linspace(0, 1, 51), marks=marks, log=True)
    sections = [Section("Scores", spread, "Between the cut-offs, a message is unsure.")]
    if spam.any() and not spam.all():
        curve = roc_curve(spam, scores)
        line = curve.false_alarm_rate, curve.recall
        plot = plots.curves({"": line}, "ham called spam", "spam caught", percent="xy", magnified=True)
        sections.append(Section("ROC", plot, "At every cut-off. Small shares of ham are magnified."))
    lines = {"ham called spam": _rates(called, ~spam), "spam not called spam": _rates(~called, spam)}
    plot = plots.curves(lines, "messages learned", "share of its kind", percent="y")
    sections.append(Section("Learning curve", plot, "Mistakes in each stretch of the mail."))
    wrong = np.flatnonzero(called != spam)
    worst = wrong[np.argsort(-np.abs(scores - spam)[wrong], kind="stable")[:_MISTAKES]]
    rows = (
        [verdicts[k].id, "spam" if spam[k] else "ham", verdicts[k].label, verdicts[k].score] for k in worst
    )
    sections.append(Section("Most confident mistakes", Grid.of(["id", "label", "given", "score"], rows)))
    return Report("Evaluation of the spam filter", figures_of(summarise(truth, verdicts)), sections)


def message_report(judge: Judge, message: Message, top: int = 20, excerpts: bool = True) -> Report:
    """The words behind one verdict."""
    clues = judge.explain(message.data)[: min(top, MOST_WORDS)]
    words = masked([f"{clue.where}: {clue.text}" for clue in clues], excerpts)
    plot = plots.bars(words, [clue.weight for clue in clues], "log-odds of spam")
    sections = [Section("Telling words", plot)]
    if excerpts:
        read = excerpt_of(message.data)
        in_headers = {clue.text: clue.weight for clue in reversed(clues) if clue.where != "body"}
        in_body = {clue.text: clue.weight for clue in clues if clue.where == "body"}
        parts = [
            Excerpt.of("Headers", " · ".join(read.headers.splitlines()), in_headers, 1_000),
            Excerpt.of("Body", read.body, in_body, 3_000),
        ]
        sections.append(Section("Message", parts, "A solid line marks a sign of spam, a dotted one of ham."))
    verdict = judge.check(message.data, message.id)
    return Report(
        "Explanation of a verdict", {**figures_of(verdict), "score": f"{verdict.score:.6f}"}, sections
    )


def _rates(wrong: Flags, among: Flags) -> tuple[list[int], list[float]]:
    stretches = np.array_split(np.arange(len(wrong)), min(_SPANS, len(wrong)))
    stretches = [own for own in stretches if among[own].any()]
    return [int(own[-1]) for own in stretches], [float(wrong[own][among[own]].mean()) for own in stretches]
