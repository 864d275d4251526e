"""Options that say how to read a table of data."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any

import typer

from textgraph.cli.sources import reading
from textgraph.jobs.table.overrides import Decimal as DecimalName
from textgraph.jobs.table.overrides import Overrides

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A CSV, TSV or spreadsheet file; - is standard input.")
]
Categorical = Annotated[list[str] | None, reading(metavar="COLUMNS", help="Read these as categories.")]
Numeric = Annotated[list[str] | None, reading(metavar="COLUMNS", help="Read these as numbers.")]
Ignore = Annotated[list[str] | None, reading(metavar="COLUMNS", help="Leave these out.")]
Ordinal = Annotated[
    list[str] | None, reading(metavar="COLUMN=A,B,C", help="A column's values, from lowest to highest.")
]
IdColumn = Annotated[str | None, reading(metavar="COLUMN", help="The column that names each row.")]
Missing = Annotated[list[str] | None, reading(metavar="MARK", help="Another mark of a missing value.")]
Decimal = Annotated[DecimalName | None, reading(metavar="MARK", help="The decimal mark: point or comma.")]
DayFirst = Annotated[bool | None, reading("--day-first/--month-first", help="The order in 01/02/2024.")]


def overrides(arguments: Mapping[str, Any]) -> Overrides:
    """From a command's arguments, which are named as the fields are."""
    given = {
        own.name: arguments[own.name] for own in fields(Overrides) if arguments.get(own.name) is not None
    }
    orders = [order.partition("=") for order in given.pop("ordinal", [])]
    if not all(name and values for name, _, values in orders):
        raise typer.BadParameter("write it as size=small,medium,large", param_hint="--ordinal")
    return Overrides(**given, ordinal={name: values.split(",") for name, _, values in orders})
