"""Node labels: a row for each node, with one label or several. A node may also have several rows."""

from collections.abc import Collection

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.labels import names_in
from textgraph.core.progress import counted, notice
from textgraph.readers.cells import column_title
from textgraph.readers.graph_formats import format_of
from textgraph.readers.label_cells import labels_in
from textgraph.readers.matrices import read_matlab_labels
from textgraph.readers.node_table import read_node_table


def read_node_labels(
    path: PathLike,
    nodes: Collection[str],
    label_column: str | None = None,
    label_separator: str | None = None,
) -> dict[str, list[str]]:
    """Each labelled node's labels. `nodes`, the graph's own, help to tell a header from a row."""
    if format_of(path) == "mat":
        return read_matlab_labels(path, label_column)
    table = read_node_table(path, nodes)
    if not (columns := table.label_columns(label_column)):
        place = path if table.is_network else f"{path}:{table.line}"
        choices = table.header or table.rows.cells[0]
        raise InputError(f"{place}: which of {choices} is the label? Name it with --label-column")
    if table.header:
        table.require_width(max(table.width, columns.stop), label_column)
    labels: dict[str, list[str]] = {}
    firsts = labels_in(table.rows, columns.start, label_separator)
    for name, first, cells in zip(table.names("a label"), firsts, table.rows.cells, strict=True):
        if names := first + names_in(cells[columns.start + 1 : columns.stop]):
            labels.setdefault(name, []).extend(names)
    require(labels, f"{path}: there are no labels in it; write a node and its label on each line")
    several = sum(len(set(names)) > 1 for names in labels.values())
    notice(
        f"{path}: {counted(len(labels), 'labelled node')} from {counted(len(table.rows.cells), 'row')}; "
        + (f"{several:,} with several labels; " if several else "")
        + f"{table.description}; labels in {column_title(table.header, columns.start)}"
    )
    return labels
