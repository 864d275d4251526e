"""Texts that can be gone through many times without being in memory."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress, count, islice, pairwise
from typing import Any

import numpy as np

from textgraph.core.arrays import Flags, Integers, offsets_of
from textgraph.core.errors import InputError, require
from textgraph.core.executor import spread, spread_and_keep
from textgraph.core.kept import Held, Kept, Spool

_CHARACTERS_A_PART = 1 << 20
_MOST_PARTS_A_BUNDLE, _BUNDLES_OF_A_SIZE = 16, 4


@dataclass(frozen=True)
class Bundle:
    """Those of the `kept` texts that are `chosen`."""

    kept: Kept[list[str]]
    chosen: Flags

    @classmethod
    def of(cls, kept: Kept[list[str]], size: int) -> Bundle:
        return cls(kept, np.ones(size, np.bool_))

    def get(self) -> list[str]:
        return list(compress(self.kept.get(), self.chosen.tolist()))


@dataclass(frozen=True)
class Texts(Sequence[str]):
    """Each of the `bundles` is in memory, in a temporary file, or with a worker of the cluster."""

    bundles: list[Bundle]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Texts:
        if isinstance(texts, Texts):
            return texts
        keep: Callable[[list[str]], Kept[list[str]]] = Held if isinstance(texts, Sequence) else Spool().put
        groups = (list(chain(*parts)) for parts in bundled(batches(texts, _CHARACTERS_A_PART)))
        return cls([Bundle.of(keep(group), len(group)) for group in groups])

    def __len__(self) -> int:
        return self._offsets[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(bundle.get() for bundle in self.bundles)

    def __getitem__(self, row: Any) -> Any:
        """Slow, since it fetches a whole bundle; `select` suits many rows."""
        row = range(len(self))[row]
        place = bisect_right(self._offsets, row) - 1
        return self.bundles[place].get()[row - self._offsets[place]]

    def __add__(self, other: Texts) -> Texts:
        return Texts(self.bundles + other.bundles)

    def beside(self, table: Flags) -> list[tuple[Bundle, Flags]]:
        """Each bundle with its own rows of a table that has one for each text."""
        spans = pairwise(self._offsets)
        return [
            (bundle, table[start:stop]) for bundle, (start, stop) in zip(self.bundles, spans, strict=True)
        ]

    def select(self, wanted: Flags) -> Texts:
        bundles = []
        for bundle, own in self.beside(wanted):
            if own.any():
                chosen = bundle.chosen.copy()
                chosen[bundle.chosen] = own
                bundles.append(replace(bundle, chosen=chosen))
        return Texts(bundles)

    def take(self, rows: Integers | list[int]) -> Texts:
        """In the order that they have here."""
        return self.select(np.bincount(np.asarray(rows, np.intp), minlength=len(self)) > 0)

    def map[R](self, task: Callable[[list[str]], R], threads: int | None) -> Iterator[R]:
        """`task(texts)` for each bundle."""
        # A lone bundle is worth no thread, and leaves them all to its task.
        return spread(partial(_applied, task), self.bundles, threads if len(self.bundles) > 1 else 1)

    def rewritten(self, task: Callable[[list[str]], list[str]], threads: int | None) -> Texts:
        results = spread_and_keep(partial(_counted, task), self.bundles, threads)
        return Texts([Bundle.of(kept, size) for size, kept in results])

    @cached_property
    def _offsets(self) -> list[int]:
        return offsets_of([np.count_nonzero(bundle.chosen) for bundle in self.bundles]).tolist()  # type: ignore[no-any-return]


def batches(texts: Iterable[str], characters: int = 1 << 18) -> Iterator[list[str]]:
    """Group texts, by default so that a batch's arrays stay in the processor's cache."""
    require(not isinstance(texts, str | bytes), "expected a list of texts, not a single text")
    batch, size = [], 0
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"every text must be a string, but one is a {type(text).__name__}")
        batch.append(text)
        size += len(text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def bundled[T](parts: Iterable[T]) -> Iterator[list[T]]:
    """In groups that grow: a small input still has one for each core, and a large one has not too many."""
    parts = iter(parts)
    for number in count():
        if not (group := list(islice(parts, min(1 + number // _BUNDLES_OF_A_SIZE, _MOST_PARTS_A_BUNDLE)))):
            return
        yield group


def _applied[R](task: Callable[[list[str]], R], bundle: Bundle) -> R:
    return task(bundle.get())


def _counted(task: Callable[[list[str]], list[str]], bundle: Bundle) -> tuple[int, list[str]]:
    texts = task(bundle.get())
    return len(texts), texts
