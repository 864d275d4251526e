"""Inputs for the estimators' benchmarks, each as a training (X, y) and a test (X, y)."""

from functools import cache

import numpy as np
from benchmarks.measuring import DATA
from sklearn import datasets


def halves(X, y, test=None):
    order = np.random.default_rng(0).permutation(len(y))
    test = test or len(y) // 3
    return (X[order[test:]], y[order[test:]]), (X[order[:test]], y[order[:test]])


@cache
def table(name):
    """A table of numbers, with its target in the last column."""
    cells = np.loadtxt(DATA / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)
    return halves(cells[:, :-1].astype(float), cells[:, -1].astype(float if name == "diabetes" else str))


@cache
def classes(rows=100_000, columns=30, kinds=5):
    """Overlapping clumps, with columns that say nothing and columns that repeat others."""
    X, y = datasets.make_classification(
        rows + rows // 5, columns, n_informative=max(columns // 2, 4), n_classes=kinds, random_state=0
    )
    return halves((X - X.mean(axis=0)) / X.std(axis=0), y, rows // 5)


@cache
def values(rows=100_000, columns=30):
    """Friedman's first problem."""
    return halves(*datasets.make_friedman1(rows + rows // 5, columns, noise=1, random_state=0), rows // 5)


def accuracy(truth, predicted):
    return f"{np.mean(truth == predicted):.1%}"


def explained(truth, predicted):
    return f"R² {1 - np.mean((truth - predicted) ** 2) / np.var(truth):.3f}"


def write_tables(folder, rows, columns):
    """`classes` as a training and a test file, with the target in the column `y`."""
    paths = [folder / f"{part}-{rows}-{columns}.csv" for part in ("train", "test")]
    header = ",".join([*(f"x{column}" for column in range(columns)), "y"])
    for path, part in zip(paths, classes(rows, columns), strict=True):
        np.savetxt(path, np.column_stack(part), "%.5g", ",", header=header, comments="")
    return paths
