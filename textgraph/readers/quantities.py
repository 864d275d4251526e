"""Numbers and dates as people write them in a table: 1.234,50 €, (300), 12%, 5 Jan 2024."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.readers.cells import number_in

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "#div/0!", "#value!", "nan", "null"})
# Gaps among numbers. Among words, any of these could be a category.
NO_NUMBER = frozenset({"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "missing", "unknown", "n.a."})

_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¤¥\u20a0-\u20c0]|USD|EUR|GBP|CHF|JPY|kr\.?|zł|Kč)"
_AMOUNT = re.compile(
    rf"([-+]?)\s*{_CURRENCY}?\s*([-+]?)([.,]?\d(?:[\d.,'\u2019\s]*\d)?)([eE][-+]?\d+)?\s*(?:(%)|{_CURRENCY})?"
)
# India groups by two above the thousands.
_DIGITS = {
    decimal: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})"
        rf"(?:[{decimal}](\d+))?"
    )
    for decimal, other in (".,", ",.")
}
_DATE = re.compile(r"(.*?\d{2,4})(?:,? +(\d\d?:\d\d(?::\d\d)?(?: [AP]M)?))?", re.IGNORECASE)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_PLAIN_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y")
_NUMBERED_DAY = re.compile(r"\d\d?([-/.])\d\d?\1(\d\d|\d{4})")
_SECONDS_A_DAY = 86_400
# Not all of NFKC, which would make 10² into 102.
_PLAIN_SIGNS = {0x2212: "-", 0xFFE5: "¥", **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}}
# A capital straight after the digits, as in 12B, is more likely part of a name.
_UNIT = re.compile(r"\d(?:\s+|(?=[a-z°µμ]))((?:[^\W\d_]|°)[^\s\d]*\d?)\Z")


class Readings(NamedTuple):
    """A cell's value under each of two conventions, or None under one that it does not fit.

    For a number they are the decimal point and the decimal comma; for a date, month first and day first.
    """

    first: float | None
    second: float | None


def number_readings(cell: str) -> Readings | None:
    """
    >>> [tuple(number_readings(cell)) for cell in ("$1,234.50", "(1,5)", "1,234", "12%")]
    [(1234.5, None), (None, -1.5), (1234.0, 1.234), (0.12, 0.12)]
    """
    cell = cell if cell.isascii() else cell.translate(_PLAIN_SIGNS)
    if "," not in cell and cell[-4:-3] != "." and (plain := number_in(cell)) is not None:
        return Readings(plain, None if "." in cell else plain) if math.isfinite(plain) else None
    owed = cell.startswith("(") and cell.endswith(")")
    if not (parts := _AMOUNT.fullmatch(cell[1:-1] if owed else cell)):
        return None
    sign = "-" if owed or "-" in (parts[1], parts[2]) else ""

    def reading(decimal: str) -> float | None:
        if not (digits := _DIGITS[decimal].fullmatch(parts[3])):
            return None
        exponent = int((parts[4] or "e0")[1:6]) - 2 * bool(parts[5])
        value = float(f"{sign}{re.sub(r'\D', '', digits[1])}.{digits[2] or 0}e{exponent}")
        return value if math.isfinite(value) else None

    return _either(reading("."), reading(","))


def plain_numbers(cells: list[str]) -> Floats | None:
    """If every cell is blank or a number as programs write it, their values under the decimal point.

    >>> plain_numbers(["1.5", "", "-2e3"]).tolist(), plain_numbers(["1,5"]), plain_numbers(["1-2"])
    ([1.5, nan, -2000.0], None, None)
    """
    if "".join(cells).encode(errors="replace").translate(None, b"0123456789.eE+-"):
        return None
    try:
        return np.fromiter(map(float, cells if all(cells) else [cell or "nan" for cell in cells]), np.float64)
    except ValueError:
        return None


def unit_of(cells: Collection[str]) -> str | None:
    """The unit, other than money, that follows a number in every cell.

    >>> unit_of(["54,5 m²", "70m²"]), unit_of(["5 kg", "5 lb"]), unit_of(["5 EUR"])
    ('m²', None, None)
    """
    first = next(iter(cells), "")
    if not (found := _UNIT.search(first)) or number_readings(first):
        return None
    unit = found[1]
    fits = all(cell.endswith(unit) and number_readings(without_unit(cell, unit)) for cell in cells)
    return unit if fits else None


def without_unit(cell: str, unit: str) -> str:
    return cell.removesuffix(unit).rstrip()


def date_readings(cell: str) -> Readings | None:
    """In days since 1970.

    >>> [tuple(date_readings(cell)) for cell in ("1970-01-03", "01/02/1970", "31.1.1970 12:00")]
    [(2.0, 2.0), (1.0, 31.0), (None, 30.5)]
    """
    with suppress(ValueError):
        if "-" in cell:
            days = _days(datetime.fromisoformat(cell))
            return Readings(days, days)
    if not (parts := _DATE.fullmatch(cell)):
        return None
    text = " ".join(filter(None, [re.sub(r"[-/.,\s]+", " ", parts[1]), parts[2]]))

    def reading(patterns: Collection[str]) -> float | None:
        for pattern in patterns:
            for clock in _CLOCKS if parts[2] else [""]:
                with suppress(ValueError):
                    return _days(datetime.strptime(text, f"{pattern} {clock}".strip()))
        return None

    if numbered := _NUMBERED_DAY.fullmatch(parts[1]):
        year = "%Y" if len(numbered[2]) == 4 else "%y"
        return _either(reading([f"%m %d {year}"]), reading([f"%d %m {year}"]))
    return _either(*[reading(_PLAIN_DAYS)] * 2)


def conventions(readings: Collection[Readings]) -> set[int]:
    """The conventions, 0 or 1, that some cell needs."""
    return {int(first is None) for first, second in readings if first is None or second is None}


def _either(first: float | None, second: float | None) -> Readings | None:
    return None if first is None and second is None else Readings(first, second)


def _days(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_A_DAY
