import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, special

from textgraph.core.arrays import as_matrix, dense, log_softmax, scale_to_unit_rows, sigmoid


@pytest.mark.parametrize("column", [-1, 2])
def test_an_index_outside_the_matrix_never_reaches_a_kernel(column):
    matrix = sparse.csr_array(np.eye(2))
    matrix.indices[1] = column
    with pytest.raises(ValueError, match="ind"):
        as_matrix(matrix)


def test_a_float32_matrix_is_not_copied():
    values = np.eye(3, dtype=np.float32)
    rows = sparse.csr_matrix(values)
    assert np.shares_memory(as_matrix(values), values)
    assert np.shares_memory(as_matrix(rows).data, rows.data)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_rows_get_length_one_unless_they_are_zeros(form):
    matrix = form([[3.0, -4.0], [0.0, 0.0]])
    scale_to_unit_rows(matrix)
    assert_allclose(dense(matrix), [[0.6, -0.8], [0, 0]])


def test_extreme_scores_do_not_overflow():
    scores = np.array([[1e4, -1e4, 0], [-np.inf, 1, 2]])
    assert_allclose(sigmoid(scores), special.expit(scores))
    assert_allclose(log_softmax(scores), special.log_softmax(scores, axis=1))
