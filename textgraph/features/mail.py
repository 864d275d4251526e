"""A message as the set of table slots that its words, word pairs and character runs hash to.

This is plain numpy, not the tokeniser's kernels, because a delivery cannot wait for numba to start.
"""

import functools
import re
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from textgraph.features.characters import normalise, spaced_out

SLOT_BITS = 21
# Each block is normalised apart, so that a long body cannot drown the headers.
# They are the headers, the body's words, its words and pairs without markup, and runs of its first bytes.
BLOCKS = 4
_HEADERS, _WORDS, _PHRASES, _RUNS = range(BLOCKS)
_PART_BLOCKS = np.array([_HEADERS, _WORDS, _PHRASES, _HEADERS, _PHRASES, _RUNS], np.uint64) << SLOT_BITS

_HEADER_BYTES, _BODY_BYTES, _RUN_BYTES = 2500, 6000, 800
_RUN = 4
_SPACE = ord(" ")
_ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_$!" else _SPACE for byte in range(256)
)
_ONLY_SPACES = bytes(max(byte, _SPACE) for byte in range(256))
_TAG = re.compile(rb"<[^<>]*+>?")
_SPACES = re.compile(rb"  +")
_BASE = 0x9E3779B97F4A7C15


class MailText:
    """The views of a message that features come from, laid end to end and cut into words."""

    def __init__(self, headers: str, body: str) -> None:
        self._head = head = _encode(headers, _HEADER_BYTES, fold=False)
        raw = _encode(body, _BODY_BYTES, fold=True)
        markup = b"</" in raw
        shown = _TAG.sub(b" ", raw) if markup else raw
        self._opening = _SPACES.sub(b" ", shown[: 3 * _RUN_BYTES].translate(_ONLY_SPACES))[:_RUN_BYTES]
        # Addresses and host names count whole, as well as in parts.
        views = [head.translate(_ONLY_SPACES), head.translate(_ONLY_WORDS), raw.translate(_ONLY_WORDS)]
        views.append(shown.translate(_ONLY_WORDS) if markup else b"")
        self._text = b" ".join((b"", *views, b""))
        inside = np.frombuffer(self._text, np.uint8) != _SPACE
        # By turns, the place before a word and the place of its last byte.
        self._edges = (inside[1:] != inside[:-1]).nonzero()[0]
        limits = self._edges.searchsorted(list(accumulate(len(view) + 1 for view in views)))
        whole, head_end, raw_end, end = (limits // 2).tolist()
        shown_start = raw_end if markup else head_end
        # A block, and a range of words that count in it alone, or each with the next.
        self._words = (_HEADERS, 0, head_end), (_WORDS, head_end, raw_end), (_PHRASES, shown_start, end)
        self._pairs = (
            (_HEADERS, whole, max(whole, head_end - 1)),
            (_PHRASES, shown_start, max(shown_start, end - 1)),
        )

    def keys(self) -> NDArray[np.uint32]:
        """For each word, pair and run, in that order: its block in the upper bits, its slot in the lower."""
        powers, inverses = _powers()
        sums = np.frombuffer(self._text, np.uint8).astype(np.uint64)
        sums *= powers[: len(sums)]
        # A polynomial hash of each word, from the running sums at its two edges.
        at_edges = sums.cumsum(out=sums).take(self._edges)
        words = (at_edges[1::2] - at_edges[::2]) * inverses.take(self._edges[::2])
        # The gap between two words is a trace of the punctuation and layout there.
        gaps = (self._edges[2::2] - self._edges[1:-1:2]).view(np.uint64)
        pairs = (words[:-1] ^ (words[:-1] >> 29) ^ gaps) * _BASE + words[1:]
        runs = np.ndarray(self._run_count, "<u4", self._opening, strides=1)
        parts = [words[start:stop] for _, start, stop in self._words]
        parts += [*(pairs[start:stop] for _, start, stop in self._pairs), runs]
        blocks = _PART_BLOCKS.repeat([len(part) for part in parts])
        hashes = np.concatenate(parts) + blocks
        hashes *= _BASE
        hashes >>= 64 - SLOT_BITS
        hashes |= blocks
        return np.asarray(hashes, np.uint32)

    def origins(self) -> Iterator[tuple[str, list[str]]]:
        """For each key, the header that it came from (or `body`) and the words that it touches."""
        places = (self._edges + 1).reshape(-1, 2).tolist()
        for width, ranges in (1, self._words), (2, self._pairs):
            for block, start, stop in ranges:
                for word in range(start, stop):
                    where = self._field_at(places[word][0]) if block == _HEADERS else "body"
                    yield where, _words_in(self._text[places[word][0] : places[word + width - 1][1]])
        opening = self._opening.translate(_ONLY_WORDS) + b" "
        for start in range(self._run_count):
            begin = start if opening[start] == _SPACE else opening.rfind(b" ", 0, start) + 1
            yield (
                "body",
                _words_in(opening[begin : opening.find(b" ", start + _RUN - 1)]) or ["(punctuation)"],
            )

    @property
    def _run_count(self) -> int:
        return max(len(self._opening) - _RUN + 1, 0)

    def _field_at(self, place: int) -> str:
        line = self._head.rfind(b"\n", 0, (place - 1) % (len(self._head) + 1)) + 1
        return self._head[line:].partition(b":")[0].decode(errors="replace")


def features_of(headers: str, body: str) -> NDArray[np.uint32]:
    """The distinct keys, in order."""
    keys = MailText(headers, body).keys()
    keys.sort()
    return np.concatenate([keys[:1], keys[1:].compress(keys[1:] != keys[:-1])])


def _words_in(text: bytes) -> list[str]:
    return [word.decode(errors="replace") for word in text.split()]


def _encode(text: str, size: int, fold: bool) -> bytes:
    text = normalise(text[:size]) if fold else text[:size]
    return (text if text.isascii() else spaced_out(text)).encode(errors="replace")[:size]


@functools.cache
def _powers() -> list[NDArray[np.uint64]]:
    """The base's powers, and its inverse's."""
    length = 2 * _HEADER_BYTES + 2 * _BODY_BYTES + 8
    return [
        np.full(length, base, np.uint64).cumprod(dtype=np.uint64) for base in (_BASE, pow(_BASE, -1, 2**64))
    ]
