"""What a user may say about a table's columns, in place of a guess."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from textgraph.core.errors import require_choice

Task = Literal["auto", "classification", "regression"]
Decimal = Literal["point", "comma"]


@dataclass(frozen=True)
class Overrides:
    """A column is a name in any letter case, or a number from 1.

    `ordinal` maps a column to its values from lowest to highest. `missing` adds to the marks of a gap.
    `decimal` settles a number such as 1,234, and `day_first` a date such as 01/02/2024.
    """

    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    ignore: Sequence[str] = ()
    ordinal: Mapping[str, Sequence[str]] = field(default_factory=dict)
    id_column: str | None = None
    missing: Sequence[str] = ()
    decimal: Decimal | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        require_choice("decimal", self.decimal, (None, "point", "comma"))
        for name in ("categorical", "numeric", "ignore", "missing"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])
