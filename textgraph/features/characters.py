"""What the tokeniser makes of each character."""

import functools
import re
import sys
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

type Characters = NDArray[np.uint32]

_UNSEEN, GAP, LETTER, MARK, UNSPACED, SYMBOL, INVISIBLE, _PUNCTUATION = range(8)

# Scripts written without spaces between words, by the start of their characters' Unicode names.
_UNSPACED_NAMES = (
    *("CJK ", "IDEOGRAPHIC ", "HIRAGANA ", "KATAKANA", "BOPOMOFO ", "YI "),
    *("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI ", "JAVANESE ", "BALINESE "),
)
_ZERO_WIDTH_SPACE, _REPLACEMENT = "\u200b", "\ufffd"


def normalise(text: str) -> str:
    """Fold letter case and compatibility forms, so that texts that read the same are the same."""
    if text.isascii():
        return text.lower()
    # Folding can undo composition, and it leaves a second dot on the Turkish capital İ.
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFKC", folded)


def as_read(text: str) -> str:
    """Normalised, and without the characters that the tokeniser passes over, such as soft hyphens."""
    text = normalise(text)
    return text.translate({ord(own): None for own in set(text) if _kind(own) == INVISIBLE})


def has_word(text: str) -> bool:
    return any(_kind(character) in (LETTER, UNSPACED, SYMBOL) for character in text)


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and UNSPACED in map(_kind, set(normalise(text)))


def to_characters(text: str) -> Characters:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def to_text(characters: Characters) -> str:
    return str(characters.data, "utf-32-le")


@functools.lru_cache(1 << 16)
def _kind(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in (_ZERO_WIDTH_SPACE, _REPLACEMENT):
        return GAP
    if category == "Cf" or name.startswith("VARIATION SELECTOR"):
        return INVISIBLE
    if category.startswith("M"):
        return MARK
    if category.startswith("L") and name.startswith(_UNSPACED_NAMES):
        return UNSPACED
    if category.startswith(("L", "N")) or character == "_":
        return LETTER
    if category == "So":
        return SYMBOL
    return _PUNCTUATION if category.startswith(("P", "S")) else GAP


# Filled in as characters are met: classifying all of Unicode would take most of a second.
# Punctuation is a gap in the first row, and a symbol in the second.
_kinds = np.zeros((2, sys.maxunicode + 1), np.uint8)


def _classify(codes: Iterable[int]) -> None:
    for code in codes:
        kind = _kind(chr(code))
        _kinds[:, code] = (GAP, SYMBOL) if kind == _PUNCTUATION else kind


_classify(range(128))


def kinds_for(characters: Characters, punctuation: bool = False) -> NDArray[np.uint8]:
    """A table from code point to kind that covers these characters."""
    kinds: NDArray[np.uint8] = _kinds[int(punctuation)]
    beyond_ascii = characters[characters > 127]
    _classify(set(beyond_ascii[kinds[beyond_ascii] == _UNSEEN].tolist()))
    return kinds


def spaced_out(text: str) -> str:
    """The text with spaces wherever a character beyond ASCII ends a word."""
    return re.sub(
        r"[^\0-\x7f][^\0-\x7f]*", lambda run: "".join(map(_spaced, run[0])).replace("  ", " "), text
    )


@functools.lru_cache(1 << 16)
def _spaced(character: str) -> str:
    kind = _kind(character)
    if kind in (UNSPACED, SYMBOL):
        return f" {character} "
    return {GAP: " ", _PUNCTUATION: " ", INVISIBLE: ""}.get(kind, character)
