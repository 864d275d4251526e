"""Whole commands on generated inputs of ten times the usual size, and on a million documents or nodes."""

import sys
from functools import partial

from benchmarks.generated_documents import documents, write_folder, write_table
from benchmarks.generated_graphs import write_graph
from benchmarks.measuring import TEXTGRAPH, cost, peer, peer_program, result_of, speed, weighed
from benchmarks.spam_speed import write_maildirs
from benchmarks.tables import write_tables

ours = partial(weighed, TEXTGRAPH)


def rows(scratch, *parts):
    every = spam, topics, nodes, words, table, million_documents, million_nodes
    for part in every:
        if not parts or part.__name__ in parts:
            yield from part(scratch)


def tenfold(job):
    """`job(times)` yields the name, cost and quality of each command. The first run only warms the caches."""
    list(job(1))
    for (_, usual, before), (name, large, after) in zip(list(job(1)), job(10), strict=True):
        growth = f"{large[0] / usual[0]:.1f}x the time"
        yield name, cost(*large) + after, f"a tenth of it: {cost(*usual)}{before}", growth


def accuracy(job, model, test):
    return f", {result_of(job, 'evaluate', model, test)['accuracy']:.1%}"


def spam(scratch):
    boxes = {times: write_maildirs(scratch / f"mail-{times}", 6000 * times) for times in (1, 10)}
    databases = (scratch / f"db-{number}" for number in range(3))

    def job(times):
        (ham, spam), db, size = boxes[times], next(databases), f"{6000 * times:,} messages"
        yield f"`spam learn`, {size}", ours("spam", "learn", "--ham", ham, "--spam", spam, "--db", db), ""
        yield f"`spam check`, {size}", ours("spam", "check", ham, spam, "--db", db), ""

    return tenfold(job)


def topics(scratch):
    folders = {times: write_folder(scratch / f"posts-{times}", 11_300 * times, 20, 300) for times in (1, 10)}
    test, model = write_table(scratch / "test.tsv", 10_000, 20, 300, seed=1), scratch / "posts.model"

    def job(times):
        size, taken = f"{11_300 * times:,} posts", ours("topics", "train", folders[times], "-o", model)
        yield f"`topics train`, {size}", taken, accuracy("topics", model, test)
        yield f"`topics predict`, {size}", ours("topics", "predict", model, folders[times]), ""

    return tenfold(job)


def train_nodes(scratch, count):
    folder, model = scratch / f"graph-{count}", scratch / "nodes.model"
    write_graph(folder, count, 10 * count)
    taken = ours("nodes", "train", folder / "edges.txt", folder / "train.txt", "-o", model)
    name = f"`nodes train`, {count:,} nodes, {10 * count:,} edges"
    return name, taken, accuracy("nodes", model, folder / "test.txt")


def nodes(scratch):
    return tenfold(lambda times: [train_nodes(scratch, 20_000 * times)])


def words(scratch):
    def job(times):
        if not (corpus := scratch / f"corpus-{times}.txt").exists():
            with corpus.open("w") as file:
                file.writelines(f"{text}\n" for _, text in documents(70_000 * times))
        taken = ours("words", "train", corpus, "-o", scratch / "words.bin")
        yield f"`words train`, {14 * times} million words", taken, ""

    return tenfold(job)


def table(scratch):
    def job(times):
        (train, test), model = write_tables(scratch, 10_000 * times, 30), scratch / "table.model"
        size, taken = f"{10_000 * times:,} × 30", ours("table", "train", train, "--target=y", "-o", model)
        yield f"`table train`, {size}", taken, accuracy("table", model, test)
        yield f"`table predict`, {size}", ours("table", "predict", model, train), ""

    return tenfold(job)


def million_documents(scratch):
    train, test = (
        write_table(scratch / "1M.tsv", 1_000_000),
        write_table(scratch / "test.tsv", 10_000, seed=1),
    )
    model, theirs_model = scratch / "1M.model", scratch / "1M.pickle"
    theirs = weighed(*peer_program("sklearn_topics"), "train", train, theirs_model)
    figures = (
        f"scikit-learn: {cost(*theirs)}, {float(peer('sklearn_topics', 'score', test, theirs_model)):.1%}"
    )
    for name, *options in (
        ("tf-idf + SVM", "--features=tfidf", "--algorithm=svm"),
        ("`--features hashed`", "--features=hashed"),
        ("`auto`",),
    ):
        taken = ours("topics", "train", train, "-o", model, *options)
        ratios = f"{speed(taken[0], theirs[0])}, {taken[1] / theirs[1]:.2f} of the memory"
        yield f"A million documents, {name}", cost(*taken) + accuracy("topics", model, test), figures, ratios


def million_nodes(scratch):
    name, taken, quality = train_nodes(scratch, 1_000_000)
    yield name, cost(*taken) + quality, "", ""
    own, theirs = (
        weighed(sys.executable, "-c", f"import sys, {call.split('.')[0]}; {call}(sys.argv[1])", edges)
        for edges in [scratch / "graph-1000000" / "edges.txt"]
        for call in ("textgraph.read_edges", "networkx.read_edgelist")
    )
    yield "Reading those edges", cost(*own), f"networkx: {cost(*theirs)}", speed(own[0], theirs[0])
