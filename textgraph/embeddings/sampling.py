"""Drawing from a fixed distribution in constant time, with Walker's alias method as Vose (1991) builds it."""

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.core.kernels import Kernel

_ALIAS = np.dtype([("keep", np.float32), ("other", np.int32)], align=True)


def alias_tables(weights: Floats, indptr: Integers) -> Array:
    """A table for each slice. To draw, pick any slot; keep it with chance `keep`, else take `other`."""
    table = np.empty(len(weights), _ALIAS)
    _pair_up(weights.astype(np.float64), indptr.astype(np.int64), np.empty(len(weights), np.int32), table)
    return table


@Kernel
def _pair_up(weights: Floats, indptr: Integers, stacks: Integers, table: Array) -> None:
    for row in range(len(indptr) - 1):
        own, slots = weights[indptr[row] : indptr[row + 1]], table[indptr[row] : indptr[row + 1]]
        total = 0.0
        for weight in own:
            total += weight
        # Slots with less than their share stack up from the bottom, the others down from the top.
        light, heavy = 0, len(own)
        for slot in range(len(own)):
            own[slot] *= len(own) / total
            slots[slot]["keep"], slots[slot]["other"] = 1, slot
            if own[slot] < 1:
                stacks[light] = slot
                light += 1
            else:
                heavy -= 1
                stacks[heavy] = slot
        while light > 0 and heavy < len(own):
            small, large = stacks[light - 1], stacks[heavy]
            slots[small]["keep"], slots[small]["other"] = own[small], large
            own[large] -= 1 - own[small]
            if own[large] < 1:
                stacks[light - 1] = large
                heavy += 1
            else:
                light -= 1
