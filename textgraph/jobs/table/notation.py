"""Turning a column's cells into numbers, under the conventions that its table follows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.errors import InputError
from textgraph.core.model_file import Stored
from textgraph.core.progress import notice
from textgraph.jobs.table.overrides import Overrides
from textgraph.readers.data_tables import Table
from textgraph.readers.quantities import (
    MISSING,
    NO_NUMBER,
    Readings,
    conventions,
    date_readings,
    number_readings,
    plain_numbers,
    unit_of,
    without_unit,
)

_SAMPLE_ROWS, _FEWEST_ROWS, _SAMPLE_CELLS = 200, 10, 20_000
_LARGEST = 1e30


@dataclass(frozen=True)
class Notation(Stored):
    """The stated marks of a gap, and conventions, numbered as in `Readings`, for cells that fit both.

    `decimal` and `day_first` were stated. The `usual` ones were seen in a table that had this `separator`.
    `units` name, by column, what followed the numbers in training. Later cells may leave that out.
    """

    missing: list[str]
    decimal: int | None = None
    day_first: int | None = None
    separator: str = ""
    usual_decimal: int | None = None
    usual_day_first: int | None = None
    units: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, overrides: Overrides) -> Notation:
        notation = cls([]).told(overrides).seeing(table)
        samples = zip(table.names, notation._samples(table), strict=True)
        return replace(notation, units={name: unit for name, cells in samples if (unit := unit_of(cells))})

    def told(self, overrides: Overrides) -> Notation:
        return replace(
            self,
            missing=[*self.missing, *(mark.strip().casefold() for mark in overrides.missing)],
            decimal=self.decimal if overrides.decimal is None else int(overrides.decimal == "comma"),
            day_first=self.day_first if overrides.day_first is None else int(overrides.day_first),
        )

    def seeing(self, table: Table) -> Notation:
        """What a table shows of its conventions goes before what an earlier one showed."""
        decimals, orders = set[int](), set[int]()
        for cells in self._samples(table):
            for read, found in ((number_readings, decimals), (date_readings, orders)):
                if len(readings := list(takewhile(bool, map(read, cells)))) == len(cells):
                    found |= conventions(list(filter(None, readings)))
                    break
        earlier = self if table.separator == self.separator else Notation([])
        return replace(
            self,
            separator=table.separator,
            usual_decimal=_only(decimals) if decimals else earlier.usual_decimal,
            usual_day_first=_only(orders) if orders else earlier.usual_day_first,
        )

    def filled(self, cells: Iterable[str], numeric: bool = False, literal: bool = False) -> list[str]:
        """The distinct cells that are not gaps. If `literal`, only a blank or a stated mark is one."""
        marks = self._marks(numeric, literal)
        return [cell for cell in dict.fromkeys(cells) if cell.casefold() not in marks]

    def plain(self, cells: list[str]) -> Floats | None:
        """The values, if every cell is a gap or a plain number. This is many times quicker than `reader`."""
        if self.missing or (values := plain_numbers(cells)) is None:
            marks = self._marks(numeric=True)
            values = plain_numbers(["" if cell.casefold() in marks else cell for cell in cells])
        return None if values is None or (np.abs(values) > _LARGEST).any() else values

    def numbers(self, table: Table, name: str) -> Floats:
        cells = table[name]
        unsuspected = self.decimal is None and table.separator != ";" and not self.usual_decimal
        if (self.decimal == 0 or unsuspected) and (values := self.plain(cells)) is not None:
            return values
        readings = self._readings(table, name, "number")
        shares = [cell for cell in readings if cell.endswith("%")]
        if shares and (bare := [cell for cell, own in readings.items() if "%" not in cell and any(own)]):
            raise _error(
                table, name, bare[0], f'has no per cent sign, unlike "{shares[0]}"; write them alike'
            )
        if huge := [cell for cell, own in readings.items() if abs(own.first or own.second or 0) > _LARGEST]:
            raise _error(table, name, huge[0], "is too large; use a larger unit, or give it to --missing")
        convention = _only(conventions(readings.values())) if self.decimal is None else self.decimal
        if convention is None and (cell := _doubtful(readings)):
            # Semicolons go with decimal commas. The other mark may be for thousands.
            native, as_decimal = int(table.separator == ";"), int("," in cell)
            if as_decimal == native and self.usual_decimal in (None, native):
                convention = native
            elif as_decimal != native and (convention := self.usual_decimal) is not None:
                notice(f'in "{name}", "{cell}" is read as {readings[cell][convention]:g} (or give --decimal)')
            else:
                first, second = readings[cell]
                raise _error(
                    table, name, cell, f"could be {first:g} or {second:g}; give --decimal point or comma"
                )
        return _values(cells, readings, convention)

    def days(self, table: Table, name: str) -> Floats:
        readings = self._readings(table, name, "date")
        needed = conventions(readings.values())
        convention = _only(needed) if needed else self.day_first
        if convention is None and (cell := _doubtful(readings)):
            # Nobody who puts full stops in a date starts it with the month.
            convention = 1 if "." in cell else self.day_first if needed else self.usual_day_first
            if convention is None:
                raise _error(table, name, cell, "could be two dates; give --day-first or --month-first")
        return _values(table[name], readings, convention)

    def reader(self, name: str, kind: str) -> Callable[[str], Readings | None]:
        """For the cells of a column of this `kind`, "number" or "date"."""
        if kind == "date":
            return date_readings
        unit = self.units.get(name)
        return number_readings if unit is None else lambda cell: number_readings(without_unit(cell, unit))

    def _marks(self, numeric: bool, literal: bool = False) -> set[str]:
        marks = {"", *self.missing, *(() if literal else MISSING), *(NO_NUMBER if numeric else ())}
        # A spreadsheet or a data frame may write a stated -999 as -999.0.
        return marks | {f"{mark}{point}0" for mark in self.missing for point in ".,"}

    def _samples(self, table: Table) -> list[list[str]]:
        rows = min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // len(table.columns), _FEWEST_ROWS))
        return [self.filled(column[:: len(column) // rows + 1], numeric=True) for column in table.columns]

    def _readings(self, table: Table, name: str, kind: str) -> dict[str, Readings]:
        read, readings = self.reader(name, kind), {}
        for cell in self.filled(table[name], numeric=True):
            if (own := read(cell)) is None:
                unit = self.units.get(name)
                raise stray(table, name, cell, f"{kind} of {unit}" if unit else kind)
            readings[cell] = own
        return readings


def stray(table: Table, name: str, cell: str, kind: str, advice: str = "") -> InputError:
    if kind == "date" and number_readings(cell):
        return _error(table, name, cell, "is a number, not a date; in a spreadsheet, format it as a date")
    return _error(table, name, cell, f'is not a {kind}; correct it, or give --missing "{cell}"{advice}')


def _error(table: Table, name: str, cell: str, problem: str) -> InputError:
    return table.error(table[name].index(cell), f'in "{name}", "{cell}" {problem}')


def _only(found: set[int]) -> int | None:
    return min(found) if len(found) == 1 else None


def _doubtful(readings: dict[str, Readings]) -> str | None:
    return next((cell for cell, own in readings.items() if None not in own and own.first != own.second), None)


def _values(cells: list[str], readings: dict[str, Readings], convention: int | None) -> Floats:
    values = {
        cell: second if first is None or (convention and second is not None) else first
        for cell, (first, second) in readings.items()
    }
    return np.array(list(map(values.get, cells)), np.float64)
