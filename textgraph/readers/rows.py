"""Delimited text as rows of cells, whatever the separator."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import compress

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers.files import read_text

# A header is looked for this far down, below any titles.
TITLE_ROWS = 20
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}

# "#python" is a node's name, and "%C3%A9" is too; a comment's mark stands apart.
_COMMENT = re.compile(r"\s*(?:[#%]+(?:\s|$)|##|%%|//\s|```|sep=.\s*$)")
_SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,;|]+ +[^\s,;|]+ +\d+,\d+")
_SAMPLE_LINES = 200

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))


@dataclass(frozen=True)
class Rows:
    """`cells[i]` starts on line `lines[i]`. Empty rows, and empty cells at the end of a row, are gone."""

    path: PathLike
    separator: str
    cells: list[list[str]]
    lines: list[int]

    def after(self, count: int) -> Rows:
        return Rows(self.path, self.separator, self.cells[count:], self.lines[count:])

    def below_header(self, row: int) -> Rows:
        """Also without the header's repeats, which joining several files leaves."""
        kept = [number > row and cells != self.cells[row] for number, cells in enumerate(self.cells)]
        return Rows(
            self.path, self.separator, list(compress(self.cells, kept)), list(compress(self.lines, kept))
        )

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}:{self.lines[row]}: {message}")

    def column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.cells]

    def number(self, cell: str) -> float | None:
        try:
            return float(cell if self.separator == "," else cell.replace(",", "."))
        except ValueError:
            return None


def split_rows(path: PathLike, lines: list[str], separator: str, quote: str | None = '"') -> Rows:
    """`lines` keep their line ends, so that a quoted cell can hold one."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar=quote, strict=True)
    cells, numbers, spans, line = [], [], [], 1
    try:
        for raw in reader:
            if row := trimmed(raw):
                cells.append(row)
                numbers.append(line)
            if reader.line_num > line:
                spans.append((line, reader.line_num, len(raw)))
            line = reader.line_num + 1
    except csv.Error as error:
        # Most programs write tab-separated text without quoting it, and then no cell has several lines.
        if separator == "\t" and quote and all(_are_whole_rows(lines, "\t", *span) for span in spans):
            return split_rows(path, lines, separator, None)
        raise InputError(f"{path}:{line}: a quotation mark is not closed where its cell ends") from error
    whole = [span for span in spans if _are_whole_rows(lines, separator, *span)]
    # An indented line inside a cell has as many tabs as a row, too.
    if separator == "\t" and whole == spans and any(lines[last - 1][0] != "\t" for _, last, _ in spans):
        # A mark that opens one row's text was taken to be closed by a later row's.
        notice(f"{path}: each line is read as a row, with its quotation marks as part of the text")
        return split_rows(path, lines, separator, None)
    starts = {row[0] + separator for row in cells if row[0]} if spans else set()
    if doubtful := whole or [
        (first, last, width)
        for first, last, width in spans
        if all("".join(inner.partition(separator)[:2]) in starts for inner in lines[first:last])
    ]:
        notice(
            f"{path}:{doubtful[0][0]}: one row runs on to line {doubtful[0][1]}; if it should not, close its "
            f"quotation ({counted(len(doubtful), 'such row')})"
        )
    return Rows(path, separator, cells, numbers)


def trimmed(cells: Iterable[str]) -> list[str]:
    row = [cell.strip() for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def _are_whole_rows(lines: list[str], separator: str, first: int, last: int, width: int) -> bool:
    return width > 1 and all(
        line.count(separator) == width - 1 for line in lines[first - 1 : last] if line.strip()
    )


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def read_short_rows(path: PathLike) -> Rows:
    """A file of names and numbers, with comment lines allowed and at least two cells in most rows."""
    lines = ["" if _COMMENT.match(line) else line for line in lines_of(read_text(path))]
    separator = _find_separator(list(filter(str.strip, lines)))
    if separator == " ":
        lines = [line.replace("\t", " ").replace("\N{NO-BREAK SPACE}", " ") for line in lines]
    rows = split_rows(path, lines, separator)
    require(rows.cells, f"{path}: the file is empty")
    return rows


def _find_separator(lines: list[str]) -> str:
    """The first of the separators that most rows have, not counting titles or rows of a single word."""
    # A name with a space and then an empty cell would pass for two cells.
    lines = [line for line in lines if not line.endswith(("\t\n", "\t\r\n"))] or lines
    # From all over the file, because in a sorted one a name with a comma can fill any one stretch.
    spread = lines[min(len(lines) // 2, TITLE_ROWS) :: len(lines) // _SAMPLE_LINES + 1]
    for some in spread, lines:
        sample = [re.sub(r'"[^"]*"', "x", line.strip()) for line in some]
        sample = ["x x" if _SPACED_WITH_DECIMAL_COMMA.fullmatch(line) else line for line in sample]
        if sample := [line for line in sample if not SEPARATORS.keys().isdisjoint(line)]:
            shares = {mark: sum(mark in line for line in sample) / len(sample) for mark in SEPARATORS}
            # Tabs mixed with spaces are just white space.
            return next((mark for mark in shares if shares[mark] > (0.8 if mark == "\t" else 0.5)), " ")
    return " "


def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_column(header: list[str], names: Collection[str]) -> int | None:
    """The column with the first of these names that is there."""
    keys = [column_key(name) for name in header]
    return next((keys.index(name) for name in names if name in keys), None)
