"""Texts that are the same, and rows that share most of their terms (MinHash: Broder 1997)."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from textgraph.core.arrays import Floats, Integers, Sparse
from textgraph.core.interning import Keys
from textgraph.core.kernels import Kernel
from textgraph.core.kernels.random import scramble
from textgraph.features.characters import normalise

NEAR = 0.8
# Two rows that share NEAR of their terms agree in a whole band with a chance of 0.9998.
_BANDS, _HASHES_A_BAND = 16, 4


def fingerprints(texts: Iterable[str]) -> Keys:
    """A number for each text, which is the same whatever its letter case and spacing."""
    squeezed = (normalise(text).encode(errors="replace").translate(None, b" \t\r\n\f") for text in texts)
    # Stored models depend on these values.
    return np.fromiter((zlib.crc32(data) << 32 | zlib.adler32(data) for data in squeezed), np.uint64)


@dataclass(frozen=True)
class Pairs:
    """Rows `first[i]` and `second[i]` share `likeness[i]` of the terms that either has."""

    first: Integers
    second: Integers
    likeness: Floats

    def groups(self, rows: int) -> Integers:
        """A number for each row, the same for rows that a chain of pairs joins."""
        links = sparse.csr_array((self.likeness, (self.first, self.second)), shape=(rows, rows))
        return connected_components(links, directed=False)[1]


def near_duplicates(counts: Sparse) -> Pairs:
    """Enough pairs to join nearly every row to those that share NEAR of its terms; not every such pair."""
    rows = counts.shape[0]
    odd = np.random.default_rng(0).integers(1 << 32, size=_BANDS * _HASHES_A_BAND, dtype=np.uint32)
    odd |= np.uint32(1)
    bands = np.empty((_BANDS, rows), np.uint64)
    _sign(counts.indptr, counts.indices, odd, np.empty_like(odd), bands)
    found = []
    for band in bands:
        order = np.argsort(band, kind="stable")
        same = np.flatnonzero(band[order[1:]] == band[order[:-1]])
        found.append(order[same] * rows + order[same + 1])
    first, second = np.divmod(np.unique(np.concatenate(found)), rows)
    likeness = np.empty(len(first))
    _compare(counts.indptr, counts.indices, first, second, np.full(counts.shape[1], -1), likeness)
    near = likeness >= NEAR
    return Pairs(first[near], second[near], likeness[near])


@Kernel
def _sign(
    indptr: Integers, indices: Integers, odd: NDArray[np.uint32], least: NDArray[np.uint32], bands: Keys
) -> None:
    for row in range(len(indptr) - 1):
        least[:] = 0xFFFFFFFF
        for term in indices[indptr[row] : indptr[row + 1]]:
            key = np.uint32(scramble(np.uint64(term + 1)))
            for place in range(len(odd)):
                least[place] = min(least[place], np.uint32(key * odd[place]))
        for band in range(_BANDS):
            mixed = np.uint64(0)
            for place in range(band * _HASHES_A_BAND, (band + 1) * _HASHES_A_BAND):
                mixed = scramble(mixed ^ np.uint64(least[place]))
            bands[band, row] = mixed


@Kernel
def _compare(
    indptr: Integers, indices: Integers, first: Integers, second: Integers, marks: Integers, likeness: Floats
) -> None:
    for pair in range(len(first)):
        one = indices[indptr[first[pair]] : indptr[first[pair] + 1]]
        other = indices[indptr[second[pair]] : indptr[second[pair] + 1]]
        shared = 0
        for term in one:
            marks[term] = pair
        for term in other:
            shared += marks[term] == pair
        likeness[pair] = shared / max(len(one) + len(other) - shared, 1)
