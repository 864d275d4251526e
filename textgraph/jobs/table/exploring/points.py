"""A table's rows as points, for the jobs that predict nothing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.errors import require
from textgraph.core.progress import counted, notice
from textgraph.jobs.table import kinds
from textgraph.jobs.table.columns import Columns, Standardiser
from textgraph.jobs.table.overrides import Overrides, Task
from textgraph.jobs.table.target import Target
from textgraph.readers.data_tables import Table


@dataclass(frozen=True, eq=False)
class Points:
    """`coded` holds the table's `rows` that have any value, without the `target` column."""

    table: Table
    overrides: Overrides
    target: str | None
    columns: Columns
    rows: Integers
    coded: Floats

    @classmethod
    def of(cls, data: Any, target: str | None, overrides: Overrides | None) -> Points:
        table, overrides = Table.of(data), overrides or Overrides()
        require(len(table) > 1, f"{table.source}: there is only one row, and nothing to compare it with")
        target = None if target is None else table.named(target)
        columns = Columns.of(table, [] if target is None else [target], overrides)
        coded = columns.matrix(table)
        rows = np.flatnonzero(~np.isnan(coded).all(axis=1))
        require(
            len(rows) > 1, f"{table.source}: fewer than two rows have a value in the columns that are used"
        )
        if empty := len(table) - len(rows):
            notice(f"no result for {counted(empty, 'row')} with no value in the columns that are used")
        return cls(table, overrides, target, columns, rows, coded[rows])

    @property
    def ids(self) -> list[str]:
        return self.columns.ids(self.table)

    @cached_property
    def standardiser(self) -> Standardiser:
        return Standardiser.of(self.columns, self.coded)

    @cached_property
    def standardised(self) -> Matrix:
        return self.standardiser.transform(self.coded)

    def classes(self) -> Floats | None:
        """The target's code in each of `rows`, or NaN for a gap. None unless there is a target of classes."""
        if self.target is None:
            return None
        notation = self.columns.notation
        task: Task = (
            "auto" if kinds.quantity_in(self.table, self.target, notation) == "number" else "classification"
        )
        target = Target.of(self.table, self.target, task, self.overrides)
        if target.task == "regression":
            notice(f'"{self.target}" holds amounts, not classes (or give --categorical "{self.target}")')
            return None
        column = kinds.categorical(self.table, self.target, notation, target.literal)
        codes = column.values(self.table, notation)[self.rows]
        require(not np.isnan(codes).all(), f'{self.table.source}: only empty rows have a "{self.target}"')
        return codes

    def placed(self, coordinates: Matrix) -> Floats:
        """From a point for each of `rows` to one for each row of the table, with NaN for the others."""
        points = np.full((len(self.table), coordinates.shape[1]), np.nan)
        points[self.rows] = dense(coordinates)
        return points

    def spread(self, values: Floats | Integers) -> list[Any]:
        """From a value for each of `rows` to one for each row of the table, with None for the others."""
        known = dict(zip(self.rows.tolist(), values.tolist(), strict=True))
        return [known.get(row) for row in range(len(self.table))]
