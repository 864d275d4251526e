"""Which column of an edge list holds weights, and their values."""

import math

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.readers.cells import named_column, number_in, require_plain_numbers
from textgraph.readers.listing import WEIGHT_NAMES, Weighting
from textgraph.readers.rows import Rows, column_key, find_column

# Numbers that are all above this are dates or times, such as 20240131 or seconds since 1970.
_LEAST_TIME_STAMP = 19_000_000
_FIRST_YEAR, _LAST_YEAR = 1800, 2100
# Fewer weights than this may well be 1, 2, 3 by chance.
_LEAST_RUN = 6


def weight_column(
    rows: Rows, header: list[str], others: list[int], weighting: Weighting
) -> tuple[int | None, str]:
    """One of the `others`, which hold no nodes, or else None and what to add to the notice about them."""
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
        raise rows.error(0, f"which of {header or rows.cells[0]} is the weight? Name it with --weight-column")
    if not others:
        return None, ""
    if header:
        return None, " (for weights, use --weight-column)"
    if kind := _other_than_weights(rows.column(others[0])):
        return None, f" (column {others[0] + 1} looks like {kind}; if it holds weights, use --weighted)"
    return others[0], ""


def weights_in(rows: Rows, column: int) -> Floats:
    weights, cells = np.empty(len(rows.cells)), rows.column(column)
    for row, cell in enumerate(cells):
        weight = number_in(cell)
        if weight is None or not math.isfinite(weight):
            raise rows.error(row, f'weight "{cell}" is not a number; correct it, or use --unweighted')
        if weight < 0:
            raise rows.error(row, f'weight "{cell}" is negative; weights must be 0 or more')
        weights[row] = weight
    require_plain_numbers(rows, cells, "weight")
    return weights


def _likeliest(rows: Rows, header: list[str], others: list[int]) -> int | None:
    if not header:
        return next(iter(others), None)
    named = [column for column in others if column_key(header[column]) not in ("", "id")]
    return min(named, key=lambda column: bool(_other_than_weights(rows.column(column))), default=None)


def _other_than_weights(cells: list[str]) -> str:
    """What these cells look like, or nothing if they may be weights."""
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
    return "row numbers" if len(numbers) >= _LEAST_RUN and (np.diff(np.sort(numbers)) == 1).all() else ""


def _are_years(numbers: Floats) -> bool:
    return bool(((numbers >= _FIRST_YEAR) & (numbers <= _LAST_YEAR)).all())
