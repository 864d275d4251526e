"""The weights that minimise Σ weight × (y − x·w)² + alpha ‖w‖², once rows and targets are centred.

The normal equations are quickest, but square the condition number. So they are used only where that is
harmless, and singular values elsewhere. Where several solutions fit equally, the shortest is taken.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
lazy from scipy.linalg import lapack

from textgraph.core.arrays import Floats, Matrix, Sparse, canonical, dense, in_float64, squared
from textgraph.core.memory import require_room
from textgraph.core.progress import stage
from textgraph.core.row_blocks import dense_blocks, thread_blocks
from textgraph.core.threads import gather
from textgraph.supervised.solution import require_finite

# The normal equations then keep at least seven digits.
_WORST_CONDITION = 1e9
_EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Design:
    """The matrix whose rows are √weight × (row − centre), which is never held whole if it is tall."""

    matrix: Matrix
    centre: Floats
    weights: Floats

    def blocks(self, values: Floats) -> Iterator[Floats]:
        """Some rows at a time, with the weighted `values` as one more column."""
        width, weighted = self.matrix.shape[1], (self.weights != 1).any()
        with stage("Fitting", len(values)) as advance:
            for rows, block in dense_blocks(self.matrix, least=4 * width):
                joined = np.empty((len(block), width + 1))
                np.subtract(block, self.centre, out=joined[:, :-1])
                joined[:, -1] = values[rows]
                if weighted:
                    joined *= np.sqrt(self.weights[rows, None])
                yield joined
                advance(len(block))

    def rounding(self, lengths: Floats) -> Floats:
        """How much of each column's length may come from the rounding of the data."""
        before_centring = np.hypot(lengths, self.centre * np.sqrt(self.weights.sum()))
        return np.asarray(2 * float(np.finfo(self.matrix.dtype).eps) * before_centring)


def solve_tall(design: Design, values: Floats, alpha: float) -> Floats:
    """w = (XᵀX + alpha I)⁻¹ Xᵀy"""
    width = design.matrix.shape[1]
    require_room(80.0 * width**2, f"solving for {width:,} columns", "give a sparse matrix, or fewer columns")
    gram = _gram(design.blocks(values))
    lengths, coefficients = np.sqrt(gram.diagonal()[:-1]), np.zeros(width)
    varied = np.flatnonzero(lengths > design.rounding(lengths))
    if not len(varied):
        return coefficients
    square = gram[:-1, :-1] if len(varied) == width else gram[np.ix_(varied, varied)]
    if (solution := _by_cholesky(square, gram[varied, -1], alpha)) is None:
        root, projected = _inverse_root(design, values, gram, alpha)
        return root @ projected
    coefficients[varied] = solution
    return coefficients


def solve_wide(design: Design, values: Floats, alpha: float, centred: bool) -> Floats:
    """w = Xᵀ (XXᵀ + alpha I)⁻¹ y, for a dense matrix with more columns than rows."""
    require_room(40.0 * design.matrix.size, "solving for these rows", "give a sparse matrix, or fewer rows")
    (joined,) = design.blocks(values)
    rows, targets = joined[:, :-1], joined[:, -1]
    gram = rows @ rows.T
    require_finite(gram)
    if centred:
        # Centring leaves one direction empty. The targets have no part in it, so filling it changes nothing.
        empty = np.sqrt(design.weights / design.weights.sum())
        gram += np.outer(empty * gram.diagonal().mean(), empty)
    if (duals := _by_cholesky(gram, targets, alpha)) is not None:
        return duals @ rows
    left, sizes, right = np.linalg.svd(rows, full_matrices=False)
    rounding = np.abs(right) @ design.rounding(np.linalg.vector_norm(rows, axis=0))
    kept = sizes > rounding + _EPSILON * max(rows.shape) * sizes[0]
    return np.asarray((targets @ left[:, kept] * sizes[kept] / (sizes[kept] ** 2 + alpha)) @ right[kept])


def solve_sparse(
    design: Design, values: Floats, alpha: float, tol: float, max_iter: int, threads: int | None
) -> tuple[Floats, int, bool]:
    """By conjugate gradients. Return the weights, the number of steps, and whether they were enough."""
    matrix, centre, weights = in_float64(canonical(design.matrix)), design.centre, design.weights
    assert not isinstance(matrix, np.ndarray)
    blocks = [(weights[rows], block, block.T) for rows, block in thread_blocks(matrix, threads)]

    def curve(direction: Floats) -> Floats:
        shift = _dot(centre, direction)

        def part(own: tuple[Floats, Sparse, Sparse]) -> Floats:
            # The weighted scores add up to zero, so the way back needs no centring.
            return np.asarray(own[2] @ (own[0] * (own[1] @ direction - shift)))

        return sum(gather(part, blocks, threads), alpha * direction)  # type: ignore[arg-type]

    squares = weights @ squared(matrix)
    require_finite(squares)
    spread = squares - weights.sum() * centre**2
    scales = np.divide(1, spread + alpha, out=np.zeros_like(spread), where=spread > 1e-12 * squares)
    # In a wide matrix, scaling the columns slows the descent, and leads away from the shortest solution.
    preconditioner = scales if matrix.shape[0] > matrix.shape[1] else np.sign(scales)
    coefficients, residual = np.zeros(matrix.shape[1]), (weights * values) @ matrix
    direction = preconditioner * residual
    size, enough = _dot(residual, direction), tol**2 * _dot(residual, scales * residual)
    with stage("Fitting") as advance:
        for step in range(max_iter):
            if _dot(residual, scales * residual) <= enough:
                return coefficients, step, True
            curved = curve(direction)
            if (bend := _dot(direction, curved)) <= 0:
                return coefficients, step, True
            coefficients += size / bend * direction
            residual -= size / bend * curved
            steepest = preconditioner * residual
            size, previous = _dot(residual, steepest), size
            direction = steepest + size / previous * direction
            advance(1)
    return coefficients, max_iter, False


