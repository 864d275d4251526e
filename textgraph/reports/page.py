"""A report: sections of plots, tables and excerpts, as one HTML page that needs no other file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure
from rich.cells import cell_len

from textgraph.core.files import PathLike, replacing
from textgraph.reports.canvas import HALF, as_svg
from textgraph.reports.excerpts import Excerpt
from textgraph.reports.lettering import visible, written

_MOST_ROWS, _HALF_IN_LETTERS = 200, 60
_SPELLINGS = {
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "one_minus_roca_percent": "(1-ROCA)%",
    "r2": "R²",
    "mse": "MSE",
    "mae": "MAE",
}


@dataclass(frozen=True)
class Grid:
    """A table, with `omitted` more rows than it shows."""

    header: Sequence[str]
    rows: list[Sequence[object]]
    omitted: int

    @classmethod
    def of(cls, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Grid:
        rows = iter(rows)
        return cls(header, list(islice(rows, _MOST_ROWS)), sum(1 for _ in rows))

    @classmethod
    def of_records(cls, records: Sequence[Any]) -> Grid:
        """From dataclasses, without the fields that none of them fills."""
        names = list(dict.fromkeys(name for record in records for name in figures_of(record)))
        return cls.of(names, ([figures_of(record).get(name) for name in names] for record in records))

    @property
    def width(self) -> int:
        """Roughly, in letters."""
        columns = zip(self.header, *self.rows, strict=True)
        return sum(3 + max(cell_len(written(cell)) for cell in column) for column in columns)

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows)


@dataclass(frozen=True)
class Section:
    title: str
    content: Figure | Grid | list[Excerpt]
    note: str = ""

    @property
    def is_wide(self) -> bool:
        if isinstance(self.content, Figure):
            return self.content.get_figwidth() > HALF
        return not isinstance(self.content, Grid) or self.content.width > _HALF_IN_LETTERS


@dataclass(frozen=True)
class Report:
    """`figures` are the headline numbers."""

    title: str
    figures: dict[str, object] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)

    @property
    def plots(self) -> dict[str, Figure]:
        """By their sections' titles."""
        return {own.title: own.content for own in self.sections if isinstance(own.content, Figure)}

    def html(self) -> str:
        environment = Environment(
            loader=PackageLoader("textgraph.reports", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: value if isinstance(value, Markup) else visible(written(value)),
        )
        environment.filters["svg"] = lambda figure: Markup(as_svg(figure))
        environment.tests["plot"] = lambda content: isinstance(content, Figure)
        return environment.get_template("page.html").render(report=self)

    def save(self, path: PathLike) -> None:
        page = self.html().encode()
        with replacing(path) as file:
            file.write(page)


def figures_of(result: Any) -> dict[str, object]:
    """Those fields of a dataclass that hold one number or name."""
    values = {_spelt(own.name): getattr(result, own.name) for own in fields(result) if own.repr}
    return {name: value for name, value in values.items() if isinstance(value, int | float | str)}


def _spelt(name: str) -> str:
    for plain, spelling in _SPELLINGS.items():
        name = name.replace(plain, spelling)
    return name.replace("_", " ")
