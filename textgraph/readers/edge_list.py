"""Edge lists: a row for each edge, with its two nodes and perhaps a weight."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from textgraph.core.errors import require
from textgraph.core.graph import Links
from textgraph.core.labels import identity
from textgraph.core.progress import notice
from textgraph.readers.cells import column_title, number_in, separation
from textgraph.readers.edge_weights import weight_column, weights_in
from textgraph.readers.graph_formats import opening
from textgraph.readers.listing import Listing, Weighting
from textgraph.readers.rows import TITLE_ROWS, Rows, column_key, find_column

_THING = "(node|user|vertex)?(id|name)?"
_SOURCE = re.compile(rf"(link)?(source|src|from|start|head){_THING}|(node|id|user|vertex)[1a]")
_TARGET = re.compile(
    rf"(link)?(target|tgt|dst|dest|destination|to|end|tail){_THING}|(node|id|user|vertex)[2b]"
)
_COMMENT_MARKS = ("#", "%")
_DIRECTIONS = {"directed", "undirected", "mutual", ""}
_OR_ADJACENCY = "for a node and all its neighbours on a row, use --format adjlist"


@dataclass(frozen=True)
class _Layout:
    header: list[str] = field(default_factory=list)
    source: int = 0
    target: int = 1


def edge_listing(rows: Rows, header: bool | None, weighting: Weighting) -> Listing:
    layout, rows = _find_layout(_without_top_comments(rows), header)
    require(rows.cells, f"{rows.path}: there are no edges in it")
    _require_even(rows, layout)
    names = layout.header or (_names_in_comment(rows) if header is None else [])
    ends = layout.source, layout.target
    others = [column for column in range(len(names or rows.cells[0])) if column not in ends]
    column, doubt = weight_column(rows, names, others, weighting)
    weights = None if column is None else weights_in(rows, column)
    links = Links.between(rows.column(layout.source), rows.column(layout.target), weights)
    kind = _direction_column(rows, names)
    kinds = np.array([] if kind is None else list(map(identity, rows.column(kind))), np.str_)
    if directed := "directed" in kinds:
        links = replace(links, two_way=np.isin(kinds, ["undirected", "mutual"]))
    notes = [
        separation(rows),
        "a header" if layout.header else "a header in a comment" if names else "no header",
    ]
    if names:
        notes.append(f"from {column_title(names, ends[0])} to {column_title(names, ends[1])}")
    notes.append("no weights" if column is None else f"weights in {column_title(names, column)}")
    if unused := [column_title(names, other) for other in others if other not in (column, kind)]:
        notes.append(f"not used: {', '.join(unused[:5])}{', ...' if unused[5:] else ''}{doubt}")
    if header is None and not names:
        _doubt_first_row(rows)
    _doubt_comments(rows)
    return Listing(links, directed, notes)


def _require_even(rows: Rows, layout: _Layout) -> None:
    sources, targets = rows.column(layout.source), rows.column(layout.target)
    width = len(layout.header or rows.cells[0])
    for row, (source, target, cells) in enumerate(zip(sources, targets, rows.cells, strict=True)):
        if not source or not target:
            blank = column_title(layout.header, layout.target if source else layout.source)
            remedy = "fill it or remove the row" if layout.header else _OR_ADJACENCY
            raise rows.error(row, f"an edge needs two nodes, but {blank} is blank; {remedy}")
        if len(cells) != width and not layout.header:
            raise rows.error(
                row,
                f"{len(cells)} cells, but line {rows.lines[0]} has {width}; "
                f"give one edge a row or, {_OR_ADJACENCY}",
            )
        if len(cells) > width:
            raise rows.error(
                row,
                f"{len(cells)} cells, but {width} columns; "
                f"quote names that hold the separator or, {_OR_ADJACENCY}",
            )


def _direction_column(rows: Rows, header: list[str]) -> int | None:
    """Gephi's Type. In other tables that name is a relation's."""
    column = find_column(header, ["type"])
    if column is None:
        return None
    return column if set(map(identity, set(rows.column(column)))) <= _DIRECTIONS else None


def _doubt_first_row(rows: Rows) -> None:
    names = rows.cells[0][:2]
    if all(number_in(name) is None for name in names) and all(map(set(names).isdisjoint, rows.cells[1:])):
        notice(f"{rows.path}:{rows.lines[0]}: {names} is read as an edge; if it is a header, use --header")


def _doubt_comments(rows: Rows) -> None:
    marked = [row for row, cells in enumerate(rows.cells) if cells[0].startswith("#")]
    if 0 < len(marked) < len(rows.cells) / 2:
        notice(
            f'{rows.path}:{rows.lines[marked[0]]}: "{rows.cells[marked[0]][0]}" is read as a node; '
            'for a comment, put a space after the "#"'
        )


def _without_top_comments(rows: Rows) -> Rows:
    """A mark with no space after it starts a node's name, such as #python, if its row is like an edge's."""
    for row, cells in enumerate(rows.cells[:TITLE_ROWS]):
        like_an_edge = len(cells) == len(rows.cells[-1]) and not cells[0].endswith(":")
        if like_an_edge or not cells[0].startswith(_COMMENT_MARKS) or _named_ends(cells):
            return rows.after(row)
    return rows


def _names_in_comment(rows: Rows) -> list[str]:
    """SNAP names its columns in a comment, such as "# FromNodeId ToNodeId Time"."""
    for line in opening(rows.path).splitlines()[: rows.lines[0] - 1]:
        names = re.split(r"[\s,;|]+", line.lstrip("#% \t").strip())
        if len(names) == len(rows.cells[0]) and _named_ends(names) == (0, 1):
            return names
    return []


def _named_ends(cells: list[str]) -> tuple[int, int] | None:
    keys = [column_key(cell) for cell in cells]
    source, target = (
        next((i for i, key in enumerate(keys) if end.fullmatch(key)), None) for end in (_SOURCE, _TARGET)
    )
    return None if source is None or target is None else (source, target)


def _find_layout(rows: Rows, header: bool | None) -> tuple[_Layout, Rows]:
    if header is False:
        return _Layout(), rows
    for row, cells in enumerate(rows.cells[:TITLE_ROWS]):
        if ends := _named_ends(cells):
            # Nodes can be called user1 and user2, or start and end, but a header's names do not come again.
            names = {cells[end] for end in ends}
            below = rows.below_header(row)
            if header or all(map(names.isdisjoint, below.cells)):
                return _Layout(cells, *ends), below
    rows = rows.after(next((row for row, cells in enumerate(rows.cells[:TITLE_ROWS]) if len(cells) > 1), 0))
    if len(rows.cells[0]) > 2 and not rows.cells[0][0]:
        # pandas and R write the rows' numbers first, in a column without a name.
        return _Layout(rows.cells[0], 1, 2), rows.below_header(0)
    top = max(_rows_above_numbers(rows, slice(0, 2)), _rows_above_numbers(rows, slice(2, 3)), bool(header))
    return (_Layout(rows.cells[top - 1]), rows.after(top)) if top else (_Layout(), rows)


def _rows_above_numbers(rows: Rows, columns: slice) -> int:
    """How many rows at the top have only words in these columns, if all the rest have only numbers."""

    def numbers(cells: list[str]) -> list[bool]:
        return [number_in(cell) is not None for cell in cells[columns]]

    top = next((row for row, cells in enumerate(rows.cells[:TITLE_ROWS]) if any(numbers(cells))), 0)
    return (
        top
        if top and rows.cells[top - 1][columns] and all(all(numbers(cells)) for cells in rows.cells[top:])
        else 0
    )
