"""`textgraph topics`"""

from typing import Annotated

import typer

from textgraph.cli import options
from textgraph.cli.outputs import check_output
from textgraph.cli.results import describe, show_evaluation, show_predictions
from textgraph.core.progress import counted, notice
from textgraph.selection.candidates import TextFeatures
lazy from textgraph.embeddings.document_vectors import DocumentVectors
lazy from textgraph.jobs.topics import TopicModel
lazy from textgraph.readers.documents import read_documents, read_labelled

app = options.group("Classify documents by topic.")

Labelled = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE", help="A folder of class folders, or a .csv, .tsv or .jsonl table of label and text."
    ),
]


@app.command()
def train(
    source: Labelled,
    output: options.Output,
    features: Annotated[TextFeatures, options.choice(TextFeatures)] = "auto",
    algorithm: options.Algorithm = "auto",
    dimensions: options.Dimensions = None,
    window: options.Window = None,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Learn topics from labelled documents.

    Example: textgraph topics train docs/ -o topics.model
    """
    check_output(output, [source], TopicModel.is_stored_in, force)
    documents = read_labelled(source)
    settings = options.given(dimensions=dimensions, window=window, epochs=epochs, learning_rate=learning_rate)
    if settings and features != "word2vec":
        notice(f"--{next(iter(settings)).replace('_', '-')} has no effect without --features word2vec")
    model = TopicModel.train(
        [document.text for document in documents],
        [document.labels for document in documents],
        features=features,
        algorithm=algorithm,
        embedding=DocumentVectors(**settings),
        seed=seed,
        threads=threads,
    )
    model.save(output)
    notice(f"wrote {output}: {counted(len(documents), 'document')}; {describe(model.predictor)}")


@app.command()
def predict(
    model: options.Model,
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or tables; - is standard input.")
    ],
    top: options.Top = None,
    threads: options.Threads = None,
    json: options.Json = False,
) -> None:
    """Give each document its topic.

    Example: textgraph topics predict topics.model inbox/ --top 3
    """
    loaded = TopicModel.load(model)
    documents = [document for source in sources for document in read_documents(source)]
    texts, ids = [document.text for document in documents], [document.id for document in documents]
    show_predictions(loaded.predict(texts, ids, top), json)


@app.command()
def evaluate(
    model: options.Model, source: Labelled, threads: options.Threads = None, json: options.Json = False
) -> None:
    """Measure a model on labelled documents that it has not seen.

    Example: textgraph topics evaluate topics.model held-out/
    """
    loaded, documents = TopicModel.load(model), read_labelled(source)
    texts, labels = [document.text for document in documents], [document.labels for document in documents]
    show_evaluation(loaded.evaluate(texts, labels), json)
