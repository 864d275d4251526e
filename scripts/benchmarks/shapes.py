"""Commands and their library calls on generated inputs of unusual shapes, beside the same work by a peer."""

import textwrap
from functools import partial

import numpy as np
from benchmarks.generated_documents import CHINESE, CYRILLIC, write_folder, write_table
from benchmarks.graphs import figure_of_vectors, labels_in
from benchmarks.measuring import peer, race, result_of, seconds, speed, textgraph
from benchmarks.tables import write_tables
from matplotlib import rc_context
from matplotlib.figure import Figure

import textgraph as library


def rows(scratch, *parts):
    for part in documents, graphs, tables:
        if not parts or part.__name__ in parts:
            yield from part(scratch)


def beside(job, script, name, train, test, options, fit):
    """One fit and its predictions beside a peer's, and then `auto`, which also cross-validates."""
    model, theirs_model = train.with_name("ours"), train.with_name("theirs")
    command = partial(
        textgraph, job, "train", train, "-o", model, "--force", *["--target=y"] * (job == "table")
    )

    def accuracy():
        return f"{result_of(job, 'evaluate', model, test)['accuracy']:.1%}"

    auto = f"{seconds(command):.1f} s, {accuracy()}"
    ours, call, theirs = map(
        seconds, (partial(command, *options), fit, partial(peer, script, "train", train, theirs_model))
    )
    figures = f"{ours:.1f} s, {accuracy()}; in Python {call:.1f} s; `auto` {auto}"
    their_figures = f"{theirs:.1f} s, {float(peer(script, 'score', test, theirs_model)):.1%}"
    yield f"{name}: `train`", figures, f"scikit-learn: {their_figures}", speed(ours, theirs)
    loaded = (library.TableModel if job == "table" else library.TopicModel).load(model)
    ours, call, theirs = race(
        partial(textgraph, job, "predict", model, test),
        lambda: loaded.predict(library.read_data(test)) if job == "table" else list(loaded.predict_in(test)),
        partial(peer, script, "predict", test, theirs_model),
        rounds=1,
        warm_up=False,
    )
    figures = f"{ours:.2f} s; in Python {call:.2f} s", f"scikit-learn: {theirs:.2f} s"
    yield f"{name}: `predict`", *figures, speed(ours, theirs)


def write_pdf(path, text):
    figure = Figure()
    figure.text(0, 0, textwrap.fill(text, 100), size=5, weight="medium")
    with rc_context({"pdf.use14corefonts": True}):
        figure.savefig(path.with_suffix(".pdf"))


def documents(scratch):
    def fit(source):
        read = library.collect_labelled(source)
        library.TopicModel.train(read.texts, read.labels, features="tfidf", algorithm="svm")

    for name, write, count, classes, words, settings in (
        ("50 notes in 2 classes", write_table, 50, 2, 100, {}),
        ("200,000 tweets in 2 classes", write_table, 200_000, 2, 15, {}),
        ("20,000 notes in 1,000 classes", write_table, 20_000, 1000, 50, {}),
        ("200 books in 10 classes", write_table, 200, 10, 80_000, {}),
        ("20,000 posts in Cyrillic", write_table, 20_000, 20, 200, {"letters": CYRILLIC}),
        ("20,000 posts in Chinese", write_table, 20_000, 20, 100, {"letters": CHINESE}),
        ("1,000 PDFs", write_folder, 1000, 5, 500, {"write": write_pdf}),
    ):
        suffix = ".tsv" * (write is write_table)
        train, test = (
            write(scratch / f"{part}{suffix}", count, classes, words, seed=seed, **settings)
            for seed, part in enumerate(("train", "test"))
        )
        options = "--features=tfidf", "--algorithm=svm"
        yield from beside("topics", "sklearn_topics", name, train, test, options, partial(fit, train))


def tables(scratch):
    def fit(path):
        library.TableModel.train(library.read_data(path), "y", algorithm="forest")

    for count, columns in (200, 10), (200_000, 8), (2000, 2000):
        train, test = write_tables(scratch, count, columns)
        name, options = f"A table of {count:,} × {columns:,}", ["--algorithm=forest"]
        yield from beside("table", "sklearn_table", name, train, test, options, partial(fit, train))


def graphs(scratch, count=10_000, classes=10):
    """The peer takes as many walks as `auto` does."""
    random, nodes = np.random.default_rng(0), np.arange(count)
    kinds = nodes * classes // count
    hubs = np.where(random.random((3, count)) < 0.6, kinds, random.integers(classes, size=(3, count)))
    edges, known, unknown, model = (scratch / name for name in ("edges", "known", "unknown", "nodes.model"))
    chosen = random.random(count) < 0.1
    for path, part in (known, chosen), (unknown, ~chosen):
        np.savetxt(path, np.column_stack([nodes, kinds])[part], "%d")

    def fit():
        graph = library.read_edges(edges)
        library.NodeModel.train(graph, library.read_node_labels(known, graph.nodes))

    for name, pairs in (
        ("10,000 nodes around 10 hubs", [np.tile(nodes, 3), count + hubs.ravel()]),
        ("A chain of 10,000 nodes", [nodes[:-1], nodes[1:]]),
    ):
        np.savetxt(edges, np.column_stack(pairs), "%d")
        ours = seconds(partial(textgraph, "nodes", "train", edges, known, "-o", model))
        accuracy, call = result_of("nodes", "evaluate", model, unknown)["accuracy"], seconds(fit)
        theirs = seconds(partial(peer, "gensim_deepwalk", edges, known, scratch / "vectors", 40))
        vectors = library.read_vectors(scratch / "vectors")
        by_node = dict(zip(vectors.names, vectors.values, strict=True))
        their_accuracy = figure_of_vectors(by_node, labels_in(known), labels_in(unknown))
        figures = f"`auto` {ours:.1f} s, {accuracy:.1%}; in Python {call:.1f} s"
        yield (
            f"{name}: `train`",
            figures,
            f"gensim: {theirs:.0f} s, {their_accuracy:.1f}%",
            speed(ours, theirs),
        )
