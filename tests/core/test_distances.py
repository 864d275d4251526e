import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from textgraph.core.distances import squared_distances
from textgraph.core.errors import InputError

LAYOUTS = np.asarray, sparse.csr_array


@pytest.mark.parametrize("left", LAYOUTS)
@pytest.mark.parametrize("right", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_agrees_with_scipy_and_is_never_negative(left, right, dtype):
    rows = np.random.default_rng(0).normal(size=(40, 9)).clip(min=0).astype(dtype)
    found = squared_distances(left(rows), right(rows[:7]))
    assert found.dtype == dtype
    assert found.min() >= 0
    np.testing.assert_allclose(found, cdist(rows, rows[:7], "sqeuclidean"), atol=1e-5)


def test_keeps_its_digits_far_from_the_origin():
    rows = np.random.default_rng(0).normal(size=(50, 4)) + 1e9
    np.testing.assert_allclose(squared_distances(rows, rows), cdist(rows, rows, "sqeuclidean"), atol=1e-12)


def test_is_exact_for_whole_numbers():
    rows = np.random.default_rng(0).integers(0, 17, (70, 64)).astype(np.float32)
    assert (squared_distances(rows, rows) == cdist(rows, rows, "sqeuclidean")).all()


def test_adds_up_a_place_that_is_stored_twice():
    twice = sparse.csr_array(([1.0, 2.0], [0, 0], [0, 2]), shape=(1, 2))
    assert squared_distances(twice, np.array([[0.0, 4.0]])).tolist() == [[25]]


def test_takes_no_rows_but_refuses_rows_of_different_widths():
    assert squared_distances(np.ones((2, 3)), np.ones((0, 3))).shape == (2, 0)
    with pytest.raises(InputError, match="rows of 3 and of 2"):
        squared_distances(np.ones((2, 3)), np.ones((2, 2)))
