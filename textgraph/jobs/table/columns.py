"""A table's columns as a matrix of numbers and codes, and that matrix as standardised rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, dense
from textgraph.core.errors import require
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.features.imputation import SimpleImputer
from textgraph.features.one_hot import OneHotEncoder
from textgraph.features.scaling import StandardScaler
from textgraph.jobs.table import kinds
from textgraph.jobs.table.kinds import Column
from textgraph.jobs.table.notation import Notation
from textgraph.jobs.table.overrides import Overrides
from textgraph.readers.data_tables import Table, listed

_MOST_NAMED = 100
_HEADINGS = {
    "number": "numbers",
    "category": "categories",
    "ordinal": "ordinal",
    "date": "dates",
    "id-like": "left out as id-like (to use one, give --numeric or --categorical)",
    "constant": "left out as constant",
    "free text": "left out as free text",
    "ignored": "ignored",
}


@dataclass(frozen=True, eq=False)
class Columns(Stored):
    """The kind of each column but the `excluded` ones. `header` names them all, in the table's order.

    >>> table = Table.of({"id": ["a", "b", "c"], "cost": ["$1,200.50", "", "$7"], "hue": list("RBR")})
    >>> columns = Columns.of(table)
    >>> columns.names, columns.categories, columns.matrix(table).tolist()
    (['cost', 'hue'], {1: ['B', 'R']}, [[1200.5, 1.0], [nan, 0.0], [7.0, 1.0]])
    """

    columns: list[Column]
    header: list[str]
    excluded: list[str]
    id_column: str | None
    notation: Notation

    @classmethod
    def of(
        cls,
        table: Table,
        exclude: Sequence[str] = (),
        overrides: Overrides | None = None,
        among: Table | None = None,
    ) -> Columns:
        """Work out each column's kind, and say what it is. `among` is the table that the rows came from."""
        overrides = overrides or Overrides()
        notation, excluded = Notation.of(table, overrides), list(map(table.named, exclude))
        stated = stated_columns(table, overrides, notation)
        columns = [
            stated.get(name) or kinds.guessed(table, name, notation, among or table)
            for name in table.names
            if name not in excluded
        ]
        for kind, heading in _HEADINGS.items():
            if own := [_described(column, notation) for column in columns if column.kind == kind]:
                notice(f"{heading}: {listed(own, _MOST_NAMED)}")
        require(
            any(column.used for column in columns),
            f"{table.source}: no column is left to learn from; name one with --numeric or --categorical",
        )
        ids = [column.name for column in columns if column.kind == "id-like"]
        id_column = max(ids, key=kinds.has_id_name, default=None)
        if overrides.id_column is not None:
            id_column = table.named(overrides.id_column)
        return cls(columns, table.names, excluded, id_column, notation)

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.used]

    @property
    def names(self) -> list[str]:
        """Those of the matrix's columns."""
        return [column.name for column in self.used]

    @property
    def categorical(self) -> tuple[int, ...]:
        """The matrix's columns whose codes have no order."""
        return tuple(self.categories)

    @property
    def categories(self) -> dict[int, list[str]]:
        """What the codes in each `categorical` column stand for."""
        return {place: own.categories for place, own in enumerate(self.used) if own.kind == "category"}

    def matrix(self, table: Table) -> Floats:
        """Numbers, days, ranks and codes, with NaN for gaps and for categories unseen in training."""
        table = self.aligned(table)
        if lacking := [name for name in self.names if table.find(name) is None]:
            raise table.lacking(lacking)
        notation = self.notation.seeing(table)
        return np.column_stack([column.values(table, notation) for column in self.used])

    def ids(self, table: Table) -> list[str]:
        """The id column's cells or, where there are none, the rows' numbers from 1."""
        table = self.aligned(table)
        name = self.id_column and table.find(self.id_column)
        cells = table[name] if name else [""] * len(table)
        return [cell or str(row) for row, cell in enumerate(cells, 1)]

    def aligned(self, table: Table) -> Table:
        """A table with no header has the columns of training in their order, with or without the excluded."""
        if table.has_header:
            return table
        orders = self.header, [name for name in self.header if name not in self.excluded]
        names = next((order for order in orders if len(order) == len(table.names)), [])
        require(
            names,
            f"{table.source}: it has {counted(len(table.names), 'column')} and no header, but training had "
            f"{len(self.header)}; add a header that names {listed(self.names)}",
        )
        return replace(table, names=names, has_header=True)

    def told(self, table: Table, overrides: Overrides | None) -> Columns:
        """For a later table, which may have its own id column, marks of a gap and conventions."""
        if overrides is None:
            return self
        given = overrides.id_column
        id_column = self.id_column if given is None else self.aligned(table).named(given)
        return replace(self, id_column=id_column, notation=self.notation.told(overrides))


@dataclass(frozen=True, eq=False)
class Standardiser(Stored):
    """A coded matrix as z-scores with their gaps at 0, and a column of 0 and 1 for each category.

    A missing or unseen category has 0 in all of its columns. `names` are those of the result's columns.
    """

    scaler: StandardScaler
    imputer: SimpleImputer
    encoder: OneHotEncoder
    names: list[str]

    @classmethod
    def of(cls, columns: Columns, matrix: Floats, sparse: bool | None = None) -> Standardiser:
        """Unless `sparse` decides, the rows are sparse where there are very many categories."""
        scaler = StandardScaler(categorical=columns.categorical).fit(matrix)
        imputer = SimpleImputer().fit(scaler.transform(matrix))
        encoder = OneHotEncoder(columns.categorical, sparse).fit(matrix)
        names = [
            f"{name} =" if place in columns.categories else name for place, name in enumerate(columns.names)
        ]
        spelt = encoder.get_feature_names_out(names, columns.categories).tolist()
        return cls(scaler, imputer, encoder, [name.replace(" =_", " = ", 1) for name in spelt])

    @property
    def sources(self) -> Integers:
        """The coded matrix's column that each of the result's comes from."""
        return self.encoder.sources_

    def transform(self, matrix: Floats) -> Matrix:
        filled = dense(self.imputer.transform(self.scaler.transform(matrix)))
        filled[:, self.encoder.columns_] = matrix[:, self.encoder.columns_]
        return self.encoder.transform(filled)


def stated_columns(table: Table, overrides: Overrides, notation: Notation) -> dict[str, Column]:
    """The columns whose kinds the user gave, by name."""

    def names(choices: Sequence[str]) -> list[str]:
        """One choice may list several, with commas between."""
        lists = ([own] if table.find(own) else own.split(",") for own in map(str, choices))
        return list(dict.fromkeys(table.named(name.strip()) for own in lists for name in own))

    stated: dict[str, Column] = {}
    for column in (
        *(kinds.categorical(table, name, notation, literal=True) for name in names(overrides.categorical)),
        *(kinds.numeric(table, name) for name in names(overrides.numeric)),
        *(kinds.ordered(table, table.named(name), notation, own) for name, own in overrides.ordinal.items()),
        *(Column(name, "ignored") for name in names(overrides.ignore)),
    ):
        require(column.name not in stated, f'two options give the kind of "{column.name}"; keep one')
        stated[column.name] = column
    if overrides.id_column is not None:
        name = table.named(overrides.id_column)
        stated.setdefault(name, Column(name, "id-like"))
    return stated


def _described(column: Column, notation: Notation) -> str:
    if column.kind == "number" and column.name in notation.units:
        return f"{column.name} ({notation.units[column.name]})"
    if column.kind == "ordinal":
        return f"{column.name} ({' < '.join(column.categories)})"
    return f"{column.name} ({len(column.categories):,})" if column.kind == "category" else column.name
