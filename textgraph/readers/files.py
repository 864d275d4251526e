"""Finding files, and reading them as text."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, FileIO
from operator import attrgetter
from pathlib import Path
lazy import gzip
lazy import logging
lazy import zlib

lazy from bs4.dammit import UnicodeDammit
lazy from selectolax.lexbor import LexborHTMLParser

from textgraph.core.errors import InputError, explanation
from textgraph.core.files import PathLike
from textgraph.core.progress import notice

STANDARD_INPUT = "-"
# Smaller than `open` would choose, since it is made anew for each of many small files.
_BUFFER = 1 << 14
_GZIP = b"\x1f\x8b"
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


@contextmanager
def opened(path: PathLike) -> Iterator[BufferedIOBase]:
    """A file, or standard input for `-`, unpacked if it is gzipped."""
    with BufferedReader(_unbuffered(path), _BUFFER) as file, _unpacking(path):
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file


def read_bytes(path: PathLike, directory: str = "") -> bytes:
    """All that `opened` would give, without the cost of a buffer. A relative path starts at `directory`."""
    with _unbuffered(path, directory) as file:
        data = file.readall()
    if not data.startswith(_GZIP):
        return data
    with _unpacking(path):
        return gzip.decompress(data)


def _unbuffered(path: PathLike, directory: str = "") -> FileIO:
    if path != STANDARD_INPUT:
        try:
            return FileIO(os.path.join(directory, path))  # noqa: PTH118
        except OSError as error:
            error.filename = os.fspath(path)
            raise
    if not sys.stdin:
        # Not an `InputError`, which would pass for one unreadable document among others.
        raise OSError("standard input is closed; name a file")
    return FileIO(sys.stdin.fileno(), closefd=False)


@contextmanager
def _unpacking(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip file is cut off or damaged") from error


def decode(data: bytes, html: bool = False) -> str:
    """A web page may name its own encoding."""
    try:
        # Beautiful Soup would give the same, but takes longer to import than a prediction takes to make.
        return data.decode().removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError:
        _silence_soup()
        return UnicodeDammit(data, user_encodings=["utf-8"], is_html=html).unicode_markup or ""


@functools.cache
def _silence_soup() -> None:
    """Its warning about bytes that it replaced names no file, and would reach standard error."""
    logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_text(path: PathLike) -> str:
    return plain_text(path, read_bytes(path))


def plain_text(path: PathLike, data: bytes, html: bool = False) -> str:
    text = decode(data, html)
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
    return sorted(shown, key=attrgetter("name"))


def files_under(folder: PathLike) -> Iterator[str]:
    """Every visible file, at any depth. Links are followed, except to where they would repeat files."""
    return _walk(visible_entries(folder), [Path(folder).resolve()])


def _walk(entries: list[os.DirEntry[str]], roots: list[Path]) -> Iterator[str]:
    """`roots` are the real places of the first folder, and of each link followed from there to here."""
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield entry.path
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(_entries_if_readable(entry.path), roots)
        elif os.path.isdir(entry):  # noqa: PTH112
            real = Path(entry).resolve()
            if any(real.is_relative_to(root) or root.is_relative_to(real) for root in roots):
                notice(f"{entry.path}: this link is not followed, since it leads back to the same folders")
            else:
                yield from _walk(_entries_if_readable(entry.path), [*roots, real])
        # A broken link is kept, to be named as unreadable. A pipe or a device might never end.
        elif os.path.isfile(entry) or not os.path.exists(entry):  # noqa: PTH110, PTH113
            yield entry.path


def _entries_if_readable(folder: str) -> list[os.DirEntry[str]]:
    try:
        return visible_entries(folder)
    except OSError as error:
        notice(f"{explanation(error)}; this folder is left out")
        return []
