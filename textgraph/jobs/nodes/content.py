"""What nodes hold besides their links: text and attributes, as rows of a sparse matrix."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Sparse
from textgraph.core.errors import require
from textgraph.core.model_file import Stored
from textgraph.core.progress import notice
from textgraph.features.bag_of_words import BagOfWords
from textgraph.reduction.svd import TruncatedSVD

type Record = Mapping[str, str | float | None]

_THEMES = 128
_MOST_TERMS = 100_000
_MOST_DEVIATIONS = 5.0


@dataclass(frozen=True, eq=False)
class Attributes(Stored):
    """A column for each attribute that is a number, and one for each value that two nodes share otherwise.

    Numbers are damped by arcsinh(x / `scales`), which tames long tails, and then standardised. Those that are
    only 0 or 1 stay as they are.
    """

    numbers: list[str]
    values: list[tuple[str, str]]
    scales: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, records: Sequence[Record]) -> Attributes:
        columns = defaultdict[str, list[str | float]](list)
        for record in records:
            for name, value in _present(record):
                columns[name].append(value)
        numbers = [name for name, own in columns.items() if all(isinstance(value, Real) for value in own)]
        values = [
            (name, value)
            for name in [name for name in columns if name not in set(numbers)]
            for value, count in Counter(map(str, columns[name])).items()
            if count > 1
        ]
        require(numbers or values, "no attribute is a number, or has a value that two nodes share")
        if unused := [name for name in columns if name not in {*numbers, *dict(values)}]:
            notice(f"left out attributes whose values never repeat: {', '.join(unused)}")
        spreads = np.array([_spread(np.array(columns[name], float)) for name in numbers]).reshape(-1, 3)
        return cls(numbers, values, *spreads.T.copy())

    def names(self) -> list[str]:
        return [*self.numbers, *(f"{name} = {value}" for name, value in self.values)]

    def transform(self, records: Sequence[Record]) -> Sparse:
        """A missing number counts as the mean, and a missing or new value as none."""
        places = {key: column for column, key in enumerate([*self.numbers, *self.values])}
        cells = []
        for row, record in enumerate(records):
            for name, value in _present(record):
                if name in places:
                    require(
                        isinstance(value, Real), f'the attribute "{name}" is a number, but "{value}" is not'
                    )
                    cells.append((row, places[name], value))
                elif (column := places.get((name, str(value)))) is not None:
                    cells.append((row, column, 1))
        rows, columns, data = np.array(cells, float).reshape(-1, 3).T
        own = columns[numeric := columns < len(self.numbers)].astype(int)
        scores = (np.arcsinh(data[numeric] / self.scales[own]) - self.means[own]) / self.deviations[own]
        data[numeric] = scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        shape = len(records), len(places)
        matrix = sparse.csr_array(
            (data, (rows.astype(np.int32), columns.astype(np.int32))), shape, np.float32
        )
        matrix.eliminate_zeros()
        return matrix


@dataclass(frozen=True, eq=False)
class Content(Stored):
    """`rows` has one for each node. `axes` turn a row into its main themes, where it has many columns."""

    coder: BagOfWords | Attributes
    rows: Sparse
    axes: Floats | None

    @classmethod
    def of_texts(cls, texts: Sequence[str], seed: int, threads: int | None) -> Content:
        bag = BagOfWords(max_terms=_MOST_TERMS, threads=threads)
        rows = bag.fit_transform(texts)
        return cls(bag.set_params(threads=None), rows, _axes(rows, seed))

    @classmethod
    def of_records(cls, records: Sequence[Record], seed: int) -> Content:
        rows = (coder := Attributes.of(records)).transform(records)
        return cls(coder, rows, _axes(rows, seed) if rows.shape[1] > _THEMES else None)

    def names(self) -> list[str]:
        coder = self.coder
        return coder.names() if isinstance(coder, Attributes) else coder.get_feature_names_out().tolist()

    def themes(self, rows: Sparse) -> Floats:
        return rows.toarray() if self.axes is None else rows @ self.axes.astype(np.float32)

    def updated(self, nodes: Sequence[str], given: Mapping[str, str] | Mapping[str, Record]) -> Content:
        """For a graph that has grown to these `nodes`. What is `given` replaces what a node had."""
        known, new = self.rows.shape[0], self.coder.transform(list(given.values()))  # type: ignore[arg-type]
        stacked = sparse.vstack([self.rows, new, sparse.csr_array((1, new.shape[1]), dtype=new.dtype)], "csr")
        places = {node: known + row for row, node in enumerate(given)}
        picks = [places.get(node, row if row < known else -1) for row, node in enumerate(nodes)]
        return replace(self, rows=stacked[np.array(picks)])


def _axes(rows: Sparse, seed: int) -> Floats:
    return TruncatedSVD(_THEMES, seed=seed).fit(rows).components_.T.astype(np.float16)


def _present(record: Record) -> list[tuple[str, str | float]]:
    return [
        (str(name), value)
        for name, value in record.items()
        if value is not None and (not isinstance(value, Real) or math.isfinite(value))
    ]


def _spread(values: Floats) -> tuple[float, float, float]:
    """The scale of the damping, and the mean and deviation after it."""
    if np.isin(values, (0, 1)).all():
        return 1, 0, float(np.arcsinh(1))
    damped = np.arcsinh(values / (scale := np.median(np.abs(values[values != 0]))))
    return float(scale), float(damped.mean()), float(damped.std() or 1)
