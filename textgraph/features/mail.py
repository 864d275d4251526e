"""A message as the set of table slots that its words, word pairs and character runs hash to.

This is plain numpy, not the tokeniser's kernels, because a delivery cannot wait for numba to start.
"""

import functools
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Integers
from textgraph.features.characters import normalise, spaced_out

SLOT_BITS = 21
# Each block is normalised apart, so that a long body cannot drown the headers.
# They are the headers, the body's words, its words and pairs without markup, and runs of its first bytes.
BLOCKS = 4
HEADERS = 0

_HEADER_BYTES, _BODY_BYTES, _RUN_BYTES = 2500, 6000, 800
_RUN = 4
_SPACE = ord(" ")
_ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_$!" else _SPACE for byte in range(256)
)
_ONLY_SPACES = bytes(max(byte, _SPACE) for byte in range(256))
_TAG = re.compile(rb"<[^<>]*+>?")
_BASE = 0x9E3779B97F4A7C15


@dataclass(frozen=True, slots=True)
class Spans:
    """Features as stretches of `text`, block after block; `sizes` counts those of each block."""

    text: bytes
    starts: Integers
    ends: Integers
    sizes: list[int]
    head: bytes

    def field_at(self, place: int) -> str:
        """The name of the header that a place in one of the two copies of `head` belongs to."""
        line = self.head.rfind(b"\n", 0, (place - 1) % (len(self.head) + 1)) + 1
        return self.head[line:].partition(b":")[0].decode(errors="replace")

    def words_touching(self, start: int, end: int) -> list[str]:
        start = start + 1 if self.text[start] == _SPACE else self.text.rfind(b" ", 0, start) + 1
        end = end if self.text[end - 1] == _SPACE else (self.text + b" ").find(b" ", end)
        return [word.decode(errors="replace") for word in self.text[start:end].split()]

    def keys(self) -> NDArray[np.uint32]:
        """For each span, its block in the upper bits and its slot in the lower."""
        powers, inverses = _powers()
        sums = np.multiply(np.frombuffer(self.text, np.uint8), powers[: len(self.text)]).cumsum()
        # A polynomial hash of each span, from the sums before its two ends.
        hashes = sums.take(self.ends - 1) - sums.take(self.starts - 1)
        hashes *= inverses.take(self.starts)
        blocks = np.arange(BLOCKS, dtype=np.uint64).repeat(self.sizes)
        hashes += blocks
        hashes *= _BASE
        hashes >>= 64 - SLOT_BITS
        hashes |= blocks << SLOT_BITS
        return hashes.astype(np.uint32)


def spans_of(headers: str, body: str) -> Spans:
    head = _encode(headers, _HEADER_BYTES, fold=False)
    raw = _encode(body, _BODY_BYTES, fold=True)
    shown = _TAG.sub(b" ", raw) if b"</" in raw else raw
    opening = b" ".join(shown.split(maxsplit=_RUN_BYTES // 4))[:_RUN_BYTES]
    # Addresses and host names count whole, as well as in parts.
    pieces = (
        head.translate(_ONLY_SPACES),
        head.translate(_ONLY_WORDS),
        raw.translate(_ONLY_WORDS),
        shown.translate(_ONLY_WORDS),
    )
    text = b" ".join((b"", *pieces, opening))
    runs = np.arange(len(text) - len(opening), len(text) - _RUN + 1)
    inside = np.frombuffer(text, np.uint8, len(text) - len(opening)) != _SPACE
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    a, b, c, d = starts.searchsorted(np.cumsum([len(piece) + 1 for piece in pieces])).tolist()
    by_block = (
        (starts[:b], ends[:b], starts[a : max(a, b - 1)], ends[a + 1 : b]),
        (starts[b:c], ends[b:c]),
        (starts[c:d], ends[c:d], starts[c : max(c, d - 1)], ends[c + 1 : d]),
        (runs, runs + _RUN),
    )
    parts = [part for block in by_block for part in block]
    sizes = [sum(map(len, block[::2])) for block in by_block]
    return Spans(text, np.concatenate(parts[::2]), np.concatenate(parts[1::2]), sizes, head)


def features_of(headers: str, body: str) -> NDArray[np.uint32]:
    """The distinct keys, in order."""
    keys = spans_of(headers, body).keys()
    keys.sort()
    return np.concatenate([keys[:1], keys[1:].compress(keys[1:] != keys[:-1])])


def _encode(text: str, size: int, fold: bool) -> bytes:
    text = normalise(text[:size]) if fold else text[:size]
    return (text if text.isascii() else spaced_out(text)).encode(errors="replace")[:size]


@functools.cache
def _powers() -> list[NDArray[np.uint64]]:
    """The base's powers, and its inverse's."""
    length = 2 * _HEADER_BYTES + 2 * _BODY_BYTES + _RUN_BYTES + 8
    return [
        np.full(length, base, np.uint64).cumprod(dtype=np.uint64) for base in (_BASE, pow(_BASE, -1, 2**64))
    ]
