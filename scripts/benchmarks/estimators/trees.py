"""Decision trees and random forests, each with its own defaults and scikit-learn's."""

import numpy as np
from benchmarks.estimators import predicting
from benchmarks.measuring import DATA
from benchmarks.tables import accuracy, classes, explained, halves, table, values
from scipy import sparse
from sklearn import ensemble, tree

from textgraph.supervised.trees.decision_tree import DecisionTreeClassifier, DecisionTreeRegressor
from textgraph.supervised.trees.forest import RandomForestClassifier, RandomForestRegressor


def adult():
    """Codes for the categories, which scikit-learn takes as numbers, and NaN for the gaps."""
    files = (DATA / "tables" / f"adult_{part}.csv" for part in ("train", "test"))
    *columns, y = np.vstack([np.loadtxt(file, str, delimiter=",", skiprows=1) for file in files]).T
    categorical = tuple(place for place, own in enumerate(columns) if not own[0].isdecimal())
    for place in categorical:
        columns[place] = np.where(columns[place] == "?", np.nan, np.unique_inverse(columns[place])[1])
    return halves(np.column_stack([own.astype(float) for own in columns]), y), categorical


def documents(rows=15_000, words=130_000, kinds=20, length=200):
    """Words drawn by Zipf's law, some of them from a vocabulary of the document's class."""
    random = np.random.default_rng(0)
    y = random.integers(kinds, size=rows)
    drawn = (words ** random.random((rows, length))).astype(np.int32)
    drawn = np.where(random.random(drawn.shape) < 0.05, (drawn + 5000 * (y[:, None] + 1)) % words, drawn)
    places = np.repeat(np.arange(rows, dtype=np.int32), length), drawn.ravel().astype(np.int32)
    counts = sparse.csr_array((np.ones(drawn.size), places), shape=(rows, words)).log1p()
    return halves(sparse.csr_array(counts / sparse.linalg.norm(counts, axis=1)[:, None]), y, 4000)


def cases():
    for name, split in (("digits", table("digits")), ("100,000 x 30", classes())):
        pair = DecisionTreeClassifier(threads=2), tree.DecisionTreeClassifier(random_state=0)
        yield predicting(f"Decision tree, {name}", *pair, *split, accuracy)
    for name, split in (("diabetes", table("diabetes")), ("100,000 x 30", values())):
        pair = DecisionTreeRegressor(threads=2), tree.DecisionTreeRegressor(random_state=0)
        yield predicting(f"Regression tree, {name}", *pair, *split, explained)

    for name, trees, (split, categorical) in (
        ("digits", 100, (table("digits"), ())),
        ("adult", 100, adult()),
        ("100,000 x 30", 40, (classes(), ())),
        ("sparse 11,000 x 130,000", 40, (documents(), ())),
    ):
        ours = RandomForestClassifier(n_estimators=trees, categorical=categorical, threads=2)
        theirs = ensemble.RandomForestClassifier(trees, n_jobs=2, random_state=0)
        yield predicting(f"Random forest of {trees}, {name}", ours, theirs, *split, accuracy)
    for name, trees, split in (("diabetes", 100, table("diabetes")), ("100,000 x 30", 10, values())):
        ours = RandomForestRegressor(n_estimators=trees, threads=2)
        theirs = ensemble.RandomForestRegressor(trees, n_jobs=2, random_state=0)
        yield predicting(f"Regression forest of {trees}, {name}", ours, theirs, *split, explained)
