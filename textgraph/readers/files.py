"""Finding files, and reading them as text."""

import functools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, BytesIO, FileIO
from operator import attrgetter
from pathlib import Path
lazy import logging

lazy from bs4.dammit import UnicodeDammit
lazy from selectolax.lexbor import LexborHTMLParser

from textgraph.core.errors import InputError, explanation
from textgraph.core.files import PathLike
from textgraph.core.progress import notice
from textgraph.readers import limits
lazy from textgraph.readers.unpacking import Gunzipped

STANDARD_INPUT = "-"
# Smaller than `open` would choose, since it is made anew for each of many small files.
_BUFFER = 1 << 14
_GZIP = b"\x1f\x8b"
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


@contextmanager
def opened(path: PathLike) -> Iterator[BufferedIOBase]:
    """A file, or standard input for `-`, unpacked if it is gzipped."""
    with BufferedReader(_unbuffered(path), _BUFFER) as file:
        yield BufferedReader(Gunzipped(path, file)) if file.peek(2).startswith(_GZIP) else file


def read_bytes(path: PathLike, directory: str = "", most: int = limits.WHOLE_FILE) -> bytes:
    """All that `opened` would give, without the cost of a buffer. A relative path starts at `directory`."""
    with _unbuffered(path, directory) as file:
        if (size := os.fstat(file.fileno()).st_size) > most:
            raise limits.too_large(path, "the file", most)
        if size:
            data = file.readall()
        else:
            # A pipe or a device has no size, and may never end.
            with BufferedReader(file) as buffered:
                data = read_rest(path, b"", buffered, most)
    if not data.startswith(_GZIP):
        return data
    return read_rest(path, b"", BufferedReader(Gunzipped(path, BytesIO(data))), most)


def read_rest(path: PathLike, start: bytes, file: BufferedIOBase, most: int, what: str = "the file") -> bytes:
    """`start` and all that follows it, if that is at most `most` bytes."""
    whole = BytesIO()
    whole.write(start)
    while whole.tell() <= most:
        if not whole.write(file.read1(limits.MIB)):
            return whole.getvalue()
    raise limits.too_large(path, what, most)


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


def decode(data: bytes, html: bool = False) -> str:
    """A web page may name its own encoding."""
    try:
        # Beautiful Soup would give the same, but takes longer to import than a prediction takes to make.
        return data.decode().removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError:
        if is_nearly_right(data, text := data.decode("utf-8-sig", "replace")):
            return text
        _silence_soup()
        return UnicodeDammit(data, user_encodings=["utf-8"], is_html=html).unicode_markup or ""


def is_nearly_right(data: bytes, text: str) -> bool:
    """Whether what could not be decoded is a few strays. A wrong encoding spoils more than it reads."""
    if not (spoiled := _count_replaced(data, text)):
        return True
    return 2 * spoiled <= len(text) - len(text.encode("ascii", "ignore")) - spoiled + 1


def _count_replaced(data: bytes, text: str) -> int:
    return text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode()) if _REPLACEMENT in text else 0


def report_replaced(path: PathLike, data: bytes, text: str, line: int = 1) -> bool:
    """Names the first place where decoding lost a byte, if there is any. `text` starts on this line."""
    if _count_replaced(data, text) <= 0:
        return False
    line += text.count("\n", 0, text.index(_REPLACEMENT))
    notice(f"{path}:{line}: bytes that do not fit the file's encoding are read as {_REPLACEMENT}")
    return True


@functools.cache
def _silence_soup() -> None:
    """Its warning about bytes that it replaced names no file, and would reach standard error."""
    logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_text(path: PathLike) -> str:
    return plain_text(path, read_bytes(path))


def plain_text(path: PathLike, data: bytes, html: bool = False) -> str:
    text = decode(data, html)
    require_text(path, text)
    report_replaced(path, data, text)
    return text


def require_text(path: PathLike, start: str) -> None:
    """A lone NUL is a slip of the program that exported the text."""
    if start.startswith("%PDF-") or ("\0" in start[:200] and len(_CONTROL.findall(start, 0, 200)) > 1):
        raise InputError(f"{path}: not a text file; save it as plain text")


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
