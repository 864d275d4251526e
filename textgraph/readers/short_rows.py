"""Files of names and numbers, with comment lines allowed and at least two cells in most rows."""

import re

import numpy as np

from textgraph.core.arrays import Integers
from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers.cell_kernel import NO_QUOTE, QUOTE, find_lines, split_lines
from textgraph.readers.cells import read_cells
from textgraph.readers.files import read_text, suffix_of
from textgraph.readers.packed_rows import PackedRows, sample_of
from textgraph.readers.rows import SEPARATORS, TITLE_ROWS
from textgraph.readers.sheets import SHEET_SUFFIXES

_LINE = re.compile(rb"[^\r\n]*")
_SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,;|]+ +[^\s,;|]+ +\d+,\d+")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
_BATCH_BYTES, _BATCH_LINES, _COUNTED_BYTES = 1 << 24, 1 << 19, 1 << 18


def read_packed_rows(path: PathLike) -> PackedRows:
    """From delimited text or a spreadsheet."""
    if suffix_of(path) in SHEET_SUFFIXES:
        return PackedRows.of(read_cells(path))
    # Joining files that Windows saved leaves their marks at the starts of lines.
    data = read_text(path).replace("\n\N{BYTE ORDER MARK}", "\n").encode(errors="replace")
    starts, lines = _lines_in(data)
    sample = (_LINE.match(data, start) for start in starts[sample_of(len(starts))].tolist())
    separator = _find_separator([line[0].decode() for line in sample if line])
    if separator == " ":
        data = data.replace(b"\t", b" ")
        if not data.isascii() and _NO_BREAK_SPACE in data:
            data = data.replace(_NO_BREAK_SPACE, b" ")
            starts, lines = _lines_in(data)
    rows = _split(path, data, starts, lines, separator, QUOTE)
    require(len(rows), f"{path}: the file is empty")
    return rows


def _lines_in(data: bytes) -> tuple[Integers, Integers]:
    """Where each line that is no comment or blank starts, and its number."""
    # Two more cells than bytes are numbered.
    kind = np.int32 if len(data) < np.iinfo(np.int32).max - 2 else np.int64
    starts, lines = np.empty((2, _count(data, "\r\n") + 1), kind)
    at, line, count = 0, 1, 0
    while at < len(data):
        stop = min(at + _BATCH_BYTES, len(data))
        find = find_lines.sized(stop - at)
        at, line, count = find(np.frombuffer(data, np.uint8), at, stop, line, count, starts, lines)
    return starts[:count], lines[:count]


def _find_separator(lines: list[str]) -> str:
    """The first of the separators that most rows have, not counting titles or rows of a single word."""
    # A name with a space and then an empty cell would pass for two cells.
    lines = [line for line in lines if not line.endswith("\t")] or lines
    for some in lines[min(len(lines) // 2, TITLE_ROWS) :], lines:
        sample = [re.sub(r'"[^"]*"', "x", line.strip()) for line in some]
        sample = ["x x" if _SPACED_WITH_DECIMAL_COMMA.fullmatch(line) else line for line in sample]
        if sample := [line for line in sample if not SEPARATORS.keys().isdisjoint(line)]:
            shares = {mark: sum(mark in line for line in sample) / len(sample) for mark in SEPARATORS}
            # Tabs mixed with spaces are just white space.
            return next((mark for mark in shares if shares[mark] > (0.8 if mark == "\t" else 0.5)), " ")
    return " "


def _split(
    path: PathLike, data: bytes, starts: Integers, lines: Integers, separator: str, quote: int
) -> PackedRows:
    source, text = np.frombuffer(data, np.uint8), np.empty(len(data), np.uint8)
    bounds = np.zeros(_count(data, separator) + len(starts) + 2, starts.dtype)
    widths, doubtful = np.empty_like(starts), np.zeros(len(starts), np.bool_)
    at, cell = 0, 1
    for first in range(0, len(starts), _BATCH_LINES):
        some = slice(first, first + _BATCH_LINES)
        at, cell, fault = split_lines.sized(2 * len(data))(
            source, starts[some], ord(separator), quote, at, cell, text, bounds, widths[some], doubtful[some]
        )
        if fault >= 0:
            # Most programs write tab-separated text without quoting it.
            if separator == "\t":
                return _split(path, data, starts, lines, separator, NO_QUOTE)
            raise InputError(
                f"{path}:{lines[first + fault]}: a quotation mark is not closed where its cell ends"
            )
    if doubtful.any():
        if separator == "\t":
            notice(f"{path}: each line is read as a row, with its quotation marks as part of the text")
            return _split(path, data, starts, lines, separator, NO_QUOTE)
        notice(
            f"{path}:{lines[doubtful.argmax()]}: one row runs on to later lines; if it should not, close its "
            f"quotation ({counted(int(doubtful.sum()), 'such row')})"
        )
    # The starts have served, and there may be too many of them to keep.
    firsts = np.cumsum(widths, out=starts)
    firsts -= widths
    firsts += 1
    rows = PackedRows(path, separator, text, bounds, firsts, widths, lines)
    return rows if widths.all() else rows[widths > 0]


def _count(data: bytes, characters: str) -> int:
    """Several times as fast as `bytes.count`."""
    codes = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(codes[start : start + _COUNTED_BYTES] == code))
        for start in range(0, len(codes), _COUNTED_BYTES)
        for code in characters.encode()
    )
