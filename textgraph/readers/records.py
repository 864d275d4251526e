"""Files that hold a document a row: tables, JSON Lines and fastText's lines."""

import json
import re
from dataclasses import replace
from itertools import islice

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
from textgraph.readers.label_cells import labels_in
from textgraph.readers.layout import Document, Layout
from textgraph.readers.rows import SEPARATORS, Rows, column_key, find_column, lines_of
from textgraph.readers.tables import split_table

JSON_SUFFIXES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv")

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s*")
_FASTTEXT_AS_CSV = re.compile(r"(?<![^\s,;])__label__([^\s,;]+)[\s,;]*")
_SAMPLE_LINES = 200


def records_in(path: str, text: str, suffix: str, layout: Layout, labelled: bool) -> list[Document] | None:
    """None for what may just as well be a single document."""
    lines = lines_of(text)
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        # Copied from a chat or a Markdown page, with the fence around it.
        lines = ["\n", *lines_of(text.rstrip())[1:-1]]
    sample = list(islice(filter(None, map(str.strip, lines)), _SAMPLE_LINES))
    expected = labelled or layout.describes_table or suffix in JSON_SUFFIXES + TABLE_SUFFIXES
    if not sample:
        return [] if expected else None
    if _is_fasttext(sample, expected):
        return _from_fasttext(path, lines, _FASTTEXT_AS_CSV if suffix == ".csv" else _FASTTEXT)
    if suffix in JSON_SUFFIXES or (expected and suffix == ".json") or _is_json(sample[0], expected):
        return _from_json(path, lines, layout, labelled)
    if expected or _is_surely_table(path, lines):
        return from_table(split_table(path, lines), layout, labelled)
    return None


def _is_fasttext(sample: list[str], expected: bool) -> bool:
    if sample[0].startswith("__label__") and expected:
        return True
    # A table's header has no label, but rows below it that have are then still rows of that table.
    if find_column(re.split(r"[\t;,|]", sample[0]), TEXT_NAMES) is not None:
        return False
    if expected and any(line.startswith("__label__") for line in sample):
        return True
    return 2 * sum(bool(_FASTTEXT.search(line)) for line in sample) > len(sample)


def _from_fasttext(path: str, lines: list[str], label: re.Pattern[str]) -> list[Document]:
    notice(f"{path}: a document on each line, with fastText's __label__ before each label")
    return [
        Document(f"{path}:{number}", label.sub("", line).strip(), list(dict.fromkeys(label.findall(line))))
        for number, line in enumerate(lines, 1)
        if not line.isspace()
    ]


def _is_json(line: str, expected: bool) -> bool:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        return False
    return isinstance(record, dict) and (expected or find_column(list(record), TEXT_NAMES) is not None)


def _from_json(path: str, lines: list[str], layout: Layout, labelled: bool) -> list[Document]:
    records = {number: _record(path, number, line) for number, line in enumerate(lines, 1) if line.strip()}
    places, header = _places(list(dict.fromkeys(map(tuple, records.values()))))
    table = [[""] * len(header) for _ in records]
    for cells, record in zip(table, records.values(), strict=True):
        for key, value in record.items():
            if value is not None:
                cells[places[key]] = json.dumps(value) if isinstance(value, list | dict) else str(value)
    rows = Rows(path, "\t", table, list(records))
    columns = choose_columns(rows, header, layout, labelled)
    for number, record in records.items():
        if any(isinstance(record[key], list | dict) for key in record if places[key] in columns.texts):
            raise InputError(f"{path}:{number}: the text must be a string")
    notice(f"{path}: JSON Lines; {columns.described(header)}")
    return _documents(rows, columns, layout)


def _record(path: str, number: int, line: str) -> dict[str, object]:
    try:
        record = json.loads(line, parse_constant=lambda missing: None, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}:{number}: not valid JSON; each line must be one object") from error
    if not isinstance(record, dict):
        raise InputError(f"{path}:{number}: each line must be a JSON object")
    return record


def _places(shapes: list[tuple[str, ...]]) -> tuple[dict[str, int], list[str]]:
    """Each key's column, and the header. Keys of the same meaning share a column if no record has both."""
    meanings = dict.fromkeys(LABEL_NAMES, "label") | dict.fromkeys(TEXT_NAMES, "text")
    roles = {key: meanings.get(column_key(key), column_key(key)) for shape in shapes for key in shape}
    clashes = set()
    for shape in shapes:
        seen: dict[str, str] = {}
        clashes |= {roles[key] for key in shape if seen.setdefault(roles[key], key) != key}
    firsts: dict[str, str] = {}
    names = {key: key if role in clashes else firsts.setdefault(role, key) for key, role in roles.items()}
    columns = {name: place for place, name in enumerate(dict.fromkeys(names.values()))}
    return {key: columns[name] for key, name in names.items()}, list(columns)


def _is_surely_table(path: str, lines: list[str]) -> bool:
    """A header that names text and labels, or else even rows of a text and a label that keeps repeating."""
    try:
        with listener.set(lambda message: None):
            whole = split_table(path, lines)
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
        and labels.distinct > 1
        and Contents.of(rows.column(columns.texts[-1])).words >= 2
    )


def from_table(whole: Rows, layout: Layout, labelled: bool) -> list[Document]:
    row, rows = split_header(whole, layout)
    header = [] if row is None else whole.cells[row]
    if not rows.cells:
        return []
    if len(header) == 1:
        # With one column there is nothing to separate, so nobody quotes its commas.
        rows = replace(rows, cells=[[f"{rows.separator} ".join(cells)] for cells in rows.cells])
    columns = choose_columns(rows, header, layout, labelled)
    width = len(header) or usual_width(rows)
    for number, cells in enumerate(rows.cells):
        if len(cells) > width:
            raise rows.error(
                number,
                f"{len(cells)} cells, but {counted(width, 'column')}; quote text that holds "
                f"{SEPARATORS[rows.separator]}, and give every column a name",
            )
    if row is not None:
        found = f"a header on line {whole.lines[row]}"
    else:
        found = "no header" + (f", and titles above line {rows.lines[0]}" * (rows.lines[0] > whole.lines[0]))
    notice(f"{rows.path}: {found}; {columns.described(header)}")
    return _documents(rows, columns, layout)


def _documents(rows: Rows, columns: Columns, layout: Layout) -> list[Document]:
    texts = ["\n".join(filter(None, parts)) for parts in zip(*map(rows.column, columns.texts), strict=True)]
    if blank := texts.count(""):
        notice(f"{rows.path}: no text in {counted(blank, 'row')}, such as line {rows.lines[texts.index('')]}")
    ids = [""] * len(texts) if columns.id is None else rows.column(columns.id)
    labels = (
        [[] for _ in texts]
        if columns.label is None
        else labels_in(rows, columns.label, layout.label_separator)
    )
    return [
        Document(name or f"{rows.path}:{line}", text, names)
        for name, line, text, names in zip(ids, rows.lines, texts, labels, strict=True)
    ]
