"""Delimited text as rows of cells, whatever the separator."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers import limits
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
class Stretch:
    """Lines with their ends, of which the first is line number `start`. A file's last has no `more`."""

    lines: list[str]
    start: int = 1
    more: bool = False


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
        return self.after(row + 1).without(self.cells[row])

    def without(self, row: list[str]) -> Rows:
        kept = [cells != row for cells in self.cells]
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
    return next(rows_in(path, [Stretch(lines)], separator, quote))


def rows_in(
    path: PathLike, stretches: Iterable[Stretch], separator: str, quote: str | None
) -> Iterator[Rows]:
    """The rows that end in each stretch."""
    splitter = _Splitter(path, separator, quote)
    lines: list[str] = []
    start, size, tried = 1, 0, 0
    for stretch in stretches:
        lines += stretch.lines
        size += sum(map(len, stretch.lines)) if tried else 0
        # Trying a long row again at every stretch would take quadratic time.
        if stretch.more and size < min(2 * tried, limits.LINE):
            continue
        rows, used = splitter.split(Stretch(lines, start, stretch.more))
        lines, start = lines[used:], start + used
        size = tried = sum(map(len, lines))
        if not stretch.more:
            splitter.report()
        yield rows


# The first and the last line of a row that has several, as indices, and how many cells it has.
type _Span = tuple[int, int, int]


@dataclass
class _Splitter:
    """Most programs write tab-separated text without quoting it, and then no cell has several lines."""

    path: PathLike
    separator: str
    quote: str | None
    surely_quoted: bool = False
    doubts: int = 0
    first_doubt: tuple[int, int] | None = None

    def split(self, stretch: Stretch) -> tuple[Rows, int]:
        """The whole rows, and how many lines they take."""
        lines, separator = stretch.lines, self.separator
        reader = csv.reader(
            lines, delimiter=separator, skipinitialspace=True, quotechar=self.quote, strict=True
        )
        rows, used, broken = Rows(self.path, separator, [], []), 0, False
        spans: list[_Span] = []
        try:
            for raw in reader:
                if row := trimmed(raw):
                    rows.cells.append(row)
                    rows.lines.append(stretch.start + used)
                if reader.line_num > used + 1:
                    spans.append((used, reader.line_num - 1, len(raw)))
                used = reader.line_num
        except csv.Error:
            goes_on = stretch.more and reader.line_num == len(lines)
            broken = not goes_on or sum(map(len, lines[used:])) > limits.LINE
        whole = [span for span in spans if _are_whole_rows(lines, separator, *span)]
        self.surely_quoted |= whole != spans
        if separator == "\t" and self.quote and not self.surely_quoted:
            # An indented line inside a cell has as many tabs as a row, too.
            joined = any(lines[last][0] != "\t" for _, last, _ in spans)
            if joined or broken:
                # A mark that opens one row's text was left open, or taken to be closed by a later row's.
                if stretch.start > 1 or not broken:
                    onward = f"from line {stretch.start} on, " * (stretch.start > 1)
                    notice(
                        f"{self.path}: {onward}each line is read as a row, with its quotation marks as part "
                        "of the text"
                    )
                self.quote = None
                return self.split(stretch)
        if broken:
            within = f" or within the limit of {limits.LINE / limits.MIB:,g} MiB" * goes_on
            raise InputError(
                f"{self.path}:{stretch.start + used}: a quotation mark is not closed where its cell ends"
                + within
            )
        if doubtful := whole or _like_several_rows(lines, rows, spans):
            self.doubts += len(doubtful)
            first, last, _ = doubtful[0]
            self.first_doubt = self.first_doubt or (stretch.start + first, stretch.start + last)
        return rows, used

    def report(self) -> None:
        if self.first_doubt:
            notice(
                f"{self.path}:{self.first_doubt[0]}: one row runs on to line {self.first_doubt[1]}; if it "
                f"should not, close its quotation ({counted(self.doubts, 'such row')})"
            )


def _like_several_rows(lines: list[str], rows: Rows, spans: list[_Span]) -> list[_Span]:
    """Those whose inner lines all start as rows do."""
    starts = {row[0] + rows.separator for row in rows.cells if row[0]} if spans else set()
    return [
        (first, last, width)
        for first, last, width in spans
        if all(
            "".join(inner.partition(rows.separator)[:2]) in starts for inner in lines[first + 1 : last + 1]
        )
    ]


def trimmed(cells: Iterable[str]) -> list[str]:
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row


def _are_whole_rows(lines: list[str], separator: str, first: int, last: int, width: int) -> bool:
    return width > 1 and all(
        line.count(separator) == width - 1 for line in lines[first : last + 1] if line.strip()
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
