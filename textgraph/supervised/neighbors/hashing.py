"""Locality-sensitive hashing (Charikar 2002): random hyperplanes cut the space into regions.

A query is compared only with the points in its own region, in each of several tables, so it can miss
neighbours. If those are too few, it is compared with every point.
"""

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, offsets_of
from textgraph.core.errors import require, require_not_negative, require_positive
from textgraph.core.memory import require_room
from textgraph.supervised.neighbors.brute_force import Scan
from textgraph.supervised.neighbors.metrics import Metric

_POINTS_A_REGION = 16
_MOST_BITS = 24
_ROWS_A_BLOCK = 2048


class HashTables(Scan):
    def __init__(self, matrix: Matrix, metric: Metric, tables: int, bits: int | None, seed: int) -> None:
        super().__init__(matrix, metric)
        count, width = matrix.shape
        bits = min(max(count // _POINTS_A_REGION, 2).bit_length() - 1, _MOST_BITS) if bits is None else bits
        require_positive(n_tables=tables)
        require_not_negative(seed=seed)
        require(1 <= bits <= _MOST_BITS, f"n_bits is {bits}; it must be from 1 to {_MOST_BITS}")
        size = 8 * tables * (3 * count + (2 << bits) + width * bits)
        require_room(size, "hashing", "lower n_tables or n_bits")
        self._tables, self._bits = tables, bits
        self._normals = np.random.default_rng(seed).standard_normal((width, tables * bits))
        rows = metric.queries(matrix)
        # Planes through the mean cut evenly even if all points lie to one side of the origin.
        self._heights: Floats = rows.mean(axis=0) @ self._normals
        regions = self._regions(rows)
        # numpy sorts 16-bit numbers by radix.
        keys = np.ascontiguousarray(regions.T & ((1 << bits) - 1), np.min_scalar_type((1 << bits) - 1))
        self._members = np.argsort(keys, axis=1, stable=True).ravel()
        self._starts = offsets_of(np.bincount(regions.ravel(), minlength=tables << bits))
        self._company = float(np.square(np.diff(self._starts)).sum() / count)

    def _regions(self, rows: Matrix) -> Integers:
        """Each row's region in each table, numbered through all the tables."""
        regions = np.empty((rows.shape[0], self._tables), np.int64)
        worth = 2 ** np.arange(self._bits, dtype=np.float32)
        for start in range(0, len(regions), _ROWS_A_BLOCK):
            block = slice(start, start + _ROWS_A_BLOCK)
            above = (rows[block] @ self._normals > self._heights).astype(np.float32)
            regions[block] = (above.reshape(-1, self._bits) @ worth).reshape(-1, self._tables)
        return regions + (np.arange(self._tables) << self._bits)

    def _work(self) -> float:
        return super()._work() * min(self._company / int(self.matrix.shape[0]), 1) / 4

    def _buckets(self, queries: Matrix) -> tuple[Integers, Integers]:
        spans = np.empty((queries.shape[0], self._tables + 1, 2), np.int64)
        spans[:, :-1] = self._starts[self._regions(queries)[..., None] + np.arange(2)]
        spans[:, -1] = 0, self.matrix.shape[0]
        return self._members, spans
