"""Tests for word vectors: analogy questions, or pairs of words with a score for how alike they are."""

import math
from collections import Counter
from dataclasses import dataclass

from textgraph.core.errors import require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers.rows import TITLE_ROWS, Rows, read_short_rows

_ANALOGY = -1


@dataclass(frozen=True)
class WordTest:
    """One of the two lists is empty."""

    analogies: list[list[str]]
    pairs: list[tuple[str, str, float]]


def read_word_test(path: PathLike) -> WordTest:
    """The kind is that of most rows. A line that starts with a colon names a section, and is passed over."""
    rows = read_short_rows(path)
    kinds = {row: _kind(rows, cells) for row, cells in enumerate(rows.cells) if not cells[0].startswith(":")}
    votes = Counter(filter(None, kinds.values()))
    require(votes, f"{path}: not a test of vectors; each line must have four words, or two words and a score")
    [(kind, _)] = votes.most_common(1)
    first = next(row for row in kinds if kinds[row] == kind)
    titles = [row for row in kinds if row < first] if first <= TITLE_ROWS else []
    if titles:
        notice(
            f"{path}: passed over {counted(len(titles), 'line')} above line {rows.lines[first]} as headings"
        )
    headings = [rows.cells[row] for row in titles]
    kept = [row for row in kinds if rows.cells[row] not in headings]
    for row in kept:
        if kinds[row] != kind:
            wanted = "four words" if kind == _ANALOGY else "two words and a score"
            raise rows.error(row, f"expected {wanted}, as on line {rows.lines[first]}")
    table = [rows.cells[row] for row in kept]
    if kind == _ANALOGY:
        return WordTest(table, [])
    if len(table[0]) > 3:
        notice(f"{path}: the scores are taken from column {kind + 1}, the first with numbers")
    return WordTest([], [(cells[0], cells[1], rows.number(cells[kind]) or 0.0) for cells in table])


def _kind(rows: Rows, cells: list[str]) -> int | None:
    """The column of a pair's score, or _ANALOGY, or None for a row that is neither."""
    if not all(cells[:2]):
        return None
    numbers = [(value := rows.number(cell)) is not None and math.isfinite(value) for cell in cells]
    # Nodes are often named by whole numbers.
    if len(cells) == 4 and (not any(numbers[2:]) or all(map(str.isdecimal, cells))):
        return _ANALOGY
    return numbers.index(True, 2) if any(numbers[2:]) else None
