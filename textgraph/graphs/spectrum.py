"""A graph's leading eigenvectors, by subspace iteration with a Chebyshev filter (Zhou and Saad 2007).

In a large graph, the eigenvalues of communities stand barely above a great mass of others. Plain powers of
the matrix, as in a truncated SVD, would need several times as many products to bring them out.
"""

import numpy as np
lazy from scipy import linalg, sparse

from textgraph.core.arrays import Floats, Sparse, has_evidence
from textgraph.core.progress import track
from textgraph.core.row_blocks import product
from textgraph.graphs.smoothing import normalised

# A filter of higher degree would stretch the basis beyond what float32 can straighten.
_ROUNDS, _DEGREE = 5, 6


def spectrum(links: Sparse, count: int, seed: int, threads: int | None) -> Floats:
    """A row for each node, and up to `count` columns. `links` are symmetric. A node without any has zeros."""
    # With the mean added to every degree, small and dangling parts do not lead (Qin and Rohe 2013).
    matrix, nodes = normalised(links, float(links.sum()) / links.shape[0]), links.shape[0]
    basis = np.random.default_rng(seed).standard_normal((nodes, min(count, nodes)), np.float32)
    cut = 0.0
    for _ in track(range(_ROUNDS), "Finding communities"):
        # This has the unwanted eigenvalues, from -1 to the cut, where Chebyshev's polynomials stay small.
        centre = sparse.eye_array(nodes, dtype=np.float32) * ((cut - 1) / 2)
        step = sparse.csr_array((matrix - centre) * (4 / (cut + 1))).astype(np.float32, copy=False)
        previous, basis = 2 * basis, product(step, basis, threads)
        for _ in range(_DEGREE - 1):
            previous, basis = basis, np.subtract(product(step, basis, threads), previous, out=previous)
        del step, previous
        basis = np.ascontiguousarray(linalg.qr(basis, mode="economic", check_finite=False)[0])
        values, turn = np.linalg.eigh(basis.T @ product(matrix, basis, threads))
        cut = max(float(values[0]), 0.0)
    return basis @ turn[:, ::-1] * has_evidence(links)[:, None]
