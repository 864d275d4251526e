"""The terms that a model knows, numbered in order of first appearance."""

from collections.abc import Iterable
from compression import zstd
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Integers, offsets_of
from textgraph.core.interning import Interner, Keys
from textgraph.core.model_file import Stored
from textgraph.core.texts import batches
from textgraph.features.characters import normalise
from textgraph.features.tokens import Terms, Tokenizer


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
        return Vocabulary(self.keys[numbers], _packed(self.spell(numbers)))

    def spell(self, numbers: Integers) -> bytes:
        text = np.frombuffer(zstd.decompress(self.spellings.data), np.uint8)
        ends = np.flatnonzero(text == ord("\n")) + 1
        lengths = np.diff(ends, prepend=0)[numbers]
        offsets = offsets_of(lengths)
        return bytes(text[np.repeat(ends[numbers] - offsets[1:], lengths) + np.arange(offsets[-1])])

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
        self._spellings: list[bytes] = []

    def __len__(self) -> int:
        return self._interner.size

    @property
    def keys(self) -> Keys:
        return self._interner.keys

    def add(self, terms: Terms, which: Integers) -> Integers:
        """The numbers of these terms of the batch."""
        numbers, new = self._interner.add(terms.keys[which])
        self._spellings.append(terms.spell(which[new]).encode())
        return numbers

    def extend(self, vocabulary: Vocabulary) -> Integers:
        """The numbers of another vocabulary's terms."""
        numbers, new = self._interner.add(vocabulary.keys)
        self._spellings.append(vocabulary.spell(new))
        return numbers

    def build(self) -> Vocabulary:
        return Vocabulary(self.keys.copy(), _packed(b"".join(self._spellings)))


def commonest(keys: Keys, documents: Integers, most: int | None, fewest_documents: int = 1) -> Integers:
    """The numbers, in order, of the `most` terms that are in most documents."""
    common = np.flatnonzero(documents >= fewest_documents)
    if most is None or len(common) <= most:
        return common
    # Ties go by the terms' hashes. Their order would favour the first texts, and so the first class.
    ranks = documents[common].astype(np.uint64) << 32 | keys[common] >> 32
    return np.sort(common[np.argpartition(ranks, -most)[-most:]])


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
