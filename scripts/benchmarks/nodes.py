"""DeepWalk with logistic regression on BlogCatalog, beside gensim."""

from functools import partial

import numpy as np
from benchmarks.measuring import DATA, peer, result_of, seconds, speed, textgraph
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

import textgraph as library

GRAPH = DATA / "graphs" / "blogcatalog"
SPLITS = 5


def rows(scratch):
    lines = np.array((GRAPH / "labels.txt").read_text().splitlines())
    splits = [
        np.array_split(np.random.default_rng(seed).permutation(len(lines)), 2) for seed in range(SPLITS)
    ]
    known, held_out, model, vectors = (scratch / name for name in ("known", "held-out", "model", "vectors"))
    for path, half in zip((known, held_out), splits[0], strict=True):
        path.write_text("\n".join(lines[half]))

    train = partial(
        textgraph,
        "nodes",
        "train",
        GRAPH / "edges.txt",
        known,
        "-o",
        model,
        "--features=deepwalk",
        "--algorithm=logistic",
    )
    train("--walks=1")
    ours, theirs = (
        seconds(train),
        seconds(partial(peer, "gensim_deepwalk", GRAPH / "edges.txt", known, vectors)),
    )

    names = [line.split()[0] for line in lines]
    members = MultiLabelBinarizer().fit_transform(line.split()[1:] for line in lines)
    loaded = library.NodeModel.load(model)
    by_name = dict(zip(loaded.nodes, loaded.vectors, strict=True))
    our_vectors = np.array([by_name[name] for name in names])
    by_name = {name: values for name, *values in map(str.split, vectors.read_text().splitlines()[1:])}
    their_vectors = np.array([by_name[name] for name in names], np.float64)

    def top_k_f1(classifier, matrix, splits):
        scores = []
        for seen, unseen in splits:
            ranks = (
                (-classifier.fit(matrix[seen], members[seen]).decision_function(matrix[unseen]))
                .argsort()
                .argsort()
            )
            scores.append(
                f1_score(members[unseen], ranks < members[unseen].sum(axis=1, keepdims=True), average="micro")
            )
        return f"{100 * np.mean(scores):.1f}"

    their_classifier = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky"))
    our_f1 = result_of("nodes", "evaluate", model, held_out)["top_k_micro_f1"]
    their_f1 = top_k_f1(their_classifier, their_vectors, splits[:1])
    figures = f"{ours:.1f} s, {100 * our_f1:.1f}", f"gensim: {theirs:.0f} s, {their_f1}"
    yield "BlogCatalog, half labelled: time, top-k Micro-F1", *figures, speed(ours, theirs)
    raw = top_k_f1(their_classifier, their_vectors, splits)
    centred = top_k_f1(their_classifier, normalize(their_vectors - their_vectors.mean(axis=0)), splits)
    figures = (
        top_k_f1(loaded.predictor.classifier.clone(), our_vectors, splits),
        f"gensim: {raw}; centred as ours are, {centred}",
    )
    yield f"The same vectors, mean of {SPLITS} splits", *figures, ""
