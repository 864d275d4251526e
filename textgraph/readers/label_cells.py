"""The labels in a table's cells, which may hold one each or several."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
lazy import ast
lazy import warnings

from textgraph.core.errors import InputError
from textgraph.core.files import PathLike
from textgraph.core.labels import identity, names_in
from textgraph.core.progress import counted, notice
from textgraph.readers.rows import Rows

# Fewer cells than this share are more likely slips than another kind of task.
_FEW = 0.05
# Past this many different cells, new ones are read but not remembered.
_MOST_CELLS = 100_000


def labels_in(rows: Rows, column: int, separator: str | None) -> list[list[str]]:
    cells = LabelCells(rows.path, separator)
    labels = cells.read(rows, column)
    cells.finish()
    return labels


@dataclass(frozen=True)
class _Guess:
    """What a mark means. If it `separates` labels, as in `example`, the names in `whole` are exceptions."""

    mark: str
    example: str
    remark: str = ""
    separates: bool = False
    whole: frozenset[str] = frozenset()

    def applied(self, names: list[str]) -> list[str]:
        if not self.separates:
            return names
        return [
            part
            for name in names
            for part in ([name] if name in self.whole else names_in(name.split(self.mark)))
        ]


class LabelCells:
    """Reads a column a stretch at a time. What separates labels is guessed from the first that has any."""

    def __init__(self, path: PathLike, separator: str | None) -> None:
        self._path, self._separator = path, separator
        self._guesses: list[_Guess] = []
        self._counts = Counter[str]()
        self._labels: dict[str, list[str]] = {"": []}
        self._listed: dict[str, list[str]] = {}
        self._first_lines: dict[str, int] = {}
        self._rows = self._sampled = 0

    def read(self, rows: Rows, column: int) -> list[list[str]]:
        cells = [cell.strip() for cell in rows.column(column)]
        self._rows += len(cells)
        counts = Counter(filter(None, cells))
        new = [cell for cell in counts if cell not in self._labels]
        lines = dict(zip(reversed(cells), reversed(rows.lines), strict=True)) if new else {}
        listed = {cell: names for cell in new if (names := self._listed_in(cell, lines[cell])) is not None}
        if len(self._counts) < _MOST_CELLS:
            self._listed |= listed
            self._first_lines |= {cell: lines[cell] for cell in new}
        self._counts.update({cell: count for cell, count in counts.items() if cell in self._first_lines})
        if not self._sampled:
            self._guesses, self._sampled = self._guess(), counts.total()
        fresh = {
            cell: list(dict.fromkeys(listed[cell] if cell in listed else self._split(cell))) for cell in new
        }
        self._labels |= {cell: names for cell, names in fresh.items() if cell in self._first_lines}
        return [(fresh[cell] if cell in fresh else self._labels[cell]).copy() for cell in cells]

    def finish(self, strict: bool = True) -> None:
        """Says what was guessed. If the whole column belies a guess, `strict` makes that an error."""
        final = self._guess() if self._counts.total() > self._sampled else self._guesses
        for used, right in zip(self._guesses, final, strict=True):
            if right.separates and not used.separates:
                doubt = (
                    f'{self._path}:{self._first_lines[right.example]}: "{right.example}" seems to be several '
                    f"labels, unlike the first rows; give --label-separator '{right.mark}', "
                    "or '' if it is one"
                )
                if strict:
                    raise InputError(doubt)
                notice(doubt)
            elif remark := (used if used.separates else right).remark:
                notice(f"{self._path}: {remark}")
            if used.separates and (cut := right.whole - used.whole):
                notice(f'{self._path}: "{min(cut)}" was split too, though its parts are not labels elsewhere')
        if several := [cell for cell, names in self._listed.items() if len(set(names)) > 1]:
            count = sum(self._counts[cell] for cell in several)
            notice(
                f"{self._path}: a list gives several labels in {counted(count, 'row')}"
                f" of {self._rows:,}, such as line {self._first_lines[several[0]]}"
            )

    def _listed_in(self, cell: str, line: int) -> list[str] | None:
        if (items := _list_in(cell)) is None:
            return None
        if any(isinstance(item, list | tuple | set | dict) for item in items):
            raise InputError(f"{self._path}:{line}: the label must be a name or a list of names")
        return names_in(items)

    def _split(self, cell: str) -> list[str]:
        names = names_in(cell.split(self._separator)) if self._separator else [cell]
        for guess in self._guesses:
            names = guess.applied(names)
        return names

    def _guess(self) -> list[_Guess]:
        guesses = []
        split = {cell: [cell] for cell in self._counts if cell not in self._listed}
        for mark in ";|," if self._separator is None else "":
            guesses.append(_guess_about(mark, split, self._listed, self._counts))
            split = {cell: guesses[-1].applied(names) for cell, names in split.items()}
        return guesses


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


def _guess_about(
    mark: str, split: dict[str, list[str]], listed: dict[str, list[str]], counts: Counter[str]
) -> _Guess:
    """A mark separates labels if the parts are labels elsewhere too: alone, or in other company."""
    parts = {name: names_in(name.split(mark)) for names in split.values() for name in names}
    companies = {frozenset(map(identity, names)) for names in (*parts.values(), *listed.values())}
    uses = Counter(name for company in companies for name in company)
    known = {name: [uses[identity(part)] > 1 for part in pieces] for name, pieces in parts.items()}
    marked = [cell for cell, names in split.items() if any(len(parts[name]) > 1 for name in names)]
    sure = [cell for cell in marked if any(len(known[name]) > 1 and all(known[name]) for name in split[cell])]
    if not marked:
        return _Guess(mark, "")
    rows_marked, rows_sure = (sum(counts[cell] for cell in cells) for cells in (marked, sure))
    # A comma is at home in a name, so it needs more evidence than the other marks.
    if rows_sure < _FEW * counts.total() or (mark == "," and 2 * rows_sure < rows_marked):
        example = (sure or marked)[0]
        remark = (
            f'"{example}" is read as one label ({counted(rows_marked, "row")} with "{mark}"); '
            f"if it is several, give --label-separator '{mark}'"
        )
        return _Guess(mark, example, remark if sure or mark != "," else "")
    remark = (
        f'"{mark}" separates several labels, as in "{sure[0]}"; --label-separator \'\' keeps each cell whole'
    )
    whole = frozenset(name for name in parts if mark == "," and len(known[name]) > 1 and not any(known[name]))
    return _Guess(mark, sure[0], remark, separates=True, whole=whole)
