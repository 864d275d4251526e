"""A matrix's leading right singular vectors, from the Gram matrix of its shorter side.

A small one is decomposed whole, a large one by subspace iteration (Halko, Martinsson and Tropp 2011).
"""

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix, in_float64
from textgraph.core.memory import require_room
from textgraph.core.progress import track
from textgraph.reduction.products import Shifted

_SPARE_DIRECTIONS = 10


def is_exact(matrix: Matrix, count: int) -> bool:
    """Whether the whole decomposition costs about as little as a search for `count` directions."""
    (short, long), width = sorted(matrix.shape), count + _SPARE_DIRECTIONS
    slender = isinstance(matrix, np.ndarray) and long >= 10 * short
    return bool(short <= max(128, (20 if slender else 4) * width))


def require_room_for_axes(matrix: Matrix, count: int) -> None:
    short, long = sorted(matrix.shape)
    size = 32 * short**2 if is_exact(matrix, count) else 16 * (short + long) * count
    require_room(size + 16 * count * matrix.shape[1], f"finding {count:,} components", "ask for fewer")


def leading_axes(
    matrix: Matrix, count: int, n_iter: int, seed: int, threads: int | None, mean: Floats | None = None
) -> tuple[Floats, Floats]:
    """Up to `count` axes of `matrix - mean`, as columns, and their squared singular values."""
    require_room_for_axes(matrix, count := min(count, *matrix.shape))
    shift = None if mean is None else (np.ones(matrix.shape[0]), mean)
    if wide := matrix.shape[0] < matrix.shape[1]:
        flipped = matrix.T if isinstance(matrix, np.ndarray) else sparse.csr_array(matrix.T)
        tall = Shifted(flipped, shift and (shift[1], shift[0]), threads)
    else:
        tall = Shifted(matrix, shift, threads)
    if is_exact(matrix, count):
        vectors, squares = spectrum(tall.gram(), count)
        axes = tall.times(vectors / np.sqrt(squares)) if wide else vectors
    else:
        shape = min(matrix.shape), count + _SPARE_DIRECTIONS
        basis = np.random.default_rng(seed).standard_normal(shape).astype(matrix.dtype)
        for _ in track(range(n_iter + 1), "Finding components"):
            basis = _straightened(tall.gram_times(basis))
        vectors, squares = spectrum(_gram(basis), shape[1])
        basis = basis @ (vectors / np.sqrt(squares)).astype(matrix.dtype)
        image = tall.times(basis)
        vectors, squares = spectrum(_gram(image), count, matrix.dtype)
        axes = image @ (vectors / np.sqrt(squares)).astype(matrix.dtype) if wide else basis @ vectors
    return signed(axes.astype(matrix.dtype, copy=False)), squares


def spectrum(gram: Floats, count: int, made_in: np.dtype[np.floating] | None = None) -> tuple[Floats, Floats]:
    """Up to `count` eigenvectors and eigenvalues, the largest first, without those that are only rounding."""
    values, vectors = np.linalg.eigh(gram)
    rounding = max(np.finfo(np.float64).eps, float(np.finfo(made_in or np.float64).eps) ** 2)
    kept = np.flatnonzero(values > rounding * (len(values) + 10) * values.max(initial=0))[::-1][:count]
    return vectors[:, kept], values[kept]


def signed(axes: Floats) -> Floats:
    """Either sign of an axis is right. The one whose largest entry is positive depends on no seed."""
    axes *= np.where(axes.max(axis=0) >= -axes.min(axis=0), 1, -1).astype(axes.dtype)
    return np.ascontiguousarray(axes)


def _gram(tall: Floats) -> Floats:
    blocks = (in_float64(tall[start : start + 4096]) for start in range(0, len(tall), 4096))
    return sum((block.T @ block for block in blocks), np.zeros((tall.shape[1],) * 2))


def _straightened(tall: Floats) -> Floats:
    """Gram-Schmidt by Cholesky. It keeps the columns in order, so a strong one never drowns a weak one."""
    precise = in_float64(tall)
    gram = precise.T @ precise
    lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    factor = np.linalg.cholesky(gram / np.outer(lengths, lengths) + 1e-12 * np.eye(len(gram)))
    return (precise @ (np.linalg.inv(factor) / lengths).T).astype(tall.dtype)  # type: ignore[no-any-return]
