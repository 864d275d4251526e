"""Points on a plane: scatters, embeddings and small graphs. Each is a matplotlib `Figure`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from rich.cells import cell_len
lazy import networkx as nx

from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.graph import Graph
from textgraph.reduction.pca import PCA
from textgraph.reports.canvas import BLUE, COLOURS, GREY, HALF, WHOLE, canvas, sample
from textgraph.reports.lettering import plot_text

type Groups = Sequence[str | None] | None

MOST_POINTS = 5_000
_MOST_GROUPS, _MOST_NAMED, _MOST_AS_SHAPES = 14, 150, 300
_SHAPES = "o^sDv"
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]*)?")
_HEIGHT = 5.6
# A name takes up cells of this grid, one for each letter, and no two names share a cell.
_COLUMNS, _ROWS = 100, 32


def scatter(
    points: ArrayLike,
    labels: Groups = None,
    names: Groups = None,
    *,
    x: str = "",
    y: str = "",
    slope: float | None = None,
) -> Figure:
    """A sample of the rows of (x, y), coloured by `labels`. The first `names` that have room are written.

    `slope` adds a line through the origin.
    """
    points = np.asarray(points, float)
    rows = np.flatnonzero(np.isfinite(points).all(axis=1))
    shown = rows[sample(len(rows), MOST_POINTS)]
    with canvas(x, y, *((WHOLE, _HEIGHT) if slope is None else (HALF, 3.7))) as (figure, axes):
        _dots(axes, points[shown], _taken(labels, shown), faint=names is not None and labels is None)
        _name(axes, points[shown], _taken(names, shown))
        if slope is not None:
            middle = float(points[shown, 0].mean())
            axes.axline((middle, slope * middle), slope=slope, color="#222222", linewidth=1)
        if len(shown) < len(rows):
            axes.set_title(f"a sample of {len(shown):,} out of {len(rows):,}", loc="right", fontsize=8)
    return figure


def embedding(vectors: Matrix, labels: Groups = None, names: Groups = None) -> Figure:
    """Rows of any length, on the two principal components of a sample of them."""
    count = vectors.shape[0]
    shown = sample(count, MOST_POINTS)
    rows, points = vectors[shown].astype(np.float64), np.zeros((len(shown), 2))
    if count > 1:
        found = dense(PCA(2).fit_transform(rows))
        points[:, : found.shape[1]] = found
    figure = scatter(points, _taken(labels, shown), _taken(names, shown), x="component 1", y="component 2")
    if len(shown) < count:
        figure.axes[0].set_title(f"a sample of {len(shown):,} out of {count:,}", loc="right", fontsize=8)
    return figure


def network(graph: Graph, labels: Groups = None, ringed: Sequence[int] = ()) -> Figure:
    """The whole of a small graph, laid out by springs. `ringed` are numbers of nodes to single out."""
    links = np.column_stack(graph.adjacency.nonzero())
    springs = nx.empty_graph(len(graph.nodes))
    springs.add_edges_from(links.tolist())
    points = np.array(list(nx.spring_layout(springs, seed=0, method="energy").values()))
    with canvas(width=WHOLE, height=_HEIGHT) as (figure, axes):
        lines = list(points[np.array(springs.edges, int).reshape(-1, 2)])
        axes.add_collection(
            LineCollection(lines, colors="#d5d8dc", linewidths=0.7, zorder=0, rasterized=len(lines) > 1_000)
        )
        _dots(axes, points, labels)
        axes.scatter(
            points[list(ringed), 0], points[list(ringed), 1], s=130, facecolors="none", edgecolors="#222222"
        )
        order = np.array(list(dict.fromkeys([*ringed, *range(len(points))])))
        _name(axes, points[order], _taken(graph.nodes, order))
        axes.set_axis_off()
    return figure


def _taken(names: Groups, rows: Integers) -> Groups:
    return None if names is None else [names[row] for row in rows.tolist()]


def _dots(axes: Axes, points: Floats, labels: Groups, faint: bool = False) -> None:
    """The largest groups each get a colour and a shape, and the rest are grey. Many numbers get a scale."""
    many = len(points) > _MOST_AS_SHAPES

    def draw(rows: ArrayLike, colour: str | Floats, shape: str) -> PathCollection:
        size, alpha = (16, 0.7) if many else (36, 0.9)
        x, y = points[np.asarray(rows)].T
        return axes.scatter(x, y, s=size, c=colour, marker=shape, alpha=alpha, lw=0, rasterized=many)

    if labels is None:
        draw(np.arange(len(points)), GREY if faint else BLUE, "o")
        return
    sizes = Counter(filter(None, labels))
    if len(sizes) > _MOST_GROUPS and all(map(_NUMBER.fullmatch, sizes)):
        numbers = np.array([float(label or "nan") for label in labels])
        draw(np.isnan(numbers), GREY, "o")
        axes.figure.colorbar(draw(~np.isnan(numbers), numbers[~np.isnan(numbers)], "o"), aspect=40, pad=0.02)
        return
    largest = sorted((name for name, _ in sizes.most_common(_MOST_GROUPS)), key=_numbers_in_order)
    keys = []
    if any(rest := [label not in largest for label in labels]):
        others = len(sizes) - len(largest)
        keys.append((draw(rest, GREY, "o"), f"({others:,} more)" if others else "(no label)"))
    keys[:0] = [
        (draw([label == name for label in labels], colour, shape), plot_text(name))
        for name, colour, shape in zip(largest, cycle(COLOURS), cycle(_SHAPES))
    ]
    axes.legend(
        *zip(*keys, strict=True), loc="upper left", bbox_to_anchor=(1, 1), markerscale=1.5 if many else 1
    )


def _numbers_in_order(name: str) -> tuple[int, str]:
    return len(name) if name.isdigit() else 0, name


def _name(axes: Axes, points: Floats, names: Groups) -> None:
    if names is None:
        return
    cells = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12) * (_COLUMNS, _ROWS)
    taken: set[tuple[int, int]] = set()
    for point, (column, row), name in zip(points, cells.tolist(), names, strict=True):
        text = plot_text(name or "", 20)
        reach = cell_len(text) / 2 + 0.5
        own = {
            (across, up)
            for across in range(int(column - reach), int(column + reach) + 1)
            for up in (int(2 * row), int(2 * row) + 1)
        }
        if name and taken.isdisjoint(own) and len(axes.texts) < _MOST_NAMED:
            taken |= own
            axes.annotate(text, tuple(point), (0, 6), textcoords="offset points", ha="center", fontsize=8)
