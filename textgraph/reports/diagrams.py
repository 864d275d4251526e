"""Trees, drawn. Each is a matplotlib `Figure`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
lazy from scipy.cluster import hierarchy

from textgraph.core.arrays import Floats
from textgraph.reports.canvas import BLUE, GREY, WHOLE, canvas
from textgraph.reports.lettering import plot_text

_MOST_LEAVES = 40
_INDENT, _LINE = 3, 115


def dendrogram(merges: Floats, clusters: int | None = None) -> Figure:
    """The last merges of a linkage matrix, with the rows under each leaf, and the cut into `clusters`."""
    with canvas("rows", "distance", WHOLE) as (figure, axes):
        count = len(merges) + 1
        layout = hierarchy.dendrogram(merges, _MOST_LEAVES, "lastp", no_plot=True)
        axes.plot(np.transpose(layout["icoord"]), np.transpose(layout["dcoord"]), color=BLUE, linewidth=1.2)
        sizes = [1 if leaf < count else int(merges[leaf - count, 3]) for leaf in layout["leaves"]]
        places = 5 + 10 * np.arange(len(sizes))
        axes.set_xticks(places, map(str, sizes), fontsize=8, rotation=90 * (max(sizes) > 999))
        axes.set_ylim(bottom=0)
        if clusters and 1 < clusters < count:
            axes.axhline(float(merges[count - clusters - 1 :, 2][:2].mean()), color="#222222", linestyle=":")
    return figure


def outline(nodes: Sequence[tuple[int, str]]) -> Figure:
    """A line for each (depth, text), which hangs from the last line that is one level up."""
    with canvas(width=WHOLE, height=0.2 + 0.24 * len(nodes)) as (figure, axes):
        parents = {}
        for row, (depth, text) in enumerate(nodes):
            parents[depth], left = row, _INDENT * depth
            axes.text(left, row, plot_text(text, _LINE - left), va="center", size=9.5, in_layout=False)
            if depth:
                stem = left - _INDENT + 0.7
                axes.plot([stem, stem, left - 0.4], [parents[depth - 1] + 0.4, row, row], color=GREY)
        axes.set(xlim=(0, _LINE), ylim=(len(nodes) - 0.5, -0.5))
        axes.set_axis_off()
    return figure
