"""Kernels that split UTF-8 bytes into cells, and compare cells.

Cell `i` is `text[bounds[i]:bounds[i + 1]]`. Quotation marks work as in the `csv` module's strict reader.
"""

# Kernels compare with each value in turn, which numba compiles to less than a search of a tuple.
# ruff: noqa: SIM109

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Flags, Integers
from textgraph.core.interning import Keys
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.random import scramble

type Bytes = NDArray[np.uint8]

QUOTE, NO_QUOTE = ord('"'), -1
# No UTF-8 text has this byte.
BETWEEN = 0xFF
_LF, _CR, _SPACE, _HASH, _PERCENT, _SLASH, _TICK = b"\n\r #%/`"
_S, _E, _P, _EQUALS = b"sep="
# A cell of up to this many bytes fits in its key, beside its length.
_SHORT = 7


@subroutine
def _space_at(data: Bytes, at: int, end: int) -> int:
    """The length in bytes of the white space character here, as `str.strip` knows them, or 0."""
    first = data[at]
    if first < 0x80:
        return 1 if first <= _SPACE and (first >= 0x1C or 9 <= first <= _CR) else 0
    if first == 0xC2 and at + 1 < end:
        return 2 if data[at + 1] == 0x85 or data[at + 1] == 0xA0 else 0
    if 0xE1 <= first <= 0xE3 and at + 2 < end:
        code = (int(first) & 15) << 12 | (int(data[at + 1]) & 63) << 6 | int(data[at + 2]) & 63
        if 0x2000 <= code <= 0x200A or 0x2028 <= code <= 0x2029 or code == 0x202F:
            return 3
        return 3 if code == 0x1680 or code == 0x205F or code == 0x3000 else 0
    return 0


@subroutine
def _after_spaces(data: Bytes, at: int, end: int) -> int:
    while at < end:
        size = _space_at(data, at, end)
        if not size:
            break
        at += size
    return at


@subroutine
def _before_spaces(data: Bytes, start: int, end: int) -> int:
    while start < end:
        last = end - 1
        while last > start and data[last] & 0xC0 == 0x80:
            last -= 1
        if not _space_at(data, last, end):
            break
        end = last
    return end


@subroutine
def _is_comment(data: Bytes, at: int, end: int) -> bool:
    """ "#python" is a node's name, and "%C3%A9" is too; a comment's mark stands apart or is doubled."""
    first, left = data[at], end - at
    if first == _HASH or first == _PERCENT:
        if left > 1 and data[at + 1] == first:
            return True
        while at < end and (data[at] == _HASH or data[at] == _PERCENT):
            at += 1
        return at == end or _space_at(data, at, end) > 0
    if first == _SLASH:
        return left > 1 and data[at + 1] == _SLASH and (left == 2 or _space_at(data, at + 2, end) > 0)
    if first == _TICK:
        return left > 2 and data[at + 1] == _TICK and data[at + 2] == _TICK
    # Excel's way to name the separator.
    if first == _S and left > 4 and data[at + 1] == _E and data[at + 2] == _P and data[at + 3] == _EQUALS:
        return _after_spaces(data, at + 5, end) == end
    return False


@Kernel
def find_lines(
    data: Bytes, at: int, stop: int, line: int, count: int, starts: Integers, lines: Integers
) -> tuple[int, int, int]:
    """Note each line that starts before `stop` and is no comment or blank. Return `at`, `line`, `count`."""
    size = len(data)
    while at < stop:
        end = at
        while end < size and data[end] != _LF and data[end] != _CR:
            end += 1
        first = _after_spaces(data, at, end)
        if first < end and not _is_comment(data, first, end):
            starts[count], lines[count] = at, line
            count += 1
        line += 1
        at = end + (2 if end + 1 < size and data[end] == _CR and data[end + 1] == _LF else 1)
    return at, line, count


