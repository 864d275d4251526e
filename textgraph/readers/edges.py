"""Edge lists: a row for each edge, with its two nodes and perhaps a weight."""

import math
import re
from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.errors import require
from textgraph.core.files import PathLike
from textgraph.core.graph import Graph
from textgraph.core.labels import identity
from textgraph.core.progress import counted, notice
from textgraph.readers.files import suffix_of
from textgraph.readers.rows import SEPARATORS, TITLE_ROWS, Rows, column_key, find_column, read_short_rows

_SOURCE = re.compile(r"(source|src|from|start|head)(node)?(id)?|(node|id|user|vertex)[1a]")
_TARGET = re.compile(r"(target|dst|dest|destination|to|end|tail)(node)?(id)?|(node|id|user|vertex)[2b]")
_WEIGHT_NAMES = ("weight", "weights", "w", "strength", "count", "value")
# Whole numbers that are all above this are dates or times, such as 20240131 or seconds since 1970.
_LEAST_TIME_STAMP = 19_000_000
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Some of these can pass for an edge list, and would give another graph.
_OTHER_FORMATS = (".adjlist", ".dot", ".gexf", ".gml", ".graphml", ".json", ".jsonl", ".mat", ".mtx")


@dataclass(frozen=True)
class _Layout:
    header: list[str] | None
    source: int = 0
    target: int = 1


def read_edges(
    path: PathLike, directed: bool = False, header: bool | None = None, weighted: bool | None = None
) -> Graph:
    """Read an edge list. Whether it has a `header` and is `weighted` are worked out unless given."""
    require(
        suffix_of(path) not in _OTHER_FORMATS,
        f"{path}: {suffix_of(path)} files are not read; save it as an edge list, with two nodes on each line",
    )
    layout, rows = _find_layout(read_short_rows(path), header)
    require(rows.cells, f"{path}: there are no edges in it")
    sources, targets = rows.column(layout.source), rows.column(layout.target)
    for row, (source, target, cells) in enumerate(zip(sources, targets, rows.cells, strict=True)):
        if not source or not target:
            raise rows.error(row, "an edge needs two nodes")
        if len(cells) != len(rows.cells[0]) and layout.header is None:
            raise rows.error(
                row,
                f"{len(cells)} cells, but line {rows.lines[0]} has {len(rows.cells[0])}; give one edge a row",
            )
        if layout.header and len(cells) > len(layout.header):
            raise rows.error(
                row,
                f"{len(cells)} cells, but {len(layout.header)} columns; quote names that hold the separator",
            )
    column = None if weighted is False else _weight_column(rows, layout, bool(weighted))
    graph = Graph.from_edges(sources, targets, None if column is None else _weights(rows, column), directed)
    links = graph.adjacency.count_nonzero()
    edges = links if directed else (links + np.count_nonzero(graph.adjacency.diagonal())) // 2
    notice(
        f"{path}: {counted(len(graph.nodes), 'node')} and {counted(int(edges), 'edge')} from "
        f"{counted(len(sources), 'row')}; {'directed' if directed else 'undirected'}; "
        f"separated by {SEPARATORS[rows.separator]}; {'a' if layout.header else 'no'} header; "
        + ("no weights" if column is None else f"weights in column {column + 1}")
    )
    if header is None and not layout.header:
        _doubt_first_row(rows)
    _doubt_spellings(path, graph.nodes)
    return graph


def _doubt_first_row(rows: Rows) -> None:
    names = rows.cells[0][:2]
    if all(rows.number(name) is None for name in names) and all(map(set(names).isdisjoint, rows.cells[1:])):
        notice(f"{rows.path}:{rows.lines[0]}: {names} is read as an edge; if it is a header, use --header")


def _doubt_spellings(path: PathLike, nodes: list[str]) -> None:
    first: dict[str, str] = {}
    for node in nodes:
        if (other := first.setdefault(identity(node), node)) != node:
            notice(f'{path}: "{other}" and "{node}" are read as two nodes; if they are one, spell them alike')
            return


def _find_layout(rows: Rows, header: bool | None) -> tuple[_Layout, Rows]:
    if header is False:
        return _Layout(None), rows
    for row, cells in enumerate(rows.cells[:TITLE_ROWS]):
        keys = [column_key(cell) for cell in cells]
        ends = [
            next((i for i, key in enumerate(keys) if end.fullmatch(key)), None) for end in (_SOURCE, _TARGET)
        ]
        if ends[0] is not None and ends[1] is not None:
            # Nodes can be called user1 and user2, or start and end, but a header's names do not come again.
            names = {cells[ends[0]], cells[ends[1]]}
            below = rows.below_header(row)
            if header or all(map(names.isdisjoint, below.cells)):
                return _Layout(cells, ends[0], ends[1]), below
    rows = rows.after(next((row for row, cells in enumerate(rows.cells[:TITLE_ROWS]) if len(cells) > 1), 0))
    top = max(_rows_above_numbers(rows, slice(0, 2)), _rows_above_numbers(rows, slice(2, 3)), bool(header))
    return _Layout(rows.cells[top - 1] if top else None), rows.after(top)


def _rows_above_numbers(rows: Rows, columns: slice) -> int:
    """How many rows at the top have only words in these columns, if all the rest have only numbers."""

    def numbers(cells: list[str]) -> list[bool]:
        return [rows.number(cell) is not None for cell in cells[columns]]

    top = next((row for row, cells in enumerate(rows.cells[:TITLE_ROWS]) if any(numbers(cells))), 0)
    return (
        top
        if top and rows.cells[top - 1][columns] and all(all(numbers(cells)) for cells in rows.cells[top:])
        else 0
    )


def _weight_column(rows: Rows, layout: _Layout, demanded: bool) -> int | None:
    if layout.header and (named := find_column(layout.header, _WEIGHT_NAMES)) is not None:
        return named
    if demanded:
        return max(layout.source, layout.target) + 1
    if layout.header or len(rows.cells[0]) < 3:
        return None
    numbers = [number for cell in rows.column(2) if (number := rows.number(cell)) is not None]
    times = all(number >= _LEAST_TIME_STAMP and number.is_integer() for number in numbers)
    return 2 if len(numbers) > len(rows.cells) / 2 and not times else None


def _weights(rows: Rows, column: int) -> Floats:
    weights, cells = np.empty(len(rows.cells)), rows.column(column)
    for row, cell in enumerate(cells):
        weight = rows.number(cell)
        if weight is None or not math.isfinite(weight):
            raise rows.error(row, f'weight "{cell}" is not a number; correct it, or use --unweighted')
        if weight < 0:
            raise rows.error(row, f'weight "{cell}" is negative; weights must be 0 or more')
        weights[row] = weight
    # Semicolons go with decimal commas. The other mark may be for thousands, unless a weight rules that out.
    other = "." if rows.separator == ";" else ","
    marked = [row for row, cell in enumerate(cells) if other in cell]
    if marked and all(_MAYBE_THOUSANDS.fullmatch(cells[row]) for row in marked):
        row, cell = marked[0], cells[marked[0]]
        raise rows.error(
            row, f'weight "{cell}" could be {weights[row]:g} or {cell.replace(other, "")}; write one of those'
        )
    return weights
