"""Random numbers for kernels: SplitMix64 (Steele, Lea and Flood 2014), its state passed by value."""

import numpy as np

from textgraph.core.arrays import Array, Integers
from textgraph.core.kernels import subroutine


def seed_state(*seeds: int) -> np.uint64:
    """A state that depends on every one of the numbers."""
    return np.uint64(np.random.SeedSequence(seeds).generate_state(1, np.uint64)[0])


@subroutine
def scramble(bits: np.uint64) -> np.uint64:
    """A one-to-one map in which each input bit affects every output bit."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@subroutine
def draw(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state, and 64 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    return state, scramble(state)


@subroutine
def below(bits: np.uint64, bound: int) -> np.int64:
    """An integer in [0, bound), from the upper 32 bits."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@subroutine
def fraction(bits: np.uint64) -> np.float64:
    """A number in [0, 1), from the lower 32 bits, and so independent of `below`."""
    return np.int64(bits & np.uint64(0xFFFFFFFF)) * np.float64(2.0**-32)


@subroutine
def shuffle(items: Integers, state: np.uint64) -> np.uint64:
    """Shuffle in place, and return the next state."""
    for place in range(len(items) - 1, 0, -1):
        state, bits = draw(state)
        other = below(bits, place + 1)
        items[place], items[other] = items[other], items[place]
    return state


@subroutine
def choose(bits: np.uint64, table: Array, start: int, stop: int) -> np.int64:
    """A draw from the alias table that lies between `start` and `stop`, as a place in `table`."""
    slot = start + below(bits, stop - start)
    # Arithmetic, because a branch here would be mispredicted half the time.
    rejected = np.int64(fraction(bits) >= table[slot]["keep"])
    return slot + (-rejected & np.int64(start + table[slot]["other"] - slot))
