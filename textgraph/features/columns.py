"""What the transformers of tables share: the kinds and names of columns, and work on blocks of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from textgraph.core.arrays import Array, Flags, Floats, Matrix, chosen_columns, dense
from textgraph.core.errors import require
from textgraph.core.estimator import Transformer
from textgraph.core.row_blocks import by_blocks


def column_names(given: Sequence[str] | None, width: int) -> list[str]:
    if given is None:
        return [f"x{column}" for column in range(width)]
    require(len(given) == width, f"input_features has {len(given)} names, but there are {width} columns")
    return list(map(str, given))


@dataclass(eq=False, kw_only=True)
class TableTransformer(Transformer):
    """A transformer that names its output. A variant whose columns are new ones supplies `_names`."""

    takes_sparse: ClassVar[bool] = False
    takes_gaps: ClassVar[bool] = True

    threads: int | None = None

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        self._require_fitted()
        return np.array(self._names(column_names(input_features, self.n_features_in_)), object)

    def _names(self, names: list[str]) -> list[str]:
        return names


@dataclass(eq=False, kw_only=True)
class ColumnMapping(TableTransformer):
    """Changes each number by a rule for its column, which a variant supplies as `_map`.

    Gaps stay gaps, and the `categorical` columns pass through.
    """

    categorical: tuple[int, ...] = ()

    def _numeric(self, matrix: Matrix) -> Flags:
        return ~chosen_columns("categorical", self.categorical, matrix.shape[1])

    def _transform(self, matrix: Matrix) -> Matrix:
        return self._mapped(self._map, dense(matrix))

    def _mapped(self, rule: Callable[[Floats, Floats], None], values: Floats) -> Floats:
        result, kept = np.empty(values.shape, values.dtype), np.flatnonzero(~self._numeric(values))

        def map_block(block: slice) -> None:
            rule(values[block], result[block])
            if len(kept):
                result[block, kept] = values[block, kept]

        by_blocks(map_block, len(values), values.shape[1], self.threads)
        return result

    def _map(self, values: Floats, result: Floats) -> None:
        raise NotImplementedError
