"""`textgraph topics`"""

from pathlib import Path
from typing import Annotated

import typer

from textgraph import reports
from textgraph.cli import clustering, options, sorting, sources
from textgraph.cli.outputs import check_output
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import describe, flushing, show, show_evaluation, show_predictions
from textgraph.cli.sources import ids_of, texts_of
from textgraph.core.errors import require
from textgraph.core.progress import counted, notice
from textgraph.readers.layout import Layout
from textgraph.selection.candidates import TextFeatures
lazy from textgraph.embeddings.document_vectors import DocumentVectors
lazy from textgraph.jobs.topics.collecting import collect_labelled
lazy from textgraph.jobs.topics.explaining import Reason
lazy from textgraph.jobs.topics.keywords import Keyword
lazy from textgraph.jobs.topics.model import TopicModel
lazy from textgraph.jobs.topics.reviewing import Finding, audit_topics, compare_topics
lazy from textgraph.readers.documents import read_document, read_documents
lazy from textgraph.readers.vectors import read_vectors

app = options.group("Classify documents by topic.")

WordVectors = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Word vectors from other text, as `words train` writes.")
]


@app.command()
def train(
    source: sources.Labelled,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write; under --update, MODEL by default."),
    ] = None,
    features: Annotated[TextFeatures, options.choice(TextFeatures)] = "auto",
    algorithm: options.Algorithm = "auto",
    update: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Add to this Naive Bayes model, without its old files."),
    ] = None,
    vectors: WordVectors = None,
    unlabelled: sources.Unlabelled = None,
    ignore_patterns: sources.IgnorePatterns = None,
    multi_label: sources.MultiLabel = False,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    label_separator: sources.LabelSeparator = None,
    depth: sources.Depth = 1,
    dimensions: options.Dimensions = None,
    window: options.Window = None,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
) -> None:
    """Learn topics from labelled documents.

    Example: textgraph topics train docs/ -o topics.model
    """
    if (output := output or update) is None:
        raise typer.BadParameter("name the model's file", param_hint="'--output' / '-o'")
    inputs = [source, *(unlabelled or []), *([str(vectors)] if vectors else [])]
    check_output(output, inputs, TopicModel.is_stored_in, force)
    layout = Layout(label_column, text_column, header, label_separator, depth)
    settings = options.embedding_settings(locals())
    if settings and (vectors or features != "word2vec"):
        reason = "with --vectors" if vectors else "without --features word2vec"
        notice(f"--{next(iter(settings)).replace('_', '-')} has no effect {reason}")
    if old := update and TopicModel.load(update):
        old.require_updatable()
        same = {
            "--algorithm": algorithm in ("auto", "naive-bayes"),
            "--features": features in ("auto", *old.vectorisers),
            "--vectors": vectors is None,
            "--ignore-pattern": set(ignore_patterns or []) <= set(old.ignore_patterns),
            "--multi-label": multi_label <= old.merges_copies,
        }
        for option, agrees in same.items():
            require(agrees, f"{update}: an update keeps the model's settings; drop {option}, or train afresh")
    with options.workplace(scheduler):
        documents = collect_labelled(source, layout, unlabelled or [])
        if isinstance(old, TopicModel):
            model = old.updated(documents.texts, documents.labels, threads)
        else:
            model = TopicModel.train(
                documents.texts,
                documents.labels,
                features=features,
                algorithm=algorithm,
                ignore_patterns=ignore_patterns or [],
                multi_label=multi_label,
                vectors=read_vectors(vectors) if vectors else None,
                embedding=DocumentVectors(**settings) if features == "word2vec" else None,
                seed=seed,
                threads=threads,
            )
    model.save(output)
    describe(output, counted(len(model.trained_on), "document"), model.predictor)


