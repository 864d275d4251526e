import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from textgraph.core.arrays import offsets_of
from textgraph.embeddings.sampling import alias_tables


@given(st.lists(st.lists(st.floats(1e-9, 1e9), max_size=20), min_size=1, max_size=5))
def test_each_table_gives_each_slot_its_share_of_the_weight(rows):
    weights, indptr = np.concatenate(rows), offsets_of([len(row) for row in rows])
    tables = np.split(alias_tables(weights, indptr), indptr[1:-1])
    for row, table in zip(rows, tables, strict=True):
        chances = table["keep"] + np.bincount(table["other"], 1 - table["keep"], len(row))
        assert_allclose(chances, len(row) * np.array(row) / sum(row), atol=1e-5)
    assert weights.tolist() == [weight for row in rows for weight in row]
