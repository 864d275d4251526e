"""A table with a row for each node: its header, and which columns hold the nodes and their labels."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import notice
from textgraph.readers.cells import column_title, named_column, separation
from textgraph.readers.files import read_text, suffix_of
from textgraph.readers.graph_formats import format_of, opening
from textgraph.readers.headers import LABEL_NAMES, OTHER_LABEL_NAMES, OTHER_TEXT_NAMES, TEXT_NAMES
from textgraph.readers.networks import NetworkFormat, read_network
from textgraph.readers.rows import TITLE_ROWS, Rows, column_key, find_column, lines_of
from textgraph.readers.sheets import SHEET_SUFFIXES
from textgraph.readers.short_rows import read_packed_rows
from textgraph.readers.tables import split_table

NODE_TEXT_NAMES = (*TEXT_NAMES, *OTHER_TEXT_NAMES, "bio", "title")
_NODE_NAMES = ("node", "id", "nodeid", "vertex", "name")
_LABEL_NAMES = (*LABEL_NAMES, *OTHER_LABEL_NAMES, "mltarget", "group", "community", "classlabel")
# What Gephi, networkx's karate club and Mark Newman's GML files call a class.
_NETWORK_LABEL_NAMES = ("modularityclass", "club", "gt", "value")
# Fewer rows than this may well have a class each.
_LEAST_ROWS_OF_NAMES = 20


@dataclass(frozen=True)
class NodeTable:
    """`rows` are those below the `header`, which is empty if there is none. The table starts on `line`."""

    rows: Rows
    header: list[str]
    node: int
    line: int
    is_network: bool = False

    @property
    def width(self) -> int:
        return len(self.header) or max(map(len, self.rows.cells))

    @property
    def description(self) -> str:
        if self.is_network:
            return "from the nodes' attributes"
        header = "a header" if self.header else "no header"
        return f"{separation(self.rows)}; {header}; nodes in {column_title(self.header, self.node)}"

    def names(self, what: str) -> list[str]:
        """Each row's node."""
        names = self.rows.column(self.node)
        if "" in names:
            raise self.rows.error(names.index(""), f"{what} needs a node")
        return names

    def label_columns(self, choice: str | None, by_place: bool = True) -> range:
        """Where the labels are, if that can be told: by name or, if allowed, `by_place`."""
        widest = max(self.width, *map(len, self.rows.cells))
        if choice is not None:
            column = named_column(self.header, choice)
            if column is None or column == self.node or column >= self.width:
                return range(0)
            return range(column, column + 1)
        column = self._named_label()
        if column is None and by_place and not self.is_network and len(self.header) in (0, 2):
            column = 1 - self.node
            if self.header and (
                column_key(self.header[column]) in NODE_TEXT_NAMES or self._shows_names(column)
            ):
                column = None
        if column is None:
            return range(0)
        # Cells beyond the last column are further labels.
        return range(column, max(widest, column + 1) if column >= len(self.header) - 1 else column + 1)

    def _named_label(self) -> int | None:
        names = _LABEL_NAMES + (_NETWORK_LABEL_NAMES if self.is_network else _NETWORK_LABEL_NAMES[:1])
        columns = (find_column(self.header, [name]) for name in names)
        return next(
            (c for c in columns if c is not None and c != self.node and not self._shows_names(c)), None
        )

    def _shows_names(self, column: int) -> bool:
        """In Gephi's tables and in the graph formats, `label` is the name to show, and not a class."""
        if column_key(self.header[column]) != "label":
            return False
        if self.is_network:
            return True
        gephi = self.header[:2] == ["Id", "Label"] and len(self.header) > 2
        if gephi and find_column(self.header[2:], (*_LABEL_NAMES, "timeset", "modularityclass")) is not None:
            return True
        cells = list(filter(None, self.rows.column(column)))
        return (gephi or len(cells) >= _LEAST_ROWS_OF_NAMES) and len(set(cells)) == len(cells)

    def content_columns(
        self, choice: str | None, elsewhere: bool, use: str, by_place: bool = True
    ) -> list[int]:
        """Every column but the nodes, the labels and a data frame's unnamed index.

        If the labels come from `elsewhere`, only its name can mark a column as theirs.
        """
        if elsewhere and choice is not None and choice.isdecimal():
            choice = None
        chosen = None if choice is None else self.label_columns(choice)
        labels = chosen or self.label_columns(None, by_place and not elsewhere)
        if labels:
            held = f"{column_title(self.header, labels[0])} holds" if self.header or len(labels) == 1 else ""
            notice(f"{self.rows.path}: {held or 'its columns hold'} the labels, which are not used as {use}")
        return [
            column
            for column in range(self.width)
            if column != self.node and column not in labels and (not self.header or self.header[column])
        ]

    def require_width(self, width: int, choice: str | None) -> None:
        """Only labels may run on past the last column."""
        if self.header and choice is None and self._named_label() == width - 1:
            return
        for row, cells in enumerate(self.rows.cells):
            if len(cells) > width:
                raise self.rows.error(
                    row, f"{len(cells)} cells, but {width} columns; quote text that holds the separator"
                )


