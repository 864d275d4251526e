"""JSON Lines as the rows of a table, whose columns are the keys."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from textgraph.core.errors import InputError
from textgraph.core.progress import notice
from textgraph.readers.columns import Columns, choose_columns
from textgraph.readers.headers import KNOWN_NAMES, LABEL_NAMES, TEXT_NAMES
from textgraph.readers.layout import Layout
from textgraph.readers.rows import Rows, Stretch, column_key, find_column

# Objects, by the number of their line.
type _Records = dict[int, dict[str, object]]

_parse = json.JSONDecoder(parse_constant=lambda missing: None, strict=False).decode


def is_record(line: str, expected: bool) -> bool:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        return False
    return isinstance(record, dict) and (expected or find_column(list(record), TEXT_NAMES) is not None)


def json_rows(
    path: str, stretches: Iterable[Stretch], layout: Layout, labelled: bool
) -> Iterator[tuple[Rows, Columns]]:
    """The keys are chosen from the first objects, and again when one comes whose name could matter."""
    sample: _Records = {}
    keys: _Keys | None = None
    for stretch in stretches:
        numbered = enumerate(stretch.lines, stretch.start)
        records = {number: _record(path, number, line) for number, line in numbered if not line.isspace()}
        if not records:
            continue
        if keys is None:
            sample, keys = records, _Keys.chosen(path, records, layout, labelled)
            notice(f"{path}: JSON Lines; {keys.columns.described(keys.header)}")
        while late := keys.first_unknown(records):
            line, key = late
            sample = sample | {line: records[line]}
            earlier, keys = keys, _Keys.chosen(path, sample, layout, labelled)
            if any(keys.role(known) != earlier.role(known) for known in earlier.places):
                raise InputError(
                    f'{path}:{line}: the key "{key}" is new here, and would change how the lines above are '
                    "read; give --text-column and --label-column"
                )
            if keys.role(key):
                notice(f'{path}:{line}: "{key}" is read as {keys.role(key)} too')
        yield keys.rows(path, records), keys.columns


def _record(path: str, number: int, line: str) -> dict[str, object]:
    try:
        record = _parse(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}:{number}: not valid JSON; each line must be one object") from error
    if not isinstance(record, dict):
        raise InputError(f"{path}:{number}: each line must be a JSON object")
    return record


@dataclass(frozen=True)
class _Keys:
    """`places` has the column of each key that has been seen."""

    places: dict[str, int]
    header: list[str]
    columns: Columns

    @classmethod
    def chosen(cls, path: str, records: _Records, layout: Layout, labelled: bool) -> _Keys:
        places, header = _places(list(dict.fromkeys(map(tuple, records.values()))))
        rows = _rows(path, records, places, len(header))
        return cls(places, header, choose_columns(rows, header, layout, labelled))

    def role(self, key: str) -> str:
        if (place := self.places[key]) in self.columns.texts:
            return "text"
        return "labels" if place == self.columns.label else "ids" if place == self.columns.id else ""

    def first_unknown(self, records: _Records) -> tuple[int, str] | None:
        """A line with a new key that has a column's usual name, or is another spelling of a key in use."""
        names = KNOWN_NAMES | {column_key(key) for key in self.places if self.role(key)}
        new = {
            key
            for key in set[str]().union(*records.values()) - self.places.keys()
            if column_key(key) in names
        }
        if not new:
            return None
        return next((line, key) for line, record in records.items() for key in record if key in new)

    def rows(self, path: str, records: _Records) -> Rows:
        """With only the chosen columns filled."""
        for key in (key for key in self.places if self.role(key) == "text"):
            for number, record in records.items():
                if isinstance(record.get(key), list | dict):
                    raise InputError(f"{path}:{number}: the text must be a string")
        used = {key: place for key, place in self.places.items() if self.role(key)}
        return _rows(path, records, used, max(used.values()) + 1)


def _rows(path: str, records: _Records, places: dict[str, int], width: int) -> Rows:
    table = [[""] * width for _ in records]
    for (number, record), cells in zip(records.items(), table, strict=True):
        for key, value in record.items():
            if value is None or (place := places.get(key)) is None:
                continue
            if cells[place]:
                raise InputError(
                    f'{path}:{number}: "{key}" stands beside a key that meant the same in the lines above; '
                    "use one name throughout"
                )
            cells[place] = json.dumps(value) if isinstance(value, list | dict) else str(value)
    return Rows(path, "\t", table, list(records))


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
