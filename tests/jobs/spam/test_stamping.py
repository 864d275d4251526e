import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.jobs.spam.stamping import stamp

PIECES = [b"\n", b"\r\n", b"\r", b" ", b"\t", b"From ", b"Subject: x", b":", b"\0", b"\xff"]


def stamped(message):
    return stamp(message, {"X-Verdict": "new"})


def assert_only_the_header_was_added(message):
    before, header, after = re.split(rb"(?m)^(X-Verdict: new\r?\n)", stamped(message))
    assert before + after == message
    assert not re.search(rb"(?m)^\r?\n", before)
    return header


def test_real_mail_gains_one_line_in_its_own_line_ends_and_nothing_else(data):
    paths = [path for path in (data / "mail").rglob("*") if path.is_file()]
    assert len(paths) > 6000
    for path in paths:
        assert_only_the_header_was_added(message := path.read_bytes())
        for newline in b"\n", b"\r\n":
            header = assert_only_the_header_was_added(re.sub(rb"\r*\n", newline, message))
            assert header == b"X-Verdict: new" + newline or b"\n" not in message, path


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=5), max_size=30).map(b"".join))
def test_any_bytes_gain_one_line_and_nothing_else(message):
    assert_only_the_header_was_added(message)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (b"A: 1\n 2\n\nbody", b"A: 1\n 2\n@\nbody"),
        (b"From a Mon\nA: 1\n\nFrom b\n", b"From a Mon\nA: 1\n@\nFrom b\n"),
        (b"A: 1\n", b"A: 1\n@"),
        (b"A: 1\nB: 2", b"A: 1\n@B: 2"),
        (b"A: 1\nB: 2\n 3", b"A: 1\n@B: 2\n 3"),
        (b"\nbody\n", b"@\nbody\n"),
        (
            b"x-VERDICT : old\n\tmore\nA: 1\nX-Verdict: old\n\nX-Verdict: body\n",
            b"A: 1\n@\nX-Verdict: body\n",
        ),
        (b"A: 1\nbroken\nX-Verdict: old\n\n", b"A: 1\n@broken\n\n"),
        (b"X-Verdict-Like: 1\n\n", b"X-Verdict-Like: 1\n@\n"),
    ],
)
def test_the_header_goes_last_and_replaces_its_namesakes(message, expected, newline):
    expected = expected.replace(b"@", b"X-Verdict: new\n")
    assert stamped(message.replace(b"\n", newline)) == expected.replace(b"\n", newline)
