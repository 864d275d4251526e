import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import entropy
from sklearn.feature_extraction.text import TfidfTransformer

from textgraph.features.weighting import concentration, damped, documents_by_class, rarity, weighted

tables = arrays(np.float32, (8, 6), elements=st.integers(0, 3))


@given(tables)
def test_damped_counts_weighted_by_rarity_are_scikit_learns_tfidf(counts):
    matrix = sparse.csr_array(counts)
    found = weighted(damped(matrix), rarity((counts > 0).sum(axis=0), 8))
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    assert_allclose(found.toarray(), expected.toarray(), atol=1e-6)
    assert_array_equal(matrix.toarray(), counts)


@given(tables, arrays(bool, (8, 3)))
def test_concentration_is_one_less_the_entropy_of_the_smoothed_classes(counts, members):
    by_class = documents_by_class(sparse.csr_array(counts), members)
    assert_array_equal(plain := by_class.toarray(), members.T.astype(int) @ (counts > 0))
    sizes = np.maximum(plain.sum(axis=1, keepdims=True), 1)
    expected = 1 - entropy(plain * sizes.mean() / sizes + 1 / 3, base=3)
    assert_allclose(concentration(by_class), expected, atol=1e-5)
