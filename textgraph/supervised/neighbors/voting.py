"""What the classifier and the regressor share: filling gaps, choosing K, and each neighbour's say."""

from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Integral
from typing import ClassVar, Literal

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, canonical, entries
from textgraph.core.errors import require, require_choice, require_not_negative
from textgraph.core.progress import counted, notice
from textgraph.supervised.neighbors.index import NearestNeighbors, NeighborSettings

_CANDIDATES = 1, 3, 5, 7, 9, 11, 15, 21, 31, 45, 63
_MOST_HELD_OUT = 2000


@dataclass(eq=False)
class Voting(NeighborSettings):
    """A variant keeps the targets of the rows that `_index` returns, and supplies `_errors`."""

    takes_gaps: ClassVar[bool] = True

    weights: Literal["uniform", "distance"] = "uniform"

    def _index(self, matrix: Matrix, sample_weight: Floats) -> Integers | slice:
        """Store the rows that have any weight, and say which they are."""
        require_choice("weights", self.weights, ("uniform", "distance"))
        require_not_negative(seed=self.seed)
        require(
            self.n_neighbors == "auto" or (isinstance(self.n_neighbors, Integral) and self.n_neighbors > 0),
            f'n_neighbors is {self.n_neighbors!r}; it must be a whole number above 0, or "auto"',
        )
        kept = slice(None) if sample_weight.all() else np.flatnonzero(sample_weight)
        matrix = matrix if isinstance(kept, slice) else matrix[kept]
        if _has_gaps(matrix):
            matrix = _filled(matrix, _column_means(matrix))
        settings = {field.name: getattr(self, field.name) for field in fields(NeighborSettings)}
        self.index_ = NearestNeighbors(**settings).hold(matrix)
        self.sample_weight_: Floats = sample_weight[kept] / sample_weight.max()
        vars(self).pop("_means", None)
        return kept

    def _choose_count(self) -> None:
        samples = self.index_.n_samples_fit_
        if self.n_neighbors != "auto" or samples == 1:
            self.n_neighbors_ = 1 if self.n_neighbors == "auto" else min(int(self.n_neighbors), samples)
            if self.n_neighbors not in ("auto", self.n_neighbors_):
                notice(f"using {counted(samples, 'neighbour')}, since there are no more samples")
            return
        # Leaving one out at a time, the neighbours for each K are the first of those for the largest.
        candidates = [count for count in _CANDIDATES if count < samples]
        rows = np.random.default_rng(self.seed).permutation(samples)[:_MOST_HELD_OUT]
        distances, found = self.index_.among_others(rows, candidates[-1])
        errors = [
            self.sample_weight_[rows] @ self._errors(rows, distances[:, :count], found[:, :count])
            for count in candidates
        ]
        # Of equally good ones, the largest is the steadiest.
        self.n_neighbors_ = candidates[::-1][int(np.argmin(errors[::-1]))]
        notice(f"using {counted(self.n_neighbors_, 'neighbour')}, the best on {len(rows):,} held-out samples")

    def _errors(self, rows: Integers, distances: Floats, found: Integers) -> Floats:
        """How wrong these neighbours are about each of these stored rows."""
        raise NotImplementedError

    def _neighbors(self, matrix: Matrix) -> tuple[Floats, Integers]:
        if _has_gaps(matrix):
            matrix = _filled(matrix, self._means)
        return self.index_.kneighbors(matrix, self.n_neighbors_)

    def _shares(self, distances: Floats, found: Integers) -> Floats:
        """Each neighbour's share of the vote. By distance, those at no distance have all of it."""
        says = self.sample_weight_[found]
        if self.weights == "distance":
            nearest = distances[:, :1]
            says *= np.divide(nearest, distances, out=np.ones_like(says), where=distances > nearest)
        says /= says.sum(axis=1, keepdims=True)
        return says

    @cached_property
    def _means(self) -> Floats:
        return _column_means(self.index_.matrix)


def _has_gaps(matrix: Matrix) -> bool:
    return bool(np.isnan(entries(matrix).min(initial=0)))


def _column_means(matrix: Matrix) -> Floats:
    """Without the gaps, and 0 for a column of nothing else."""
    known, gaps = _filled(matrix, np.zeros(matrix.shape[1])), canonical(matrix).copy()
    entries(gaps)[...] = np.isnan(entries(gaps))
    counts = matrix.shape[0] - gaps.sum(axis=0, dtype=np.float64)
    return np.asarray(known.sum(axis=0, dtype=np.float64) / np.maximum(counts, 1))


def _filled(matrix: Matrix, means: Floats) -> Matrix:
    matrix = canonical(matrix).copy()
    fillers = means if isinstance(matrix, np.ndarray) else means[matrix.indices]
    np.copyto(entries(matrix), fillers, where=np.isnan(entries(matrix)))
    return matrix
