"""Finding files, and reading them as text."""

import gzip
import logging
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, FileIO
from pathlib import Path

lazy from bs4.dammit import UnicodeDammit
lazy from selectolax.lexbor import LexborHTMLParser

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike

STANDARD_INPUT = "-"
# Smaller than `open` would choose, since it is made anew for each of many small files.
_BUFFER = 1 << 14
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}

# Beautiful Soup logs a warning for every empty file, which would otherwise reach standard error.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@contextmanager
def opened(path: PathLike) -> Iterator[BufferedIOBase]:
    """A file, or standard input for `-`, unpacked if it is gzipped."""
    require(sys.stdin or path != STANDARD_INPUT, "standard input is closed; name a file")
    source = sys.stdin.fileno() if path == STANDARD_INPUT else path
    with BufferedReader(FileIO(source, closefd=path != STANDARD_INPUT), _BUFFER) as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the gzip file is cut off or damaged") from error


def decode(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""


def read_bytes(path: PathLike) -> bytes:
    with opened(path) as file:
        return file.read()


def read_text(path: PathLike) -> str:
    return plain_text(path, read_bytes(path))


def plain_text(path: PathLike, data: bytes) -> str:
    text = decode(data)
    if text.startswith("%PDF-") or "\0" in text[:200]:
        raise InputError(f"{path}: not a text file; save it as plain text")
    return text


def visible_text(html: str) -> str:
    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style"])
    return page.text(separator=" ")


def suffix_of(path: PathLike) -> str:
    """The ending that tells a file's format: in lower case, and before any `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]  # noqa: PTH122


def visible_entries(folder: PathLike) -> list[os.DirEntry[str]]:
    """By name, without hidden files, lock files or what file managers leave behind."""
    with os.scandir(folder) as entries:
        shown = [
            e for e in entries if not e.name.startswith((".", "~$")) and e.name.lower() not in _SYSTEM_FILES
        ]
    return sorted(shown, key=lambda entry: entry.name)


def files_under(folder: PathLike, above: frozenset[Path] = frozenset()) -> Iterator[str]:
    """Every visible file, at any depth. Links are followed, except back to a folder `above`."""
    if (real := Path(folder).resolve()) in above:
        return
    for entry in visible_entries(folder):
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            yield from files_under(entry.path, above | {real})
        elif entry.is_symlink() or entry.is_file():
            yield entry.path
