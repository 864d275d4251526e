"""Tables whose cells may be long prose, with quotation marks, separators and line breaks inside."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from textgraph.core.errors import require
from textgraph.core.files import PathLike
from textgraph.readers.files import plain_text, read_bytes, suffix_of
from textgraph.readers.rows import TITLE_ROWS, Rows, Stretch, lines_of, rows_in
from textgraph.readers.sheets import SHEET_SUFFIXES, main_sheet

_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 100_000
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class _Dialect:
    """`fit` is greater the better this way of splitting suits a file, and empty if it gives no table."""

    separator: str
    quote: str
    fit: tuple[float, ...] = ()


def read_table(path: PathLike) -> Rows:
    """Delimited text or a spreadsheet, with any titles and header still in it."""
    data = read_bytes(path)
    if suffix_of(path) in SHEET_SUFFIXES:
        return main_sheet(path, data)
    return split_table(path, lines_of(plain_text(path, data)))


def split_table(path: PathLike, lines: list[str]) -> Rows:
    rows = next(stream_table(path, Stretch(lines), []))
    require(rows.cells, f"{path}: the file is empty")
    return rows


def stream_table(path: PathLike, sample: Stretch, rest: Iterable[Stretch]) -> Iterator[Rows]:
    # The first of equals wins, and the very first stands for a table of one column.
    dialects = [_Dialect("\t", '"'), *(_tried(sample, mark) for mark in "\t;|,")]
    best = max(dialects, key=lambda dialect: dialect.fit)
    return rows_in(path, chain([sample], rest), best.separator, best.quote)


def _tried(stretch: Stretch, separator: str) -> _Dialect:
    quote = _quote(stretch, separator)
    sample, cells = [], 0
    for row in islice(_rows(stretch, separator, quote), _SAMPLE_ROWS):
        sample.append(row)
        if (cells := cells + len(row)) > _SAMPLE_CELLS and len(sample) > 2 * TITLE_ROWS:
            break
    rows = list(filter(None, sample))
    top = next((number for number, row in enumerate(rows[:TITLE_ROWS]) if len(row) > 1), None)
    if top is None:
        return _Dialect(separator, quote)
    split = [row for row in rows if len(row) > 1]
    even = max(Counter(map(len, split)).values())
    # In prose a space follows the mark.
    tight = sum(separator == "\t" or not row[1].startswith(" ") for row in split) / len(split)
    below = len(rows) - top
    if not (
        (even >= _NEARLY_ALL * below and below > top)
        or (tight > 0.5 and (top == 0 or 2 * len(split) > below))
    ):
        return _Dialect(separator, quote)
    # Unquoted text between tabs may well start with a quotation.
    share = even / len(rows if separator == "\t" else sample)
    cut_quotations = sum(cell.count('"') % 2 for row in rows for cell in row)
    return _Dialect(separator, quote, (share, -cut_quotations, tight))


def _quote(stretch: Stretch, separator: str) -> str:
    """The apostrophe, only if it starts more cells than the usual mark does and is always closed."""
    marked = [line for line in stretch.lines if "'" in line or '"' in line]
    single, double = (
        sum(line.startswith(mark) or separator + mark in line for line in marked) for mark in "'\""
    )
    return "'" if single > double and all(_rows(stretch, separator, "'")) else '"'


def _rows(stretch: Stretch, separator: str, quote: str) -> Iterator[list[str]]:
    """The rows that are not blank. One that breaks the rules of quoting has no cells."""
    # A space that follows a separator is kept, as evidence, unless it would hide a quotation mark.
    spaced = (line.replace(f"{separator} {quote}", separator + quote) for line in stretch.lines)
    reader = csv.reader(spaced, delimiter=separator, quotechar=quote, strict=True)
    while True:
        try:
            yield from (row for row in reader if any(map(str.strip, row)))
        except csv.Error:
            if not stretch.more or reader.line_num < len(stretch.lines):
                yield []
        else:
            return
