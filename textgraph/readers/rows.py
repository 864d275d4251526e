"""Delimited text as rows of cells, whatever the separator."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.readers.files import read_text

# A header is looked for this far down, below any titles.
TITLE_ROWS = 20
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}

# "#python" is a node's name, and "%C3%A9" is too; a comment's mark stands apart.
_COMMENT = re.compile(r"\s*(?:[#%]+(?:\s|$)|##|%%|//\s|sep=.$)")
_SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,]+ +[^\s,]+ +\d+,\d+\s*")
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

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}:{self.lines[row]}: {message}")

    def column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.cells]

    def number(self, cell: str) -> float | None:
        try:
            return float(cell if self.separator == "," else cell.replace(",", "."))
        except ValueError:
            return None


def split_rows(path: PathLike, lines: Iterable[str], separator: str, quoted: bool = True) -> Rows:
    """`lines` keep their line ends, so that a quoted cell can hold one."""
    quote = '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar=quote, strict=True)
    cells, numbers, line = [], [], 1
    try:
        for raw in reader:
            row = [cell.strip() for cell in raw]
            while row and not row[-1]:
                row.pop()
            if row:
                cells.append(row)
                numbers.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        if separator == "\t" and quoted and isinstance(lines, list):
            # Most programs write tab-separated text without quoting it.
            return split_rows(path, lines, separator, quoted=False)
        raise InputError(f"{path}:{line}: a quotation mark is not closed where its cell ends") from error
    return Rows(path, separator, cells, numbers)


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def read_short_rows(path: PathLike) -> Rows:
    """A file of names and numbers, with comment lines allowed and at least two cells in most rows."""
    lines = ["" if _COMMENT.match(line) else line for line in lines_of(read_text(path))]
    filled = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    # The lower half, because titles stand at the top.
    sample = [re.sub(r'"[^"]*"', "x", line.strip()) for line in filled[len(filled) // 2 :]]
    sample = [line for line in sample if not _SPACED_WITH_DECIMAL_COMMA.fullmatch(line)]
    separator = next(
        (mark for mark in SEPARATORS if sum(mark in line for line in sample) > 0.8 * len(sample)), " "
    )
    if separator == " ":
        lines = [line.replace("\t", " ") for line in lines]
    rows = split_rows(path, lines, separator)
    require(rows.cells, f"{path}: the file is empty")
    return rows


def column_key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_column(header: list[str], names: Collection[str]) -> int | None:
    """The column with the first of these names that is there."""
    keys = [column_key(name) for name in header]
    return next((keys.index(name) for name in names if name in keys), None)
