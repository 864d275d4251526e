"""scikit-learn's estimator protocol, without scikit-learn: an estimator is a dataclass of settings."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

lazy from sklearn.utils import Tags, TargetTags

from textgraph.core.errors import NotFittedError, require_choice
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
