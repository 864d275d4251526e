"""The column to predict, and whether it holds classes or amounts."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.errors import require, require_choice
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.jobs.table import kinds
from textgraph.jobs.table.columns import stated_columns
from textgraph.jobs.table.notation import Notation
from textgraph.jobs.table.overrides import Overrides, Task
from textgraph.readers.data_tables import Table, listed
from textgraph.readers.headers import LABEL_NAMES
from textgraph.readers.rows import column_key

_MOST_NUMBERED_CLASSES = 10
_MANY_CLASSES = 50


@dataclass(frozen=True)
class Target(Stored):
    """If `literal`, a mark such as NA is a class and not a gap."""

    name: str
    task: Task
    literal: bool = False

    @classmethod
    def of(cls, table: Table, choice: str, task: Task, overrides: Overrides) -> Target:
        require_choice("task", task, get_args(Task))
        name, notation = table.named(choice), Notation.of(table, overrides)
        stated = stated_columns(table, overrides, notation).get(name)
        require(notation.filled(table[name]), f'{table.source}: the target "{name}" has no values')
        require(not stated or stated.used, f'"{name}" is the target, so it cannot be ignored or be the id')
        if task == "auto" and stated:
            task = "regression" if stated.kind == "number" else "classification"
        elif task == "auto":
            task = _guessed_task(table, name, notation)
        return cls(name, task, stated is not None and stated.kind != "number")

    def known(self, table: Table, notation: Notation) -> Table:
        """The rows that have a target."""
        cells = table[self.name]
        filled = set(notation.filled(cells, numeric=self.task == "regression", literal=self.literal))
        require(filled, f'{table.source}: the target "{self.name}" has no values')
        rows = [row for row, cell in enumerate(cells) if cell in filled]
        if len(rows) == len(table):
            return table
        marks = [f'"{cell}"' if cell else "blank" for cell in dict.fromkeys(cells) if cell not in filled]
        notice(f'left out {counted(len(table) - len(rows), "row")} whose "{self.name}" is {listed(marks)}')
        return table.take(rows)

    def labels(self, table: Table) -> list[str]:
        return list(map(kinds.plain, table[self.name]))

    def values(self, table: Table, notation: Notation) -> Floats:
        return notation.seeing(table).numbers(table, self.name)


def _guessed_task(table: Table, name: str, notation: Notation) -> Task:
    quantity = kinds.quantity_in(table, name, notation)
    require(quantity != "date", f'the target "{name}" holds dates; predict a number of days instead')
    if quantity is None:
        classes = len(notation.filled(table[name]))
        require(
            classes <= max(_MANY_CLASSES, len(table) / 2),
            f'the target "{name}" has {classes:,} different values in {len(table):,} rows, which is too many '
            "classes to learn; choose another column, or give --task classification",
        )
        return "classification"
    values = notation.numbers(table, name)
    values = values[~np.isnan(values)]
    distinct = len(np.unique(values))
    few = distinct <= _MOST_NUMBERED_CLASSES or column_key(name) in LABEL_NAMES
    codes = few and 2 * distinct <= len(values) and (values == values.round()).all()
    return "classification" if codes or distinct == 2 else "regression"
