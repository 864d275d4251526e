"""Numbering distinct 64-bit keys in order of first appearance."""

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Integers
from textgraph.core.kernels import Kernel

type Keys = NDArray[np.uint64]


class Interner:
    """A hash table from keys, which must already be well mixed, to 0, 1, 2, ..."""

    def __init__(self) -> None:
        self.size = 0
        self._keys: Keys = np.empty(0, np.uint64)
        self._slots: Integers = np.empty(0, np.int32)

    @property
    def keys(self) -> Keys:
        return self._keys[: self.size]

    def add(self, keys: Keys) -> tuple[Integers, Integers]:
        """Return each key's number, and where in `keys` each new number first stands."""
        self._reserve(max(self.size + len(keys), 1))
        numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        new = _intern.sized(len(keys))(keys, self._slots, self._keys, self.size, numbers, firsts)
        self.size += new
        return numbers, firsts[:new]

    def _reserve(self, size: int) -> None:
        if size > len(self._keys):
            known, capacity = self.keys, 1 << size.bit_length()
            self.size, self._keys = 0, np.empty(capacity, np.uint64)
            self._slots = np.zeros(2 * capacity, np.int32)
            self.add(known)


@Kernel
def _intern(keys: Keys, slots: Integers, known: Keys, size: int, numbers: Integers, firsts: Integers) -> int:
    # A slot holds a key's number plus one, or zero when it is free.
    mask = np.uint64(len(slots) - 1)
    new = 0
    for position in range(len(keys)):
        key = keys[position]
        slot = key & mask
        while slots[slot] and known[slots[slot] - 1] != key:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            known[size + new] = key
            firsts[new] = position
            new += 1
            slots[slot] = size + new
        numbers[position] = slots[slot] - 1
    return new
