"""Array types, and the checks that turn what callers pass into them."""

import math
from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy import sparse

from textgraph.core.errors import InputError, require

type Array = NDArray[Any]
type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]
type Sparse = sparse.csr_array[Any, tuple[int, int]]
type Matrix = Floats | Sparse
type MatrixLike = ArrayLike | sparse.sparray[Any, Any] | sparse.spmatrix[Any]


def as_matrix(values: Any, gaps: bool = False) -> Matrix:
    """A 2-D float32 or float64 matrix, dense or CSR, that shares memory with `values` if it can.

    It is finite, except that with `gaps` it may hold NaN for a missing value.
    """
    matrix = sparse.csr_array(values) if hasattr(values, "tocsr") else np.asarray(values)
    require(matrix.dtype.kind != "c", "Complex data not supported")
    require(matrix.ndim == 2, f"expected a 2-D matrix, got {matrix.ndim}-D. Reshape your data")
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    if not isinstance(matrix, np.ndarray):
        _require_sound_indices(matrix)
    # A finite sum settles it, in half the time.
    if not math.isfinite(np.einsum("ij->" if (values := entries(matrix)).ndim == 2 else "i->", values)):
        if gaps:
            require(not np.isinf(values).any(), "the matrix holds inf; drop it, or make it NaN")
        else:
            require(np.isfinite(values).all(), "the matrix holds NaN or inf; fill or drop those values")
    return matrix


def _require_sound_indices(matrix: Sparse) -> None:
    """Kernels trust them. Read without a sign, a negative column is too large."""
    columns, starts = matrix.indices.view(f"u{matrix.indices.itemsize}"), matrix.indptr
    require(
        (not len(columns) or columns.max() < matrix.shape[1]) and (starts[1:] >= starts[:-1]).all(),
        "the sparse matrix is damaged: its indices are out of range or out of order",
    )


def as_training_matrix(values: MatrixLike, gaps: bool = False) -> Matrix:
    matrix = as_matrix(values, gaps)
    for count, name in zip(matrix.shape, ("sample", "feature"), strict=True):
        if count == 0:
            raise InputError(f"found 0 {name}(s) (shape={matrix.shape}) while a minimum of 1 is required.")
    return matrix


def as_sample_weights(values: ArrayLike | None, samples: int) -> Floats:
    weights = np.ones(samples) if values is None else np.asarray(values, np.float64)
    require(weights.shape == (samples,), f"expected {samples} sample weights, got shape {weights.shape}")
    require(np.isfinite(weights).all() and weights.min() >= 0, "sample weights must be 0 or more")
    require(weights.any(), "every sample weight is zero; at least one must be above that")
    return weights


def chosen_columns(setting: str, columns: Iterable[int], width: int) -> Flags:
    chosen = np.zeros(width, bool)
    for column in columns:
        require(
            isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < width,
            f"{setting} holds {column!r}; it must hold numbers of columns, from 0 to {width - 1}",
        )
        chosen[column] = True
    return chosen


def entries(matrix: Matrix) -> Floats:
    """The stored values."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def dense(matrix: Any) -> Floats:
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)


def with_entries[M: Matrix](matrix: M, values: Array) -> M:
    """A matrix of the same pattern, with these in place of its stored values."""
    if isinstance(matrix, np.ndarray):
        return cast(M, values)
    return cast(M, sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape))


def in_float64[M: Matrix](matrix: M) -> M:
    """Unlike scipy's `astype`, this never sorts the caller's entries, which would change later rounding."""
    return with_entries(matrix, entries(matrix).astype(np.float64, copy=False))


def canonical(matrix: Matrix) -> Matrix:
    """The same matrix, with no place stored twice."""
    if not isinstance(matrix, np.ndarray) and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def squared(matrix: Matrix) -> Matrix:
    """Each stored value squared, so a sparse matrix must store no place twice: see `canonical`."""
    return with_entries(matrix, np.square(entries(matrix)))


def row_norms(matrix: Matrix) -> Floats:
    return np.sqrt(squared(matrix) @ np.ones(matrix.shape[1], matrix.dtype))


def has_evidence(matrix: Matrix) -> Flags:
    """Which rows are not all zeros."""
    return matrix.any(axis=1) if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr) > 0


def scale_to_unit_rows(matrix: Matrix) -> None:
    """Give each row length 1, in place. Rows of zeros stay so."""
    norms = row_norms(matrix)
    norms[norms == 0] = 1
    if isinstance(matrix, np.ndarray):
        matrix /= norms[:, None]
    else:
        matrix.data /= np.repeat(norms, np.diff(matrix.indptr))


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """Where each piece starts, and the last ends, when pieces of these lengths are laid end to end."""
    return np.cumulative_sum(np.asarray(lengths, np.int64), include_initial=True)


def sigmoid(scores: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -scores))


def log_softmax(scores: Floats) -> Floats:
    shifted: Floats = scores - scores.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def probabilities(logits: Floats, multi_label: bool) -> Floats:
    return sigmoid(logits) if multi_label else np.exp(log_softmax(logits))
