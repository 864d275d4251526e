import numpy as np
import pytest
from numpy.testing import assert_allclose

from textgraph.core.kernels.lanes import aligned_rows
from textgraph.embeddings.merging import borrow, merge

WIDTH = 48
ONE, OTHER, NONE = np.arange(WIDTH) % 2 * 1.0, (np.arange(WIDTH) + 1) % 2 * 3.0, np.zeros(WIDTH)


@pytest.mark.parametrize(
    ("changes", "merged"),
    [
        ([ONE, ONE, ONE], ONE),
        ([ONE, OTHER], ONE + OTHER),
        ([NONE, OTHER], OTHER),
        ([NONE, NONE], NONE),
        ([ONE, 3 * ONE], (1 - 3 / 2) * ONE + (1 - 3 / 18) * 3 * ONE),
    ],
    ids=["alike", "at right angles", "one thread", "no change", "unequal"],
)
def test_changes_are_averaged_as_far_as_they_agree_and_otherwise_added(changes, merged):
    shared = np.ones((2, WIDTH), np.float32)
    copies = np.array([[change + 1, NONE] for change in changes], np.float32)
    merge(shared, copies, np.tile(np.int32([-1, 0]), (len(changes), 1)), 0, 2, aligned_rows(2, WIDTH))
    assert_allclose(shared, [NONE + 1, merged + 1], atol=1e-6)


def test_borrowed_rows_are_those_named_and_the_spare_one():
    shared = np.arange(6, dtype=np.float32).repeat(WIDTH).reshape(6, WIDTH)
    numbers, places, copies = np.int32([3, -1, 1, 3]), np.zeros(6, np.int32), np.zeros_like(shared)
    assert borrow(shared, numbers, places, copies) == 3
    assert (copies[:3] == shared[[1, 3, 5]]).all()
    assert numbers.tolist() == [1, -1, 0, 1]
    assert places.tolist() == [-1, 0, -1, 1, -1, 2]
