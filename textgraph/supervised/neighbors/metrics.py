"""Distances. A search needs only their order, so it ranks by a cheaper measure, of one of two kinds.

One is Σ|query − point|ᵖ, where 0⁰ is 0, for the Minkowski family. The other is −query·point, which cosine
distance and Kullback-Leibler divergence become once the rows have been prepared.
"""

import math
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from textgraph.core.arrays import (
    Floats,
    Matrix,
    canonical,
    entries,
    in_float64,
    scale_to_unit_rows,
)
from textgraph.core.errors import require, require_choice

type MetricName = Literal["minkowski", "euclidean", "manhattan", "hamming", "cosine", "kl"]

# In place of a power.
PRODUCT = -1.0
_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "hamming": 0.0, "cosine": PRODUCT, "kl": PRODUCT}
# A point's smaller shares count as this much. Otherwise nearly every divergence of sparse rows is infinite.
_LEAST_SHARE = 1e-12


@dataclass(frozen=True)
class Metric:
    name: MetricName
    power: float

    @classmethod
    def named(cls, name: MetricName, p: float) -> Self:
        require_choice("metric", name, get_args(MetricName.__value__))
        require(0 <= p < math.inf, f"p is {p}; it must be 0 or more, and finite")
        return cls(name, _POWERS.get(name, float(p)))

    def check(self, matrix: Matrix) -> None:
        if self.name == "kl":
            require(
                entries(matrix).min(initial=0) >= 0,
                'Negative values in data: the metric "kl" needs counts or shares; try "cosine"',
            )

    def queries(self, matrix: Matrix) -> Matrix:
        matrix = in_float64(canonical(matrix))
        if self.power != PRODUCT:
            return matrix
        self.check(matrix)
        matrix = matrix.copy()
        if self.name == "cosine":
            scale_to_unit_rows(matrix)
            return matrix
        totals = matrix.sum(axis=1)
        totals[totals == 0] = 1
        if isinstance(matrix, np.ndarray):
            matrix /= totals[:, None]
        else:
            matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
        return matrix

    def points(self, matrix: Matrix) -> Matrix:
        matrix = self.queries(matrix)
        if self.name == "kl":
            _take_logarithms(matrix)
        return matrix

    def distances(self, measures: Floats, queries: Matrix) -> Floats:
        """The distances that these measures, from prepared queries, stand for."""
        if self.name == "cosine":
            return np.clip(1 + measures, 0, 2)
        if self.name == "kl":
            terms = queries.copy()
            _take_logarithms(terms)
            entries(terms)[...] *= entries(queries)
            divergences: Floats = np.maximum(terms.sum(axis=1)[:, None] + measures, 0)
            return divergences
        if self.name == "hamming":
            return measures / int(queries.shape[1])
        return measures ** (1 / self.power) if self.power else measures


def _take_logarithms(shares: Matrix) -> None:
    """In place, and counted from the least share so that zeros stay zeros."""
    values = entries(shares)
    np.log(np.maximum(values / _LEAST_SHARE, 1), out=values)
