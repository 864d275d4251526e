"""Linear models on more rows than memory holds.

Dual coordinate descent visits one block of rows at a time (Yu et al. 2010), and each block draws on every
piece of the data, since pieces tend to hold one class. Several chains do so side by side, each on a random
share of the rows as if they were all there are, and their weights are averaged after every round (CoCoA+,
Ma et al. 2015). The bias is penalised like any weight.
"""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Flags, Floats, Sparse
from textgraph.core.errors import ConvergenceWarning
from textgraph.core.executor import spread_and_keep
from textgraph.core.kept import Kept
from textgraph.core.progress import stage
from textgraph.core.row_blocks import rows_between
from textgraph.supervised.dual_descent import Columns, no_weights, rows_of
from textgraph.supervised.losses import Loss

_ENTRIES_A_BLOCK = 4_000_000
_MOST_ROUNDS = 200

# Rows in random order, and which of the model's columns each belongs to.
type Piece = Kept[tuple[Sparse, Flags]]


@dataclass(frozen=True)
class _Chain:
    pieces: list[Piece]
    blocks: int
    seed: int
    duals: Kept[list[Floats]] | None


@dataclass(frozen=True)
class _Point:
    weights: Floats
    bias: Floats
    gap: float = np.inf
    objective: float = 0.0


def solve_in_blocks(
    shares: list[list[Piece]],
    entries: int,
    shape: tuple[int, int],
    loss: type[Loss],
    cost: float,
    tol: float,
    seed: int,
    threads: int | None,
) -> tuple[Floats, Floats]:
    """Weights of this `shape`, and biases, whose duality gap is `tol` of the objective.

    Each of the `shares` must be a fair sample of the rows, or its chain would think too soon that it is done.
    """
    count = len(shares)
    blocks, random = 1 + entries // count // _ENTRIES_A_BLOCK, np.random.default_rng(seed)
    point = _Point(np.zeros(shape, np.float32), np.zeros(shape[1]))
    duals: list[Kept[list[Floats]] | None] = [None] * count
    with stage("Fitting") as advance:
        for _ in range(_MOST_ROUNDS):
            seeds = random.integers(1 << 62, size=count).tolist()
            chains = [_Chain(shares[k], blocks, seeds[k], duals[k]) for k in range(count)]
            results = spread_and_keep(partial(_round, loss, cost * count, point), chains, threads)
            point = _Point(np.zeros(shape, np.float32), np.zeros(shape[1]), 0)
            for k, (own, kept) in enumerate(results):
                point, duals[k] = _with_share(point, own, 1 / count), kept
            advance(1)
            if point.gap <= tol * point.objective:
                break
        else:
            warnings.warn(
                f"stopped after {_MOST_ROUNDS} rounds, short of the best fit", ConvergenceWarning, 2
            )
    return point.weights, point.bias


def _with_share(total: _Point, part: _Point, share: float) -> _Point:
    return _Point(*(vars(total)[name] + share * value for name, value in vars(part).items()))


def _round(loss: type[Loss], cost: float, start: _Point, chain: _Chain) -> tuple[_Point, list[Floats]]:
    features, width = start.weights.shape
    weights, bias, gap, objective = no_weights(features, width, np.float32), start.bias, 0.0, 0.0
    weights[:, :width] = start.weights
    duals: list[Floats] = list(chain.duals.get()) if chain.duals else [np.zeros(width)] * chain.blocks
    for block in np.random.default_rng(chain.seed).permutation(chain.blocks).tolist():
        matrices, members = zip(*(_slice(piece, block, chain.blocks) for piece in chain.pieces), strict=True)
        matrix = sparse.vstack(matrices, format="csr")
        problem = loss(np.concatenate(members), np.full((matrix.shape[0], 1), cost))
        columns = Columns.start(problem, slice(None), weights, False, chain.seed + block)
        columns.duals[:], columns.bias[:] = duals[block], bias
        if matrix.shape[0]:
            columns.descend(rows_of(matrix), tol=0, entries=1)
        duals[block], bias = columns.duals, columns.bias
        gap, objective = (
            gap + columns.progress["gap"].item(),
            objective + columns.progress["objective"].item(),
        )
    return _Point(weights[:, :width], bias, gap, objective), duals


def _slice(piece: Piece, block: int, blocks: int) -> tuple[Sparse, Flags]:
    matrix, members = piece.get()
    start, stop = (len(members) * place // blocks for place in (block, block + 1))
    return rows_between(matrix, start, stop).copy(), members[start:stop].copy()
