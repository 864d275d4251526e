"""A spreadsheet as rows of cells, each as the text that its user sees."""

import re
from datetime import datetime, time
from io import BytesIO
from itertools import groupby
from operator import itemgetter

lazy from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import notice
from textgraph.readers import limits
from textgraph.readers.files import suffix_of
from textgraph.readers.rows import Rows, trimmed
lazy from textgraph.readers.unpacking import unzipped

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

# Cells that hold something: any one's row, and the column of one that lies beyond Z.
_CELL_ROW = re.compile(rb'<c r="[A-Z]+(\d{1,9})"')
_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,6})\d+"[^<>]*+(?<!/)>(?!</c>)')


def sheets_in(path: PathLike, data: bytes) -> dict[str, Rows]:
    """The visible sheets that hold anything, by name."""
    _check_size(path, data)
    # Calamine cannot tell which cells of an OpenDocument sheet are merged.
    merged = suffix_of(path) != ".ods"
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            grids = {
                sheet.name: _grid(book, sheet.name, merged)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise InputError(
            f"{path}: the workbook is damaged or has a password; save it again without one"
        ) from error
    sheets = {}
    for name, grid in grids.items():
        rows = {line: cells for line, row in enumerate(grid, 1) if (cells := trimmed(row))}
        if rows:
            sheets[name] = Rows(path, "\t", list(rows.values()), list(rows))
    return sheets


def main_sheet(path: PathLike, data: bytes) -> Rows:
    """The sheet with the most rows, since notes or a summary often come first."""
    sheets = sheets_in(path, data)
    require(sheets, f"{path}: the file is empty")
    name = max(sheets, key=lambda name: len(sheets[name].cells))
    if len(sheets) > 1:
        notice(
            f'{path}: read only "{name}", the longest of the sheets {list(sheets)}; '
            "for another, save it in a file of its own"
        )
    return sheets[name]


def _check_size(path: PathLike, data: bytes) -> None:
    """Calamine would end the process if it found no memory for a grid."""
    for _, blocks in groupby(unzipped(path, data, limits.WHOLE_FILE), itemgetter(0)):
        rows, columns = 0, 26
        for _, block in blocks:
            end = max(block.rfind(b"</v>"), block.rfind(b"</is>"), 0)
            if cell := _CELL_ROW.match(block, max(block.rfind(b"<c ", 0, end), 0), end):
                rows = max(rows, int(cell[1]))
            columns = max([columns, *map(_column_number, set(_FAR_COLUMN.findall(block)))])
        require(
            rows * columns <= limits.SHEET_CELLS,
            f"{path}: a sheet reaches row {rows:,} and column {columns:,}, which is more cells than the "
            f"limit of {limits.SHEET_CELLS:,}; clear any stray cell, or save it as CSV",
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * pow(26, place) for place, letter in enumerate(reversed(letters)))


def _grid(book: CalamineWorkbook, name: str, merged: bool) -> list[list[str]]:
    """A cell that is merged down over several rows belongs to each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merged)
    grid = [list(map(_shown, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merged else []:
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def _shown(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            # A spreadsheet shows 15 digits, which hides the error in a sum such as 0.1 + 0.2.
            return str(int(cell)) if cell.is_integer() and abs(cell) < 2**53 else f"{cell:.15g}"
        case datetime() if cell.time() == time():
            return str(cell.date())
    return str(cell)
