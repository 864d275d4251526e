"""Documents, with their labels where they have any, from folders, tables and single files."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice, track
from textgraph.readers.files import files_under, read_bytes, suffix_of
from textgraph.readers.folders import classes_of
from textgraph.readers.formats import FORMATS, text_in
from textgraph.readers.headers import LABEL_NAMES
from textgraph.readers.layout import UNSURE, Document, Layout
from textgraph.readers.records import JSON_SUFFIXES, TABLE_SUFFIXES, from_table, records_in
from textgraph.readers.sheets import SHEET_SUFFIXES
from textgraph.readers.tables import read_table
lazy from textgraph.readers.mail import split_mbox

__all__ = ["LABEL_NAMES", "Document", "Layout", "read_document", "read_documents", "read_labelled"]

_GUESSED = Layout()


@dataclass(frozen=True)
class Part:
    """A short stretch of a source, which any process that sees the same files can read."""

    documents: list[Document]

    def read(self) -> list[Document]:
        return self.documents


def parts_of(source: PathLike, layout: Layout = _GUESSED) -> Iterator[Part]:
    """`read_documents`, a part at a time."""
    return map(Part, map(list, batched(read_documents(source, layout), 512, strict=False)))


def labelled_parts_of(
    source: PathLike, layout: Layout = _GUESSED, unlabelled: Sequence[PathLike] = ()
) -> Iterator[Part]:
    """`read_labelled`, a part at a time."""
    return map(Part, map(list, batched(read_labelled(source, layout, unlabelled), 512, strict=False)))


def read_documents(source: PathLike, layout: Layout = _GUESSED) -> list[Document]:
    """Every document in a folder or a table, or the one in a file. One that cannot be read has no text."""
    source = os.fspath(source)
    if Path(source).is_dir():
        documents = _read_files(source, [(file, None) for file in files_under(source)])
    else:
        documents = _read_source_file(source, layout, labelled=False)
    require(documents, f"{source}: there are no documents in it")
    return documents


def read_labelled(
    source: PathLike, layout: Layout = _GUESSED, unlabelled: Sequence[PathLike] = ()
) -> list[Document]:
    """The documents in class folders or a table, and then those of `unlabelled`, which get no labels."""
    source = os.fspath(source)
    place_of = _place_finder()
    put_aside = [path for path in [Path(source, UNSURE)] if path.is_dir()]
    pools = _unlabelled_files(source, [os.fspath(path) for path in (*unlabelled, *put_aside)], place_of)
    if Path(source).is_dir():
        files = list(files_under(source))
        if pooled := {place_of(file) for pool in pools.values() for file in pool}:
            files = [file for file in files if place_of(file) not in pooled]
        documents = _read_files(source, classes_of(source, files, layout.depth))
    else:
        documents = _read_source_file(source, layout, labelled=True)
        require(documents, f"{source}: there are no documents in it")
    require(
        any(document.labels for document in documents),
        f"{source}: no labelled documents; give a folder that holds a folder for each class, "
        "or a table with `label` and `text` columns",
    )
    for path, pool in pools.items():
        if pool == [path]:
            documents += [replace(document, labels=[]) for document in read_documents(path, layout)]
        else:
            documents += _read_files(path, [(file, None) for file in pool])
    return documents


def read_document(path: PathLike) -> str:
    """All the text of one file, even a table or a mailbox. One that cannot be read is named, and has none."""
    path = os.fspath(path)
    try:
        return text_in(path, read_bytes(path), suffix_of(path))
    except (InputError, PermissionError) as error:
        notice(explanation(error))
        return ""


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


def _read_source_file(path: str, layout: Layout, labelled: bool) -> list[Document]:
    """A table that cannot be read is an error, since there is no telling how many documents it held."""
    suffix = suffix_of(path)
    if suffix in SHEET_SUFFIXES:
        return from_table(read_table(path), layout, labelled)
    try:
        data = read_bytes(path)
        if suffix in FORMATS or data.startswith(b"%PDF-"):
            return _documents_in(path, data, None, [])
        text = text_in(path, data, suffix)
    except (InputError, PermissionError) as error:
        if labelled or suffix in JSON_SUFFIXES + TABLE_SUFFIXES:
            raise
        return [_unreadable(path, None, error, [])]
    records = records_in(path, text, suffix, layout, labelled)
    return [Document(path, text, [])] if records is None else records


def _read_files(source: str, files: Sequence[tuple[str, str | None]]) -> list[Document]:
    documents: list[Document] = []
    unread: list[str] = []
    for path, label in track(files, "Reading files"):
        try:
            documents += _documents_in(path, read_bytes(path), label, unread)
        except (InputError, OSError) as error:
            documents.append(_unreadable(path, label, error, unread))
    if unread:
        notice(f"{source}: could not read {len(unread):,} of {counted(len(documents), 'document')}")
    return documents


def _documents_in(path: str, data: bytes, label: str | None, unread: list[str]) -> list[Document]:
    if (suffix := suffix_of(path)) != ".mbox":
        return [Document(path, text_in(path, data, suffix), [label] if label else [])]
    documents = []
    messages = split_mbox(data)
    for number, message in enumerate(messages, 1):
        name = f"{path}:{number}" if len(messages) > 1 else path
        try:
            documents.append(Document(name, text_in(name, message, ".eml"), [label] if label else []))
        except InputError as error:
            documents.append(_unreadable(name, label, error, unread))
    return documents


def _unreadable(name: str, label: str | None, error: Exception, unread: list[str]) -> Document:
    notice(explanation(error))
    unread.append(name)
    return Document(name, "", [label] if label else [])
