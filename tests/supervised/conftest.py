import numpy as np
import pytest
from scipy import sparse

from textgraph.supervised.newton import NARROW


@pytest.fixture(scope="session")
def problem():
    """Makes word counts in which each class has a favourite word, and the classes."""

    def make(layout="wide", classes=3, samples=150, dtype=np.float64):
        random = np.random.default_rng(0)
        features = NARROW + 20 if layout == "wide" else 45
        y = np.arange(samples) % classes
        rates = np.full((samples, features), 8 / features)
        rates[np.arange(samples), y] += 1
        counts = random.poisson(rates).astype(dtype)
        return counts if layout == "dense" else sparse.csr_array(counts), y

    return make


@pytest.fixture(params=["dense", "narrow", "wide"])
def layout(request):
    """Dense and narrow sparse matrices go to Newton's method, and wide ones to dual descent."""
    return request.param


@pytest.fixture(scope="session")
def untidy():
    """Stores a CSR matrix with 64-bit indices, unsorted, and with every entry in eight pieces."""

    def scatter(matrix):
        rows = np.repeat(np.arange(matrix.shape[0]), 8 * np.diff(matrix.indptr))
        order = np.lexsort([np.random.default_rng(0).random(len(rows)), rows])
        indices, indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
        arrays = matrix.data.repeat(8)[order] / 8, indices.repeat(8)[order], 8 * indptr
        return sparse.csr_array(arrays, shape=matrix.shape)

    return scatter
