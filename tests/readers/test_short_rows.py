import csv
import io
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.core.kernels import Kernel
from textgraph.readers import cell_kernel, packed_rows, short_rows
from textgraph.readers.short_rows import read_packed_rows


@pytest.fixture(scope="module", params=["interpreted", "compiled"])
def read(request, tmp_path_factory):
    """In batches so small that every quotation and line end meets the edge of one."""
    path = tmp_path_factory.mktemp("rows") / "rows.txt"

    def read_text(text):
        path.write_bytes(text.encode())
        return read_packed_rows(path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Kernel, "sized", lambda self, _: self if request.param == "compiled" else self.interpreted
        )
        patch.setattr(short_rows, "_BATCH_BYTES", 5)
        patch.setattr(short_rows, "_BATCH_LINES", 2)
        patch.setattr(packed_rows, "_BATCH_ROWS", 3)
        yield read_text


PIECES = ["a", "é", "東", "a long name", " ", "\u3000", '"', '""', "@", "@", "\n", "\r\n", "\r"]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(",; "))
def test_cells_and_lines_are_those_of_the_csv_module(read, body, separator):
    text = ("x@y\n" * 27 + body).replace("@", separator)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    expected, line = [], 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            expected += [(line, cells)] if cells else []
            line = reader.line_num + 1
    except csv.Error:
        with pytest.raises(InputError, match=f":{line}: a quotation mark"):
            read(text)
        return
    rows = read(text).unpacked()
    assert list(zip(rows.lines, rows.cells, strict=True)) == expected


def test_cells_are_trimmed_of_just_what_python_calls_white_space(read):
    spaces = [code for code in range(sys.maxunicode) if chr(code).isspace()]
    marks = sorted({chr(code + step) for code in spaces for step in (-1, 0, 1)} - set("\r\n"))
    rows = read("x;y\n" * 9 + "".join(f"x;{mark}b{mark}\n" for mark in marks))
    assert rows.unpacked().column(1)[9:] == [f"{mark}b{mark}".strip() for mark in marks]


@pytest.mark.parametrize(
    "line", ["#", " # a,b", "%\ta,b", "#% a,b", "##a,b", "%%a,b", "// a,b", "```a", "sep=,"]
)
def test_a_comment_is_passed_over(read, line):
    assert read(f"a,b\n{line}\nc,d\n{line}").unpacked().lines == [1, 3]


@pytest.mark.parametrize("name", ["#a", "%C3", "#%a", "//a", "``", "sep=1"])
def test_a_name_that_starts_like_a_comment_is_kept(read, name):
    assert read(f"a,b\n{name},d\n").row(1) == [name, "d"]


@pytest.mark.parametrize("last", ['d"', "d"])
def test_between_tabs_a_stray_quotation_mark_is_part_of_a_name(read, last):
    assert read(f'a\t"b\nc\t{last}\n').unpacked().cells == [["a", '"b'], ["c", last]]


def test_a_quotation_that_swallows_a_row_is_pointed_out(read, caplog):
    caplog.set_level("INFO", "textgraph")
    assert len(read('x,y\nx,y\na,"b\nc,d"\n')) == 3
    assert ":3: one row runs on" in caplog.text


def test_names_that_share_a_key_stay_apart(write, monkeypatch):
    def colliding(text, bounds, cells, seed, keys):
        cell_kernel.make_keys.interpreted(text, bounds, cells, seed, keys)
        keys *= np.uint64(seed > 0)

    monkeypatch.setattr(packed_rows, "make_keys", type("Colliding", (), {"sized": lambda _: colliding}))
    names, numbers = read_packed_rows(write("rows", "long-name-1,long-name-2\n" * 2)).numbered(0, 1)
    assert (names, numbers.tolist()) == (["long-name-1", "long-name-2"], [[0, 1], [0, 1]])
