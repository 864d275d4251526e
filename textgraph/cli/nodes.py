"""`textgraph nodes`"""

from pathlib import Path
from typing import Annotated

import typer

from textgraph import reports
from textgraph.cli import graph_files as files
from textgraph.cli import options, sources
from textgraph.cli.outputs import check_output
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import describe, show, show_evaluation, show_predictions
from textgraph.core.errors import require
from textgraph.core.progress import counted, notice
from textgraph.selection.candidates import NodeFeatures
lazy from textgraph.embeddings.deepwalk import DeepWalk
lazy from textgraph.embeddings.vectors import Vectors, is_vectors_file
lazy from textgraph.jobs.nodes.explaining import Ground
lazy from textgraph.jobs.nodes.model import NodeModel, compare_nodes
lazy from textgraph.readers.edges import read_edges
lazy from textgraph.readers.graph_export import is_graph_export, require_export_suffix
lazy from textgraph.readers.node_labels import read_node_labels

app = options.group("Classify the nodes of a graph.")


@app.command()
def train(
    edges: files.Edges,
    labels: files.Labels,
    output: options.Output,
    text: files.Text = None,
    attributes: files.Attributes = None,
    features: Annotated[NodeFeatures, options.choice(NodeFeatures)] = "auto",
    algorithm: options.Algorithm = "auto",
    directed: files.Directed = None,
    header: files.Header = None,
    weighted: files.Weighted = None,
    format: files.Format = None,
    weight_column: files.WeightColumn = None,
    label_column: sources.LabelColumn = None,
    label_separator: sources.LabelSeparator = None,
    text_column: sources.TextColumn = None,
    walks: options.Walks = None,
    walk_length: options.WalkLength = None,
    p: options.Return = None,
    q: options.Outward = None,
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
    embedding = DeepWalk(**options.embedding_settings(locals()))
    content = files.ContentFiles(text, attributes, label_column, text_column)
    check_output(output, [edges, labels, *content.paths], NodeModel.is_stored_in, force)
    graph = read_edges(edges, directed, header, weighted, format, weight_column)
    model = NodeModel.train(
        graph,
        read_node_labels(labels, graph.nodes, label_column, label_separator),
        **content.read(graph.nodes, labels),
        features=features,
        algorithm=algorithm,
        embedding=embedding,
        seed=seed,
        threads=threads,
    )
    model.save(output)
    describe(output, counted(int(model.labelled.sum()), "labelled node"), model.predictor)


@app.command()
def predict(
    model: options.Model,
    edges: Annotated[
        str | None, typer.Option(metavar="NEW", help="Edges, and so nodes, that came after training.")
    ] = None,
    text: files.Text = None,
    attributes: files.Attributes = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a .graphml or .gexf file for Gephi instead.")
    ] = None,
    top: options.Top = None,
    min_confidence: options.MinConfidence = 0.0,
    header: files.Header = None,
    weighted: files.Weighted = None,
    format: files.Format = None,
    weight_column: files.WeightColumn = None,
    text_column: sources.TextColumn = None,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Label every node that had no label in training.

    Example: textgraph nodes predict nodes.model > predictions.csv
    """
    content = files.ContentFiles(text, attributes, None, text_column)
    if output is not None:
        require_export_suffix(output)
        check_output(output, [model, *filter(None, [edges]), *content.paths], is_graph_export, force)
    loaded = NodeModel.load(model)
    if edges or content.paths:
        # Beside old edges of weight 1, a third column in the new ones would drown them or vanish.
        if weighted is None and weight_column is None and not loaded.graph.weighted:
            weighted = False
        reading = loaded.graph.directed, header, weighted, format, weight_column
        new = read_edges(edges, *reading) if edges else None
        loaded = loaded.extended(new, **content.read(loaded.graph.nodes + (new.nodes if new else []), None))
    if output is None:
        show_predictions(loaded.predict(top, min_confidence), json)
    else:
        loaded.export(output, min_confidence)
        notice(f"wrote {output}: {counted(len(loaded.graph.nodes), 'node')}, with their labels in `class`")


@app.command()
@reported
def evaluate(
    model: options.Model,
    labels: files.Labels,
    label_column: sources.LabelColumn = None,
    label_separator: sources.LabelSeparator = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Measure a model on labelled nodes that it was not trained on.

    Example: textgraph nodes evaluate nodes.model held-out.csv
    """
    loaded = NodeModel.load(model)
    known = read_node_labels(labels, loaded.graph.nodes, label_column, label_separator)
    evaluation = loaded.evaluate(known)
    report.write(lambda: reports.nodes_report(loaded, evaluation, known))
    show_evaluation(evaluation, json)


@app.command()
@reported
def explain(
    model: options.Model,
    node: Annotated[str, typer.Argument(metavar="NODE", help="A node's name, as in the edges.")],
    top: options.Reasons = 10,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """List the signals, labelled neighbours and words behind one node's label.

    Example: textgraph nodes explain nodes.model alice
    """
    loaded = NodeModel.load(model)
    prediction, grounds = loaded.explain(node, top)
    require(prediction.label, f'"{node}" has no edge and no content, so it gets no label')
    notice(f"{node}: {prediction.label}, with a confidence of {prediction.confidence:.1%}")
    if own := loaded.known_labels().get(node):
        notice(f"the model was told that it is {', '.join(own)}")
    report.write(lambda: reports.node_report(loaded, prediction, grounds, report.excerpts))
    show(grounds, json, Ground)


@app.command()
@reported
def compare(
    edges: files.Edges,
    labels: files.Labels,
    everything: options.Everything = False,
    text: files.Text = None,
    attributes: files.Attributes = None,
    directed: files.Directed = None,
    header: files.Header = None,
    weighted: files.Weighted = None,
    format: files.Format = None,
    weight_column: files.WeightColumn = None,
    label_column: sources.LabelColumn = None,
    label_separator: sources.LabelSeparator = None,
    text_column: sources.TextColumn = None,
    walks: options.Walks = None,
    walk_length: options.WalkLength = None,
    p: options.Return = None,
    q: options.Outward = None,
    dimensions: options.Dimensions = None,
    window: options.Window = None,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Cross-validate every signal with every algorithm, the best first.

    Example: textgraph nodes compare edges.csv labels.csv
    """
    embedding = DeepWalk(**options.embedding_settings(locals()))
    graph = read_edges(edges, directed, header, weighted, format, weight_column)
    known = read_node_labels(labels, graph.nodes, label_column, label_separator)
    content = files.ContentFiles(text, attributes, label_column, text_column).read(graph.nodes, labels)
    with options.workplace(scheduler):
        results = compare_nodes(
            graph,
            known,
            **content,
            algorithms=options.compared(everything),
            embedding=embedding,
            seed=seed,
            threads=threads,
        )
    report.write(lambda: reports.comparison_report(results))
    show(results, json)


@app.command()
def embed(
    edges: files.Edges,
    output: options.Output,
    directed: files.Directed = None,
    header: files.Header = None,
    weighted: files.Weighted = None,
    format: files.Format = None,
    weight_column: files.WeightColumn = None,
    walks: options.Walks = None,
    walk_length: options.WalkLength = None,
    p: options.Return = None,
    q: options.Outward = None,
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
    embedding = DeepWalk(**options.embedding_settings(locals()), seed=seed, threads=threads)
    check_output(output, [edges], is_vectors_file, force)
    graph = read_edges(edges, directed, header, weighted, format, weight_column)
    Vectors(graph.nodes, embedding.fit_transform(graph.adjacency)).save(output)
    notice(f"wrote {output}: {counted(len(graph.nodes), 'vector')}")
