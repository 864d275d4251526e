"""What kind of thing a column holds, judged from its name and its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.errors import require
from textgraph.core.labels import identity
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.jobs.table.notation import Notation, stray
from textgraph.readers.data_tables import Table
from textgraph.readers.headers import FEW_ROWS, PROSE_WORDS, Contents
from textgraph.readers.rows import column_key

type Kind = Literal["number", "category", "ordinal", "date", "id-like", "constant", "free text", "ignored"]

# Words with commas between them are other names for one step.
_SCALES = [
    [step.split(",") for step in scale.split()]
    for scale in (
        "none verylow,vlow low medium,med,mid,moderate high veryhigh,vhigh",
        "tiny small medium,med large,big huge",
        "xxs xs s m l xl xxl",
        "terrible verypoor,verybad poor,bad fair average,ok good verygood excellent",
        "never rarely,seldom sometimes often,frequently usually always",
        "stronglydisagree disagree neutral agree stronglyagree",
        "verydissatisfied dissatisfied neutral satisfied verysatisfied",
        "none mild moderate severe",
        "cold cool mild warm hot",
        "first second third fourth fifth",
    )
]
_ID_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid)$|^(?:index|row|no\.?|#|unnamed: 0)$)|[a-z](?:Id|ID)$")
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_PADDED = re.compile(r"0\d{3,}")
_FEW_VALUES = 10
_SAMPLE_CELLS = 50


@dataclass(frozen=True)
class Column(Stored):
    """`categories` are in the order of their codes. `percent` says that its numbers had a per cent sign."""

    name: str
    kind: Kind
    categories: list[str] = field(default_factory=list)
    percent: bool = False

    @property
    def used(self) -> bool:
        return self.kind in ("number", "category", "ordinal", "date")

    def values(self, table: Table, notation: Notation) -> Floats:
        """Numbers, days since 1970 or codes, with NaN for a gap or an unseen category."""
        cells = table[self.name]
        if self.kind == "date":
            return notation.days(table, self.name)
        if self.kind == "number":
            if _has_percent(cells) != self.percent and notation.filled(cells, numeric=True):
                notice(f'"{self.name}" has per cent signs here or in training, not both; 12% is read as 0.12')
            return notation.numbers(table, self.name)
        known = {category_key(category): code for code, category in enumerate(self.categories)}
        codes = {cell: known.get(category_key(cell)) for cell in set(cells)}
        if unseen := [cell for cell in notation.filled(cells) if codes[cell] is None]:
            notice(
                f'{table.source}:{table.lines[cells.index(unseen[0])]}: in "{self.name}", "{unseen[0]}" was '
                f"not seen in training, and counts as missing ({counted(len(unseen), 'such value')})"
            )
        return np.array(list(map(codes.get, cells)), np.float64)


def plain(cell: str) -> str:
    """A data frame writes 1 as 1.0 in a column that has gaps."""
    return whole[1] if (whole := _WHOLE.fullmatch(cell)) else " ".join(cell.split())


def category_key(cell: str) -> str:
    # A spreadsheet drops the zeros before a postcode.
    return cell.lstrip("0") or "0" if cell.isdecimal() else identity(plain(cell))


def numeric(table: Table, name: str) -> Column:
    return Column(name, "number", percent=_has_percent(table[name]))


def categorical(table: Table, name: str, notation: Notation, literal: bool = False) -> Column:
    """Each category is shown in its commonest spelling."""
    counts, spellings = Counter(table[name]), dict[str, str]()
    for cell in sorted(notation.filled(counts, literal=literal), key=lambda cell: (-counts[cell], cell)):
        spellings.setdefault(category_key(cell), plain(cell))
    return Column(
        name, "category" if spellings else "constant", [spellings[key] for key in sorted(spellings)]
    )


def ordered(table: Table, name: str, notation: Notation, order: Sequence[str]) -> Column:
    order = [str(value).strip() for value in order]
    keys = set(map(category_key, order))
    require(len(keys) == len(order) > 1, f'the order for "{name}" must list two or more values, each once')
    for cell in notation.filled(table[name]):
        if category_key(cell) not in keys:
            message = f'"{name}" holds "{cell}", which its order leaves out; add it to --ordinal or --missing'
            raise table.error(table[name].index(cell), message)
    return Column(name, "ordinal", order)


def quantity_in(table: Table, name: str, notation: Notation) -> Literal["number", "date"] | None:
    """A few words among many numbers are slips, and reading the column as categories would hide them."""
    return _quantity(table, name, notation, notation.plain(table[name]))


def _quantity(
    table: Table, name: str, notation: Notation, values: Floats | None
) -> Literal["number", "date"] | None:
    """`values` are what `Notation.plain` made of the column."""
    if values is not None and not np.isnan(values).all():
        return "number"
    counts = Counter(table[name])
    cells = notation.filled(counts, numeric=True)
    kinds: tuple[Literal["number", "date"], ...] = ("number", "date")
    for kind in kinds:
        read = notation.reader(name, kind)
        if not any(map(read, cells[:_SAMPLE_CELLS])):
            continue
        if not (strays := [cell for cell in cells if read(cell) is None]):
            return kind
        good, rows = len(cells) - len(strays), sum(counts[cell] for cell in strays)
        if 2 * rows < sum(counts[cell] for cell in cells):
            if len(strays) <= max(3, good / 20) and (good > _FEW_VALUES or rows == 1):
                raise stray(table, name, strays[0], kind, f' or --categorical "{name}"')
            line = table.lines[table[name].index(strays[0])]
            notice(f'{table.source}:{line}: "{name}" is read as text, since "{strays[0]}" is not a {kind}')
    return None


def guessed(table: Table, name: str, notation: Notation, whole: Table) -> Column:
    cells, values = table[name], notation.plain(table[name])
    # Varied fractions can be nothing else, and are most of what large tables hold.
    if values is not None and not has_id_name(name) and len(np.unique(values[values % 1 > 0][:100])) > 2:
        return Column(name, "number")
    distinct = notation.filled(cells)
    if cells.count(cells[0]) == len(cells) or not distinct:
        return Column(name, "constant")
    if has_id_name(name):
        repeats = _contents(cells, distinct).like_labels
        return categorical(table, name, notation) if repeats else Column(name, "id-like")
    quantity = _quantity(table, name, notation, values)
    if quantity == "date":
        return Column(name, "date")
    is_code = all(map(str.isdecimal, distinct)) and any(map(_PADDED.fullmatch, distinct))
    if quantity == "number" and not is_code:
        if len(distinct) == 1:
            # Only whether it is there can tell rows apart.
            return categorical(table, name, notation)
        return Column(name, "id-like") if _counts_rows(whole[name]) else numeric(table, name)
    contents = _contents(cells, distinct)
    if contents.filled >= FEW_ROWS and not contents.like_labels:
        if contents.words >= PROSE_WORDS:
            return Column(name, "free text")
        if 10 * contents.distinct > 9 * contents.filled:
            return Column(name, "id-like")
    column = categorical(table, name, notation)
    return _on_a_scale(column) or column


def _contents(cells: list[str], distinct: list[str]) -> Contents:
    return Contents.of(list(filter(set(distinct).__contains__, cells)))


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _counts_rows(cells: list[str]) -> bool:
    """Whether the cells number the rows from 0 or 1, in any order."""
    if not plain(cells[0]).isdecimal():
        return False
    found = set(map(plain, cells))
    return len(cells) >= FEW_ROWS and any(
        len(found) == len(cells) and all(str(start + row) in found for row in range(len(cells)))
        for start in (0, 1)
    )


def _on_a_scale(column: Column) -> Column | None:
    for scale in _SCALES:
        steps = {word: step for step, words in enumerate(scale) for word in words}
        found = {steps.get(column_key(category), -1): category for category in column.categories}
        if -1 not in found and len(found) == len(column.categories) > 2:
            return Column(column.name, "ordinal", [found[step] for step in sorted(found)])
    return None


def _has_percent(cells: list[str]) -> bool:
    return "%" in "".join(cells)
