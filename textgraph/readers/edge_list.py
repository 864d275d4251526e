"""Edge lists: a row for each edge, with its two nodes and perhaps a weight."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from textgraph.core.arrays import Flags
from textgraph.core.errors import require
from textgraph.core.graph import Links
from textgraph.core.labels import identity
from textgraph.core.progress import notice
from textgraph.readers.cells import column_title, number_in, separation
from textgraph.readers.edge_weights import weight_column, weights_in
from textgraph.readers.graph_formats import opening
from textgraph.readers.listing import Listing, Weighting
from textgraph.readers.packed_rows import PackedRows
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


def edge_listing(rows: PackedRows, header: bool | None, weighting: Weighting) -> Listing:
    layout, rows = _find_layout(_without_top_comments(rows), header)
    require(len(rows), f"{rows.path}: there are no edges in it")
    ends = layout.source, layout.target
    links = Links(*rows.numbered(*ends))
    _require_even(rows, layout, links)
    names = layout.header or (_names_in_comment(rows) if header is None else [])
    others = [column for column in range(len(names) or rows.widths[0]) if column not in ends]
    column, doubt = weight_column(rows, names, others, weighting)
    if column is not None:
        links = replace(links, weights=weights_in(rows, column))
    kind, directed, two_way = _directions(rows, names)
    notes = [
        separation(rows[:0].unpacked()),
        "a header" if layout.header else "a header in a comment" if names else "no header",
    ]
    if names:
        notes.append(f"from {column_title(names, ends[0])} to {column_title(names, ends[1])}")
    notes.append("no weights" if column is None else f"weights in {column_title(names, column)}{doubt}")
    if unused := [column_title(names, other) for other in others if other not in (column, kind)]:
        more = ", ..." if unused[5:] else ""
        notes.append(f"not used: {', '.join(unused[:5])}{more}{doubt if column is None else ''}")
    if header is None and not names:
        _doubt_first_row(rows)
    _doubt_comments(rows)
    return Listing(replace(links, two_way=two_way), directed, notes)


def _require_even(rows: PackedRows, layout: _Layout, links: Links) -> None:
    width = len(layout.header) or rows.widths[0]
    faulty = rows.widths > width if layout.header else rows.widths != width
    if "" in links.nodes:
        faulty |= (links.ends == links.nodes.index("")).any(axis=1)
    if not faulty.any():
        return
    row = int(faulty.argmax())
    source, target = (links.nodes[end] for end in links.ends[row])
    if not source or not target:
        blank = column_title(layout.header, layout.target if source else layout.source)
        remedy = "fill it or remove the row" if layout.header else _OR_ADJACENCY
        raise rows.error(row, f"an edge needs two nodes, but {blank} is blank; {remedy}")
    if layout.header:
        fault = f"{width} columns; quote names that hold the separator"
    else:
        fault = f"line {rows.lines[0]} has {width}; give one edge a row"
    raise rows.error(row, f"{rows.widths[row]} cells, but {fault} or, {_OR_ADJACENCY}")


def _directions(rows: PackedRows, header: list[str]) -> tuple[int | None, bool, Flags | bool]:
    """Gephi's Type: its column, whether any edge is directed, and then which are not.

    In other tables that name is a relation's.
    """
    if (column := find_column(header, ["type"])) is None:
        return None, False, False
    names, numbers = rows.numbered(column)
    kinds = list(map(identity, names))
    if not _DIRECTIONS.issuperset(kinds):
        return None, False, False
    directed = "directed" in kinds
    return column, directed, directed and np.isin(kinds, ["undirected", "mutual"])[numbers[:, 0]]


def _doubt_first_row(rows: PackedRows) -> None:
    names = rows.row(0)[:2]
    if all(number_in(name) is None for name in names) and not _holds_any(rows[1:], names):
        notice(f"{rows.path}:{rows.lines[0]}: {names} is read as an edge; if it is a header, use --header")


def _holds_any(rows: PackedRows, names: list[str]) -> bool:
    return any(batch.holds(name).any() for batch in rows.batches() for name in names)


def _doubt_comments(rows: PackedRows) -> None:
    marked = rows.starts_with("#")
    if 0 < np.count_nonzero(marked) < len(rows) / 2:
        row = int(marked.argmax())
        notice(
            f'{rows.path}:{rows.lines[row]}: "{rows.row(row)[0]}" is read as a node; '
            'for a comment, put a space after the "#"'
        )


def _without_top_comments(rows: PackedRows) -> PackedRows:
    """A mark with no space after it starts a node's name, such as #python, if its row is like an edge's."""
    for row, cells in enumerate(rows[:TITLE_ROWS].unpacked().cells):
        like_an_edge = len(cells) == rows.widths[-1] and not cells[0].endswith(":")
        if like_an_edge or not cells[0].startswith(_COMMENT_MARKS) or _named_ends(cells):
            return rows[row:]
    return rows


def _names_in_comment(rows: PackedRows) -> list[str]:
    """SNAP names its columns in a comment, such as "# FromNodeId ToNodeId Time"."""
    for line in opening(rows.path).splitlines()[: rows.lines[0] - 1]:
        names = re.split(r"[\s,;|]+", line.lstrip("#% \t").strip())
        if len(names) == rows.widths[0] and _named_ends(names) == (0, 1):
            return names
    return []


def _named_ends(cells: list[str]) -> tuple[int, int] | None:
    keys = [column_key(cell) for cell in cells]
    source, target = (
        next((i for i, key in enumerate(keys) if end.fullmatch(key)), None) for end in (_SOURCE, _TARGET)
    )
    return None if source is None or target is None else (source, target)


def _find_layout(rows: PackedRows, header: bool | None) -> tuple[_Layout, PackedRows]:
    if header is False:
        return _Layout(), rows
    sample = rows.sample()
    for row, cells in enumerate(sample.cells[:TITLE_ROWS]):
        if ends := _named_ends(cells):
            # Nodes can be called user1 and user2, or start and end, but a header's names do not come again.
            below = rows.below_header(row)
            if header or not _holds_any(below, [cells[end] for end in ends]):
                return _Layout(cells, *ends), below
    titles = next((row for row, cells in enumerate(sample.cells[:TITLE_ROWS]) if len(cells) > 1), 0)
    rows, sample = rows[titles:], sample.after(titles)
    if len(sample.cells[0]) > 2 and not sample.cells[0][0]:
        # pandas and R write the rows' numbers first, in a column without a name.
        return _Layout(sample.cells[0], 1, 2), rows.below_header(0)
    top = max(
        _rows_above_numbers(sample, slice(0, 2)), _rows_above_numbers(sample, slice(2, 3)), bool(header)
    )
    return (_Layout(sample.cells[top - 1]), rows.below_header(top - 1)) if top else (_Layout(), rows)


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
