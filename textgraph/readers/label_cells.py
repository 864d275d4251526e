"""The labels in a table's cells, which may hold one each or several."""

import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any
lazy import ast
lazy import warnings

from textgraph.core.labels import identity, names_in
from textgraph.core.progress import counted, notice
from textgraph.readers.rows import Rows

# Fewer cells than this share are more likely slips than another kind of task.
_FEW = 0.05


def labels_in(rows: Rows, column: int, separator: str | None) -> list[list[str]]:
    cells = [cell.strip() for cell in rows.column(column)]
    counts = Counter(filter(None, cells))
    listed: dict[str, list[str]] = {"": []}
    for cell in counts:
        if (items := _list_in(cell)) is not None:
            if any(isinstance(item, list | tuple | set | dict) for item in items):
                raise rows.error(cells.index(cell), "the label must be a name or a list of names")
            listed[cell] = names_in(items)
    split = {cell: [cell] for cell in counts if cell not in listed}
    if separator is None:
        for mark in ";|,":
            split = _split_if_meant(rows, split, listed, counts, mark)
    elif separator:
        split = {cell: names_in(cell.split(separator)) for cell in split}
    if several := [cell for cell, names in listed.items() if len(set(names)) > 1]:
        count = sum(counts[cell] for cell in several)
        notice(
            f"{rows.path}: a list gives several labels in {counted(count, 'row')}"
            f" of {len(cells):,}, such as line {rows.lines[cells.index(several[0])]}"
        )
    labels = {cell: list(dict.fromkeys(names)) for cell, names in (split | listed).items()}
    return [labels[cell].copy() for cell in cells]


def _list_in(cell: str) -> list[Any] | None:
    """A list as JSON, Python or numpy writes one."""
    if cell[0] + cell[-1] not in ("[]", "()", "{}"):
        return None
    for parse in json.loads, _python_literal:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = parse(cell)
            if isinstance(value, set):
                return sorted(value, key=str)
            if isinstance(value, dict):
                return [value] if value else []
            return list(value) if isinstance(value, list | tuple) else None
    return None


def _python_literal(cell: str) -> object:
    # numpy leaves out the commas, and Python would then join the names into one.
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(re.sub(r"""(?<=['"])\s+(?=['"])""", ",", cell))


def _split_if_meant(
    rows: Rows, split: dict[str, list[str]], listed: dict[str, list[str]], counts: Counter[str], mark: str
) -> dict[str, list[str]]:
    """A mark separates labels if the parts are labels elsewhere too: alone, or in other company."""
    parts = {name: names_in(name.split(mark)) for names in split.values() for name in names}
    companies = {frozenset(map(identity, names)) for names in (*parts.values(), *listed.values())}
    uses = Counter(name for company in companies for name in company)
    known = {name: [uses[identity(part)] > 1 for part in pieces] for name, pieces in parts.items()}
    marked = [cell for cell, names in split.items() if any(len(parts[name]) > 1 for name in names)]
    sure = [cell for cell in marked if any(len(known[name]) > 1 and all(known[name]) for name in split[cell])]
    if not marked:
        return split
    rows_marked, rows_sure = (sum(counts[cell] for cell in cells) for cells in (marked, sure))
    # A comma is at home in a name, so it needs more evidence than the other marks.
    if rows_sure < _FEW * counts.total() or (mark == "," and 2 * rows_sure < rows_marked):
        if sure or mark != ",":
            notice(
                f'{rows.path}: "{(sure or marked)[0]}" is read as one label ({counted(rows_marked, "row")} '
                f"with \"{mark}\"); if it is several, give --label-separator '{mark}'"
            )
        return split
    notice(
        f'{rows.path}: "{mark}" separates several labels, as in "{sure[0]}"; '
        "--label-separator '' keeps each cell whole"
    )
    whole = {name for name in parts if mark == "," and not any(known[name])}
    return {
        cell: [part for name in names for part in ([name] if name in whole else parts[name])]
        for cell, names in split.items()
    }
