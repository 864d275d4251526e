"""Files that hold a document a row: tables, JSON Lines and fastText's lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from textgraph.core.errors import InputError
from textgraph.core.progress import counted, listener, notice
from textgraph.readers.columns import Columns, choose_columns
from textgraph.readers.headers import (
    FEW_ROWS,
    LABEL_NAMES,
    TEXT_NAMES,
    Contents,
    split_header,
    usual_width,
)
from textgraph.readers.json_lines import is_record, json_rows
from textgraph.readers.label_cells import LabelCells
from textgraph.readers.layout import Document, Layout
from textgraph.readers.rows import SEPARATORS, Rows, Stretch, find_column
from textgraph.readers.tables import stream_table

JSON_SUFFIXES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv")

# The word comes before the look behind it, since a pattern that starts with a literal is found much sooner.
_FASTTEXT = re.compile(r"__label__(?<!\S__label__)(\S+)\s*")
_FASTTEXT_AS_CSV = re.compile(r"__label__(?<![^\s,;]__label__)([^\s,;]+)[\s,;]*")
_SAMPLE_LINES = 200


def records_in(
    path: str, first: Stretch, rest: Iterable[Stretch], suffix: str, layout: Layout, labelled: bool
) -> Iterator[Document] | None:
    """None, with `rest` untouched, for what may just as well be a single document."""
    if first.lines and first.lines[0].startswith("```") and (first.more or _unfenced(first) is not first):
        # Copied from a chat or a Markdown page, with the fence around it.
        first, rest = _unfenced(replace(first, lines=["\n", *first.lines[1:]])), map(_unfenced, rest)
    sample = list(islice(filter(None, map(str.strip, first.lines)), _SAMPLE_LINES))
    expected = labelled or layout.describes_table or suffix in JSON_SUFFIXES + TABLE_SUFFIXES
    if not sample and not first.more:
        return iter([]) if expected else None
    if not sample:
        raise InputError(f"{path}: its first {counted(len(first.lines), 'line')} are blank; remove them")
    stretches = chain([first], rest)
    if _is_fasttext(sample, expected):
        return _from_fasttext(path, stretches, _FASTTEXT_AS_CSV if suffix == ".csv" else _FASTTEXT)
    if suffix in JSON_SUFFIXES or (expected and suffix == ".json") or is_record(sample[0], expected):
        return _documents(path, json_rows(path, stretches, layout, labelled), layout, labelled)
    if expected or _is_surely_table(path, first):
        return from_table(path, stream_table(path, first, rest), layout, labelled)
    return None


def _unfenced(stretch: Stretch) -> Stretch:
    lines = stretch.lines
    last = next((number for number in reversed(range(len(lines))) if not lines[number].isspace()), None)
    if stretch.more or last is None or lines[last].rstrip() != "```":
        return stretch
    return replace(stretch, lines=lines[:last])


def _is_fasttext(sample: list[str], expected: bool) -> bool:
    if sample[0].startswith("__label__") and expected:
        return True
    # A table's header has no label, but rows below it that have are then still rows of that table.
    if find_column(re.split(r"[\t;,|]", sample[0]), TEXT_NAMES) is not None:
        return False
    if expected and any(line.startswith("__label__") for line in sample):
        return True
    return 2 * sum(bool(_FASTTEXT.search(line)) for line in sample) > len(sample)


def _from_fasttext(path: str, stretches: Iterable[Stretch], label: re.Pattern[str]) -> Iterator[Document]:
    notice(f"{path}: a document on each line, with fastText's __label__ before each label")
    for stretch in stretches:
        for number, line in enumerate(stretch.lines, stretch.start):
            if not line.isspace():
                pieces = label.split(line)
                yield Document(
                    f"{path}:{number}", "".join(pieces[::2]).strip(), list(dict.fromkeys(pieces[1::2]))
                )


def _is_surely_table(path: str, sample: Stretch) -> bool:
    """A header that names text and labels, or else even rows of a text and a label that keeps repeating."""
    try:
        with listener.set(lambda message: None):
            whole = next(stream_table(path, sample, []))
            if not whole.cells:
                return False
            row, rows = split_header(whole, Layout())
            header = [] if row is None else whole.cells[row]
            width = len(header) or usual_width(rows)
            # A letter that quotes a table has more than titles around it.
            even = sum(len(cells) == width or (bool(header) and len(cells) < width) for cells in rows.cells)
            if width < 2 or not rows.cells or even < 0.95 * len(rows.cells) or rows.lines[0] > FEW_ROWS:
                return False
            columns = choose_columns(rows, header, Layout(), labelled=False)
    except InputError:
        return False
    if find_column(header, TEXT_NAMES) is not None and find_column(header, [*LABEL_NAMES, "id"]) is not None:
        return row == 0 or all(len(cells) == width for cells in rows.cells)
    return (
        columns.label is not None
        and len(rows.cells) >= FEW_ROWS
        and (labels := Contents.of(rows.column(columns.label))).like_labels
        # A long file that is sorted by label shows only one.
        and (labels.distinct > 1 or sample.more)
        and Contents.of(rows.column(columns.texts[-1])).words >= 2
    )


def from_table(path: str, stretches: Iterable[Rows], layout: Layout, labelled: bool) -> Iterator[Document]:
    """The header and the columns are told from the first rows."""
    return _documents(path, _table_rows(path, iter(stretches), layout, labelled), layout, labelled)


def _table_rows(
    path: str, stretches: Iterator[Rows], layout: Layout, labelled: bool
) -> Iterator[tuple[Rows, Columns]]:
    if (whole := next((rows for rows in stretches if rows.cells), None)) is None:
        return
    row, first = split_header(whole, layout)
    header = [] if row is None else whole.cells[row]
    columns, width = None, len(header) or usual_width(first)
    for below in chain([first], (later.without(header) for later in stretches)):
        if not (rows := below).cells:
            continue
        if len(header) == 1:
            # With one column there is nothing to separate, so nobody quotes its commas.
            rows = replace(rows, cells=[[f"{rows.separator} ".join(cells)] for cells in rows.cells])
        chosen = columns or choose_columns(rows, header, layout, labelled)
        _require_width(rows, width)
        if columns is None:
            if row is not None:
                found = f"a header on line {whole.lines[row]}"
            else:
                titles = rows.lines[0] > whole.lines[0]
                found = "no header" + f", and titles above line {rows.lines[0]}" * titles
            notice(f"{path}: {found}; {chosen.described(header)}")
        columns = chosen
        yield rows, columns


def _require_width(rows: Rows, width: int) -> None:
    for number, cells in enumerate(rows.cells):
        if len(cells) > width:
            raise rows.error(
                number,
                f"{len(cells)} cells, but {counted(width, 'column')}; quote text that holds "
                f"{SEPARATORS[rows.separator]}, and give every column a name",
            )


def _documents(
    path: str, stretches: Iterable[tuple[Rows, Columns]], layout: Layout, labelled: bool
) -> Iterator[Document]:
    label_cells = LabelCells(path, layout.label_separator)
    blank = first_blank = 0
    for rows, columns in stretches:
        texts = [
            "\n".join(filter(None, parts)) for parts in zip(*map(rows.column, columns.texts), strict=True)
        ]
        if "" in texts:
            blank, first_blank = blank + texts.count(""), first_blank or rows.lines[texts.index("")]
        ids = [""] * len(texts) if columns.id is None else rows.column(columns.id)
        names = [name or f"{path}:{line}" for name, line in zip(ids, rows.lines, strict=True)]
        labels = [[] for _ in texts] if columns.label is None else label_cells.read(rows, columns.label)
        yield from map(Document, names, texts, labels, strict=True)
    if blank:
        notice(f"{path}: no text in {counted(blank, 'row')}, such as line {first_blank}")
    label_cells.finish(strict=labelled)
