"""Documents, with their labels where they have any, from folders, tables and single files."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike
from textgraph.core.progress import notice, stage
from textgraph.readers import limits, streams
from textgraph.readers.files import files_under, opened, read_bytes, read_rest, suffix_of
from textgraph.readers.folders import classes_of
from textgraph.readers.formats import FORMATS, text_in
from textgraph.readers.headers import LABEL_NAMES
from textgraph.readers.layout import UNSURE, Document, Layout
from textgraph.readers.parts import (
    Entry,
    File,
    Part,
    Unparsed,
    in_parts,
    report_unread,
    unreadable,
    without_labels,
)
from textgraph.readers.records import JSON_SUFFIXES, TABLE_SUFFIXES, from_table, records_in
from textgraph.readers.rows import Stretch
from textgraph.readers.sheets import SHEET_SUFFIXES
from textgraph.readers.tables import read_table
lazy from textgraph.readers.mail import read_messages

__all__ = [
    "LABEL_NAMES",
    "Document",
    "Layout",
    "Part",
    "labelled_parts_of",
    "parts_of",
    "read_document",
    "read_documents",
    "read_labelled",
    "report_unread",
]

_GUESSED = Layout()


def parts_of(source: PathLike, layout: Layout = _GUESSED) -> Iterator[Part]:
    """`read_documents`, a part at a time. A fault far into a table is raised when it is reached."""
    return in_parts(_entries(os.fspath(source), layout, labelled=False))


def labelled_parts_of(
    source: PathLike, layout: Layout = _GUESSED, unlabelled: Sequence[PathLike] = ()
) -> Iterator[Part]:
    """`read_labelled`, a part at a time."""
    return in_parts(_labelled_entries(os.fspath(source), layout, unlabelled))


def read_documents(source: PathLike, layout: Layout = _GUESSED) -> list[Document]:
    """Every document in a folder or a table, or the one in a file. One that cannot be read has no text."""
    return _read_all(source, parts_of(source, layout))


def read_labelled(
    source: PathLike, layout: Layout = _GUESSED, unlabelled: Sequence[PathLike] = ()
) -> list[Document]:
    """The documents in class folders or a table, and then those of `unlabelled`, which get no labels."""
    return _read_all(source, labelled_parts_of(source, layout, unlabelled))


def read_document(path: PathLike) -> str:
    """All the text of one file, even a table or a mailbox. One that cannot be read is named, and has none."""
    path = os.fspath(path)
    try:
        return text_in(path, read_bytes(path, most=limits.DOCUMENT), suffix_of(path))
    except (InputError, PermissionError) as error:
        notice(explanation(error))
        return ""


def _read_all(source: PathLike, parts: Iterable[Part]) -> list[Document]:
    documents: list[Document] = []
    with stage("Reading files") as advance:
        for part in parts:
            documents += part.read()
            advance(len(part))
    report_unread(source, sum(document.unreadable for document in documents), len(documents))
    return documents


def _entries(source: str, layout: Layout, labelled: bool) -> Iterator[Entry]:
    if Path(source).is_dir():
        entries = _in_files((file, None) for file in files_under(source))
    else:
        entries = _in_source_file(source, layout, labelled)
    if (first := next(entries, None)) is None:
        raise InputError(f"{source}: there are no documents in it")
    yield first
    yield from entries


def _labelled_entries(source: str, layout: Layout, unlabelled: Sequence[PathLike]) -> Iterator[Entry]:
    place_of = _place_finder()
    put_aside = [path for path in [Path(source, UNSURE)] if path.is_dir()]
    pools = _unlabelled_files(source, [os.fspath(path) for path in (*unlabelled, *put_aside)], place_of)
    if Path(source).is_dir():
        files = list(files_under(source))
        if pooled := {place_of(file) for pool in pools.values() for file in pool}:
            files = [file for file in files if place_of(file) not in pooled]
        entries = _in_files(classes_of(source, files, layout.depth))
    else:
        entries = _entries(source, layout, labelled=True)
    any_labelled = False
    for entry in entries:
        any_labelled = any_labelled or bool(entry.labels)
        yield entry
    require(
        any_labelled,
        f"{source}: no labelled documents; give a folder that holds a folder for each class, "
        "or a table with `label` and `text` columns",
    )
    for path, pool in pools.items():
        if pool == [path]:
            yield from map(without_labels, _entries(path, layout, labelled=False))
        else:
            yield from _in_files((file, None) for file in pool)


def _place_finder() -> Callable[[str], tuple[str, str]]:
    """Tells two paths to one file from two files, and looks at the disk only once for each folder."""
    real = functools.cache(os.path.realpath)

    def place_of(file: str) -> tuple[str, str]:
        folder, name = os.path.split(file)
        return real(folder), name

    return place_of


def _unlabelled_files(
    source: str, paths: list[str], place_of: Callable[[str], tuple[str, str]]
) -> dict[str, list[str]]:
    """The files of each path, each only once. A folder around the source does not take the source's."""
    real = Path(source).resolve()
    seen = {place_of(source)}
    pools: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        files = list(files_under(path)) if Path(path).is_dir() else [path]
        if not files:
            notice(f"{path}: there are no documents in it")
        if real.is_dir() and Path(path).resolve() in real.parents:
            seen.update(map(place_of, files_under(source)))
        pools[path] = [file for file in files if place_of(file) not in seen]
        seen.update(map(place_of, files))
    return pools


