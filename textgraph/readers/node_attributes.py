"""Each node's attributes, from a table with a column for each."""

import math
from collections.abc import Collection

from textgraph.core.errors import require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers.cells import number_in, require_plain_numbers
from textgraph.readers.node_table import read_node_table
from textgraph.readers.quantities import MISSING
from textgraph.readers.rows import Rows

_NAMES_SHOWN = 8


def read_node_attributes(
    path: PathLike, nodes: Collection[str], label_column: str | None = None, *, labels_elsewhere: bool = False
) -> dict[str, dict[str, str | float]]:
    """A column holds numbers if all its cells do, and missing cells are absent.

    Labels are never attributes. If they are in another file, only its name can rule a column out.
    """
    table = read_node_table(path, nodes)
    table.require_width(table.width, label_column)
    columns = table.content_columns(label_column, labels_elsewhere, "attributes")
    require(columns, f"{path}: it has no attributes besides the labels; give a table with more named columns")
    names = table.names("an attribute")
    attributes: dict[str, dict[str, str | float]] = {name: {} for name in names}
    numeric: dict[str, bool] = {}
    for column in columns:
        title = table.header[column] if table.header else f"column {column + 1}"
        require(title not in numeric, f'{path}:{table.line}: two columns are named "{title}"; rename one')
        values = _values(table.rows, column, title)
        numeric[title] = any(isinstance(value, float) for value in values.values())
        for row, value in values.items():
            if (earlier := attributes[names[row]].setdefault(title, value)) != value:
                raise table.rows.error(
                    row, f'"{title}" of "{names[row]}" is {value}, but {earlier} on an earlier row; keep one'
                )
    notice(
        f"{path}: {counted(len(columns), 'attribute')} of {counted(len(attributes), 'node')}; "
        f"{table.description}"
        + _listed("numbers", [title for title in numeric if numeric[title]])
        + _listed("text", [title for title in numeric if not numeric[title]])
    )
    return attributes


def _values(rows: Rows, column: int, title: str) -> dict[int, str] | dict[int, float]:
    """By row."""
    cells = rows.column(column)
    texts = {row: cell for row, cell in enumerate(cells) if cell.casefold() not in MISSING}
    numbers = {
        row: number
        for row, cell in texts.items()
        if (number := number_in(cell)) is not None and math.isfinite(number)
    }
    if len(numbers) == len(texts):
        require_plain_numbers(rows, cells, f'in "{title}",')
        return numbers
    if len(numbers) > len(texts) / 2:
        row = next(row for row in texts if row not in numbers)
        notice(
            f'{rows.path}:{rows.lines[row]}: "{title}" is read as text, since "{texts[row]}" is not a number'
        )
    return texts


def _listed(kind: str, titles: list[str]) -> str:
    more = f" and {len(titles) - _NAMES_SHOWN:,} more" if titles[_NAMES_SHOWN:] else ""
    return f"; {kind} in {', '.join(titles[:_NAMES_SHOWN])}{more}" if titles else ""
