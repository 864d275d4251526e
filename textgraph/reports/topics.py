"""Reports on documents. Without `excerpts`, they hold no word of any document."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from textgraph.jobs.topics.clustering import FoundTopics
from textgraph.jobs.topics.model import TopicModel
from textgraph.jobs.topics.patterns import without
from textgraph.jobs.topics.reviewing import Finding
from textgraph.reports import maps, plots
from textgraph.reports.canvas import sample
from textgraph.reports.classifiers import classifier_report, mistakes, sizes_section
from textgraph.reports.excerpts import MOST_WORDS, Excerpt, masked
from textgraph.reports.page import Grid, Report, Section
from textgraph.selection.predictor import Evaluation

_MARKS = "A solid line marks a word for the label that was given, and a dotted one a word against it."
_EXCERPTS = 20


def topics_report(
    model: TopicModel, evaluation: Evaluation, texts: Sequence[str], ids: Sequence[str], excerpts: bool = True
) -> Report:
    """`evaluation` is what the model made of these `texts`."""
    report = classifier_report(evaluation, None if excerpts else ids, "Evaluation of a topic model")
    if excerpts:
        marked = [
            _marked(
                f"{ids[own.row]}: is {own.label}, but was given {own.given} ({own.confidence:.1%})",
                model,
                texts[own.row],
                own.given,
            )
            for own in mistakes(evaluation)
        ]
        report.sections.extend([_keywords(model, 10), Section("Most confident mistakes", marked, _MARKS)])
    return report


def keywords_report(model: TopicModel, top: int = 10, excerpts: bool = True) -> Report:
    classes, known = model.predictor.classes, model.typical_words
    sections = [sizes_section("Training documents", dict(zip(classes, known.sizes.tolist(), strict=True)))]
    if excerpts:
        sections.append(_keywords(model, top))
    return Report(
        "Keywords of a topic model", {"classes": len(classes), "documents": known.documents}, sections
    )


def document_report(model: TopicModel, text: str, top: int = 10, excerpts: bool = True) -> Report:
    """The words behind one document's label."""
    (answer,) = model.predict([text], top=5)
    reasons, chances = model.explain(text, min(top, MOST_WORDS // 2)), answer.scores or {}
    sections = [
        Section("Likeliest classes", plots.bars(list(chances), list(chances.values()), "probability"))
    ]
    for label in dict.fromkeys(reason.label for reason in reasons):
        own = sorted((reason for reason in reasons if reason.label == label), key=lambda own: -own.weight)
        weights = {reason.word: reason.weight for reason in own}
        plot = plots.bars(masked(list(weights), excerpts), list(weights.values()), "log-odds of the label")
        sections.append(Section(f"Words for and against {label}", plot))
        if excerpts:
            marked = Excerpt.of("", without(model.ignore_patterns, [text])[0], weights, 3_000)
            sections.append(Section(f"The document, read as {label}", [marked], _MARKS))
    return Report(
        "Explanation of a label", {"label": answer.label, "confidence": answer.confidence}, sections
    )


def audit_report(
    findings: Sequence[Finding], texts: Sequence[str], ids: Sequence[str], excerpts: bool = True
) -> Report:
    """`findings` are what `audit_topics` made of these `texts` and `ids`."""
    doubts, copies = ([own for own in findings if own.problem == kind] for kind in ("label", "duplicate"))
    changes = Counter(f"{own.label or '(none)'} → {own.suggested or '(none)'}" for own in doubts)
    sections = [sizes_section("Suggested changes", changes)] if changes else []
    if excerpts and doubts:
        shown = [
            Excerpt.of(
                f"{own.id}: {own.label or '(none)'} → {own.suggested or '(none)'}",
                texts[ids.index(own.id)],
                {},
            )
            for own in doubts[:_EXCERPTS]
        ]
        sections.append(Section("The most doubtful documents", shown))
    by_doubt = ([own.id, own.label, own.suggested, own.score] for own in doubts)
    by_copy = ([own.id, own.label, own.other, own.suggested, own.score] for own in copies)
    sections += [
        Section("Doubtful labels", Grid.of(["id", "label", "suggested", "chance"], by_doubt)),
        Section("Near duplicates", Grid.of(["id", "label", "other", "its label", "words shared"], by_copy)),
    ]
    return Report(
        "Audit of labels", {"doubtful labels": len(doubts), "near duplicates": len(copies)}, sections
    )


def found_topics_report(
    found: FoundTopics, texts: Sequence[str], ignore_patterns: Sequence[str] = (), excerpts: bool = True
) -> Report:
    """`found` is what `cluster_topics` made of these `texts` and `ignore_patterns`."""
    names = {own.name: own.name if excerpts else f"topic {k}" for k, own in enumerate(found.topics, 1)}
    placed = [row for row, own in enumerate(found.predictions) if own.label]
    rows = [placed[k] for k in sample(len(placed), maps.MOST_POINTS)]
    labels = [names.get(found.predictions[row].label or "") for row in rows]
    plot = maps.scatter(found.coordinates[rows], labels, x="component 1", y="component 2")
    sections = [
        Section("Map", plot, f"{len(rows):,} documents, placed by their words."),
        sizes_section("Sizes", {names[own.name]: own.size for own in found.topics}),
    ]
    if excerpts:
        listed = ([own.name, own.size, ", ".join(own.keywords)] for own in found.topics)
        surest = {
            own.label: row
            for row, own in sorted(enumerate(found.predictions), key=lambda own: own[1].confidence)
        }
        typical = [
            Excerpt.of(
                f"{own.name}: {found.predictions[surest[own.name]].id}",
                without(ignore_patterns, [texts[surest[own.name]]])[0],
                dict.fromkeys(own.keywords, 1.0),
            )
            for own in found.topics[:_EXCERPTS]
        ]
        sections += [
            Section("Keywords", Grid.of(["topic", "documents", "keywords"], listed)),
            Section(
                "Typical documents", typical, "One for each of the largest topics, with its keywords marked."
            ),
        ]
    return Report("Topics found", {"topics": len(names), "documents": len(texts)}, sections)


def _keywords(model: TopicModel, top: int) -> Section:
    words = defaultdict(list)
    for keyword in model.keywords(top):
        words[keyword.label].append(keyword.word)
    rows = ([label, ", ".join(own)] for label, own in words.items())
    return Section("Keywords", Grid.of(["class", "keywords"], rows), "The most typical words in training.")


def _marked(heading: str, model: TopicModel, text: str, label: str) -> Excerpt:
    weights = {reason.word: reason.weight for reason in model.explain(text) if reason.label == label}
    return Excerpt.of(heading, without(model.ignore_patterns, [text])[0], weights)
