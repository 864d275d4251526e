"""scikit-learn's estimator protocol, without scikit-learn: an estimator is a dataclass of settings."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

lazy from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

from textgraph.core.arrays import Matrix, MatrixLike, as_matrix, as_training_matrix
from textgraph.core.errors import NotFittedError, require, require_choice, require_sound
from textgraph.core.model_file import Stored


@dataclass(eq=False)
class Estimator(Stored):
    """Fields are the settings. What `fit` learns goes in attributes whose names end in `_`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            require_choice(f"a setting of {type(self).__name__}", name, tuple(self.get_params()))
            setattr(self, name, value)
        return self

    def clone(self) -> Self:
        """An unfitted estimator with the same settings."""
        return replace(self)

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Tags:
        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")


@dataclass(eq=False)
class MatrixEstimator(Estimator):
    """An estimator of rows of numbers. A variant says whether they may be sparse, or have NaN for gaps."""

    takes_sparse: ClassVar[bool] = True
    takes_gaps: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(sparse=self.takes_sparse, allow_nan=self.takes_gaps)
        return tags

    def _training_matrix(self, X: MatrixLike) -> Matrix:
        return as_training_matrix(self._in_layout(X), self.takes_gaps)

    def _checked(self, X: MatrixLike) -> Matrix:
        self._require_fitted()
        self.n_features_in_: int
        matrix = as_matrix(self._in_layout(X), self.takes_gaps)
        require(
            matrix.shape[1] == self.n_features_in_,
            f"X has {matrix.shape[1]} features, but {type(self).__name__} is expecting "
            f"{self.n_features_in_} features as input",
        )
        return matrix

    def _held(self, rows: Matrix) -> Matrix:
        """Training rows that the model keeps. Kernels trust the width that it claims for them."""
        require_sound(rows.shape[1:] == (self.n_features_in_,))
        return rows

    def _in_layout(self, X: MatrixLike) -> MatrixLike:
        require(
            self.takes_sparse or not hasattr(X, "tocsr"),
            f"{type(self).__name__} does not support sparse input; give it a dense matrix",
        )
        return X


@dataclass(eq=False)
class Unsupervised(MatrixEstimator):
    """Learns from rows without labels. A variant supplies `_fit`."""

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        matrix = self._training_matrix(X)
        self._fit(matrix)
        self.n_features_in_ = matrix.shape[1]
        return self

    def _fit(self, matrix: Matrix) -> None:
        raise NotImplementedError


@dataclass(eq=False)
class Transformer(Unsupervised):
    """Turns rows into other rows, without labels. A variant supplies `_fit` and `_transform`."""

    def transform(self, X: MatrixLike) -> Matrix:
        return self._transform(self._checked(X))

    def fit_transform(self, X: MatrixLike, y: object = None) -> Matrix:
        return self.fit(X).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags

    def _transform(self, matrix: Matrix) -> Matrix:
        raise NotImplementedError
