"""Linear models on sparse data, by coordinate descent on the dual problem.

The weights are a combination of the training rows, and each step sets one row's share to its best value
given the others: Hsieh et al. 2008 for the SVM, with its shrinking, and Yu, Huang and Lin 2011 for
logistic regression. The classes lie side by side in SIMD lanes, so that many cost little more than one.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True)
class _Block:
    """Columns of the model that one thread solves together."""

    columns: slice
    members: Flags
    costs: Floats
    duals: Floats
    weights: Floats
    bias: Floats
    bias_lengths: Floats
    order: Integers
    progress: Array
    lanes: Floats
    scratch: Floats

    @classmethod
    def start(cls, matrix: Sparse, loss: Loss, columns: slice, seed: int) -> _Block:
        members = loss.members[:, columns].copy()
        costs = (loss.costs if loss.costs.shape[1] == 1 else loss.costs[:, columns]).copy()
        order, width = np.flatnonzero(costs.any(axis=1)), members.shape[1]
        features, dtype = matrix.shape[1], matrix.dtype
        return cls(
            columns,
            members,
            costs,
            duals=np.zeros(members.shape),
            weights=np.zeros((features, 1), dtype) if width == 1 else aligned_rows(features, width, dtype),
            bias=np.zeros(width),
            bias_lengths=np.full(width, 1.0 if loss.penalises_bias else dual_kernel.FREE_BIAS_LENGTH),
            order=order,
            progress=np.array([(seed_state(seed), len(order), 0, 0, 0, False, False)], dual_kernel.PROGRESS),
            lanes=aligned_rows(2, width, dtype),
            scratch=np.zeros((8, width)),
        )


def solve_dual(
    matrix: Sparse, loss: Loss, tol: float, max_iter: int, seed: int, threads: int | None
) -> Solution:
    """Stop when the duality gap is `tol` of the objective, or after the work of `max_iter` full passes."""
    samples, columns = loss.members.shape
    indices = np.ascontiguousarray(matrix.indices).view(f"u{matrix.indices.itemsize}")
    data, lengths = np.ascontiguousarray(matrix.data), np.empty(samples)
    dual_kernel.measure_rows(matrix.indptr, indices, data, np.zeros(matrix.shape[1], data.dtype), lengths)
    with np.errstate(over="ignore"):
        require_finite(lengths.astype(data.dtype))
    rows = matrix.indptr, indices, data, lengths

    def work(block: _Block) -> None:
        problem = block.members, block.costs, _CODES[type(loss)], float(tol)
        state = (
            block.duals,
            block.weights,
            block.bias,
            block.bias_lengths,
            block.order,
            block.progress,
            block.lanes,
            block.scratch,
        )
        arguments = rows + problem + state
        dual_kernel.descend(*arguments)

    weights, bias = np.empty((matrix.shape[1], columns), matrix.dtype), np.empty(columns)
    supports, passes, converged = np.zeros(samples, np.bool_), 1, True
    waiting = deque(shares(columns, 1 if isinstance(loss, Softmax) else -(-columns // LANES)))
    running: list[_Block] = []
    with stage("Fitting", columns if len(waiting) > thread_count(threads) else None) as advance:
        while waiting or running:
            while waiting and len(running) < thread_count(threads):
                running.append(_Block.start(matrix, loss, slice(*waiting.popleft()), seed))
            gather(work, running, threads)
            blocks, running = running, []
            for block in blocks:
                require_finite(block.bias)
                progress, a_pass = block.progress[0], matrix.nnz + block.members.size
                if not progress["converged"] and progress["entries"] < max(
                    max_iter * a_pass, _LEAST_ENTRIES_ALLOWED
                ):
                    running.append(block)
                    continue
                weights[:, block.columns], bias[block.columns] = (
                    block.weights[:, : len(block.bias)],
                    block.bias,
                )
                supports |= block.duals.any(axis=1)
                passes = max(passes, int(progress["entries"] // a_pass))
                converged &= bool(progress["converged"])
                advance(len(block.bias))
    return Solution(weights, bias, supports, passes, converged)
