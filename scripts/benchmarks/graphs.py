"""The graphs' labels, split into known and unknown, and how predictions of them are scored."""

import hashlib

import numpy as np
from benchmarks.measuring import DATA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

GRAPHS = DATA / "graphs"


def labels_in(path):
    return {node: labels for node, *labels in map(str.split, path.read_text().splitlines())}


def split(name, share):
    """By the MD5 of a node's id or, without a `share`, by the graph's own files."""
    if share is None:
        return [labels_in(GRAPHS / name / f"{part}.txt") for part in ("train", "test")]
    labels = labels_in(GRAPHS / name / "labels.txt")
    known = {node for node in labels if int(hashlib.md5(node.encode()).hexdigest(), 16) % 100 < share}
    return [{node: labels[node] for node in labels if (node in known) == side} for side in (True, False)]


def figure(evaluation):
    """Top-k Micro-F1, which with one label a node is the accuracy."""
    return 100 * (evaluation.top_k_micro_f1 or evaluation.accuracy)


def figure_of_vectors(vectors, known, unknown):
    """The same, for scikit-learn's logistic regression on a mapping from node to vector."""
    binariser = MultiLabelBinarizer().fit([*known.values(), *unknown.values()])
    nothing = np.zeros_like(next(iter(vectors.values())))
    seen, unseen = (np.array([vectors.get(node, nothing) for node in part]) for part in (known, unknown))
    classifier = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky"))
    scores = classifier.fit(seen, binariser.transform(known.values())).predict_proba(unseen)
    truth = binariser.transform(unknown.values())
    chosen = (-scores).argsort().argsort() < truth.sum(axis=1, keepdims=True)
    return 100 * f1_score(truth, chosen, average="micro")
