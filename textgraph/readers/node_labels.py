"""Node labels: a row for each node, with one label or several. A node may also have several rows."""

from collections.abc import Collection

from textgraph.core.errors import require
from textgraph.core.files import PathLike
from textgraph.core.labels import names_in
from textgraph.core.progress import counted, notice
from textgraph.readers.documents import LABEL_NAMES
from textgraph.readers.rows import SEPARATORS, TITLE_ROWS, Rows, column_key, find_column, read_short_rows

_NODE_NAMES = ("node", "id", "nodeid", "vertex", "name")
_LABEL_NAMES = (*LABEL_NAMES, "target", "mltarget", "group", "community")


def read_node_labels(
    path: PathLike, nodes: Collection[str], label_column: str | None = None
) -> dict[str, list[str]]:
    """Each labelled node's labels. `nodes`, the graph's own, help to tell a header from a row."""
    rows = read_short_rows(path)
    top = _rows_above_data(rows, set(nodes))
    header = rows.cells[top - 1] if top and len(rows.cells[top - 1]) > 1 else []
    node = find_column(header, _NODE_NAMES) or 0
    if label_column is not None:
        label = (
            int(label_column) - 1
            if label_column.isdecimal()
            else find_column(header, [column_key(label_column)])
        )
    else:
        label = 1 - node if len(header) in (0, 2) else find_column(header, _LABEL_NAMES)
    if label is None or label < 0 or label == node:
        raise rows.error(
            max(top - 1, 0), f"which of {header or rows.cells[0]} is the label? Name it with --label-column"
        )
    # Cells beyond the last column are further labels.
    stop = None if label_column is None and label >= len(header) - 1 else label + 1
    labels: dict[str, list[str]] = {}
    rows = rows.below_header(top - 1) if header else rows.after(top)
    for row, (name, cells) in enumerate(zip(rows.column(node), rows.cells, strict=True)):
        if not name:
            raise rows.error(row, "a label needs a node")
        if names := names_in(cells[label:stop]):
            labels.setdefault(name, []).extend(names)
    require(labels, f"{path}: there are no labels in it; write a node and its label on each line")
    several = sum(len(set(names)) > 1 for names in labels.values())
    notice(
        f"{path}: {counted(len(labels), 'labelled node')} from {counted(len(rows.cells), 'row')}; "
        + (f"{several:,} with several labels; " if several else "")
        + f"separated by {SEPARATORS[rows.separator]}; "
        f"{'a' if header else 'no'} header; nodes in column {node + 1}, labels in column {label + 1}"
    )
    return labels


def _rows_above_data(rows: Rows, nodes: set[str]) -> int:
    """Titles and a header: rows that start with no node of the graph, and end in no label used below."""
    head = rows.cells[:TITLE_ROWS]
    for row, cells in enumerate(head):
        if find_column(cells, _NODE_NAMES) is not None and find_column(cells, _LABEL_NAMES) is not None:
            return row + 1
        if cells[0] in nodes:
            break
    first = next((row for row, cells in enumerate(head) if cells[0] in nodes), 0)
    used = {cell for cells in rows.cells[first:] for cell in cells[1:]}
    return next((row for row, cells in enumerate(head[:first]) if used.intersection(cells[1:])), first)
