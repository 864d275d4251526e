import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from textgraph.core.kept import Held
from textgraph.supervised import block_descent
from textgraph.supervised.losses import Logistic, Softmax, SquaredHinge


@pytest.mark.parametrize("chains", [1, 3])
@pytest.mark.parametrize(
    ("loss", "classes", "peer"),
    [
        (SquaredHinge, 3, LinearSVC(fit_intercept=False, tol=1e-8)),
        (Logistic, 2, LogisticRegression(fit_intercept=False, tol=1e-8)),
        (Softmax, 3, LogisticRegression(fit_intercept=False, tol=1e-8)),
    ],
)
def test_pieces_sorted_by_class_give_scikit_learns_weights(monkeypatch, loss, classes, peer, chains):
    monkeypatch.setattr(block_descent, "_ENTRIES_A_BLOCK", 200)
    y = np.arange(300) * classes // 300
    rows = np.random.default_rng(0).poisson(0.1 + 0.3 * (np.arange(30) % classes == y[:, None])) / 3
    matrix, members = sparse.csr_array(rows, dtype=np.float32), y[:, None] == np.arange(classes)
    members = members[:, 1:] if classes == 2 else members
    hands = np.random.default_rng(0).permutation(300) % chains
    pieces = np.split(np.arange(300), [1, 50, 100, 170, 200])
    dealt = [[own[hands[own] == chain] for own in pieces] for chain in range(chains)]
    shares = [[Held((matrix[own], members[own])) for own in hand] for hand in dealt]
    shape = 30, members.shape[1]
    weights, bias = block_descent.solve_in_blocks(shares, matrix.nnz, shape, loss, 1.0, 1e-4, 0, chains)
    expected = peer.fit(np.column_stack([rows, np.ones(300)]), y).coef_
    assert_allclose(np.vstack([weights, bias]).T, expected, atol=0.1)
