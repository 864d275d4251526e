"""Rows of cells held as bytes and offsets, so that millions of them need no Python object each."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from textgraph.core.arrays import Flags, Integers
from textgraph.core.errors import InputError
from textgraph.core.files import PathLike
from textgraph.core.interning import Interner
from textgraph.readers.cell_kernel import BETWEEN, Bytes, find_name, join_cells, make_keys, match_long_cells
from textgraph.readers.rows import TITLE_ROWS, Rows

_SAMPLE_ROWS = 2000
_BATCH_ROWS = 1 << 17
_BETWEEN = bytes([BETWEEN]).decode(errors="surrogateescape")


@dataclass(frozen=True)
class PackedRows:
    """Row `i` starts on line `lines[i]`, and has the `widths[i]` cells from number `firsts[i]` on.

    Cell `c` is `text[bounds[c]:bounds[c + 1]]`, in UTF-8. Cell 0 is blank and belongs to no row.
    As in `Rows`, empty rows, and empty cells at the end of a row, are gone.
    """

    path: PathLike
    separator: str
    text: Bytes
    bounds: Integers
    firsts: Integers
    widths: Integers
    lines: Integers

    @classmethod
    def of(cls, rows: Rows) -> PackedRows:
        cells = [cell.encode(errors="replace") for row in rows.cells for cell in row]
        text, bounds = np.frombuffer(bytearray().join(cells), np.uint8), np.cumsum([0, 0, *map(len, cells)])
        widths = np.array([len(row) for row in rows.cells], np.int64)
        firsts = np.cumsum(widths) - widths + 1
        return cls(rows.path, rows.separator, text, bounds, firsts, widths, np.array(rows.lines))

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: slice | Integers | Flags) -> PackedRows:
        return replace(self, firsts=self.firsts[rows], widths=self.widths[rows], lines=self.lines[rows])

    def row(self, row: int) -> list[str]:
        bounds = self.bounds[self.firsts[row] :][: self.widths[row] + 1].tolist()
        return [self.text[start:end].tobytes().decode() for start, end in itertools.pairwise(bounds)]

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}:{self.lines[row]}: {message}")

    def unpacked(self) -> Rows:
        """Equal cells share one string."""
        names, numbers = self._numbered(PackedRows._all_cells)
        cells = np.array(names, object)[numbers].tolist()
        spans = itertools.pairwise([0, *np.cumsum(self.widths).tolist()])
        return Rows(
            self.path, self.separator, [cells[start:end] for start, end in spans], self.lines.tolist()
        )

    def sample(self) -> Rows:
        """To make guesses on. The rows at the top keep their numbers."""
        return self[sample_of(len(self))].unpacked()

    def batches(self) -> Iterator[PackedRows]:
        return (self[start : start + _BATCH_ROWS] for start in range(0, len(self), _BATCH_ROWS))

    def numbered(self, *columns: int) -> tuple[list[str], Integers]:
        """The distinct cells of these columns in order of appearance, and each row's numbers for its own."""
        names, numbers = self._numbered(lambda rows: np.column_stack([*map(rows._column, columns)]).ravel())
        return names, numbers.reshape(-1, len(columns))

    def holds(self, name: str, column: int | None = None) -> Flags:
        """Which rows have this cell: in this column, or else in any."""
        found, wanted = np.zeros(len(self), np.bool_), np.frombuffer(name.encode(), np.uint8)
        cells = (self.firsts, self.widths)
        if column is not None:
            cells = self._column(column), np.ones_like(self.widths)
        find_name.sized(len(self))(self.text, self.bounds, *cells, wanted, found)
        return found

    def starts_with(self, mark: str) -> Flags:
        """Which rows start with this ASCII character."""
        starts = self.bounds[self.firsts]
        marked: Flags = (self.text[starts] == ord(mark)) & (self.bounds[1:][self.firsts] > starts)
        return marked

    def below_header(self, row: int) -> PackedRows:
        """Also without the header's repeats, which joining several files leaves."""
        header, below = self.row(row), self[row + 1 :]
        repeats = np.flatnonzero(below.holds(header[0], 0) & (below.widths == len(header)))
        for column, name in enumerate(header):
            repeats = repeats[below[repeats].holds(name, column)]
        if not len(repeats):
            return below
        kept = np.ones(len(below), np.bool_)
        kept[repeats] = False
        return below[kept]

    def _column(self, column: int) -> Integers:
        return np.where(column < self.widths, self.firsts + column, 0)

    def _all_cells(self) -> Integers:
        before = np.cumsum(self.widths) - self.widths
        cells: Integers = np.repeat(self.firsts - before, self.widths) + np.arange(self.widths.sum())
        return cells.astype(self.firsts.dtype)

    def _numbered(self, cells_of: Callable[[PackedRows], Integers]) -> tuple[list[str], Integers]:
        # Should two names share a key, another seed parts them.
        return next(filter(None, (self._numbered_by(cells_of, seed) for seed in itertools.count())))

    def _numbered_by(
        self, cells_of: Callable[[PackedRows], Integers], seed: int
    ) -> tuple[list[str], Integers] | None:
        batches = list(self.batches()) or [self]
        edges = np.cumsum([0, *(len(cells_of(batch)) for batch in batches)])
        numbers, interner, news = np.empty(edges[-1], np.int32), Interner(), []
        parts = np.split(numbers, edges[1:-1])
        for batch, part in zip(batches, parts, strict=True):
            cells, keys = cells_of(batch), np.empty(len(part), np.uint64)
            make_keys.sized(4 * len(cells))(self.text, self.bounds, cells, seed, keys)
            part[:], new = interner.add(keys)
            news.append(cells[new])
        distinct = np.concatenate(news)
        lengths = self.bounds[distinct + 1] - self.bounds[distinct]
        starts = np.concatenate([[0], np.cumsum(lengths + 1)])
        joined = np.empty(starts[-1], np.uint8)
        join_cells.sized(len(joined))(self.text, self.bounds, distinct, joined)
        for batch, part in zip(batches, parts, strict=True):
            match = match_long_cells.sized(len(part))
            if not match(self.text, self.bounds, cells_of(batch), part, joined, starts):
                return None
        return str(joined.data, errors="surrogateescape").split(_BETWEEN)[:-1], numbers


def sample_of(count: int) -> Integers:
    """The top rows, and more from all over: in a sorted file, one kind of row can fill any one stretch."""
    spread = np.linspace(0, count - 1, min(count, _SAMPLE_ROWS)).round().astype(np.int64)
    return np.union1d(np.arange(min(count, 2 * TITLE_ROWS)), spread)
