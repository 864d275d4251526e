"""Lends each thread copies of the rows that it needs, and combines what they learned, the same on every run.

Changes to a row that point the same way are averaged, since each thread has made the same correction, and
changes at right angles are added (Adasum: Maleki et al. 2021).
"""

from typing import Any

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, fold, load, multiply, splat, store, subtract


@subroutine
def _total(lanes: Any, scratch: Floats) -> np.float32:
    for _ in range(3 if LANES == 8 else 4):
        lanes = fold(lanes, lanes)
    store(scratch, 0, lanes)
    return np.float32(scratch[0])


@Kernel
def borrow(shared: Floats, numbers: Integers, places: Integers, copies: Floats) -> int:
    """Copy the rows with these `numbers`, and the spare last one, in order. Return how many there are.

    `places` gets each row's place among the `copies`, or -1, and the numbers become those places.
    """
    width, count = shared.shape[1], 0
    for row in range(len(shared)):
        places[row] = -1
    for number in numbers:
        places[number if number >= 0 else len(shared) - 1] = 0
    places[len(shared) - 1] = 0
    for row in range(len(shared)):
        if places[row] == 0:
            for lane in range(0, width, LANES):
                store(copies, count * width + lane, load(shared, row * width + lane))
            places[row] = count
            count += 1
    for position in range(len(numbers)):
        if numbers[position] >= 0:
            numbers[position] = places[numbers[position]]
    return count


@Kernel
def merge(shared: Floats, copies: Floats, places: Integers, start: int, stop: int, scratch: Floats) -> None:
    """Add the copies' changes to these rows of `shared`. The first axes of the others are the threads'."""
    width, zero, sums = shared.shape[1], splat(np.float32(0)), scratch[1]
    for row in range(start, stop):
        base, merged = row * width, 0
        for thread in range(len(places)):
            if places[thread, row] < 0:
                continue
            own = (thread * copies.shape[1] + places[thread, row]) * width
            old_share, new_share = np.float32(0), np.float32(1)
            if merged:
                old_size = new_size = overlap = zero
                for lane in range(0, width, LANES):
                    old, new = (
                        load(scratch, lane),
                        subtract(load(copies, own + lane), load(shared, base + lane)),
                    )
                    old_size = add(old_size, multiply(old, old))
                    new_size = add(new_size, multiply(new, new))
                    overlap = add(overlap, multiply(old, new))
                half = _total(overlap, sums) / 2
                old_share = np.float32(1 - half / (_total(old_size, sums) + 1e-30))
                new_share = np.float32(1 - half / (_total(new_size, sums) + 1e-30))
            merged += 1
            for lane in range(0, width, LANES):
                new = multiply(
                    splat(new_share), subtract(load(copies, own + lane), load(shared, base + lane))
                )
                store(scratch, lane, add(multiply(splat(old_share), load(scratch, lane)), new))
        if merged:
            for lane in range(0, width, LANES):
                store(shared, base + lane, add(load(shared, base + lane), load(scratch, lane)))
