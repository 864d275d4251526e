"""One row of a CSR matrix against a matrix of weights, which is one column or whole lanes wide."""

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.kernels import subroutine
from textgraph.core.kernels.lanes import LANES, add, load, multiply, prefetch, splat, store

_ENTRIES_A_CACHE_LINE = 16


@subroutine
def prefetch_row(indices: Integers, values: Floats) -> None:
    for entry in range(0, len(indices), _ENTRIES_A_CACHE_LINE):
        prefetch(indices, entry)
        prefetch(values, entry)


@subroutine
def score_row(indices: Integers, values: Floats, weights: Floats, scores: Floats) -> None:
    """scores = row @ weights"""
    width, zero = np.uint64(weights.shape[1]), weights.dtype.type(0)
    if width == 1:
        score = zero
        for entry in range(len(indices)):
            score += values[entry] * weights[indices[entry], 0]
        scores[0] = score
        return
    for lane in range(0, weights.shape[1], LANES):
        total = splat(zero)
        for entry in range(len(indices)):
            total = add(
                total, multiply(splat(values[entry]), load(weights, indices[entry] * width + np.uint64(lane)))
            )
        store(scores, lane, total)


@subroutine
def add_row(indices: Integers, values: Floats, weights: Floats, amounts: Floats) -> None:
    """weights += outer(row, amounts)"""
    width = np.uint64(weights.shape[1])
    if width == 1:
        single = amounts[0]
        for entry in range(len(indices)):
            weights[indices[entry], 0] += values[entry] * single
        return
    for lane in range(0, weights.shape[1], LANES):
        amount = load(amounts, lane)
        for entry in range(len(indices)):
            offset = indices[entry] * width + np.uint64(lane)
            store(weights, offset, add(load(weights, offset), multiply(splat(values[entry]), amount)))