@Kernel
def split_lines(
    data: Bytes,
    starts: Integers,
    separator: int,
    quote: int,
    at: int,
    cell: int,
    text: Bytes,
    bounds: Integers,
    widths: Integers,
    doubtful: Flags,
) -> tuple[int, int, int]:
    """Append these lines' cells, from number `cell` on. Return `at`, `cell`, and a faulty line or -1.

    A line that starts before `at` is inside an earlier line's quotation, and has a width of 0. A line is
    `doubtful` if one of its quotations holds a separator and a line end, as if it had swallowed other rows.
    """
    size = len(data)
    for line in range(len(starts)):
        widths[line] = 0
        if starts[line] < at:
            continue
        at, first, filled = int(starts[line]), cell, cell
        while True:
            start = end = int(bounds[cell])
            while at < size and data[at] == _SPACE:
                at += 1
            if at < size and int(data[at]) == quote:
                separated = broken = False
                while True:
                    at += 1
                    if at == size:
                        return at, cell, line
                    byte = data[at]
                    if byte == quote:
                        at += 1
                        if at == size or data[at] != quote:
                            break
                    separated = separated or byte == separator
                    broken = broken or byte == _LF or byte == _CR
                    text[end] = byte
                    end += 1
                if at < size and data[at] != separator and data[at] != _LF and data[at] != _CR:
                    return at, cell, line
                if separated and broken:
                    doubtful[line] = True
            else:
                while at < size:
                    byte = data[at]
                    if byte == separator or byte == _LF or byte == _CR:
                        break
                    text[end] = byte
                    end += 1
                    at += 1
            end = _before_spaces(text, start, end)
            margin = _after_spaces(text, start, end) - start
            if margin:
                end -= margin
                for place in range(start, end):
                    text[place] = text[place + margin]
            cell += 1
            bounds[cell] = end
            if end > start:
                filled = cell
            if at == size or data[at] != separator:
                break
            at += 1
        cell = filled
        widths[line] = filled - first
    return at, cell, -1


@subroutine
def _same(text: Bytes, start: int, end: int, other: Bytes, other_start: int, other_end: int) -> bool:
    if end - start != other_end - other_start:
        return False
    for place in range(end - start):  # noqa: SIM110
        if text[start + place] != other[other_start + place]:
            return False
    return True


@Kernel
def find_name(
    text: Bytes, bounds: Integers, firsts: Integers, counts: Integers, name: Bytes, found: Flags
) -> None:
    """Whether `name` is among the `counts[i]` cells from number `firsts[i]` on."""
    for row in range(len(firsts)):
        for cell in range(firsts[row], firsts[row] + counts[row]):
            if _same(text, bounds[cell], bounds[cell + 1], name, 0, len(name)):
                found[row] = True


@Kernel
def make_keys(text: Bytes, bounds: Integers, cells: Integers, seed: int, keys: Keys) -> None:
    """Equal cells get equal keys. Two short cells that differ never do, and long ones by rare chance."""
    for index in range(len(cells)):
        start, end = int(bounds[cells[index]]), int(bounds[cells[index] + 1])
        word = np.uint64(0)
        if end - start <= _SHORT:
            for at in range(start, end):
                word = word << np.uint64(8) | np.uint64(text[at])
            word |= np.uint64(end - start) << np.uint64(56)
        else:
            word = np.uint64(seed) << np.uint64(40) | np.uint64(end - start)
            for piece in range(start, end, 8):
                part = np.uint64(0)
                for at in range(piece, min(piece + 8, end)):
                    part = part << np.uint64(8) | np.uint64(text[at])
                word = scramble(word) ^ part
            word = scramble(word) | np.uint64(1) << np.uint64(63)
        keys[index] = scramble(word)


@Kernel
def join_cells(text: Bytes, bounds: Integers, cells: Integers, joined: Bytes) -> None:
    """Each followed by `BETWEEN`."""
    end = 0
    for cell in cells:
        for at in range(bounds[cell], bounds[cell + 1]):
            joined[end] = text[at]
            end += 1
        joined[end] = BETWEEN
        end += 1


@Kernel
def match_long_cells(
    text: Bytes, bounds: Integers, cells: Integers, numbers: Integers, joined: Bytes, starts: Integers
) -> bool:
    """Whether each long cell is the one that its number stands for in `joined`."""
    for index in range(len(cells)):
        start, end, number = bounds[cells[index]], bounds[cells[index] + 1], numbers[index]
        if end - start > _SHORT and not _same(
            text, start, end, joined, starts[number], starts[number + 1] - 1
        ):
            return False
    return True
