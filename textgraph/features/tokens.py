"""Text into terms: words, their n-grams and character n-grams, in any script.

A batch of texts is rewritten as one array of characters in which words stand a single space apart. Every
term is then a span of that array, known by a 64-bit hash, and no Python string is made for it.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
lazy from nltk.stem.snowball import SnowballStemmer

from textgraph.core.arrays import Flags, Integers, offsets_of
from textgraph.core.errors import require, require_choice
from textgraph.core.interning import Keys
from textgraph.core.kernels import Kernel
from textgraph.core.kernels.random import scramble
from textgraph.features.characters import (
    GAP,
    INVISIBLE,
    LETTER,
    MARK,
    UNSPACED,
    Characters,
    kinds_for,
    normalise,
    to_characters,
    to_text,
)

_SPACE, _NEWLINE, _CHARACTER_GRAM = map(ord, " \n#")
_LONGEST_NGRAM = 100


@dataclass(frozen=True)
class Terms:
    """The terms of a batch of texts; those of text `i` are numbered from `indptr[i]` to `indptr[i + 1]`."""

    characters: Characters
    starts: Integers
    ends: Integers
    is_character_gram: Flags
    keys: Keys
    indptr: Integers

    def spell(self, which: Integers) -> str:
        """These terms, each ended by a newline. A character n-gram starts with `#`."""
        marked = self.is_character_gram[which]
        starts = self.starts[which] - marked
        lengths = self.ends[which] - starts + 1
        offsets = offsets_of(lengths)
        places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        spelled = self.characters.take(places, mode="clip")
        spelled[offsets[:-1][marked]] = _CHARACTER_GRAM
        spelled[offsets[1:] - 1] = _NEWLINE
        return to_text(spelled)


@dataclass(frozen=True)
class _Words:
    """Words as spans of `characters`, in which text `i` lies from `offsets[i]` to `offsets[i + 1]`."""

    characters: Characters
    offsets: Integers
    starts: Integers
    ends: Integers
    indptr: Integers


@dataclass(frozen=True)
class Tokenizer:
    """Splits text into terms.

    A word is a run of letters, digits and underscores with their combining marks. In scripts without
    spaces, each character is a word, and so is each pair of neighbours. `ngrams` and `char_ngrams` are
    the (least, most) words or characters in a term, or None for no such terms. `stem` names a Snowball
    language. With `punctuation`, each mark is a word too.

    >>> Tokenizer(ngrams=(1, 2)).tokenize("Große Straße!")
    ['grosse', 'grosse strasse', 'strasse']
    >>> Tokenizer().tokenize("东京tower")
    ['东', '东京', '京', 'tower']
    """

    ngrams: tuple[int, int] | None = (1, 1)
    char_ngrams: tuple[int, int] | None = None
    stem: str | None = None
    punctuation: bool = False

    def __post_init__(self) -> None:
        require(self.ngrams or self.char_ngrams, "there are no terms without ngrams or char_ngrams")
        for sizes in filter(None, (self.ngrams, self.char_ngrams)):
            require(
                1 <= sizes[0] <= sizes[1] <= _LONGEST_NGRAM,
                f"n-gram sizes {sizes} must be (least, most), from 1 up to {_LONGEST_NGRAM}",
            )
        if self.stem is not None:
            require_choice("stem", self.stem, SnowballStemmer.languages)

    def tokenize(self, text: str) -> list[str]:
        terms = self.terms([text])
        return terms.spell(np.arange(len(terms.keys))).splitlines()

    def terms(self, texts: list[str]) -> Terms:
        words = _split([normalise(text) for text in texts], self.punctuation)
        if self.stem is not None:
            stem, spaced = _stemmer(self.stem), to_text(words.characters)
            pieces = (spaced[start:end].split() for start, end in pairwise(words.offsets.tolist()))
            words = _split([" ".join(map(stem, piece)) for piece in pieces], self.punctuation)
        least, most = self.ngrams or (1, 0)
        shortest, longest = self.char_ngrams or (1, 0)
        room = len(words.starts) * (most - least + 2) + len(words.characters) * (longest - shortest + 1)
        starts, ends, keys = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.uint64)
        marked, indptr = np.zeros(room, np.bool_), np.zeros(len(texts) + 1, np.int64)
        spans = words.offsets, words.starts, words.ends, words.indptr
        count = _find_terms.sized(room)(*spans, least, most, shortest, longest, starts, ends, marked, indptr)
        starts, ends, marked, keys = starts[:count], ends[:count], marked[:count], keys[:count]
        _hash_spans.sized(3 * count)(words.characters, starts, ends, marked, keys)
        return Terms(words.characters, starts, ends, marked, keys, indptr)


@functools.cache
def _stemmer(language: str) -> Callable[[str], str]:
    return functools.lru_cache(1 << 20)(SnowballStemmer(language).stem)


def _split(texts: list[str], punctuation: bool) -> _Words:
    source = to_characters("".join(texts))
    characters = np.empty(2 * len(source) + len(texts), np.uint32)
    starts, ends = np.empty(len(source), np.int64), np.empty(len(source), np.int64)
    offsets, indptr = np.zeros(len(texts) + 1, np.int64), np.zeros(len(texts) + 1, np.int64)
    bounds = offsets_of([len(text) for text in texts])
    _find_words.sized(len(source))(
        source, bounds, kinds_for(source, punctuation), characters, offsets, starts, ends, indptr
    )
    return _Words(characters[: offsets[-1]], offsets, starts[: indptr[-1]], ends[: indptr[-1]], indptr)


@Kernel
def _find_words(
    source: Characters,
    bounds: Integers,
    kinds: Integers,
    characters: Characters,
    offsets: Integers,
    starts: Integers,
    ends: Integers,
    indptr: Integers,
) -> None:
    size = count = 0
    for text in range(len(bounds) - 1):
        previous = GAP
        for character in source[bounds[text] : bounds[text + 1]]:
            kind = kinds[character]
            if kind == GAP:
                previous = GAP
                continue
            if kind != LETTER or previous != LETTER:
                if kind == INVISIBLE or (kind == MARK and previous == GAP):
                    continue
                if kind != MARK:
                    if kind != UNSPACED or previous != UNSPACED:
                        characters[size] = _SPACE
                        size += 1
                    starts[count] = size
                    count += 1
                    previous = kind
            characters[size] = character
            size += 1
            ends[count - 1] = size
        if count > indptr[text]:
            characters[size] = _SPACE
            size += 1
        offsets[text + 1] = size
        indptr[text + 1] = count


@Kernel
def _find_terms(
    offsets: Integers,
    word_starts: Integers,
    word_ends: Integers,
    word_indptr: Integers,
    least: int,
    most: int,
    shortest: int,
    longest: int,
    starts: Integers,
    ends: Integers,
    marked: Flags,
    indptr: Integers,
) -> int:
    count = 0
    for text in range(len(indptr) - 1):
        stop = word_indptr[text + 1]
        for word in range(word_indptr[text], stop):
            unspaced_pair = most == 1 and word + 1 < stop and word_ends[word] == word_starts[word + 1]
            for last in range(word + least - 1, min(word + most + unspaced_pair, stop)):
                starts[count] = word_starts[word]
                ends[count] = word_ends[last]
                count += 1
        for length in range(shortest, longest + 1):
            for start in range(offsets[text], offsets[text + 1] - length + 1):
                starts[count] = start
                ends[count] = start + length
                marked[count] = True
                count += 1
        indptr[text + 1] = count
    return count


@Kernel
def _hash_spans(characters: Characters, starts: Integers, ends: Integers, marked: Flags, keys: Keys) -> None:
    # Stored vocabularies depend on these values: see `VERSIONS` in core/model_file.py.
    for term in range(len(keys)):
        key = np.uint64(0x243F6A8885A308D3 if marked[term] else 0x13198A2E03707344)
        for character in characters[starts[term] : ends[term]]:
            key = (key ^ character) * np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(29)
        keys[term] = scramble(key)
