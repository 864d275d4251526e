"""Charts of numbers. Each is a matplotlib `Figure`."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from rich.cells import cell_len

from textgraph.core.arrays import Floats, Integers
from textgraph.reports.canvas import BLUE, COLOURS, GREY, HALF, ORANGE, WHOLE, canvas
from textgraph.reports.lettering import plot_text

_MOST_DOTTED = 25
_DASHES = "-", "--", "-.", ":"


def curves(
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x: str,
    y: str,
    *,
    percent: str = "",
    diagonal: bool = False,
    magnified: bool = False,
    marks: Mapping[str, float] | None = None,
) -> Figure:
    """`percent` names the axes that hold shares, such as "xy". `marks` are named places along x.

    A `magnified` x is logarithmic from 0.1% up.
    """
    with canvas(x, y) as (figure, axes):
        drawn = []
        if diagonal:
            axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
        for points, colour, dashes in zip(lines.values(), cycle(COLOURS), cycle(_DASHES)):
            across, up = map(np.asarray, points)
            marker = "o" if len(up) <= _MOST_DOTTED and not (diagonal and len(lines) > 1) else ""
            drawn += axes.plot(across, up, color=colour, ls=dashes, marker=marker, markersize=4)
            if across.dtype.kind == "i":
                axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        if magnified:
            axes.set_xscale("symlog", linthresh=0.001, linscale=0.5)
            axes.set_xlim(-0.0001, 1)
        for name in percent:
            getattr(axes, f"{name}axis").set_major_formatter(lambda share, _: f"{100 * share:g}%")
        if "y" in percent:
            low, high = axes.get_ylim()
            axes.set_ylim(max(low, -0.02), min(high, 1 + 0.04 * (1 - low)))
        if any(lines):
            axes.legend(drawn, [plot_text(name, 44) for name in lines], fontsize=8)
        axes.grid(color="#eeeeee")
        _mark(axes, marks or {})
    return figure


def histogram(
    groups: Mapping[str, ArrayLike],
    x: str,
    *,
    bins: ArrayLike | None = None,
    marks: Mapping[str, float] | None = None,
    log: bool = False,
) -> Figure:
    with canvas(x, "count") as (figure, axes):
        everything = np.concatenate([np.asarray(values) for values in groups.values()])
        edges = np.histogram_bin_edges(
            everything, min(40, 2 + int(len(everything) ** 0.5)) if bins is None else bins
        )
        counts = [np.histogram(np.asarray(values), edges)[0] for values in groups.values()]
        drawn = [
            axes.stairs(own, edges, fill=True, facecolor=(colour, 0.55), hatchcolor="#222222", hatch=hatch)
            for own, colour, hatch in zip(counts, cycle(COLOURS), cycle(["", "////"]))
        ]
        if log and np.max(counts) > 100:
            axes.set_yscale("symlog", linthresh=1, linscale=0.4)
            axes.yaxis.set_major_formatter("{x:,.0f}")
        else:
            axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        if any(groups):
            axes.legend(drawn, map(plot_text, groups))
        _mark(axes, marks or {})
    return figure


def bars(
    names: Sequence[str], values: ArrayLike, x: str, intervals: tuple[ArrayLike, ArrayLike] | None = None
) -> Figure:
    """From the top down. With `intervals`, which are lows and highs, each value is a dot on its own."""
    with canvas(x, height=0.8 + 0.22 * max(len(names), 2)) as (figure, axes):
        values, places = np.asarray(values), np.arange(len(names))
        if intervals is None:
            axes.barh(places, values, 0.7, color=[BLUE if value >= 0 else ORANGE for value in values])
            axes.axvline(0, color="#777777", linewidth=0.8)
        else:
            axes.hlines(places, *intervals, color=GREY, linewidth=3)
            axes.plot(values, places, "o", color=BLUE)
        axes.set_yticks(places, [plot_text(name) for name in names])
        axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
        axes.locator_params(axis="x", nbins=5, integer=values.dtype.kind == "i")
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x", color="#eeeeee")
        axes.set_axisbelow(True)
    return figure


def heatmap(
    counts: Integers, shares: Floats, rows: Sequence[str], columns: Sequence[str], x: str, y: str
) -> Figure:
    """Each cell has its count written in it, and is shaded by its share, from 0 to 1."""
    sides, tops = ([plot_text(name, 28) for name in names] for names in (rows, columns))
    small = len(columns) <= 6 and max(map(cell_len, sides)) <= 14
    size = (HALF, 3.7) if small else (min(WHOLE, 4 + 0.4 * len(columns)), 2.4 + 0.25 * len(rows))
    with canvas(x, y, *size) as (figure, axes):
        # The root lets a few mistakes show beside many right answers.
        shades = np.sqrt(shares.clip(0, 1))
        axes.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
        for row, column in zip(*np.nonzero(counts), strict=True):
            count, colour = counts[row, column], "white" if shades[row, column] > 0.6 else "black"
            text = f"{count / 1000:.0f}k" if count >= (100_000 if small else 10_000) else str(count)
            axes.text(column, row, text, ha="center", va="center", color=colour, size=9 if small else 7.5)
        axes.set_yticks(range(len(rows)), sides)
        axes.set_xticks(range(len(columns)), tops, rotation=45, ha="right", rotation_mode="anchor")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def _mark(axes: Axes, marks: Mapping[str, float]) -> None:
    for (name, place), side in zip(marks.items(), cycle(["right", "left"])):
        axes.axvline(place, color="#222222", linewidth=1, linestyle=":")
        # Two marks may be close together, so their names lean apart.
        across = side if len(marks) > 1 and np.ptp(list(marks.values())) < 0.3 else "center"
        axes.text(place, 1.01, plot_text(name), transform=axes.get_xaxis_transform(), ha=across, va="bottom")
