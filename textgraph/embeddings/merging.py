"""Combines what threads learned on their own copies of the vectors, the same way on every run.

Changes to a row that point the same way are averaged, since each thread has made the same correction, and
changes at right angles are added (Adasum: Maleki et al. 2021).
"""

from typing import Any

import numpy as np

from textgraph.core.arrays import Flags, Floats
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, fold, load, multiply, splat, store, subtract


@subroutine
def _total(lanes: Any, scratch: Floats) -> np.float32:
    for _ in range(3 if LANES == 8 else 4):
        lanes = fold(lanes, lanes)
    store(scratch, 0, lanes)
    return np.float32(scratch[0])


@Kernel
def merge(shared: Floats, copies: Floats, touched: Flags, start: int, stop: int, scratch: Floats) -> None:
    """Bring these rows of `shared` and of every copy to the same values. The first axes are the threads'."""
    width, zero, sums = shared.shape[1], splat(np.float32(0)), scratch[1]
    for row in range(start, stop):
        base, merged = row * width, 0
        for thread in range(len(copies)):
            if not touched[thread, row]:
                continue
            touched[thread, row] = False
            own, old_share, new_share = thread * shared.size + base, np.float32(0), np.float32(1)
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
                value = add(load(shared, base + lane), load(scratch, lane))
                store(shared, base + lane, value)
                for thread in range(len(copies)):
                    store(copies, thread * shared.size + base + lane, value)