def read_node_table(path: PathLike, nodes: Collection[str], prose: bool = False) -> NodeTable:
    """`nodes`, the graph's own, help to tell a header from a row. `prose` says that cells may be long."""
    known = set(nodes)
    match format := format_of(path):
        case "graphml" | "gexf" | "gml":
            return _network_table(path, format)
        case "mat" | "mtx":
            raise InputError(f"{path}: this holds matrices; give a table with a row for each node")
    if suffix_of(path) not in SHEET_SUFFIXES and (prose or _names_a_text_column(path)):
        rows = _read_prose(path, known)
    else:
        rows = read_packed_rows(path).unpacked()
    top = _rows_above_data(rows, known)
    header = rows.cells[top - 1] if top and len(rows.cells[top - 1]) > 1 else []
    line = rows.lines[max(top - 1, 0)]
    rows = rows.below_header(top - 1) if header else rows.after(top)
    require(rows.cells, f"{path}: there is nothing below its header")
    return NodeTable(rows, header, _node_column(rows, header, known), line)


def _network_table(path: PathLike, format: NetworkFormat) -> NodeTable:
    # Lists and dictionaries are positions, colours and time spans.
    nodes = {
        str(node): {
            name: str(value).strip() for name, value in data.items() if isinstance(value, str | int | float)
        }
        for node, data in read_network(path, format).nodes(data=True)
    }
    require(nodes, f"{path}: there are no nodes in it")
    names = list(dict.fromkeys(name for data in nodes.values() for name in data))
    cells = [[node, *(data.get(name, "") for name in names)] for node, data in nodes.items()]
    # The parser keeps no line numbers, so an error counts nodes instead.
    return NodeTable(Rows(path, "\t", cells, list(range(1, len(cells) + 1))), ["id", *names], 0, 1, True)


def _names_a_text_column(path: PathLike) -> bool:
    for line in opening(path).splitlines()[:TITLE_ROWS]:
        cells = re.split(r"[\t;,|]", line)
        if len(cells) > 2 and find_column(cells, NODE_TEXT_NAMES) is not None:
            return True
    return False


def _read_prose(path: PathLike, nodes: set[str]) -> Rows:
    """A table, or else lines that have a node, a space and then its text."""
    whole = lines_of(read_text(path))
    if whole and whole[0].startswith("```"):
        whole = ["" if line.startswith("```") else line for line in whole]
    lines = ["" if re.match(r"#+\s", line) else line for line in whole]
    top = next((number for number, line in enumerate(lines) if line.strip()), 0)
    parts = {
        number: [part.strip() for part in line.split(maxsplit=1)]
        for number, line in enumerate(lines, 1)
        if line.strip()
    }
    spaced = sum(cells[0] in nodes and "\t" not in lines[number - 1] for number, cells in parts.items())
    if spaced > len(parts) / 2:
        return Rows(path, " ", list(parts.values()), list(parts))
    # Below the top, a line that starts like a comment may be part of a quoted text.
    return split_table(path, lines[:top] + whole[top:])


def _rows_above_data(rows: Rows, nodes: set[str]) -> int:
    """Titles and a header: rows that start with no node of the graph, and end in no label used below."""
    head = rows.cells[:TITLE_ROWS]
    top = 0
    for row, cells in enumerate(head):
        node = find_column(cells, _NODE_NAMES)
        is_data = not nodes.isdisjoint(cells)
        names_labels = find_column(cells, _LABEL_NAMES) is not None
        # A data frame's columns may be numbered, as nodes are.
        if node is not None and len(cells) > 1 and (names_labels or cells[0] not in nodes):
            top = top if top and is_data else row + 1
        if is_data:
            break
    if top:
        return top
    first = next((row for row, cells in enumerate(head) if cells[0] in nodes), None)
    if first is None:
        names = (*_LABEL_NAMES, *NODE_TEXT_NAMES)
        if named := [row for row, cells in enumerate(head) if find_column(cells, names) is not None]:
            return named[0] + 1
        # The nodes are in a later column, or the table starts with many that the graph lacks.
        strangers = int(len(rows.cells) > TITLE_ROWS)
        first = next((row for row, cells in enumerate(head) if not nodes.isdisjoint(cells)), strangers)
    used = {cell for cells in rows.cells[first:] for cell in cells[1:]}
    return next((row for row, cells in enumerate(head[:first]) if used.intersection(cells[1:])), first)


def _node_column(rows: Rows, header: list[str], nodes: set[str]) -> int:
    """The likeliest by name and place, of those that hold the graph's nodes if any does."""
    named = [column for name in _NODE_NAMES if (column := find_column(header, [name])) is not None]
    numbered = rows.column(0) == list(map(str, range(len(rows.cells))))
    # A data frame's unnamed index holds the nodes only if no other column does.
    columns = [*named, *sorted(range(len(header)), key=lambda column: numbered and not header[column])] or [0]
    enough = len(set(rows.column(columns[0]))) / 2
    for column in columns:
        cells = set(rows.column(column))
        if len(cells & nodes) >= max(len(cells) / 2, enough):
            return column
    return columns[0]
