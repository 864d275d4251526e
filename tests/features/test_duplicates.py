import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from textgraph.features.duplicates import NEAR, fingerprints, near_duplicates


def test_a_fingerprint_ignores_case_form_and_spacing_but_not_order():
    same = fingerprints(["Große Straße", " GROSSE\r\n\tstrasse ", "ｇrosse\xa0strasse"])
    others = fingerprints(["strasse grosse", "grosse strasse.", "", "\ud83d"])
    assert (len(set(same)), len({*same, *others})) == (1, 5)


@pytest.mark.parametrize("seed", range(3))
def test_near_duplicates_form_the_groups_that_brute_force_finds(seed):
    random = np.random.default_rng(seed)
    originals = random.random((100, 2000)) < 0.03
    rows = originals[random.integers(100, size=300)] ^ (random.random((300, 2000)) < 0.003)
    likeness = 1 - cdist(rows, rows, "jaccard")
    pairs = near_duplicates(sparse.csr_array(rows, dtype=np.float32))
    assert (pairs.first < pairs.second).all()
    assert_allclose(pairs.likeness, likeness[pairs.first, pairs.second])
    count, expected = connected_components(likeness >= NEAR - 1e-9)
    assert 100 < count < 250
    groups = pairs.groups(300)
    assert adjusted_rand_score(expected, groups) > 0.95
    assert (groups[:, None] == groups)[likeness >= 0.9].all()


def test_many_copies_make_few_pairs_and_empty_rows_none():
    pairs = near_duplicates(sparse.csr_array(np.repeat([[1.0, 2], [0, 0]], 500, axis=0)))
    assert (len(pairs.first), len(set(pairs.groups(1000)))) == (499, 501)
