"""Which column of an edge list holds weights, and their values."""

from contextlib import suppress

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.readers.cells import MAYBE_THOUSANDS, named_column, number_in, require_plain_numbers
from textgraph.readers.listing import WEIGHT_NAMES, Weighting
from textgraph.readers.packed_rows import PackedRows
from textgraph.readers.rows import column_key, find_column

# Numbers that are all above this are dates or times, such as 20240131 or seconds since 1970.
_LEAST_TIME_STAMP = 19_000_000
_FIRST_YEAR, _LAST_YEAR = 1800, 2100
# Fewer weights than this may well be 1, 2, 3 by chance.
_LEAST_RUN = 6
_MOST_CODES = 2000


def weight_column(
    rows: PackedRows, header: list[str], others: list[int], weighting: Weighting
) -> tuple[int | None, str]:
    """One of the `others`, which hold no nodes, or else None; and what to add to the notice."""
    if weighting.weighted is False:
        return None, ""
    if weighting.column is not None:
        column = named_column(header, weighting.column)
    else:
        column = find_column(header, WEIGHT_NAMES)
        if column is None and weighting.weighted:
            column = _likeliest(rows, header, others)
    if column in others:
        return column, ""
    if weighting.weighted or weighting.column is not None:
        raise rows.error(0, f"which of {header or rows.row(0)} is the weight? Name it with --weight-column")
    if not others:
        return None, ""
    if header:
        return None, " (for weights, use --weight-column)"
    if kind := _other_than_weights(rows, others[0]):
        return None, f" (column {others[0] + 1} looks like {kind}; if it holds weights, use --weighted)"
    return others[0], _doubt_codes(rows, others[0])


def weights_in(rows: PackedRows, column: int) -> Floats:
    weights, start = np.empty(len(rows)), 0
    # Only one of the two marks can be for thousands, and only if every cell that has it allows that.
    mark = "." if rows.separator == ";" else ","
    marked: list[int] = []
    for batch in rows.batches():
        cells, places = batch.numbered(column)
        values, places = _numbers_in(cells), places[:, 0]
        for cell in np.flatnonzero(~np.isfinite(values) | (values < 0))[:1]:
            negative = -np.inf < values[cell] < 0
            fault = (
                "is negative; weights must be 0 or more"
                if negative
                else "is not a number; correct it, or use --unweighted"
            )
            raise batch.error(int((places == cell).argmax()), f'weight "{cells[cell]}" {fault}')
        weights[start : start + len(batch)] = values[places]
        if mark in "".join(cells):
            firsts = np.unique(places, return_index=True)[1]
            marked += (start + int(firsts[place]) for place in _telling(cells, mark))
        start += len(batch)
    telling = rows[np.array(marked, np.int64)].unpacked()
    require_plain_numbers(telling, telling.column(column), "weight")
    return weights


def _telling(cells: list[str], mark: str) -> list[int]:
    """Of the cells with this mark, the first, and the first to show that it is a decimal mark."""
    marked = [place for place, cell in enumerate(cells) if mark in cell]
    return marked[:1] + [place for place in marked if not MAYBE_THOUSANDS.fullmatch(cells[place])][:1]


def _numbers_in(cells: list[str]) -> Floats:
    """NaN for a cell that is no number."""
    if "_" not in "".join(cells):
        # `number_in` gives the same wherever this succeeds, at twice the cost.
        with suppress(ValueError):
            return np.fromiter(map(float, cells), np.float64, len(cells))
    return np.array(list(map(number_in, cells)), np.float64)


def _likeliest(rows: PackedRows, header: list[str], others: list[int]) -> int | None:
    if not header:
        return next(iter(others), None)
    named = [column for column in others if column_key(header[column]) not in ("", "id")]
    return min(named, key=lambda column: bool(_other_than_weights(rows, column)), default=None)


def _other_than_weights(rows: PackedRows, column: int) -> str:
    """What the column looks like, or nothing if it may hold weights."""
    cells = rows.sample().column(column)
    numbers = np.array([number for cell in cells if (number := number_in(cell)) is not None])
    if len(numbers) <= len(cells) / 2:
        return "text"
    if not np.isfinite(numbers).all():
        return ""
    if numbers.min() >= _LEAST_TIME_STAMP:
        return "times"
    if (numbers % 1).any():
        return ""
    if _are_years(numbers):
        return "years"
    if _are_years(numbers // 100) and np.isin(numbers % 100, range(1, 13)).all():
        return "months"
    return "row numbers" if len(set(numbers)) == len(numbers) >= _LEAST_RUN and _is_run(rows, column) else ""


def _is_run(rows: PackedRows, column: int) -> bool:
    """Whether the numbers are consecutive in some order, which no sample can show."""
    parts = []
    for batch in rows.batches():
        cells, places = batch.numbered(column)
        parts.append(_numbers_in(cells)[places[:, 0]])
    numbers = np.concatenate(parts)
    numbers.sort()
    return bool((np.diff(numbers[np.isfinite(numbers)]) == 1).all())


def _doubt_codes(rows: PackedRows, column: int) -> str:
    """Nothing in a file without a header tells counts or ratings from the numbers of relations."""
    numbers = np.unique(_numbers_in(rows.sample().column(column)))
    if len(numbers) > 1 and np.isin(numbers, range(_MOST_CODES)).all():
        return " (small whole numbers; if they are codes for kinds of edge, use --unweighted)"
    return ""


def _are_years(numbers: Floats) -> bool:
    return bool(((numbers >= _FIRST_YEAR) & (numbers <= _LAST_YEAR)).all())
