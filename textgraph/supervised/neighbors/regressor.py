"""Regression by the mean of the K nearest training rows."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix
from textgraph.supervised.neighbors.voting import Voting
from textgraph.supervised.regressor import Regressor


@dataclass(eq=False)
class KNeighborsRegressor(Voting, Regressor):
    """The settings are `KNeighborsClassifier`'s. `n_neighbors="auto"` looks for the least squared error.

    >>> KNeighborsRegressor(2).fit([[0], [1], [2], [9]], [0, 10, 20, 90]).predict([[1.4]]).tolist()
    [15.0]
    """

    def _fit(self, matrix: Matrix, values: Floats, sample_weight: Floats) -> None:
        self.values_: Floats = values[self._index(matrix, sample_weight)]
        self._choose_count()

    def _predict(self, matrix: Matrix) -> Floats:
        return self._mean(*self._neighbors(matrix))

    def _errors(self, rows: Integers, distances: Floats, found: Integers) -> Floats:
        return np.square(self._mean(distances, found) - self.values_[rows])

    def _mean(self, distances: Floats, found: Integers) -> Floats:
        return np.asarray(np.vecdot(self._shares(distances, found), self.values_[found]))
