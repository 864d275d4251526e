"""What a table's columns are called and what they hold, and from that, where its header is."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from textgraph.readers.layout import Layout
from textgraph.readers.rows import TITLE_ROWS, Rows, column_key

LABEL_NAMES = ("label", "labels", "class", "category", "topic", "tags")
OTHER_LABEL_NAMES = ("classes", "categories", "topics", "tag", "target", "sentiment", "intent")
TEXT_NAMES = ("text", "texts", "content", "body", "document", "message")
OTHER_TEXT_NAMES = ("description", "abstract", "summary", "article", "review", "comment", "sentence", "tweet")
TITLE_NAMES = ("title", "subject", "headline")
KNOWN_NAMES = {*LABEL_NAMES, *OTHER_LABEL_NAMES, *TEXT_NAMES, *OTHER_TEXT_NAMES, *TITLE_NAMES, "id"}

# In fewer rows than this, labels need not repeat.
FEW_ROWS = 10
PROSE_WORDS = 4
_LONGEST_NAME = 60
_SAMPLE_ROWS = 200
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W\d_][^\s\u2e80-\u9fff]*")


@dataclass(frozen=True)
class Contents:
    """What the cells of a column that are not blank are like. `length` and `words` are means."""

    filled: int
    distinct: int
    length: float
    words: float

    @classmethod
    def of(cls, column: list[str]) -> Contents:
        cells = list(filter(None, column))
        sample = cells[:: len(cells) // _SAMPLE_ROWS + 1] or [""]
        return cls(len(cells), len(set(cells)), fmean(map(len, sample)), fmean(map(_words, sample)))

    @property
    def like_labels(self) -> bool:
        return 0 < 2 * self.distinct <= self.filled and self.length <= _LONGEST_NAME


def contents_of(rows: Rows, width: int = 0) -> list[Contents]:
    return [Contents.of(rows.column(index)) for index in range(max(width, usual_width(rows)))]


def usual_width(rows: Rows) -> int:
    """Not counting rows of one cell, which may be titles, or texts whose label is blank."""
    widths = Counter(len(cells) for cells in rows.cells if len(cells) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=1)


def _words(cell: str) -> int:
    return len(_WORD.findall(cell, 0, 200))


def split_header(rows: Rows, layout: Layout) -> tuple[int | None, Rows]:
    """Which row is the header, if any is, and the rows of data."""
    top = _count_titles(rows)
    if layout.header is False:
        return None, rows.after(top)
    row = _named_header(rows, layout)
    if row is None and (layout.header or _unlike_the_rest(rows.after(top))):
        row = top
    return (None, rows.after(top)) if row is None else (row, rows.below_header(row))


def _named_header(rows: Rows, layout: Layout) -> int | None:
    given = f"{layout.label_column or ''},{layout.text_column or ''}".split(",")
    names = KNOWN_NAMES | {column_key(name) for name in given if name and not name.strip().isdecimal()}
    head = rows.cells[:TITLE_ROWS]
    found = [{column_key(cell) for cell in cells if len(cell) <= _LONGEST_NAME} & names for cells in head]
    sizes = [sum(map(bool, cells)) for cells in head]
    for row in sorted(range(len(head)), key=lambda row: (-min(len(found[row]), 2), -sizes[row])):
        if len(found[row]) > 1 and not _recurs(rows, row, found[row]):
            return row
        # One name could be chance: a class called "review", or a title called "Content".
        if (
            len(found[row]) == 1
            and (found[row] == {"text"} or all(size < sizes[row] for size in sizes[:row]))
            and all(_words(cell) <= PROSE_WORDS for cell in head[row])
            and not _recurs(rows, row, found[row])
            and (sizes[row] > 1 or max(sizes) == 1 or not Contents.of(rows.column(0)[row + 1 :]).like_labels)
        ):
            return row
    return None


def _recurs(rows: Rows, row: int, names: set[str]) -> bool:
    """Whether each of the row's names is also a value in its column, and so is probably a class."""
    header, below = rows.cells[row], rows.below_header(row)
    return all(cell in below.column(index) for index, cell in enumerate(header) if column_key(cell) in names)


def _unlike_the_rest(rows: Rows) -> bool:
    """Whether the first row is short names, one of them above numbers, prose or labels other than itself."""
    first, below = rows.cells[0], rows.below_header(0)
    if len(first) < 2 or not below.cells or any(_words(cell) >= PROSE_WORDS for cell in first):
        return False
    odd, columns = False, [below.column(index) for index in range(len(first))]
    for cell, column in zip(first, columns, strict=True):
        if cell and cell in column:
            return False
        values = Counter(filter(None, column))
        numeric = values and not cell.isdecimal() and all(map(str.isdecimal, values))
        # Where many classes have one row each, another such row is no surprise.
        settled = Contents.of(column).like_labels and 10 * list(values.values()).count(1) <= values.total()
        prose = len(values) > 1 and _words(cell) == 1 and all(_words(text) >= PROSE_WORDS for text in values)
        odd |= bool(cell and (numeric or settled or (prose and all(map(_words, first)))))
    return odd


def _count_titles(rows: Rows) -> int:
    """Rows of one cell above wider ones, unless they could be texts whose label is blank."""
    head = rows.cells[:TITLE_ROWS]
    top = next((row for row, cells in enumerate(head) if sum(map(bool, cells)) > 1), 0)
    if not top:
        return 0
    below = rows.after(top)
    lengths = [contents.length for contents in contents_of(below)]
    for row, cells in enumerate(head[:top]):
        place = len(cells) - 1
        if place < len(lengths) and (lengths[place] == max(lengths) or cells[place] in below.column(place)):
            # Titles end where a header follows them, whatever its first column holds.
            return top if _unlike_the_rest(below) else row
    return top
