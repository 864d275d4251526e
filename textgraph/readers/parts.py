"""Short stretches of a source of documents, to be read on any thread or in any process."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from textgraph.core.errors import InputError, explanation
from textgraph.core.progress import counted, notice
from textgraph.readers import limits
from textgraph.readers.files import read_bytes, suffix_of
from textgraph.readers.formats import text_in
from textgraph.readers.layout import Document

_PART_BYTES = 1 << 20
# What opening a file costs, and what keeping a row does, in bytes of text.
_FILE_BYTES = 1 << 11
_ROW_BYTES = 1 << 6


@dataclass(frozen=True, slots=True)
class File:
    """A document that is still on disk. A relative `id` starts from `directory`."""

    id: str
    labels: list[str]
    directory: str


@dataclass(frozen=True, slots=True)
class Unparsed:
    """A document as the bytes of a file with this suffix."""

    id: str
    labels: list[str]
    data: bytes
    suffix: str


type Entry = Document | File | Unparsed


@dataclass(frozen=True)
class Part:
    """Any process that sees the same files can read it, whatever its working directory."""

    entries: list[Entry]

    def __len__(self) -> int:
        return len(self.entries)

    def read(self) -> list[Document]:
        """A document for each entry. One that cannot be read is named in a notice, and has no text."""
        return [entry if isinstance(entry, Document) else _read(entry) for entry in self.entries]


def in_parts(entries: Iterable[Entry]) -> Iterator[Part]:
    held: list[Entry] = []
    size = 0
    for entry in entries:
        held.append(entry)
        size += _size(entry)
        if size >= _PART_BYTES:
            yield Part(held)
            held, size = [], 0
    if held:
        yield Part(held)


def without_labels(entry: Entry) -> Entry:
    return replace(entry, labels=[])


def unreadable(name: str, labels: list[str], error: Exception) -> Document:
    notice(explanation(error))
    return Document(name, "", labels, unreadable=True)


def report_unread(source: str | os.PathLike[str], unread: int, total: int) -> None:
    """The closing count, once every part of a source has been read. A lone file has been named already."""
    if unread and (total > 1 or os.path.isdir(source)):  # noqa: PTH112
        notice(f"{source}: could not read {unread:,} of {counted(total, 'document')}")


def _size(entry: Entry) -> int:
    if isinstance(entry, Document):
        return len(entry.text) + _ROW_BYTES
    if isinstance(entry, Unparsed):
        return len(entry.data) + _FILE_BYTES
    try:
        return os.stat(entry.id).st_size + _FILE_BYTES  # noqa: PTH116
    except OSError:
        return _FILE_BYTES


def _read(entry: File | Unparsed) -> Document:
    try:
        if isinstance(entry, Unparsed):
            return Document(entry.id, text_in(entry.id, entry.data, entry.suffix), entry.labels)
        data = read_bytes(entry.id, entry.directory, limits.DOCUMENT)
        return Document(entry.id, text_in(entry.id, data, suffix_of(entry.id)), entry.labels)
    except (InputError, OSError) as error:
        return unreadable(entry.id, entry.labels, error)
