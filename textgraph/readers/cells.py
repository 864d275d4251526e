"""The cells and columns of a table of nodes or edges."""

import re
from dataclasses import replace

from textgraph.core.files import PathLike
from textgraph.readers.files import suffix_of
from textgraph.readers.rows import SEPARATORS, Rows, column_key, find_column, read_short_rows
from textgraph.readers.sheets import SHEET_SUFFIXES
from textgraph.readers.tables import read_table

MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_cells(path: PathLike) -> Rows:
    """Names and numbers, from delimited text or a spreadsheet."""
    if suffix_of(path) not in SHEET_SUFFIXES:
        return read_short_rows(path)
    rows = read_table(path)
    margin = min(next(column for column, cell in enumerate(cells) if cell) for cells in rows.cells)
    return replace(rows, cells=[cells[margin:] for cells in rows.cells])


def separation(rows: Rows) -> str:
    sheet = suffix_of(rows.path) in SHEET_SUFFIXES
    return "a spreadsheet" if sheet else f"separated by {SEPARATORS[rows.separator]}"


def named_column(header: list[str], choice: str) -> int | None:
    """The column that an option gives, by its name or by its number from 1."""
    if choice.isdecimal():
        return int(choice) - 1 if int(choice) else None
    return header.index(choice) if choice in header else find_column(header, [column_key(choice)])


def column_title(header: list[str], column: int) -> str:
    return f'"{header[column]}"' if column < len(header) and header[column] else f"column {column + 1}"


def number_in(cell: str) -> float | None:
    """A comma that is inside a cell is a decimal comma."""
    try:
        return None if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return None


def require_plain_numbers(rows: Rows, cells: list[str], what: str) -> None:
    """Semicolons go with decimal commas. The other mark may be for thousands, unless a cell rules it out."""
    other = "." if rows.separator == ";" else ","
    marked = [row for row, cell in enumerate(cells) if other in cell]
    if marked and all(MAYBE_THOUSANDS.fullmatch(cells[row]) for row in marked):
        cell = cells[marked[0]]
        raise rows.error(
            marked[0],
            f'{what} "{cell}" could be {number_in(cell):g} or {cell.replace(other, "")}; write one of those',
        )
