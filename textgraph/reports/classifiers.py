"""What the reports on topics, nodes and tables share: how good a classifier is, and how methods compare."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import compress

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers
from textgraph.evaluation.metrics import confusion_matrix, roc_area
from textgraph.evaluation.rates import roc_curve
from textgraph.reports import plots
from textgraph.reports.canvas import sample
from textgraph.reports.page import Grid, Report, Section, figures_of
from textgraph.selection.comparison import Comparison
from textgraph.selection.predictor import Evaluation, Outcomes

_MOST_CLASSES, _WEAKEST, _BINS, _MISTAKES = 24, 3, 10, 10
_MOST_CHANCES = 2_000_000


@dataclass(frozen=True)
class Mistake:
    """`row` is the sample's place among those that were given to `evaluate`."""

    row: int
    label: str
    given: str
    confidence: float


def classifier_report(
    evaluation: Evaluation, ids: Sequence[str] | None = None, title: str = "Evaluation of a classifier"
) -> Report:
    """With the samples' `ids`, the most confident mistakes are listed too."""
    outcomes, names = evaluation.outcomes, list(evaluation.classes)
    best = np.arange(len(outcomes.rows)), outcomes.chances.argmax(axis=1)
    confidence, right = outcomes.chances[best], outcomes.truth[best] & outcomes.decided[best]
    by_class = sorted(evaluation.classes.items(), key=lambda item: (not item[1].support, item[1].f1))
    sections = [
        _confusion(outcomes, names),
        *_roc(outcomes, names, [name for name, _ in by_class]),
        _reliability(confidence, right),
        _coverage(confidence, right),
        Section(
            "Classes",
            Grid.of(
                ["class", "precision", "recall", "F1", "support"],
                ([name, *astuple(own)] for name, own in by_class),
            ),
            "The weakest first.",
        ),
    ]
    if ids is not None:
        rows = ([ids[own.row], own.label, own.given, own.confidence] for own in mistakes(evaluation))
        sections.append(
            Section("Most confident mistakes", Grid.of(["id", "label", "given", "confidence"], rows))
        )
    return Report(title, figures_of(evaluation), sections)


def mistakes(evaluation: Evaluation) -> list[Mistake]:
    """The samples that were given a wrong label with the most confidence."""
    outcomes, names = evaluation.outcomes, list(evaluation.classes)
    confidence = np.max(outcomes.chances, axis=1, where=outcomes.decided & ~outcomes.truth, initial=0)
    return [
        Mistake(
            int(outcomes.rows[row]),
            ", ".join(compress(names, outcomes.truth[row])),
            names[(outcomes.chances[row] * ~outcomes.truth[row] * outcomes.decided[row]).argmax()],
            float(confidence[row]),
        )
        for row in np.argsort(-confidence, kind="stable")[:_MISTAKES]
        if confidence[row]
    ]


def comparison_report(results: Sequence[Comparison]) -> Report:
    names = [" + ".join(dict.fromkeys([own.features, own.algorithm])) for own in results]
    intervals = [own.low for own in results], [own.high for own in results]
    return Report(
        "Comparison of methods",
        {"best": names[0], "Micro-F1": results[0].micro_f1},
        [
            Section(
                "Micro-F1",
                plots.bars(names, [own.micro_f1 for own in results], "Micro-F1", intervals),
                "Cross-validated on the same folds, with 95% intervals.",
            ),
            Section("Time", plots.bars(names, [own.seconds for own in results], "seconds"), "For all folds."),
            Section("Methods", Grid.of_records(results)),
        ],
    )


def sizes_section(title: str, sizes: Mapping[str, int]) -> Section:
    largest = dict(Counter(sizes).most_common(_MOST_CLASSES))
    note = f"The largest {len(largest)} out of {len(sizes):,}." if len(largest) < len(sizes) else ""
    return Section(title, plots.bars(list(largest), list(largest.values()), "count"), note)


def _confusion(outcomes: Outcomes, names: list[str]) -> Section:
    truth, decided = outcomes.truth, outcomes.decided
    missed, wrong = truth & ~decided, decided & ~truth
    failed = missed.any(axis=1)
    # With several labels, a missed one is set against each that was wrongly given in its place.
    given = np.column_stack([wrong[failed], ~wrong[failed].any(axis=1)])
    counts, support = confusion_matrix(missed[failed], given), truth.sum(axis=0)
    trouble = missed.sum(axis=0) + wrong.sum(axis=0)
    np.fill_diagonal(counts, (truth & decided).sum(axis=0))
    shown = np.sort(np.argsort(-trouble, kind="stable")[:_MOST_CLASSES])
    rows, note = [names[k] for k in shown], "Shaded by the share of the row's samples."
    extra: dict[str, Integers] = {"(no label)": counts[shown, -1]}
    if len(shown) < len(names):
        extra = {"(other classes)": np.delete(counts[shown, :-1], shown, axis=1).sum(axis=1), **extra}
        note += f" These are the {len(shown)} classes with the most mistakes, out of {len(names):,}."
    extra = {name: column for name, column in extra.items() if column.any()}
    counts = np.column_stack([counts[np.ix_(shown, shown)], *extra.values()])
    shares = counts / np.maximum(support[shown], 1)[:, None]
    return Section(
        "Confusion matrix", plots.heatmap(counts, shares, rows, [*rows, *extra], "given", "true"), note
    )


def _roc(outcomes: Outcomes, names: list[str], weakest_first: list[str]) -> Iterator[Section]:
    rows = sample(len(outcomes.rows), _MOST_CHANCES // len(names))
    truth, chances = outcomes.truth[rows], outcomes.chances[rows]
    cases = (
        {"all classes": (truth.ravel(), chances.ravel())} if len(names) > 2 or outcomes.multi_label else {}
    )
    for column in map(names.index, weakest_first[: _WEAKEST if cases else 1]):
        cases[f"“{names[column]}”"] = truth[:, column], chances[:, column]
    lines = {}
    for name, (positive, scores) in cases.items():
        if positive.any() and not positive.all():
            curve = roc_curve(positive, scores)
            lines[f"{name}: {roc_area(positive, scores):.3f}"] = curve.false_alarm_rate, curve.recall
    if lines:
        plot = plots.curves(lines, "false alarms", "recall", percent="xy", diagonal=True)
        yield Section("ROC", plot, "The weakest classes, each against the rest, and the areas.")


def _reliability(confidence: Floats, right: Flags) -> Section:
    """Bins hold equal numbers of samples, so that every point is as trustworthy as the next."""
    bins = np.array_split(np.argsort(confidence), np.clip(len(right) // 10, 1, _BINS))
    line = [confidence[own].mean() for own in bins], [right[own].mean() for own in bins]
    plot = plots.curves({"": line}, "confidence", "right", percent="xy", diagonal=True)
    return Section("Reliability", plot, "Below the diagonal, the model is too sure of its best label.")


def _coverage(confidence: Floats, right: Flags) -> Section:
    levels = np.unique_inverse(-confidence).inverse_indices
    answered = np.bincount(levels).cumsum()
    line = answered / len(right), np.bincount(levels, right).cumsum() / answered
    plot = plots.curves({"": line}, "answered", "right", percent="xy")
    return Section("Accuracy against coverage", plot, "What is gained by answering only the surest samples.")
