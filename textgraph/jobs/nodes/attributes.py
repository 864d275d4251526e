"""Nodes' attributes as columns of numbers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Sparse, offsets_of
from textgraph.core.errors import InputError, require
from textgraph.core.labels import identity
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.readers.cells import number_in

type Record = Mapping[str, str | float | None]
# By row, without the gaps.
type _Column = dict[int, str | float]

_MOST_DEVIATIONS = 5.0
_LEAST_TO_SUSPECT = 20


@dataclass(frozen=True, eq=False)
class Attributes(Stored):
    """A column for each of the `numbers`, then one for each of the `values`, which two nodes or more share.

    `values[i]` belongs to the attribute `owners[i]`. Numbers are damped by arcsinh(x / `scales`), which tames
    long tails, and then standardised. Those that are only 0 or 1 stay as they are.
    """

    numbers: list[str]
    owners: list[str]
    values: list[str]
    scales: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, records: Sequence[Record], labels: Mapping[int, list[str]]) -> Attributes:
        """The `labels`, by row, serve only to keep their own column out, whatever its name."""
        columns, described = _columns(records), sum(map(bool, records))
        copies = [name for name, own in columns.items() if _holds_labels(name, own, labels, len(columns))]
        spreads, shared, idle = {}, [], []
        for name, own in columns.items():
            if name in copies:
                continue
            distinct = set(own.values())
            # With gaps, even a lone value tells those that have it from the others.
            varies = len(distinct) > 1 or len(own) < described
            if all(issubclass(kind, Real | np.bool_) for kind in set(map(type, distinct))):
                if varies := len(distinct) > 1 or (varies and distinct == {1}):
                    spreads[name] = _spread(np.array(list(own.values()), float))
            elif varies:
                counts = Counter(map(str, own.values()))
                shared += [(name, value) for value, count in counts.items() if count > 1]
                varies = max(counts.values()) > 1
            if not varies:
                idle.append(name)
        if copies:
            notice(f"left out {_listed(copies)}, with the same values as the labels")
        if idle:
            notice(f"left out {_listed(idle)}, with values that never vary or never repeat")
        require(spreads or shared, "no attribute is left to learn from; give others, or none")
        owners, values = [name for name, _ in shared], [value for _, value in shared]
        return cls(list(spreads), owners, values, *np.reshape(list(spreads.values()), (-1, 3)).T.copy())

    def names(self) -> list[str]:
        return [*self.numbers, *map("{} = {}".format, self.owners, self.values, strict=True)]

    def transform(self, records: Sequence[Record]) -> Sparse:
        """A missing number counts as the mean, and a missing or new value as none."""
        columns = _columns(records)
        if records and (absent := [n for n in dict.fromkeys(self.numbers + self.owners) if n not in columns]):
            notice(f"no value is given for {_listed(absent)}")
        rows, data = [], []
        for place, name in enumerate(self.numbers):
            own = columns.get(name, {})
            damped = _damped(_numbers(name, own.values()), self.scales[place])
            scores = (damped - self.means[place]) / self.deviations[place]
            rows.append(np.fromiter(own, np.int32)[scores != 0])
            data.append(scores[scores != 0].clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))
        holders = defaultdict[tuple[str, str | float], list[int]](list)
        for name in set(self.owners):
            for row, value in columns.get(name, {}).items():
                holders[name, value if isinstance(value, Real) else str(value)].append(row)
        for name, value in zip(self.owners, self.values, strict=True):
            # Among a few new nodes, codes such as "12" and "12B" may all look like numbers, and be read so.
            as_number = [] if (number := number_in(value)) is None else holders[name, number]
            rows.append(np.array(holders[name, value] + as_number, np.int32))
            data.append(np.ones(len(rows[-1])))
        arrays = np.concatenate(data), np.concatenate(rows), offsets_of(list(map(len, rows))).astype(np.int32)
        return sparse.csr_array(sparse.csc_array(arrays, (len(records), len(rows)), np.float32))


def _columns(records: Sequence[Record]) -> dict[str, _Column]:
    columns = defaultdict[str, _Column](dict)
    for row, record in enumerate(records):
        for name, value in record.items():
            if value is not None and (not isinstance(value, float | np.floating) or math.isfinite(value)):
                columns[name][row] = value
    return {str(name): own for name, own in columns.items()}


def _numbers(name: str, values: Iterable[str | float]) -> Floats:
    """One word among new nodes' numbers makes a reader give them all as text."""
    numbers = []
    for value in values:
        if (number := number_in(value) if isinstance(value, str) else value) is None or number != number:
            raise InputError(f'the attribute "{name}" holds numbers, but "{value}" is not one')
        numbers.append(number)
    return np.array(numbers, float)


def _damped(values: Floats, scale: float) -> Floats:
    with np.errstate(over="ignore"):
        damped: Floats = np.arcsinh(np.nan_to_num(values / scale))
    return damped


def _spread(values: Floats) -> tuple[float, float, float]:
    """The scale of the damping, and the mean and deviation after it."""
    if np.isin(values, (0, 1)).all():
        return 1, 0, float(np.arcsinh(1))
    damped = _damped(values, scale := float(np.quantile(np.abs(values[values != 0]), 0.5)))
    return scale, float(damped.mean()), float(damped.std() or 1)


def _holds_labels(name: str, column: _Column, labels: Mapping[int, list[str]], columns: int) -> bool:
    """Whether the attribute spells the labels. One that only matches them one to one may be honest."""
    pairs = [(column[row], own) for row, own in labels.items() if row in column]
    values = {value for value, _ in pairs}
    if len(values) < 2 or 2 * len(pairs) < len(labels):
        return False
    # In a wide table of zeros and ones, some column will match a few such labels by chance.
    beyond_chance = not values <= {0, 1} or len(pairs) > math.log2(columns) + 2
    if beyond_chance and all(not _spellings(str(value)).isdisjoint(map(_key, own)) for value, own in pairs):
        return True
    if len(pairs) >= max(_LEAST_TO_SUSPECT, 2 * len(values)):
        matches = {(value, *own) for value, own in pairs}
        if len(matches) == len(values) == len({match[1:] for match in matches}):
            notice(f'the attribute "{name}" gives every label exactly; if it is a code for them, remove it')
    return False


@lru_cache(1024)
def _spellings(cell: str) -> frozenset[str | float]:
    """The cell as one label, and as a list of them."""
    return frozenset(map(_key, [cell, *(part.strip(" '\"[]") for part in re.split("[;|,]", cell))]))


def _key(label: str) -> str | float:
    return identity(label) if (number := number_in(label)) is None else number


def _listed(names: list[str]) -> str:
    if len(names) == 1:
        return f'the attribute "{names[0]}"'
    return f'{counted(len(names), "attribute")}, such as "{names[0]}" and "{names[1]}"'
