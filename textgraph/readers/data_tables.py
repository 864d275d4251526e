"""A table of data: a row for each sample, and a named column for each attribute."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from typing import Any

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers.cells import named_column, separation
from textgraph.readers.headers import PROSE_WORDS, split_header, usual_width
from textgraph.readers.layout import Layout
from textgraph.readers.quantities import MISSING, NO_NUMBER, number_readings
from textgraph.readers.rows import TITLE_ROWS, Rows, column_key
from textgraph.readers.tables import read_table

_COLUMNS_SAMPLED = 200
_RULE = "-:\N{EN DASH}\N{EM DASH}"
_TOTALS = {"total", "totals", "grandtotal", "sum"}


@dataclass(frozen=True)
class Table:
    """`columns[c][r]` is a cell's text, and row `r` is on line `lines[r]` of `source`.

    The `names` all differ. Without a header they are "column 1", "column 2" and so on.
    """

    names: list[str]
    columns: list[list[str]]
    lines: list[int]
    source: str = "table"
    has_header: bool = True
    separator: str = ","

    @classmethod
    def of(cls, data: Any) -> Table:
        """From a mapping of names to values, a list of dicts or a data frame. None and NaN are gaps.

        >>> Table.of([{"size": 1.5, "colour": "red"}, {"size": None}]).columns
        [['1.5', ''], ['red', '']]
        """
        if isinstance(data, Table):
            return data
        advice = "give a mapping of names to values, a list of dicts, a data frame, or `read_data(path)`"
        if hasattr(data, "to_dict"):
            data = data.to_dict(orient="list")
        if not isinstance(data, Mapping):
            records = list(data) if isinstance(data, Iterable) else [data]
            require(all(isinstance(record, Mapping) for record in records), f"this is not a table; {advice}")
            keys = dict.fromkeys(key for record in records for key in record)
            data = {key: [record.get(key) for record in records] for key in keys}
        for name, values in data.items():
            listed = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
            require(listed, f'"{name}" is not a list of values; {advice}')
        columns = [list(map(_text, values)) for values in data.values()]
        require(any(columns), "the table is empty")
        for name, column in zip(data, columns, strict=True):
            require(
                len(column) == len(columns[0]),
                f'"{name}" has {counted(len(column), "value")}, but the first column has {len(columns[0]):,}',
            )
        return cls(_distinct([str(name).strip() for name in data]), columns, [*range(1, len(columns[0]) + 1)])

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> list[str]:
        return self.columns[self.names.index(self.named(name))]

    def find(self, name: str) -> str | None:
        """The column's own name, from one in any letter case."""
        if name in self.names:
            return name
        matches = [own for own in self.names if own.casefold() == name.casefold()]
        matches = matches or [own for own in self.names if column_key(own) == column_key(name)]
        return matches[0] if len(matches) == 1 else None

    def named(self, choice: str) -> str:
        """The column that an option gives, by its name or by its number from 1."""
        if (name := self.find(choice)) is not None:
            return name
        place = named_column(self.names, choice) if choice.isdecimal() else None
        if place is None or place >= len(self.names):
            raise self.lacking([choice])
        return self.names[place]

    def take(self, rows: Iterable[int]) -> Table:
        rows = list(rows)
        columns = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.source}:{self.lines[row]}: {message}")

    def lacking(self, names: Sequence[str]) -> InputError:
        advice = "" if self.has_header else "; if the first row names them, give --header"
        return InputError(
            f"{self.source}: there is no column {listed(f'"{name}"' for name in names)}; "
            f"the columns are {listed(self.names)}{advice}"
        )


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def read_data(path: PathLike, header: bool | None = None, expected: Iterable[str] = ()) -> Table:
    """CSV, TSV or a spreadsheet. The names of any `expected` columns help to find the header."""
    everything = _without_fences(read_table(path))
    rows = everything.after(_count_titles(everything))
    if header is None and (_names_numbers(rows) or _holds(rows.cells[0], expected)):
        header = True
    place, body = (0, rows.below_header(0)) if header else split_header(rows, Layout(header=header))
    require(body.cells, f"{path}: there are no rows below the header")
    if place is not None and _starts_with_units(body):
        notice(f"{path}:{body.lines[0]}: this row is read as the columns' units, and left out")
        body = body.after(1)
    body = _without_footer(body)
    names = [] if place is None else rows.cells[place]
    _require_aligned(body, len(names))
    cells = zip_longest(names, zip_longest(*body.cells, fillvalue=""), fillvalue="")
    columns = [(name, list(column) or [""] * len(body.cells)) for name, column in cells]
    if names:
        columns = [(name, column) for name, column in columns if name or any(column)]
    notice(
        f"{path}: {counted(len(body.cells), 'row')} of {counted(len(columns), 'column')}; "
        f"{separation(rows)}; "
        + (
            f"no header, and data from line {body.lines[0]} (or give --header)"
            if place is None
            else f"header on line {rows.lines[place]}"
        )
    )
    titles = _distinct([" ".join(name.split()) for name, _ in columns])
    return Table(titles, [own for _, own in columns], body.lines, str(path), bool(names), rows.separator)


