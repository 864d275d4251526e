from contextlib import closing

import numpy as np
import pytest

from textgraph.embeddings.tape import Tape


def test_reading_past_the_end_begins_again():
    with closing(Tape()) as tape:
        for part in [0, 1], [], [2]:
            tape.append(np.array(part, np.int64))
        assert tape.read(2, 10).tolist() == [2, 0, 1, 2, 0, 1, 2, 0]


@pytest.mark.parametrize("length", [10, 9_000_000])
def test_a_tape_is_rewritten_in_place_whether_in_memory_or_not(length):
    tokens = np.arange(length, dtype=np.int32)
    with closing(Tape()) as tape:
        for part in np.array_split(tokens, 7):
            tape.append(part)
        tape.rewrite(-part[part % 3 > 0] for part in tape)
        assert np.array_equal(tape.read(0, len(tape)), -tokens[tokens % 3 > 0])
