"""The whole tree of merges, by the algorithm that suits the linkage and the input."""

import numpy as np

from textgraph.clustering.linkage_kernel import (
    AVERAGE,
    CENTROID,
    COMPLETE,
    SINGLE,
    WARD,
    Forest,
    fill_distances,
    follow_chains,
    grow_spanning_tree,
    merge_closest,
    number_clusters,
)
from textgraph.core.arrays import Floats, Matrix, in_float64
from textgraph.core.distances import central_point, squared_distances
from textgraph.core.kernels.lanes import LANES, aligned_rows
from textgraph.core.memory import require_room
from textgraph.core.progress import stage, track
from textgraph.core.threads import gather

_METHODS = {"single": SINGLE, "complete": COMPLETE, "average": AVERAGE, "centroid": CENTROID, "ward": WARD}
# With more columns than this, BLAS and a matrix of distances are quicker, and are used while that is small.
_NARROW = 128
_SMALL_MATRIX = 1 << 28
_ENTRIES_A_CALL = 1 << 26
_ROWS_A_PRODUCT = 512


def linkage_matrix(matrix: Matrix, linkage: str, threads: int | None) -> Floats:
    method, count = _METHODS[linkage], matrix.shape[0]
    tiles: Floats
    stored: Floats
    wide = matrix.shape[1] > _NARROW and 8 * count**2 <= _SMALL_MATRIX
    if isinstance(matrix, np.ndarray) and method not in (COMPLETE, AVERAGE) and not wide:
        tiles, stored = _tiles(matrix), np.empty((0, 0))
    else:
        tiles, stored = np.empty((0, 0, LANES)), _distances(matrix, linkage, threads)
    forest = Forest(
        method,
        tiles,
        stored,
        ids=np.arange(count),
        places=np.arange(count),
        sizes=np.ones(count),
        row=np.empty(count + LANES),
        links=np.full(count, -1),
        bounds=np.full(count, -1.0 if method == CENTROID else np.inf),
        merges=np.zeros((count - 1, 4)),
        state=np.array([count, 0]),
    )
    kernel = {SINGLE: grow_spanning_tree, CENTROID: merge_closest}.get(method, follow_chains)
    chain = np.zeros(count + 1, np.int64)
    with stage("Merging clusters", count - 1) as advance:
        while (left := int(forest.state[0])) > 1:
            kernel(forest, chain, 1 + _ENTRIES_A_CALL // (left * (tiles.shape[1] + 8)))
            advance(left - int(forest.state[0]))
    merges = (
        forest.merges if method == CENTROID else forest.merges[forest.merges[:, 2].argsort(kind="stable")]
    )
    number_clusters(merges, np.arange(2 * count - 1))
    if method != AVERAGE:
        merges[:, 2] **= 0.5
    return merges


def _tiles(rows: Floats) -> Floats:
    count, width = rows.shape
    padded = np.zeros((count + -count % LANES, width))
    np.subtract(rows, central_point(rows), out=padded[:count], dtype=np.float64)
    tiles = aligned_rows(padded.size // LANES, LANES, np.float64).reshape(-1, width, LANES)
    tiles[:] = padded.reshape(-1, LANES, width).mT
    return tiles


def _distances(matrix: Matrix, linkage: str, threads: int | None) -> Floats:
    """Exactly symmetric, or a chain of nearest neighbours might never end."""
    count = matrix.shape[0]
    require_room(
        8 * count**2,
        f"{linkage} linkage of {count:,} rows",
        "use KMeans, or ward, centroid or single linkage on dense rows, which need no matrix of distances",
    )
    stored = aligned_rows(count, count, np.float64)
    if isinstance(matrix, np.ndarray) and matrix.shape[1] <= _NARROW:
        tiles = _tiles(matrix)
        step = 1 + _ENTRIES_A_CALL // 8 // tiles.size

        def fill(start: int) -> None:
            fill_distances(tiles, start, min(start + step, count), stored)
            if linkage == "average":
                np.sqrt(part := stored[start : start + step], out=part)

        gather(fill, range(0, count, step), threads)
        return stored
    matrix = in_float64(matrix)
    for start in track(range(0, count, _ROWS_A_PRODUCT), "Measuring distances"):
        stop = min(start + _ROWS_A_PRODUCT, count)
        block = squared_distances(matrix[start:], matrix[start:stop])
        block[: stop - start] = np.minimum(block[: stop - start], block[: stop - start].T)
        if linkage == "average":
            np.sqrt(block, out=block)
        stored[start:, start:stop], stored[start:stop, start:count] = block, block.T
    return stored