def _without_fences(rows: Rows) -> Rows:
    """Less the lines of backticks around a table that was copied from a chat or a README."""
    kept = [len(cells) > 1 or not cells[0].startswith("```") for cells in rows.cells]
    require(any(kept), f"{rows.path}: the file is empty")
    return replace(rows, cells=list(compress(rows.cells, kept)), lines=list(compress(rows.lines, kept)))


def _count_titles(rows: Rows) -> int:
    """Rows at the top that are far emptier than the table, unless they are data with gaps."""
    width, head = usual_width(rows), rows.cells[:TITLE_ROWS]
    sizes = [sum(map(bool, cells)) for cells in head]
    top = next((row for row, size in enumerate(sizes) if size > min(width - 1, max(sizes) / 2)), 0)
    # In a narrow table, a line such as "Exported,Monday" is nearly as full as the header below it.
    fullest = sizes.index(max(sizes))
    if fullest > top and _names_numbers(rows.after(fullest)):
        return fullest
    is_header = _names_numbers(rows.after(top))
    if not is_header and _names_numbers(rows) and len(head[0]) >= width:
        return 0
    return top if is_header or not any(number_readings(cells[0]) for cells in head[:top]) else 0


def _names_numbers(rows: Rows) -> bool:
    """Whether the first row has words above at least half of the columns of numbers."""
    worded = [number_readings(cell) is None for cell in _above_numbers(rows)]
    return any(worded) and 2 * sum(worded) >= len(worded)


def _starts_with_units(rows: Rows) -> bool:
    """Whether the first row has no number, and either nothing but units or too many to be slips."""
    above = _above_numbers(rows)
    if not above or any(map(number_readings, rows.cells[0])):
        return False
    units, words = ([cell for cell in cells if cell.strip(_RULE)] for cells in (above, rows.cells[0]))
    return len(units) == len(words) or len({unit.casefold() for unit in units} - NO_NUMBER) > 1


def _above_numbers(rows: Rows) -> list[str]:
    """The first row's cells, other than gaps, in the columns that hold numbers further down."""
    below, found = rows.cells[1 : TITLE_ROWS + 1], []
    for place, first in enumerate(rows.cells[0][:_COLUMNS_SAMPLED]):
        cells = [row[place] for row in below if place < len(row) and row[place].casefold() not in MISSING]
        numbers = sum(number_readings(cell) is not None for cell in cells)
        if 2 * numbers > len(cells) and first.casefold() not in MISSING:
            found.append(first)
    return found


def _holds(cells: list[str], names: Iterable[str]) -> bool:
    """A number says where a column is, and not what it is called."""
    keys = {column_key(name) for name in names if not name.isdecimal()} - {""}
    return not keys.isdisjoint(map(column_key, cells))


def _without_footer(rows: Rows) -> Rows:
    """Less a last row of totals, and notes below the table."""
    firsts = [next(filter(None, cells)) for cells in rows.cells]
    width, end = usual_width(rows), len(firsts)
    terse = all(len(first.split()) < PROSE_WORDS for first in firsts[: min(TITLE_ROWS, end // 2)])
    while end > 1 and width > 1:
        last = firsts[end - 1]
        is_note = terse and sum(map(bool, rows.cells[end - 1])) == 1 and len(last.split()) >= PROSE_WORDS
        if not (is_note or (column_key(last) in _TOTALS and firsts.count(last) == 1)):
            break
        end -= 1
        notice(f'{rows.path}:{rows.lines[end]}: "{last}" is read as a note on the table, and left out')
    return replace(rows, cells=rows.cells[:end], lines=rows.lines[:end])


def _require_aligned(rows: Rows, named: int) -> None:
    """A separator inside an unquoted cell moves the rest of its row into the wrong columns."""
    width = max(named, usual_width(rows))
    wide = [row for row, cells in enumerate(rows.cells) if len(cells) > width]
    if wide and (named or 20 * len(wide) < len(rows.cells)):
        raise rows.error(
            wide[0],
            f"this row has {len(rows.cells[wide[0]])} cells, but the table has {counted(width, 'column')}; "
            "quote any cell that holds the separator, or name every column",
        )
    if 0 < named < width:
        notice(f"{rows.path}: the header names only the first {named} of {width} columns")


def _distinct(names: list[str]) -> list[str]:
    result: dict[str, None] = {}
    counts = Counter[str]()
    for place, given in enumerate(names, 1):
        name = base = given or f"column {place}"
        while name in result:
            counts[base] += 1
            name = f"{base} {counts[base] + 1}"
        if name != base:
            notice(f'two columns are named "{base}", so column {place} is called "{name}"')
        result[name] = None
    return list(result)


def _text(value: object) -> str:
    text = "" if value is None else str(value).strip()
    return "" if text in ("nan", "<NA>", "NaT") and not isinstance(value, str) else text