@app.command()
def predict(
    model: options.Model,
    paths: sources.Sources,
    top: options.Top = None,
    min_confidence: options.MinConfidence = 0.0,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Give each document its topic.

    Example: textgraph topics predict topics.model inbox/ --top 3
    """
    loaded, layout = TopicModel.load(model), Layout(label_column, text_column, header)
    for path in paths:
        # Better now than after the results for the others.
        if path != "-":
            Path(path).stat()
    batches = (
        batch for path in paths for batch in loaded.predict_in(path, layout, top, min_confidence, threads)
    )
    with options.workplace(scheduler):
        show_predictions(flushing(batches), json)


@app.command()
@reported
def evaluate(
    model: options.Model,
    source: sources.Labelled,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    label_separator: sources.LabelSeparator = None,
    depth: sources.Depth = 1,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Measure a model on labelled documents that it has not seen.

    Example: textgraph topics evaluate topics.model held-out/
    """
    loaded = TopicModel.load(model)
    documents = collect_labelled(source, Layout(label_column, text_column, header, label_separator, depth))
    evaluation = loaded.evaluate(documents.texts, documents.labels)
    report.write(
        lambda: reports.topics_report(loaded, evaluation, documents.texts, documents.ids, report.excerpts)
    )
    show_evaluation(evaluation, json)


@app.command()
@reported
def explain(
    model: options.Model,
    path: Annotated[str | None, typer.Argument(help="One document; - is standard input.")] = None,
    top: options.Reasons = 10,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """List each class's keywords or, for one document, the words for and against its label.

    Example: textgraph topics explain topics.model letter.pdf
    """
    loaded = TopicModel.load(model)
    if path is None:
        report.write(lambda: reports.keywords_report(loaded, top, report.excerpts))
        show(loaded.keywords(top), json, Keyword)
        return
    require(not Path(path).is_dir(), f"{path}: is a folder; name one document")
    text = read_document(path)
    (prediction,) = loaded.predict([text])
    require(prediction.label, f"{path}: it has no word that the model knows, so it gets no label")
    others = "".join(f"; also {label}" for label in (prediction.labels or [])[1:])
    notice(f"{path}: {prediction.label}, with a confidence of {prediction.confidence:.1%}{others}")
    report.write(lambda: reports.document_report(loaded, text, top, report.excerpts))
    show(loaded.explain(text, top), json, Reason)


@app.command()
@reported
def compare(
    source: sources.Labelled,
    everything: options.Everything = False,
    vectors: WordVectors = None,
    unlabelled: sources.Unlabelled = None,
    ignore_patterns: sources.IgnorePatterns = None,
    multi_label: sources.MultiLabel = False,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    label_separator: sources.LabelSeparator = None,
    depth: sources.Depth = 1,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Cross-validate every kind of features with every algorithm, the best first.

    Example: textgraph topics compare docs/
    """
    layout = Layout(label_column, text_column, header, label_separator, depth)
    with options.workplace(scheduler):
        documents = collect_labelled(source, layout, unlabelled or [])
        results = compare_topics(
            documents.texts,
            documents.labels,
            ignore_patterns=ignore_patterns or [],
            multi_label=multi_label,
            vectors=read_vectors(vectors) if vectors else None,
            algorithms=options.compared(everything),
            seed=seed,
            threads=threads,
        )
    report.write(lambda: reports.comparison_report(results))
    show(results, json)


@app.command()
@reported
def audit(
    source: sources.Labelled,
    top: Annotated[int | None, typer.Option(min=1, metavar="K", help="List only K of each problem.")] = None,
    unlabelled: sources.Unlabelled = None,
    ignore_patterns: sources.IgnorePatterns = None,
    multi_label: sources.MultiLabel = False,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    label_separator: sources.LabelSeparator = None,
    depth: sources.Depth = 1,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """List documents that are probably mislabelled, the likeliest first, and then near duplicates.

    Example: textgraph topics audit docs/ --top 50
    """
    layout = Layout(label_column, text_column, header, label_separator, depth)
    documents = collect_labelled(source, layout, unlabelled or [])
    findings = audit_topics(
        documents.texts,
        documents.labels,
        documents.ids,
        ignore_patterns=ignore_patterns or [],
        multi_label=multi_label,
        seed=seed,
        threads=threads,
    )
    labels, duplicates = ([own for own in findings if own.problem == kind] for kind in ("label", "duplicate"))
    notice(f"{counted(len(labels), 'doubtful label')}; {counted(len(duplicates), 'near duplicate')}")
    listed = labels[:top] + duplicates[:top]
    report.write(lambda: reports.audit_report(listed, documents.texts, documents.ids, report.excerpts))
    show(listed, json, Finding)


@app.command()
def suggest(
    model: options.Model,
    paths: sources.Sources,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many documents to list.")] = 20,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    threads: options.Threads = None,
    json: options.Json = False,
) -> None:
    """List the unlabelled documents whose labels would teach the model most, with its guesses.

    Example: textgraph topics suggest topics.model inbox/ --top 50
    """
    loaded, layout = TopicModel.load(model), Layout(label_column, text_column, header)
    documents = [document for path in paths for document in read_documents(path, layout)]
    # Where all the rows have labels, that column cannot be what says which are still to do.
    documents = [document for document in documents if not document.labels] or documents
    suggested = loaded.suggest(texts_of(documents), ids_of(documents), top)
    if not suggested:
        notice("nothing to suggest: each document has no words, or the model was trained on it")
    show_predictions(suggested, json)


app.command()(clustering.cluster)
app.command()(sorting.sort)
app.command()(sorting.undo)
