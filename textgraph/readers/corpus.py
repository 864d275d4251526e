"""Running text, for learning word vectors, read a piece at a time."""

import codecs
import os
import re
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

lazy from bs4.dammit import EncodingDetector

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers.files import files_under, opened, suffix_of
from textgraph.readers.formats import FORMATS, text_in

_BLOCK = 1 << 20
_CONTEXT = 200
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
    with opened(path) as file:
        start = file.read(_BLOCK)
        if suffix in FORMATS or start.startswith(b"%PDF-") or len(start) < _BLOCK:
            yield text_in(path, start + file.read(), suffix)
            return
        pieces = _decoded(path, start, file)
        first = next(pieces)
        require("\0" not in first[:_CONTEXT], f"{path}: not a text file; save it as plain text")
        yield first
        yield from pieces


def _decoded(path: str, block: bytes, file: BufferedIOBase) -> Iterator[str]:
    """The encoding is told from where the file first goes beyond ASCII, since until there all agree."""
    while block and block.isascii():
        yield block.decode()
        block = file.read(_BLOCK)
    if not (beyond := re.search(rb"[\x80-\xff]", block)):
        return
    if plain := block[: max(beyond.start() - _CONTEXT, 0)]:
        yield plain.decode()
    detector = EncodingDetector(block[len(plain) :] + file.read(_BLOCK), user_encodings=["utf-8"])
    block = detector.markup
    encoding = next((name for name in detector.encodings if _can_start(block, name)), "utf-8")
    if encoding != "utf-8":
        notice(f"{path}: read as {encoding}; if that is wrong, save it as UTF-8")
    decoder, replaced = codecs.getincrementaldecoder(encoding)("replace"), 0
    while block:
        text, block = decoder.decode(block), file.read(_BLOCK)
        replaced += text.count("\N{REPLACEMENT CHARACTER}")
        yield text
    if replaced:
        notice(f"{path}: skipped {counted(replaced, 'character')} that could not be read as {encoding}")


def _can_start(block: bytes, encoding: str) -> bool:
    """The block may end in mid-character, and a corpus gathered from the web holds a few stray bytes."""
    try:
        text = codecs.getincrementaldecoder(encoding)("replace").decode(block)
    except UnicodeError, LookupError:
        return False
    return 100 * text.count("\N{REPLACEMENT CHARACTER}") <= len(text) - len(text.encode("ascii", "ignore"))
