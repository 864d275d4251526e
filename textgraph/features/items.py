"""Transformers of things that are not rows, such as images and recordings, which may differ in size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import InputTags, Tags, TransformerTags

from textgraph.core.arrays import Floats
from textgraph.core.errors import InputError
from textgraph.core.estimator import Estimator
from textgraph.core.progress import track


@dataclass(eq=False)
class ItemTransformer(Estimator):
    """Turns each item into a row. A variant supplies `_width` and `_row`."""

    def fit(self, items: Iterable[ArrayLike], y: object = None) -> Self:
        self.n_features_out_ = self._width()
        return self

    def transform(self, items: Iterable[ArrayLike]) -> Floats:
        width = self._width()
        return np.array(each_item(self._row, items)).reshape(-1, width)

    def fit_transform(self, items: Iterable[ArrayLike], y: object = None) -> Floats:
        return self.fit(items).transform(items)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(two_d_array=False, three_d_array=True)
        tags.transformer_tags, tags.requires_fit = TransformerTags(preserves_dtype=[]), False
        return tags

    def _width(self) -> int:
        """The length of a row, after checking the settings."""
        raise NotImplementedError

    def _row(self, item: ArrayLike) -> Floats:
        raise NotImplementedError


def each_item[R](task: Callable[[ArrayLike], R], items: Iterable[ArrayLike]) -> list[R]:
    """`task(item)` for each. An error says which item it is about."""
    results: list[R] = []
    try:
        results.extend(map(task, track(items, "Extracting features")))
    except InputError as error:
        raise InputError(f"item {len(results)}: {error}") from error
    return results
