"""Graphs of any size with planted classes and skewed degrees: a degree-corrected block model."""

from pathlib import Path

import numpy as np

CLASSES = 10
LABELLED = 0.1
# The share of edges that are drawn within a class. The others ignore classes.
WITHIN = 0.4
# Degrees follow a power law with this exponent, as in many social graphs.
EXPONENT = 2.5
_ROWS_AT_ONCE = 100_000


def write_graph(folder: Path, nodes: int, edges: int, seed: int = 0) -> None:
    """Write edges.txt, with a few repeats among its `edges` lines, and the labels: train.txt and test.txt."""
    random = np.random.default_rng(seed)
    # Until they are named, the nodes of a class are consecutive.
    classes = np.arange(nodes) * CLASSES // nodes
    popularity = random.permutation(np.arange(1, nodes + 1) ** (-1 / (EXPONENT - 1)))
    totals = np.cumulative_sum(popularity, include_initial=True)
    bounds = totals[classes.searchsorted(np.arange(CLASSES + 1))]

    def drawn(low, high, count):
        return totals[1:-1].searchsorted(random.uniform(low, high, count), "right")

    # Every node starts one edge, so that all of them are in the file.
    sources = np.concatenate([np.arange(nodes), drawn(0, totals[-1], edges - nodes)])
    within, own = random.random(edges) < WITHIN, classes[sources]
    targets = drawn(np.where(within, bounds[own], 0), np.where(within, bounds[own + 1], totals[-1]), edges)
    names, known = random.permutation(nodes), random.random(nodes) < LABELLED
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "edges.txt", random.permutation(names[np.column_stack([sources, targets])]))
    for part, chosen in ("train", known), ("test", ~known):
        _write(folder / f"{part}.txt", random.permutation(np.column_stack([names, classes])[chosen]))


def _write(path, pairs):
    with path.open("w") as file:
        for start in range(0, len(pairs), _ROWS_AT_ONCE):
            file.writelines(
                f"{left} {right}\n" for left, right in pairs[start : start + _ROWS_AT_ONCE].tolist()
            )
