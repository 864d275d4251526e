"""What every regressor shares: reading targets, and scoring."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import RegressorTags, Tags

from textgraph.core.arrays import Floats, Matrix, MatrixLike, as_sample_weights
from textgraph.core.errors import require
from textgraph.core.estimator import MatrixEstimator


@dataclass(eq=False)
class Regressor(MatrixEstimator):
    """Predicts one number for each row. A variant supplies `_fit` and `_predict`."""

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        matrix = self._training_matrix(X)
        samples = matrix.shape[0]
        self._fit(matrix, as_values(y, samples), as_sample_weights(sample_weight, samples))
        self.n_features_in_ = matrix.shape[1]
        return self

    def predict(self, X: MatrixLike) -> Floats:
        return self._predict(self._checked(X))

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R²: the share of the targets' variance that the predictions explain."""
        predicted = self.predict(X)
        values, weights = as_values(y, len(predicted)), as_sample_weights(sample_weight, len(predicted))
        error = weights @ (values - predicted) ** 2
        spread = weights @ (values - np.average(values, weights=weights)) ** 2
        return float(1 - error / spread if spread else not error)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.target_tags.required, tags.regressor_tags = (
            "regressor",
            True,
            RegressorTags(),
        )
        return tags

    def _fit(self, matrix: Matrix, values: Floats, sample_weight: Floats) -> None:
        raise NotImplementedError

    def _predict(self, matrix: Matrix) -> Floats:
        raise NotImplementedError


def as_values(y: ArrayLike | None, samples: int) -> Floats:
    require(y is not None, "this regressor requires y to be passed, but the target y is None")
    values = np.asarray(y)
    require(values.dtype.kind != "c", "Complex data not supported")
    require(
        values.shape in ((samples,), (samples, 1)), f"there are {samples} samples, but y is {values.shape}"
    )
    values = values.astype(np.float64).ravel()
    require(np.isfinite(values).all(), "y holds NaN or inf; drop those samples")
    return values
