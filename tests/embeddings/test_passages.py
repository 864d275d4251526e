import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.embeddings import passages as module
from textgraph.embeddings.passages import passages
from textgraph.features.tokens import Tokenizer

UNITS = ["ab ", "É,", "e\u0301 ", "东", "京", "ｶﾞ", "น้ำ", "☃", "x\u00ady.", "㍿", "\n", "\r\n", " ", "ab东"]


def lines_from(pieces):
    lines, goes_on = [], False
    for passage in passages(pieces):
        own = [Tokenizer().tokenize(line) for line in passage.lines]
        if passage.repeated:
            del own[-1][-passage.repeated :]
        if goes_on:
            lines[-1] += own.pop(0)
        lines += own
        goes_on = passage.goes_on
    return lines


@given(st.lists(st.sampled_from(UNITS + UNITS[:10] * 4), min_size=40, max_size=120), st.integers(1, 50))
def test_passages_have_the_terms_of_the_whole_lines(units, size):
    text = "".join(units)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CHARACTERS", 16)
        patch.setattr(module, "_LONGEST_WORD", 12)
        found = lines_from(text[start : start + size] for start in range(0, len(text), size))
    assert found == [Tokenizer().tokenize(line) for line in text.splitlines() if line]


@pytest.mark.parametrize("unit", ["word ", "东京", "acgt"])
def test_no_passage_grows_with_its_line(unit):
    sizes = [len(line) for passage in passages([unit * 600_000]) for line in passage.lines]
    assert max(sizes) < 600_000
    assert 0 <= sum(sizes) - len(unit) * 600_000 < 100
