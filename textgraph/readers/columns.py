"""Which columns of a table hold the text, the labels and the ids: as told, by name, or by what is in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from textgraph.core.errors import InputError
from textgraph.core.files import PathLike
from textgraph.readers.headers import (
    FEW_ROWS,
    LABEL_NAMES,
    OTHER_LABEL_NAMES,
    OTHER_TEXT_NAMES,
    PROSE_WORDS,
    TEXT_NAMES,
    TITLE_NAMES,
    Contents,
    contents_of,
)
from textgraph.readers.layout import Layout
from textgraph.readers.rows import Rows, column_key, find_column

_SHOWN_CHARACTERS = 30


@dataclass(frozen=True)
class Columns:
    texts: list[int]
    label: int | None
    id: int | None

    def described(self, header: list[str]) -> str:
        roles: dict[str, Sequence[int | None]] = {
            "text": self.texts,
            "labels": [self.label],
            "ids": [self.id],
        }
        return ", ".join(
            f"{role} in " + " and ".join(_called(header, column) for column in columns if column is not None)
            for role, columns in roles.items()
            if columns != [None]
        )


def _called(header: list[str], column: int) -> str:
    return f'"{header[column]}"' if any(header[column : column + 1]) else f"column {column + 1}"


def choose_columns(rows: Rows, header: list[str], layout: Layout, labelled: bool) -> Columns:
    """Unless the table must be `labelled`, a label column that is missing or in doubt is no fault."""
    table = _Table(rows.path, header, rows.cells[0], contents_of(rows, len(header)))
    if len(table.contents) == 1 and not labelled:
        return Columns([0], None, None)
    name = find_column(header, ["id"])
    texts = [] if layout.text_column is None else table.given_texts(str(layout.text_column))
    if layout.label_column is None:
        labels = table.named_labels(texts)
    elif (given := table.given(str(layout.label_column))) is not None and given not in texts:
        labels = [given]
    elif labelled:
        fault = "is also given as text" if given in texts else "is not there"
        raise table.error(f'the label column "{layout.label_column}" {fault}', "--label-column")
    else:
        labels = table.named_labels(texts)
    texts = texts or table.named_texts(labels)
    found_texts = texts or table.longest(labels if name is None else [*labels, name])
    labels = labels or table.likely_labels([*found_texts, name])
    if not texts and not header:
        found_texts = sorted([*found_texts, *table.more_prose([*found_texts, *labels], bool(labels))])
    if labelled and len(labels) != 1:
        doubt = " or ".join(_called(header, column) for column in labels)
        raise table.error(
            f"the labels could be in {doubt}" if labels else "no column seems to hold labels",
            "--label-column",
        )
    return Columns(found_texts, labels[0] if len(labels) == 1 else None, name)


@dataclass(frozen=True)
class _Table:
    path: PathLike
    header: list[str]
    first: list[str]
    contents: list[Contents]

    def error(self, fault: str, option: str) -> InputError:
        shown = ", ".join(
            f'{number} "{cell[:_SHOWN_CHARACTERS]}{"…" * (len(cell) > _SHOWN_CHARACTERS)}"'
            for number, cell in enumerate((" ".join(cell.split()) for cell in self.header or self.first), 1)
        )
        seen = "the columns are" if self.header else "there is no header, and the first row is"
        return InputError(f"{self.path}: {fault}; {seen} {shown}; give {option} a name or a number")

    def given(self, column: str) -> int | None:
        column = column.strip()
        if column.isdecimal() and 0 < int(column) <= len(self.contents):
            return int(column) - 1
        if column in self.header:
            return self.header.index(column)
        return find_column(self.header, [key]) if (key := column_key(column)) else None

    def given_texts(self, columns: str) -> list[int]:
        found = []
        for column in [columns] if columns in self.header else columns.split(","):
            if (index := self.given(column)) is None:
                raise self.error(f'the text column "{column.strip()}" is not there', "--text-column")
            found.append(index)
        return found

    def named(self, names: tuple[str, ...], taken: list[int]) -> list[int]:
        return [i for i, name in enumerate(self.header) if column_key(name) in names and i not in taken]

    def named_labels(self, taken: list[int]) -> list[int]:
        for names in ("label", "labels"), LABEL_NAMES, OTHER_LABEL_NAMES:
            if found := self.named(names, taken):
                return found
        # As in "Class Index" or "topic_name".
        return [
            index
            for index, name in enumerate(self.header)
            if index not in taken
            and not set(re.split(r"[\W_]+", name.casefold())).isdisjoint(LABEL_NAMES)
            and self.contents[index].words < PROSE_WORDS
        ]

    def named_texts(self, labels: list[int]) -> list[int]:
        # With no other label, a "subject" that keeps repeating is the label.
        titles = [i for i in self.named(TITLE_NAMES, labels) if labels or not self.contents[i].like_labels]
        for names in ("text",), TEXT_NAMES, OTHER_TEXT_NAMES:
            if found := self.named(names, labels):
                return titles + self._only(found)
        others = self._prose([*labels, *titles]) if self.header else []
        return titles + self._only(others) if others else titles

    def _only(self, texts: list[int]) -> list[int]:
        if len(texts) > 1:
            doubt = " or ".join(_called(self.header, column) for column in texts)
            raise self.error(f"the text could be in {doubt}", "--text-column")
        return texts

    def _prose(self, taken: list[int], words: int = PROSE_WORDS) -> list[int]:
        return [
            index
            for index, column in enumerate(self.contents)
            if index not in taken and column.words >= words and not column.like_labels
        ]

    def longest(self, taken: list[int]) -> list[int]:
        worded = [index for index, column in enumerate(self.contents) if index not in taken and column.words]
        if not worded:
            raise self.error("no column seems to hold text", "--text-column")
        varied = [i for i in worded if self.contents[i].words > 2 or not self.contents[i].like_labels]
        return [max(self._prose(taken) or varied or worded, key=lambda index: self.contents[index].length)]

    def more_prose(self, taken: list[int], has_label: bool) -> list[int]:
        """Once the label is known, even a short phrase can only be a title."""
        return self._prose(taken, 2 if has_label else PROSE_WORDS)

    def likely_labels(self, taken: list[int | None]) -> list[int]:
        rest = {i: column for i, column in enumerate(self.contents) if i not in taken and column.filled}
        found = [index for index, column in rest.items() if column.like_labels]
        if found or self.header:
            return found
        short = [
            index
            for index, column in rest.items()
            if column.words < PROSE_WORDS
            and (column.filled < FEW_ROWS or column.distinct < 0.9 * column.filled)
        ]
        return [index for index in short if rest[index].words < 2] or short
