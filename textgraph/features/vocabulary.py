"""The terms that a model knows, numbered in order of first appearance."""

from collections.abc import Iterable
from compression import zstd
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Integers
from textgraph.core.interning import Interner, Keys
from textgraph.core.model_file import Stored
from textgraph.features.characters import normalise
from textgraph.features.tokens import Terms, Tokenizer, batches


@dataclass(frozen=True, eq=False)
class Vocabulary(Stored):
    """`keys` are the terms' hashes; `spellings` is their text in UTF-8, each ended by a newline, packed."""

    keys: Keys
    spellings: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.keys)

    def terms(self) -> list[str]:
        return zstd.decompress(self.spellings.data).decode().splitlines()

    def take(self, numbers: Integers) -> Vocabulary:
        """Only these terms, in this order."""
        text = zstd.decompress(self.spellings.data)
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
        spans = zip(np.append(0, ends)[numbers].tolist(), ends[numbers].tolist(), strict=True)
        return Vocabulary(self.keys[numbers], _packed(b"".join([text[start:end] for start, end in spans])))

    def find(self, keys: Keys) -> Integers:
        """Each key's number, or -1 for an unknown term."""
        order, ordered = self._sorted
        places = np.searchsorted(ordered, keys).clip(max=len(self) - 1)
        return np.where(ordered[places] == keys, order[places], np.int32(-1))

    @cached_property
    def _sorted(self) -> tuple[Integers, Keys]:
        order = np.argsort(self.keys).astype(np.int32)
        return order, self.keys[order]


class VocabularyBuilder:
    def __init__(self) -> None:
        self._interner = Interner()
        self._spellings: list[str] = []

    def __len__(self) -> int:
        return self._interner.size

    @property
    def keys(self) -> Keys:
        return self._interner.keys

    def add(self, terms: Terms, which: Integers) -> Integers:
        """The numbers of these terms of the batch."""
        numbers, new = self._interner.add(terms.keys[which])
        self._spellings.append(terms.spell(which[new]))
        return numbers

    def build(self) -> Vocabulary:
        return Vocabulary(self.keys.copy(), _packed("".join(self._spellings).encode()))


def _packed(text: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(zstd.compress(text, level=1), np.uint8)


def vocabulary_of(words: Iterable[str]) -> tuple[Vocabulary, Integers]:
    """The words that the tokeniser can give as a term, and where in `words` each one first stands."""
    builder, places, start = VocabularyBuilder(), [np.empty(0, np.int64)], 0
    for batch in batches(words):
        terms = Tokenizer().terms(batch)
        rows = np.repeat(np.arange(len(batch)), np.diff(terms.indptr))
        lengths = np.array([len(normalise(word)) for word in batch])
        whole = np.flatnonzero(terms.ends - terms.starts == lengths[rows])
        known = len(builder)
        numbers, firsts = np.unique(builder.add(terms, whole), return_index=True)
        places.append(start + rows[whole[firsts[numbers >= known]]])
        start += len(batch)
    return builder.build(), np.concatenate(places)