def leverages(design: Design, alpha: float) -> Floats:
    """The diagonal of X (XᵀX + alpha I)⁻¹ Xᵀ."""
    samples, width = design.matrix.shape
    require_room(
        80.0 * min(samples, width) ** 2,
        f"leverage in {samples:,} rows of {width:,} columns",
        "fit and diagnose a sample of the rows, or fewer columns",
    )
    nothing = np.zeros(samples)
    if samples > width:
        root, _ = _inverse_root(design, nothing, _gram(design.blocks(nothing)), alpha)
        return np.concatenate([np.square(own[:, :-1] @ root).sum(axis=1) for own in design.blocks(nothing)])
    if isinstance(design.matrix, np.ndarray):
        (joined,) = design.blocks(nothing)
        gram = joined @ joined.T
    else:
        matrix, roots = in_float64(design.matrix), np.sqrt(design.weights)
        along = matrix @ design.centre - design.centre @ design.centre / 2
        gram = (dense(matrix @ matrix.T) - along - along[:, None]) * roots * roots[:, None]
    sizes, axes = np.linalg.eigh(gram)
    kept = sizes > _EPSILON * width * sizes[-1]
    return np.asarray(np.square(axes[:, kept]) @ (sizes[kept] / (sizes[kept] + alpha)))


def _dot(first: Floats, second: Floats) -> float:
    # BLAS would wake its own threads, which then spin on the cores that the sparse products need.
    return float(np.einsum("i,i", first, second))


def _by_cholesky(gram: Floats, right: Floats, alpha: float) -> Floats | None:
    """(gram + alpha I)⁻¹ right, or None if too few digits would be left."""
    scales = np.sqrt(gram.diagonal() + alpha)
    if not scales.all():
        return None
    scaled = gram / scales / scales[:, None]
    np.fill_diagonal(scaled, 1)
    norm = np.abs(scaled).sum(axis=0).max()
    factor, failed = lapack.dpotrf(scaled.T, lower=True, overwrite_a=True)
    if failed or lapack.dpocon(factor, norm, uplo="L")[0] * _WORST_CONDITION < 1:
        return None
    return np.asarray(lapack.dpotrs(factor, right / scales, lower=True)[0] / scales)


def _gram(blocks: Iterator[Floats]) -> Floats:
    gram = np.asarray(sum(block.T @ block for block in blocks))
    require_finite(gram)
    return gram


def _condensed(design: Design, values: Floats, gram: Floats) -> Floats:
    """A square matrix whose columns have the lengths and angles of the design's, to full precision.

    Rounding hides the thin directions of `gram`, so the rows are read again with those directions stretched.
    """
    lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    sizes, axes = np.linalg.eigh(gram / lengths / lengths[:, None])
    sizes = np.sqrt(np.maximum(sizes, _EPSILON * len(gram)))
    stretch = axes / sizes / lengths[:, None]
    squares, turn = np.linalg.eigh(_gram(block @ stretch for block in design.blocks(values)))
    condensed = (turn * np.sqrt(squares.clip(min=0))).T @ (axes * sizes).T
    return np.asarray(condensed * np.sqrt(gram.diagonal()))


def _inverse_root(design: Design, values: Floats, gram: Floats, alpha: float) -> tuple[Floats, Floats]:
    """A matrix A for which AAᵀ is the pseudo-inverse of XᵀX + alpha I, and AᵀXᵀy."""
    width = design.matrix.shape[1]
    rows = np.vstack([_condensed(design, values, gram), np.sqrt(alpha) * np.eye(width, width + 1)])
    lengths = np.linalg.vector_norm(rows[:, :-1], axis=0)
    rounding = design.rounding(lengths)
    varied = lengths > rounding
    # Rank is judged on columns of length 1, so that one in small units is not taken for rounding.
    lengths, rounding = lengths[varied], rounding[varied]
    left, sizes, right = np.linalg.svd(rows[:, :-1][:, varied] / lengths, full_matrices=False)
    floor = _EPSILON * max(len(values), width, 100) * sizes.max(initial=0)
    kept = sizes > np.abs(right) @ (rounding / lengths) + floor
    root = right[kept].T / sizes[kept] / lengths[:, None]
    # Rounding in a direction that is left out would be magnified by a column's small units.
    idle = np.where(np.abs(right[~kept]) > np.sqrt(_EPSILON), right[~kept], 0)
    idle, _ = np.linalg.qr(idle.T / lengths[:, None])
    whole = np.zeros((width, root.shape[1]))
    whole[varied] = root - idle @ (idle.T @ root)
    return whole, rows[:, -1] @ left[:, kept]
