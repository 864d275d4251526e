"""Filling a gap from the nearest rows that have a value there (Troyanskaya et al. 2001).

Each pair of rows is compared on the columns that both have. That is not a metric, so no index can prune.
"""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers, Matrix, dense, offsets_of
from textgraph.core.errors import require_positive, require_sound
from textgraph.core.kernels import Kernel
from textgraph.core.progress import stage
from textgraph.core.threads import stream
from textgraph.features.imputation import Imputer

_TILE = 256
_COMPARISONS_A_TASK = 1 << 25
# Two z-scores drawn at random differ by this much when squared, as do two one-hot rows.
_MISMATCH = 2.0


@dataclass(eq=False)
class KNNImputer(Imputer):
    """Fills a gap with the mean of the `n_neighbors` nearest training rows that have a value there.

    In a `categorical` column they vote, and the nearest breaks a tie. Rows are compared by their mean
    squared difference, in z-scores if `standardize`; differing codes count as 2. The model holds the training
    rows, and each row with a gap is compared with all of them.

    >>> KNNImputer(2).fit([[1, 10], [2, 20], [9, 90]]).transform([[1.5, np.nan]]).tolist()
    [[1.5, 15.0]]
    """

    n_neighbors: int = 5
    standardize: bool = True

    def _fit(self, matrix: Matrix) -> None:
        require_positive(n_neighbors=self.n_neighbors)
        moments = self._fit_typical(matrix)
        self.scale_: Floats = moments.scale if self.standardize else np.ones(matrix.shape[1])
        self.donors_: Floats = np.array(matrix)

    def _transform(self, matrix: Matrix) -> Floats:
        require_positive(n_neighbors=self.n_neighbors)
        result, width = self._with_gaps(dense(matrix)), matrix.shape[1]
        require_sound(self.donors_.shape[1:] == self.scale_.shape == (width,) and len(self.donors_))
        receivers = np.flatnonzero(np.isnan(result).any(axis=1))
        if not len(receivers):
            return result
        tiles, weights, coded = (
            _tiled(self.donors_),
            self.scale_.astype(np.float64) ** -2,
            np.zeros(width, bool),
        )
        coded[self.columns_] = True

        def fill(rows: Integers) -> int:
            part = result[rows].astype(np.float64)
            places, columns = np.divmod(np.flatnonzero(np.isnan(part)), width)
            shape = len(columns), min(self.n_neighbors, len(self.donors_))
            distances, values = np.full(shape, np.inf), np.full(shape, np.nan)
            offsets = offsets_of(np.bincount(places))
            _find_donors(
                tiles, part, weights, coded, offsets, columns, distances, values, *np.empty((2, _TILE))
            )
            result[rows[places], columns] = _agreed(values, coded[columns], self.statistics_[columns])
            return len(rows)

        step = min(max(_COMPARISONS_A_TASK // tiles.size, 8), 1024)
        parts = [receivers[start : start + step] for start in range(0, len(receivers), step)]
        with stage("Filling gaps", len(receivers)) as advance:
            for done in stream(fill, parts, self.threads if len(parts) > 1 else 1):
                advance(done)
        return result


def _tiled(donors: Floats) -> Floats:
    """Tile × column × donor, padded with gaps, so that the kernel runs along donors within the cache."""
    padded = np.full((-(-len(donors) // _TILE) * _TILE, donors.shape[1]), np.nan)
    padded[: len(donors)] = donors
    return padded.reshape(-1, _TILE, donors.shape[1]).swapaxes(1, 2).copy()


def _agreed(values: Floats, coded: Flags, typical: Floats) -> Floats:
    """The mean or the vote of each row of donors' values, which run from the nearest and end in NaN."""
    count = np.count_nonzero(~np.isnan(values), axis=1)
    agreed = np.nansum(values, axis=1) / np.maximum(count, 1)
    codes = values[coded]
    votes = np.array([np.count_nonzero(codes == own[:, None], axis=1) for own in codes.T])
    agreed[coded] = codes[np.arange(len(codes)), votes.argmax(axis=0)]
    return np.where(count, agreed, typical)


@Kernel
def _find_donors(
    tiles: Floats,
    rows: Floats,
    weights: Floats,
    coded: Flags,
    offsets: Integers,
    gap_columns: Integers,
    distances: Floats,
    values: Floats,
    total: Floats,
    shared: Floats,
) -> None:
    last = distances.shape[1] - 1
    for tile in range(len(tiles)):
        for row in range(len(rows)):
            for donor in range(len(total)):
                total[donor] = shared[donor] = 0
            for column in range(rows.shape[1]):
                own, weight, others = rows[row, column], weights[column], tiles[tile, column]
                if own != own:
                    continue
                # Codes differ by 1 or more, so a ceiling makes every mismatch the same.
                weight, ceiling = (_MISMATCH, 1.0) if coded[column] else (weight, np.inf)
                for donor in range(len(total)):
                    square = (others[donor] - own) ** 2
                    present = square == square
                    total[donor] += weight * (square if square < ceiling else ceiling) if present else 0.0
                    shared[donor] += 1.0 if present else 0.0
            # With no column in common this is NaN, which fails every comparison below.
            for donor in range(len(total)):
                total[donor] /= shared[donor]
            for gap in range(offsets[row], offsets[row + 1]):
                others, furthest = tiles[tile, gap_columns[gap]], distances[gap, last]
                for donor in range(len(total)):
                    if total[donor] < furthest and others[donor] == others[donor]:
                        place = last
                        while place and distances[gap, place - 1] > total[donor]:
                            distances[gap, place] = distances[gap, place - 1]
                            values[gap, place] = values[gap, place - 1]
                            place -= 1
                        distances[gap, place], values[gap, place] = total[donor], others[donor]
                        furthest = distances[gap, last]
