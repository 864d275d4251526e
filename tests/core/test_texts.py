import pickle
import tracemalloc
from itertools import compress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core import kept, texts
from textgraph.core.executor import spread
from textgraph.core.progress import listener, notice
from textgraph.core.texts import Texts
from textgraph.core.threads import gather


@given(st.lists(st.tuples(st.text(st.characters(), max_size=9), st.booleans(), st.booleans())), st.booleans())
def test_texts_behave_as_a_list_does(rows, streamed):
    plain = [text for text, _, _ in rows]
    first = np.array([own for _, own, _ in rows], bool)
    second = np.array([own for _, _, own in rows], bool)[first]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kept, "_BYTES_HELD", 40)
        patch.setattr(texts, "_CHARACTERS_A_PART", 12)
        whole = Texts.of(iter(plain) if streamed else plain)
        some = whole.select(first).rewritten(lambda own: [text * 2 for text in own], 2).select(second)
    expected = [text * 2 for text in compress(compress(plain, first), second)]
    assert list(some + whole) == expected + plain
    assert [some[row] for row in range(len(some))] == expected
    assert sum(some.map(len, 2)) == len(expected)


def test_a_stream_of_texts_is_not_held(monkeypatch):
    monkeypatch.setattr(kept, "_BYTES_HELD", 1000)
    monkeypatch.setattr(texts, "_CHARACTERS_A_PART", 10_000)
    tracemalloc.start()
    spooled = Texts.of(f"{number:1000}" for number in range(20_000))
    assert sum(map(int, spooled)) == sum(range(20_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


def test_spooled_arrays_come_back_whole_and_can_be_sent_on(monkeypatch):
    monkeypatch.setattr(kept, "_BYTES_HELD", 0)
    spool, values = (
        kept.Spool(),
        [[np.arange(size, dtype=np.int8), np.ones((size, 3))] for size in (5, 0, 9000)],
    )
    for stored, value in zip([spool.put(value) for value in values], values, strict=True):
        np.testing.assert_equal(stored.get(), value)
        np.testing.assert_equal(pickle.loads(pickle.dumps(stored)).get(), value)


def test_tasks_may_use_threads_themselves_and_their_notices_come_in_order():
    def task(number):
        notice(f"task {number}")
        return sum(gather(abs, range(number), 2))

    with listener.set((said := []).append):
        assert list(spread(task, range(20), 2)) == [sum(range(number)) for number in range(20)]
    assert said == [f"task {number}" for number in range(20)]
