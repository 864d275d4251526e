import numpy as np
import pytest
from numpy.testing import assert_allclose

from textgraph.core.kernels.lanes import aligned_rows
from textgraph.embeddings.merging import merge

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
    copies = np.array([[change + 1, change + 1] for change in changes], np.float32)
    touched = np.ones((len(changes), 2), bool)
    merge(shared, copies, touched, 1, 2, aligned_rows(2, WIDTH))
    assert_allclose(shared, [NONE + 1, merged + 1], atol=1e-6)
    assert (copies[:, 1] == shared[1]).all()
    assert touched.tolist() == [[True, False]] * len(changes)
