"""Running text, for learning word vectors, read a piece at a time."""

import os
from collections.abc import Iterator
from pathlib import Path

from textgraph.core.errors import InputError, explanation
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers import limits, streams
from textgraph.readers.files import files_under, opened, read_rest, suffix_of
from textgraph.readers.formats import FORMATS, text_in
lazy from textgraph.readers.mail import read_messages

# Its marks are punctuation, which the tokeniser drops, and parsing it would need the whole file.
_MARKDOWN = (".md", ".markdown")


def read_corpus(source: PathLike) -> Iterator[str]:
    """The text of a file, or of each in a folder and then a newline, in pieces that may end anywhere."""
    if not Path(source).is_dir():
        yield from _pieces(os.fspath(source))
        return
    unread = 0
    for path in files_under(source):
        try:
            yield from _pieces(path)
        except (InputError, OSError) as error:
            notice(explanation(error))
            unread += 1
        yield "\n"
    if unread:
        notice(f"{source}: could not read {counted(unread, 'file')}")


def _pieces(path: str) -> Iterator[str]:
    suffix = "" if suffix_of(path) in _MARKDOWN else suffix_of(path)
    if suffix == ".mbox":
        yield from (text_in(message.id, message.data, ".eml") + "\n\n" for message in read_messages(path))
        return
    with opened(path) as file:
        start = file.read(streams.BLOCK)
        if suffix in FORMATS or start.startswith(b"%PDF-"):
            yield text_in(path, read_rest(path, start, file, limits.DOCUMENT), suffix)
        else:
            yield from streams.pieces_of(path, start, file)
