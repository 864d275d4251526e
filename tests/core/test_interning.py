import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.interning import Interner

colliding_keys = st.integers(0, 20).map(lambda high: high << 59 | 0xFFFF)


@given(st.lists(st.lists(colliding_keys | st.integers(0, 2**64 - 1))))
def test_keys_are_numbered_in_order_of_first_appearance(batches):
    interner, known = Interner(), {}
    for keys in batches:
        new = [key for key in dict.fromkeys(keys) if key not in known]
        numbers, firsts = interner.add(np.array(keys, np.uint64))
        assert numbers.tolist() == [known.setdefault(key, len(known)) for key in keys]
        assert firsts.tolist() == [keys.index(key) for key in new]
    assert interner.keys.tolist() == list(known)
