"""Linear regression, and the linear classifiers on dense tables."""

import numpy as np
from benchmarks.estimators import predicting
from benchmarks.estimators.bayes import documents
from benchmarks.tables import accuracy, classes, explained, halves, table, values
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from textgraph.supervised.linear_regression import LinearRegression
from textgraph.supervised.logistic import LogisticRegression
from textgraph.supervised.svm import LinearSVM


def standardised(data):
    mean, spread = data[0][0].mean(axis=0), data[0][0].std(axis=0)
    return [((X - mean) / np.where(spread > 0, spread, 1), y) for X, y in data]


def nodes(rows=5000, width=128, labels=39):
    """Unit float32 vectors, with labels that are mostly rare."""
    random = np.random.default_rng(0)
    y = random.random((2 * rows, labels)) < np.geomspace(0.15, 0.003, labels)
    X = y @ random.normal(size=(labels, width)) + random.normal(0, 3, (2 * rows, width))
    return halves(normalize(X * np.geomspace(1, 0.2, width)).astype(np.float32), y.astype(int), rows)


def cases():
    collinear = [(np.column_stack([X, X[:, :5].sum(axis=1)]), y) for X, y in values()]
    text = [(X.astype(float), y.astype(float)) for X, y in documents()]
    plain, ridge = linear_model.LinearRegression, linear_model.Ridge
    for name, ours, theirs, data in [
        ("Linear regression, diabetes", LinearRegression(), plain(), table("diabetes")),
        ("Linear regression, 100,000 × 30", LinearRegression(), plain(), values()),
        ("Linear regression, collinear 100,000 × 31", LinearRegression(), plain(), collinear),
        ("Ridge, diabetes", LinearRegression(1), ridge(), table("diabetes")),
        ("Ridge, 100,000 × 30", LinearRegression(1), ridge(), values()),
        ("Ridge, 1,000 × 5,000", LinearRegression(1), ridge(), values(1000, 5000)),
        ("Ridge, sparse 10,000 × 130,000", LinearRegression(1, tol=1e-4, threads=2), ridge(), text),
    ]:
        yield predicting(name, ours, theirs, *data, explained)

    small = {name.replace("_", " "): standardised(table(name)) for name in ("breast_cancer", "digits")}
    for name, data in (small | {"100,000 × 30": classes()}).items():
        peer = linear_model.LogisticRegression()
        yield predicting(f"Logistic regression, {name}", LogisticRegression(), peer, *data, accuracy)
        yield predicting(f"Linear SVM, {name}", LinearSVM(), LinearSVC(), *data, accuracy)
    ours, theirs = (
        LogisticRegression(10, tol=1e-3),
        OneVsRestClassifier(linear_model.LogisticRegression(C=10)),
    )
    yield predicting("Logistic regression, 5,000 × 128, 39 labels", ours, theirs, *nodes(), accuracy)
