"""Each node's own text, from a table or a folder of documents."""

from collections.abc import Collection
from pathlib import Path, PurePath

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice, track
from textgraph.readers.cells import column_title, named_column
from textgraph.readers.documents import read_document
from textgraph.readers.files import files_under
from textgraph.readers.node_table import NODE_TEXT_NAMES, NodeTable, read_node_table
from textgraph.readers.rows import column_key

# Cells with this many words or characters are too long to be the names of classes.
_PROSE_WORDS, _PROSE_CHARACTERS = 3, 15


def read_node_texts(
    path: PathLike,
    nodes: Collection[str],
    label_column: str | None = None,
    text_column: str | None = None,
    *,
    labels_elsewhere: bool = False,
) -> dict[str, str]:
    """Labels are never text. If they are in another file, only its name can rule a column out."""
    if Path(path).is_dir():
        parts = _read_folder(path, set(nodes))
        source = "from files"
    else:
        table = read_node_table(path, nodes, prose=True)
        columns = _text_columns(table, label_column, text_column, labels_elsewhere)
        cells = [table.rows.column(column) for column in columns]
        parts = [
            (name, text) for name, *own in zip(table.names("a text"), *cells, strict=True) for text in own
        ]
        source = f"{table.description}; text in {', '.join(column_title(table.header, c) for c in columns)}"
    # A node with several labels may have its text on each of their rows.
    texts: dict[str, dict[str, None]] = {}
    for name, text in parts:
        if text.strip():
            texts.setdefault(name, {})[text] = None
    require(texts, f"{path}: there is no text in it")
    notice(f"{path}: the text of {counted(len(texts), 'node')}; {source}")
    return {name: "\n".join(own) for name, own in texts.items()}


def _read_folder(folder: PathLike, nodes: set[str]) -> list[tuple[str, str]]:
    parts = []
    for file in track(list(files_under(folder)), "Reading files"):
        whole = PurePath(file).relative_to(folder)
        bare = PurePath(whole.as_posix().removesuffix(".gz")).with_suffix("")
        names = whole.as_posix(), whole.name, bare.as_posix(), bare.name
        parts.append((next((name for name in names if name in nodes), bare.name), read_document(file)))
    return parts


def _text_columns(
    table: NodeTable, label_column: str | None, text_column: str | None, labels_elsewhere: bool
) -> list[int]:
    rows, header = table.rows, table.header
    table.require_width(len(header) or max(len(rows.cells[0]), 2), label_column)
    others = [column for column in range(table.width) if column != table.node]
    by_place = not any(_is_prose(rows.column(column)) for column in others)
    usable = table.content_columns(label_column, labels_elsewhere, "text", by_place)
    if text_column is not None:
        columns = [column for column in usable if column == named_column(header, text_column)]
    else:
        columns = [column for column in usable if header and column_key(header[column]) in NODE_TEXT_NAMES]
        if not columns and len(others) > 1:
            usable = [column for column in usable if _is_prose(rows.column(column))]
        columns = columns or sorted(usable, key=lambda column: sum(map(len, rows.column(column))))[-1:]
    if not columns:
        raise InputError(
            f"{rows.path}: which of {header or [cell[:30] for cell in rows.cells[0]]} is the text? "
            "Name a column other than the nodes and the labels with --text-column"
        )
    return columns


def _is_prose(cells: list[str]) -> bool:
    """Long cells, of which few come again."""
    cells = list(filter(None, cells))
    # Chinese and Japanese have no spaces to count.
    long = sum(
        len(cell.split(maxsplit=_PROSE_WORDS)) >= _PROSE_WORDS
        or (len(cell) >= _PROSE_CHARACTERS and not cell.isascii())
        for cell in cells
    )
    return min(long, len(set(cells))) > len(cells) / 2
