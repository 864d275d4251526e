"""Tables with a row for each node: a list of its neighbours, or its row of the adjacency matrix."""

import re
from dataclasses import replace

import numpy as np

from textgraph.core.errors import require
from textgraph.core.graph import Links
from textgraph.readers.cells import number_in, separation
from textgraph.readers.edge_weights import weights_in
from textgraph.readers.graph_formats import opening
from textgraph.readers.listing import Listing, Weighting, naming
from textgraph.readers.matrices import matrix_listing
from textgraph.readers.packed_rows import PackedRows
from textgraph.readers.rows import TITLE_ROWS, Rows, column_key

# networkx writes its command line first, with no space after the mark.
_NETWORKX_PREAMBLE = re.compile(r"#\S.*\n# GMT ")
_NEIGHBOUR_NAMES = {"neighbours", "neighbors", "adjacent", "targets", "links"}
# A smaller square of numbers may well be an edge list.
_LEAST_UNNAMED_GRID = 4


def adjacency_listing(rows: Rows, header: bool | None, weighting: Weighting) -> Listing:
    require(
        not weighting.weighted and weighting.column is None, f"{rows.path}: an adjacency list has no weights"
    )
    if rows.lines[0] == 1 and _NETWORKX_PREAMBLE.match(opening(rows.path)):
        rows = rows.after(1)
    if header is None:
        header = any(column_key(cell) in _NEIGHBOUR_NAMES for cells in rows.cells[:1] for cell in cells[1:2])
    rows = rows.after(header)
    lists = _split_further(rows.cells)
    for row, cells in enumerate(lists):
        if not cells[0]:
            raise rows.error(row, "a row must start with a node")
    links = Links.between(
        [cells[0] for cells in lists for cell in cells[1:] if cell],
        [cell for cells in lists for cell in cells[1:] if cell],
        nodes=list(dict.fromkeys(cell for cells in lists for cell in cells if cell)),
    )
    notes = ["an adjacency list", separation(rows), "a header" if header else "no header", "no weights"]
    return Listing(links, False, notes)


def _split_further(lists: list[list[str]]) -> list[list[str]]:
    """The node may be set off from its neighbours by a colon, or by another separator than theirs."""
    heads = [re.fullmatch(r"(.+?):(?:\s+(.*))?", cells[0]) for cells in lists]
    if all(heads):
        lists = [
            [head[1], *filter(None, [head[2]]), *cells[1:]]
            for head, cells in zip(filter(None, heads), lists, strict=True)
        ]
    if any(len(cells) > 2 for cells in lists):
        return lists
    split = [[cells[0], *re.split(r"[\s,;]+", "".join(cells[1:]))] for cells in lists]
    nodes = {cells[0] for cells in lists}
    return max(lists, split, key=lambda lists: sum(cell in nodes for cells in lists for cell in cells[1:]))


def is_grid(packed: PackedRows) -> bool:
    """Whether this is a square of numbers, with the same names on two sides or else a diagonal of zeros."""
    if packed.widths[:TITLE_ROWS].max() < len(packed) - TITLE_ROWS:
        return False
    rows = packed.unpacked()
    if (top := _names_row(rows)) is not None:
        return len(rows.cells[top]) > 3 or not rows.cells[top][0]
    size = len(rows.cells)
    return size >= _LEAST_UNNAMED_GRID and all(
        len(cells) == size and number_in(cells[row]) == 0 for row, cells in enumerate(rows.cells)
    )


def grid_listing(rows: Rows, weighting: Weighting) -> Listing:
    nodes = None
    if (top := _names_row(rows)) is not None:
        nodes, rows = rows.cells[top][1:], rows.after(top + 1)
        rows = replace(rows, cells=[cells[1:] for cells in rows.cells])
    size = len(rows.cells)
    for row, cells in enumerate(rows.cells):
        if len(cells) > size or (nodes is None and len(cells) < size):
            raise rows.error(row, f"{len(cells)} cells, but {size} rows; an adjacency matrix is square")
    filled = [[cell or "0" for cell in cells] + ["0"] * (size - len(cells)) for cells in rows.cells]
    packed = PackedRows.of(replace(rows, cells=filled))
    matrix = np.column_stack([weights_in(packed, column) for column in range(size)])
    with naming(rows.path):
        return matrix_listing(matrix, weighting, f"an adjacency matrix, {separation(rows)}", nodes)


def _names_row(rows: Rows) -> int | None:
    """The row that has the first column's names, in their order."""
    for row, cells in enumerate(rows.cells[:TITLE_ROWS]):
        if len(cells) == len(rows.cells) - row > 1 and cells[1:] == rows.column(0)[row + 1 :]:
            # A symmetric matrix without names also has its first column in its first row.
            return row if number_in(cells[0]) != 0 and len(set(cells[1:])) == len(cells) - 1 else None
    return None
