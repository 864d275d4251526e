"""The codes that categorical columns held in training."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats, Integers, offsets_of
from textgraph.core.errors import require, require_sound

# Codes index a table, and above this float32 could not tell them apart.
_CODE_LIMIT = 1 << 24


def count_codes(matrix: Floats, column: int) -> Integers:
    """How often each of 0, 1, 2... stands in the column."""
    values = np.ascontiguousarray(matrix[:, column])
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
    advice = f"column {column} is categorical, so it must hold codes 0, 1, 2...; use OrdinalEncoder first"
    require(values.min(initial=0) >= 0 and values.max(initial=0) < _CODE_LIMIT, advice)
    codes = values.astype(np.intp)
    require((codes == values).all(), advice)
    return np.bincount(codes)


@dataclass(frozen=True)
class CodeTable:
    """Finds codes among the known ones. Each column's part of `table` ends in a slot for all other values."""

    table: Integers
    starts: Integers
    limits: Floats

    @staticmethod
    def of(known: list[Integers]) -> CodeTable:
        limits = np.array([codes.max(initial=-1) + 1 for codes in known], np.int64)
        require_sound(limits.max(initial=0) <= _CODE_LIMIT)
        starts = offsets_of(limits + 1)
        table = np.full(starts[-1], -1, np.int32)
        for start, codes in zip(starts, known, strict=False):
            table[start + codes] = np.arange(len(codes))
        return CodeTable(table, starts[:-1], limits.astype(np.float64))

    def places(self, values: Floats) -> Integers:
        """Each value's place among its column's known codes, or −1."""
        bounded = np.fmax(np.fmin(values, self.limits), -1)
        slots = bounded.astype(np.intp)
        # −1 is the spare slot of the column before, or for the first column, that of the last.
        np.putmask(slots, slots != bounded, -1)
        slots += self.starts
        return self.table.take(slots)
