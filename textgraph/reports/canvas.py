"""The look that all plots share, and how one becomes part of a page."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from textgraph.core.arrays import Integers
from textgraph.reports.lettering import plot_text

# Okabe and Ito's, without the yellow that is lost on white. Shapes and dashes repeat what colours say.
COLOURS = BLUE, ORANGE, *_ = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222"
GREY = "#b0b4ba"
HALF, WHOLE = 5.2, 10.6

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "legend.edgecolor": "none",
    "legend.framealpha": 0.9,
    # Left as text, so that the browser's fonts can show the scripts that matplotlib's lack.
    "svg.fonttype": "none",
    "svg.hashsalt": "textgraph",
}


@contextmanager
def canvas(
    x: str = "", y: str = "", width: float = HALF, height: float = 3.7
) -> Iterator[tuple[Figure, Axes]]:
    """A figure of so many inches, which pyplot does not know of and the user's settings do not touch."""
    with style.context(["default", _STYLE]):
        figure = Figure((width, height), layout="constrained")
        yield figure, figure.add_subplot(xlabel=plot_text(x, 60), ylabel=plot_text(y, 44))


def as_svg(figure: Figure) -> str:
    """An `<svg>` element, in which all text is escaped."""
    text = io.StringIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(
            text, format="svg", dpi=150, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    document = text.getvalue()
    return document[document.index("<svg") :]


def sample(count: int, most: int) -> Integers:
    """At most so many of `count` rows, in order, and the same ones each time."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
