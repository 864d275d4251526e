"""Documents, with their labels where they have any, from folders and tables."""

import csv
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike
from textgraph.core.labels import names_in
from textgraph.core.progress import counted, notice, track
from textgraph.readers.files import files_under, read_text, suffix_of, visible_entries, visible_text
from textgraph.readers.rows import TITLE_ROWS, find_column, lines_of, split_rows

LABEL_NAMES = ("label", "labels", "class", "category", "topic", "tags")
_TEXT_NAMES = ("text", "content", "body", "document", "message")


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    labels: list[str]


def read_documents(source: PathLike) -> list[Document]:
    """Every document in a folder or a table, or the one in a file. A file that cannot be read has no text."""
    if Path(source).is_dir():
        documents = _read_files([(path, []) for path in files_under(source)])
    elif suffix_of(source) in (".jsonl", ".ndjson"):
        documents = list(_read_json_lines(source))
    elif suffix_of(source) in (".csv", ".tsv"):
        documents = list(_read_table(source))
    else:
        documents = [Document(os.fspath(source), _read_file(source), [])]
    require(documents, f"{source}: there are no documents in it")
    return documents


def read_labelled(source: PathLike) -> list[Document]:
    """The documents in a folder of class folders, or the rows of a table that have a label."""
    if Path(source).is_dir():
        above = frozenset([Path(source).resolve()])
        folders = [entry for entry in visible_entries(source) if Path(entry).is_dir()]
        found = _read_files([(path, [entry.name]) for entry in folders for path in files_under(entry, above)])
    else:
        found = read_documents(source)
    require(
        any(document.labels for document in found),
        f"{source}: no labelled documents; give a folder that holds a folder for each class, "
        "or a .csv, .tsv or .jsonl table with `label` and `text` columns",
    )
    labelled = [document for document in found if document.labels]
    if len(labelled) < len(found):
        notice(f"{source}: left out {counted(len(found) - len(labelled), 'document')} without a label")
    return labelled


def _read_file(path: PathLike) -> str:
    text = read_text(path)
    return visible_text(text) if suffix_of(path) in (".html", ".htm") else text


def _read_files(files: list[tuple[str, list[str]]]) -> list[Document]:
    documents = []
    for path, labels in track(files, "Reading files"):
        try:
            text = _read_file(path)
        except (InputError, OSError) as error:
            notice(explanation(error))
            text = ""
        documents.append(Document(path, text, labels))
    return documents


def _read_json_lines(path: PathLike) -> Iterator[Document]:
    for number, line in enumerate(lines_of(read_text(path)), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_constant=lambda missing: None)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}:{number}: not valid JSON; each line must be one object") from error
        require(isinstance(record, dict), f"{path}:{number}: each line must be a JSON object")
        columns = (find_column(list(record), names) for names in (_TEXT_NAMES, LABEL_NAMES, ["id"]))
        text, label, name = (None if column is None else list(record.values())[column] for column in columns)
        require(
            find_column(list(record), _TEXT_NAMES) is not None,
            f'{path}:{number}: no "text" among {list(record)}',
        )
        require(not isinstance(text, list | dict), f"{path}:{number}: the text must be a string")
        require(
            not any(
                isinstance(item, list | dict) for item in (label if isinstance(label, list) else [label])
            ),
            f"{path}:{number}: the label must be a name or a list of names",
        )
        name = f"{path}:{number}" if name is None else name
        yield Document(str(name), "" if text is None else str(text), names_in(label))


def _read_table(path: PathLike) -> Iterator[Document]:
    lines = lines_of(read_text(path))
    start, separator = _find_header(path, lines)
    rows = split_rows(path, [""] * start + lines[start:], separator)
    header, rows = rows.cells[0], rows.below_header(0)
    for row, cells in enumerate(rows.cells):
        if len(cells) > len(header):
            raise rows.error(
                row, f'{len(cells)} cells, but {len(header)} columns; quote text that holds "{separator}"'
            )
    columns = [find_column(header, names) for names in (_TEXT_NAMES, LABEL_NAMES, ["id"])]
    roles = zip(("text", "labels", "ids"), columns, strict=True)
    guesses = ", ".join(f'{role} in "{header[column]}"' for role, column in roles if column is not None)
    notice(f"{path}: a header on line {start + 1}; {guesses}")
    texts, labels, ids = (rows.column(len(header) if column is None else column) for column in columns)
    for text, label, name, line in zip(texts, labels, ids, rows.lines, strict=True):
        yield Document(name or f"{path}:{line}", text, names_in(label))


def _find_header(path: PathLike, lines: list[str]) -> tuple[int, str]:
    """The first line that names a column of texts and one of labels, or else only one of texts."""
    found = []
    for number, line in enumerate(lines[:TITLE_ROWS]):
        # A line has one separator: the one that gives the most columns. Any other is part of a cell.
        splits = {
            mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in "\t;,|"
        }
        separator = "\t" if "\t" in line.strip() else max(splits, key=lambda mark: len(splits[mark]))
        if find_column(splits[separator], _TEXT_NAMES) is not None:
            found.append((find_column(splits[separator], LABEL_NAMES) is None, number, separator))
    require(found, f"{path}:1: no column is named `text`; add a header row, such as label,text")
    return min(found)[1:]
