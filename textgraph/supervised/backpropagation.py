"""A network in training: its arrays as the kernel wants them, and passes over the samples."""

from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers, Matrix, offsets_of
from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.core.memory import require_room
from textgraph.supervised.network_kernel import LAYER, LOGISTIC, PLAN, SOFTMAX, SQUARED, TILE, propagate

_LOSSES = {"squared": SQUARED, "softmax": SOFTMAX, "logistic": LOGISTIC}
_PRODUCTS_A_CALL = 500_000_000
# A row of weights that is fetched from memory costs about as much as this many that are in the cache.
_SPARSE_COST = 30


@dataclass(frozen=True)
class Recipe:
    loss: str
    relu: bool
    adam: bool
    batch: int
    rate: float
    momentum: float
    alpha: float


def _plain(values: Array, kind: Any) -> Array:
    """numba would compile the kernel again for another type, another layout, or a read-only array."""
    return np.require(values, kind, ["C", "A", "W"])


class Backpropagation:
    """`layers[k]` is a view of a layer's weights, a row for each input, with the biases as a last row."""

    def __init__(
        self, matrix: Matrix, targets: Floats, sample_weight: Floats, hidden: list[int], recipe: Recipe
    ) -> None:
        sizes = [matrix.shape[1], *hidden, targets.shape[1]]
        strides = [-(-size // LANES) * LANES for size in sizes]
        cells = [(size + 1) * stride for size, stride in zip(sizes, strides[1:], strict=False)]
        is_dense, height = isinstance(matrix, np.ndarray), -(-recipe.batch // TILE) * TILE
        widths = [strides[0] if is_dense else 0, *strides[1:]]
        require_room(
            24.0 * sum(cells) + 8.0 * height * sum(widths),
            f"a network of {sum(cells):,} weights",
            "use smaller layers or fewer features",
        )
        starts, places = offsets_of(cells), offsets_of(widths) * height
        self.parameters = aligned_rows(3, int(starts[-1]))
        padded = [
            self.parameters[0, start:stop].reshape(-1, stride)
            for (start, stop), stride in zip(pairwise(starts), strides[1:], strict=True)
        ]
        self.layers = [layer[:, :size] for layer, size in zip(padded, sizes[1:], strict=True)]

        if isinstance(matrix, np.ndarray):
            rows, longest, first_cost = _plain(matrix, np.float32), 0, cells[0]
            arrays = np.zeros(1), np.zeros(0), np.zeros(0)
        else:
            rows, longest = np.zeros((0, 0), np.float32), int(np.diff(matrix.indptr).max())
            arrays = matrix.indptr, matrix.indices, matrix.data  # type: ignore[assignment]
            first_cost = _SPARSE_COST * strides[1] * matrix.nnz // matrix.shape[0]
        kinds = np.int64, np.int32, np.float32, np.float32, np.float32
        given = *arrays, targets, sample_weight
        self._data: tuple[Any, ...] = rows, *map(_plain, given, kinds, strict=True)
        self._rows_a_call = recipe.batch * max(
            _PRODUCTS_A_CALL // (recipe.batch * (first_cost + sum(cells[1:]) + 1000)), 1
        )
        most_touched = min(sizes[0], recipe.batch * longest)
        plan = _LOSSES[recipe.loss], recipe.batch, 0, recipe.rate, recipe.momentum, recipe.alpha
        self._state: tuple[Any, ...] = (
            np.array([(*plan, recipe.adam, recipe.relu)], PLAN),
            np.array(list(zip(sizes, strides, places[:-1], starts, strict=True)), LAYER),
            self.parameters,
            padded[0],
            *aligned_rows(2, int(places[-1])),
            aligned_rows(1, max(max(lower, 1) * upper for lower, upper in pairwise(widths)))[0],
            aligned_rows(most_touched, sizes[1]),
            np.full(sizes[0], -1, np.int32),
            np.zeros(most_touched, np.int32),
            np.zeros(longest, np.int32),
        )

    def run(self, order: Integers, learn: bool) -> float:
        """The total weighted loss of these samples, each measured before it is learned."""
        order, step = _plain(order, np.int64), self._rows_a_call
        calls = (
            (*self._data, order[start : start + step], learn, *self._state)
            for start in range(0, len(order), step)
        )
        return sum(starmap(propagate, calls))
