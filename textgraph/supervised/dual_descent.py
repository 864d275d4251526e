"""Linear models on sparse data, by coordinate descent on the dual problem.

The weights are a combination of the training rows, and each step sets one row's share to its best value
given the others: Hsieh et al. 2008 for the SVM, with its shrinking, and Yu, Huang and Lin 2011 for
logistic regression. The classes lie side by side in SIMD lanes, so that many cost little more than one.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from textgraph.core.arrays import Array, Flags, Floats, Integers, Sparse
from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.core.kernels.random import seed_state
from textgraph.core.progress import stage
from textgraph.core.threads import gather, shares, thread_count
from textgraph.supervised import dual_kernel
from textgraph.supervised.losses import Hinge, Logistic, Loss, Softmax, SquaredHinge
from textgraph.supervised.solution import Solution, require_finite

_CODES = {
    Hinge: dual_kernel.HINGE,
    SquaredHinge: dual_kernel.SQUARED_HINGE,
    Logistic: dual_kernel.LOGISTIC,
    Softmax: dual_kernel.SOFTMAX,
}
# However small the problem, it may take this much work before `max_iter` counts as reached.
_LEAST_ENTRIES_ALLOWED = 100_000_000
_ENTRIES_A_CALL = 20_000_000

# A CSR matrix's three arrays, and the squared length of each row.
type Rows = tuple[Integers, Integers, Floats, Floats]


@dataclass(frozen=True)
class Columns:
    """Those of the model that one thread solves together."""

    span: slice
    code: int
    free_bias: bool
    members: Flags
    costs: Floats
    duals: Floats
    weights: Floats
    bias: Floats
    bias_lengths: Floats
    order: Integers
    progress: Array

    @classmethod
    def start(cls, loss: Loss, span: slice, weights: Floats, free_bias: bool, seed: int) -> Columns:
        """`weights` come from `no_weights`."""
        members = loss.members[:, span].copy()
        costs = (loss.costs if loss.costs.shape[1] == 1 else loss.costs[:, span]).copy()
        order, width = np.flatnonzero(costs.any(axis=1)), members.shape[1]
        progress = np.zeros(1, dual_kernel.PROGRESS)
        progress["random"], progress["active"] = seed_state(seed), len(order)
        lengths = np.full(width, dual_kernel.FREE_BIAS_LENGTH if free_bias else 1.0)
        state = np.zeros(members.shape), weights, np.zeros(width), lengths, order, progress
        return cls(span, _CODES[type(loss)], free_bias, members, costs, *state)

    def descend(self, rows: Rows, tol: float, entries: int) -> None:
        width = len(self.bias)
        problem = self.members, self.costs, self.code, self.free_bias, float(tol), entries
        state = self.duals, self.weights, self.bias, self.bias_lengths, self.order, self.progress
        scratch = aligned_rows(2, width, self.weights.dtype), np.zeros((8, width))
        arguments = rows + problem + state + scratch
        dual_kernel.descend(*arguments)
        require_finite(self.bias)


def no_weights(features: int, width: int, dtype: DTypeLike) -> Floats:
    return np.zeros((features, 1), dtype) if width == 1 else aligned_rows(features, width, dtype)


def rows_of(matrix: Sparse) -> Rows:
    indices = np.ascontiguousarray(matrix.indices).view(f"u{matrix.indices.itemsize}")
    data, lengths = np.ascontiguousarray(matrix.data), np.empty(matrix.shape[0])
    dual_kernel.measure_rows(matrix.indptr, indices, data, np.zeros(matrix.shape[1], data.dtype), lengths)
    with np.errstate(over="ignore"):
        require_finite(lengths.astype(data.dtype))
    return matrix.indptr, indices, data, lengths


def solve_dual(
    matrix: Sparse, loss: Loss, tol: float, max_iter: int, seed: int, threads: int | None
) -> Solution:
    """Stop when the duality gap is `tol` of the objective, or after the work of `max_iter` full passes."""
    (samples, columns), rows = loss.members.shape, rows_of(matrix)
    weights, bias = np.empty((matrix.shape[1], columns), matrix.dtype), np.empty(columns)
    supports, passes, converged = np.zeros(samples, np.bool_), 1, True
    waiting = deque(shares(columns, 1 if isinstance(loss, Softmax) else -(-columns // LANES)))
    running: list[Columns] = []
    with stage("Fitting", columns if len(waiting) > thread_count(threads) else None) as advance:
        while waiting or running:
            while waiting and len(running) < thread_count(threads):
                start, stop = waiting.popleft()
                zeros = no_weights(matrix.shape[1], stop - start, matrix.dtype)
                running.append(Columns.start(loss, slice(start, stop), zeros, not loss.penalises_bias, seed))
            gather(lambda block: block.descend(rows, tol, _ENTRIES_A_CALL), running, threads)
            blocks, running = running, []
            for block in blocks:
                progress, a_pass = block.progress[0], matrix.nnz + block.members.size
                if not progress["converged"] and progress["entries"] < max(
                    max_iter * a_pass, _LEAST_ENTRIES_ALLOWED
                ):
                    running.append(block)
                    continue
                weights[:, block.span], bias[block.span] = block.weights[:, : len(block.bias)], block.bias
                supports |= block.duals.any(axis=1)
                passes = max(passes, int(progress["entries"] // a_pass))
                converged &= bool(progress["converged"])
                advance(len(block.bias))
    return Solution(weights, bias, supports, passes, converged)