def _in_source_file(path: str, layout: Layout, labelled: bool) -> Iterator[Entry]:
    """A table that cannot be read is an error, since there is no telling how many documents it held."""
    suffix = suffix_of(path)
    with ExitStack() as stack:
        try:
            entries = _begin(path, suffix, layout, labelled, stack)
        except (InputError, PermissionError) as error:
            if labelled or suffix in JSON_SUFFIXES + TABLE_SUFFIXES + SHEET_SUFFIXES:
                raise
            entries = [unreadable(path, [], error)]
        yield from entries


def _begin(path: str, suffix: str, layout: Layout, labelled: bool, stack: ExitStack) -> Iterable[Entry]:
    """Reads a single document, or else only as far as it takes to tell that there are several."""
    if suffix in SHEET_SUFFIXES:
        return from_table(path, [read_table(path)], layout, labelled)
    if suffix == ".mbox":
        messages = _in_mbox(path, None)
        return chain([next(messages)], messages)
    file = stack.enter_context(opened(path))
    start = file.read(streams.BLOCK)
    if suffix in FORMATS or start.startswith(b"%PDF-"):
        return [Unparsed(path, [], read_rest(path, start, file, limits.DOCUMENT), suffix)]
    stretches = streams.stretches_of(path, streams.pieces_of(path, start, file))
    first = next(stretches)
    records = records_in(path, first, stretches, suffix, layout, labelled)
    return [Document(path, _joined(path, chain([first], stretches)), [])] if records is None else records


def _joined(path: str, stretches: Iterable[Stretch]) -> str:
    pieces, size = [], 0
    for stretch in stretches:
        pieces.append("".join(stretch.lines))
        if (size := size + len(pieces[-1])) > limits.DOCUMENT:
            raise limits.too_large(path, "the document", limits.DOCUMENT)
    return "".join(pieces)


def _in_files(files: Iterable[tuple[str, str | None]]) -> Iterator[Entry]:
    working_directory = functools.cache(os.getcwd)
    for path, label in files:
        labels = [label] if label else []
        if suffix_of(path) != ".mbox":
            yield File(path, labels, "" if os.path.isabs(path) else working_directory())  # noqa: PTH117
            continue
        try:
            yield from _in_mbox(path, label)
        except (InputError, OSError) as error:
            yield unreadable(path, labels, error)


def _in_mbox(path: str, label: str | None) -> Iterator[Entry]:
    for message in read_messages(path):
        yield Unparsed(message.id, [label] if label else [], message.data, ".eml")
