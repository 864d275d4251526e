import numpy as np
import pytest

from textgraph.clustering.scree import scree
from textgraph.core.errors import InputError


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_the_elbow_is_at_the_number_of_clumps(count):
    random = np.random.default_rng(count)
    X = np.repeat(random.normal(size=(count, 6)) * 8, 30, axis=0) + random.normal(size=(30 * count, 6))
    curve = scree(X)
    assert curve.elbow == count
    assert curve.inertias[0] == pytest.approx(X.var(axis=0).sum() * len(X))


def test_few_distinct_rows_are_their_own_clusters():
    curve = scree([[0.1], [0.1], [0.7], [0.7], [5]])
    assert (curve.counts.tolist(), curve.elbow) == ([1, 2, 3, 4, 5], 3)


def test_refuses_counts_that_are_all_too_high():
    with pytest.raises(InputError, match="from 1 to 2"):
        scree([[0], [1]], [3, 4])
