"""Speed on BlogCatalog with half the nodes labelled, beside gensim and PecanPy."""

import os
from functools import partial
from pathlib import Path

from benchmarks.graphs import GRAPHS, figure_of_vectors, split
from benchmarks.measuring import peer, race, result_of, run, seconds, speed, textgraph

from textgraph import read_vectors

EDGES = GRAPHS / "blogcatalog" / "edges.txt"


def rows(scratch):
    parts = split("blogcatalog", 50)
    known, unknown, model, vectors = (scratch / name for name in ("known", "unknown", "model", "vectors"))
    for path, labels in zip((known, unknown), parts, strict=True):
        path.write_text("".join(" ".join([node, *own]) + "\n" for node, own in labels.items()))

    def ours(*options):
        time = seconds(partial(textgraph, "nodes", "train", EDGES, known, "-o", model, *options))
        return (
            time,
            f"{time:.1f} s, {100 * result_of('nodes', 'evaluate', model, unknown)['top_k_micro_f1']:.1f}",
        )

    def theirs(name, task):
        time, loaded = seconds(task), read_vectors(vectors)
        score = figure_of_vectors(dict(zip(loaded.names, loaded.values, strict=True)), *parts)
        return time, f"{name}: {time:.0f} s, {score:.1f}"

    ours("--walks=1")
    auto, plain = ours(), ours("--features=deepwalk", "--algorithm=logistic")
    gensim = theirs("gensim", partial(peer, "gensim_deepwalk", EDGES, known, vectors))
    settings = (
        "--mode=FirstOrderUnweighted",
        "--num-walks=80",
        "--walk-length=39",
        "--workers=2",
        "--delimiter= ",
    )
    program = Path(os.environ["PECANPY_PYTHON"]).with_name("pecanpy")
    pecanpy = theirs("PecanPy", partial(run, program, "--input", EDGES, "--output", vectors, *settings))
    for work, own, other in (
        ("`auto`", auto, gensim),
        ("DeepWalk", plain, gensim),
        ("DeepWalk", plain, pecanpy),
    ):
        yield f"{work}: time, top-k Micro-F1", own[1], other[1], speed(own[0], other[0])

    embed = partial(textgraph, "nodes", "embed", EDGES, "-o", scratch / "vectors.bin", "--threads")
    alone, together = race(partial(embed, 1), partial(embed, 2), rounds=1, warm_up=False)
    yield "`embed` on two threads", f"{together:.1f} s", f"one thread: {alone:.1f} s", speed(together, alone)
