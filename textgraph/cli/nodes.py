"""`textgraph nodes`"""

from typing import Annotated, Literal

import typer

from textgraph.cli import options
from textgraph.cli.outputs import check_output
from textgraph.cli.results import describe, show_evaluation, show_predictions
from textgraph.core.progress import counted, notice
lazy from textgraph.embeddings.deepwalk import DeepWalk
lazy from textgraph.embeddings.vectors import Vectors, is_vectors_file
lazy from textgraph.jobs.nodes import NodeModel
lazy from textgraph.readers.edges import read_edges
lazy from textgraph.readers.node_labels import read_node_labels

app = options.group("Classify the nodes of a graph.")

Edges = Annotated[str, typer.Argument(metavar="EDGES", help="Two nodes on each line, and perhaps a weight.")]
Labels = Annotated[str, typer.Argument(metavar="LABELS", help="A node and its labels on each line.")]
LabelColumn = Annotated[str | None, typer.Option(help="The name or number of the column of labels.")]
Directed = Annotated[
    bool, typer.Option("--directed", help="Walk each edge only from its first node to its second.")
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether EDGES has a header.", show_default="guess"),
]
Weighted = Annotated[
    bool | None,
    typer.Option("--weighted/--unweighted", help="Whether EDGES has weights.", show_default="guess"),
]


@app.command()
def train(
    edges: Edges,
    labels: Labels,
    output: options.Output,
    features: Annotated[Literal["auto", "deepwalk"], typer.Option(help="What describes a node.")] = "auto",
    algorithm: options.Algorithm = "auto",
    label_column: LabelColumn = None,
    directed: Directed = False,
    header: Header = None,
    weighted: Weighted = None,
    walks: options.Walks = None,
    walk_length: options.WalkLength = None,
    dimensions: options.Dimensions = None,
    window: options.Window = None,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Learn from a graph and the labels of some of its nodes.

    Example: textgraph nodes train edges.csv labels.csv -o nodes.model
    """
    check_output(output, [edges, labels], NodeModel.is_stored_in, force)
    graph = read_edges(edges, directed, header, weighted)
    known = read_node_labels(labels, graph.nodes, label_column)
    settings = options.given(
        walks=walks,
        walk_length=walk_length,
        dimensions=dimensions,
        window=window,
        epochs=epochs,
        learning_rate=learning_rate,
    )
    model = NodeModel.train(
        graph, known, algorithm=algorithm, embedding=DeepWalk(**settings), seed=seed, threads=threads
    )
    model.save(output)
    notice(
        f"wrote {output}: {counted(int(model.labelled.sum()), 'labelled node')}; {describe(model.predictor)}"
    )


@app.command()
def predict(model: options.Model, top: options.Top = None, json: options.Json = False) -> None:
    """Label every node that had no label in training.

    Example: textgraph nodes predict nodes.model > predictions.csv
    """
    show_predictions(NodeModel.load(model).predict(top), json)


@app.command()
def evaluate(
    model: options.Model, labels: Labels, label_column: LabelColumn = None, json: options.Json = False
) -> None:
    """Measure a model on labelled nodes that it was not trained on.

    Example: textgraph nodes evaluate nodes.model held-out.csv
    """
    loaded = NodeModel.load(model)
    show_evaluation(loaded.evaluate(read_node_labels(labels, loaded.nodes, label_column)), json)


@app.command()
def embed(
    edges: Edges,
    output: options.Output,
    directed: Directed = False,
    header: Header = None,
    weighted: Weighted = None,
    walks: options.Walks = None,
    walk_length: options.WalkLength = None,
    dimensions: options.Dimensions = None,
    window: options.Window = None,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Write each node's DeepWalk vector in word2vec's format: binary for .bin, otherwise text.

    Example: textgraph nodes embed edges.csv -o nodes.vec
    """
    check_output(output, [edges], is_vectors_file, force)
    graph = read_edges(edges, directed, header, weighted)
    settings = options.given(
        walks=walks,
        walk_length=walk_length,
        dimensions=dimensions,
        window=window,
        epochs=epochs,
        learning_rate=learning_rate,
    )
    Vectors(
        graph.nodes, DeepWalk(**settings, seed=seed, threads=threads).fit_transform(graph.adjacency)
    ).save(output)
    notice(f"wrote {output}: {counted(len(graph.nodes), 'vector')}")
