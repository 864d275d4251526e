import csv
import gzip
import io
import json
import os
import pickle
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.readers import streams
from textgraph.readers.documents import Layout, labelled_parts_of, parts_of, read_documents, read_labelled
from textgraph.readers.files import decode

ROWS = [(["food", "space"][n % 2], f"Crème, brûlée: the {n}th thing that was said") for n in range(300)]
EXPECTED = [(text, label) for label, text in ROWS]


@pytest.fixture(scope="module")
def shrunk():
    def shrink(patch, block=256):
        patch.setattr(streams, "BLOCK", block)
        patch.setattr(streams, "_SAMPLE", 1000)
        patch.setattr(streams, "_SAMPLE_LINES", 20)

    return shrink


@pytest.fixture
def small_sample(shrunk, monkeypatch):
    shrunk(monkeypatch)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("textgraph.readers.parts._PART_BYTES", 1 << 15)


def pairs(documents):
    return [(document.text, *document.labels) for document in documents]


def table(rows, header=(("label", "text"),), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*header, *rows])
    return text.getvalue()


def objects(rows, *late):
    records = [*({"label": label, "text": text} for label, text in rows), *late]
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def fasttext(rows):
    return "".join(f"__label__{label} {text}\n" for label, text in rows)


def mbox(rows):
    return "".join(
        f"From a@b Thu Jan  1 00:00:00 1970\nSubject: {label}\n\n{text}\n\n" for label, text in rows
    )


SAVED_AS = {
    "a.csv": table(ROWS),
    "packed.csv.gz": gzip.compress(table(ROWS).encode()),
    "windows.csv": table(ROWS).encode("cp1252"),
    "excel.csv": table(ROWS).encode("utf-8-sig"),
    "unicode.tsv": table(ROWS, delimiter="\t").encode("utf-16"),
    "wide.csv": table(ROWS).encode("utf-32"),
    "mac.csv": table(ROWS, lineterminator="\r"),
    "apostrophes.csv": table(ROWS, quotechar="'"),
    "joined.csv": table(ROWS[:200]) + table(ROWS[200:]),
    "fenced.csv": f"```csv\n{table(ROWS)}```\n\n",
    "no-header.txt": table(ROWS, header=[]),
    "a.jsonl": objects(ROWS),
    "a.train": fasttext(ROWS),
}


@pytest.mark.parametrize("name", SAVED_AS)
@pytest.mark.parametrize("block", [256, 301])
def test_a_long_file_reads_as_a_short_one_does(write, shrunk, monkeypatch, name, block):
    path = write(name, SAVED_AS[name])
    whole = read_labelled(path)
    shrunk(monkeypatch, block)
    assert pairs(whole) == EXPECTED
    assert read_labelled(path) == read_documents(path) == whole


@given(
    st.lists(st.text('a é語,;"\n\r', max_size=150), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.integers(200, 300),
)
def test_any_text_survives_being_cut_into_blocks(tmp_path_factory, shrunk, texts, separator, block):
    rows = [("x", "two\nlines"), *ROWS[:40], *(("x", f"<{text}>") for text in texts)]
    path = tmp_path_factory.mktemp("table") / "a.csv"
    path.write_bytes(table(rows, delimiter=separator).encode())
    whole = read_labelled(path)
    with pytest.MonkeyPatch.context() as patch:
        shrunk(patch, block)
        assert read_labelled(path) == whole
    assert pairs(whole) == [(text, label) for label, text in rows]


@pytest.mark.usefixtures("small_sample")
class TestPastTheSample:
    @pytest.mark.parametrize(
        ("name", "content", "message"),
        [
            ("a.csv", table(ROWS) + "x,a, b\n", ":302: 3 cells, but 2 columns"),
            ("a.csv", table(ROWS) + 'x,"open\n' + "x,a\n" * 500, ":302: a quotation mark is not closed"),
            ("a.jsonl", objects(ROWS) + '{"text', ":301: not valid JSON"),
            ("a.jsonl", objects(ROWS, {"text": ["a"]}), ":301: the text must be a string"),
            ("a.jsonl", objects(ROWS, {"body": "a"}, {"body": "a", "text": "b"}), ':302: "text" stands'),
            (
                "a.jsonl",
                objects(ROWS, {"tags": 1, "label": 2}).replace('"label": "', '"tags": "'),
                ":301: the key",
            ),
            ("a.csv", table(ROWS + [("food;space", "a")] * 30), ':302: "food;space" .*--label-separator'),
            ("a.csv.gz", gzip.compress(table(ROWS).encode())[:-20], ": the gzip file is cut off"),
        ],
        ids=lambda value: ascii(value)[-20:],
    )
    def test_a_fault_is_named_with_its_line(self, write, name, content, message):
        with pytest.raises(InputError, match=name + message):
            read_labelled(write(name, content))

    def test_new_keys_are_used(self, write, caplog):
        late = [{"Body": "one", "tags": ["a", "b"], "size": 3}, {"title": "Big", "text": "two", "id": "d2"}]
        documents = read_labelled(write("a.jsonl", objects(ROWS, *late)))
        assert pairs(documents) == [*EXPECTED, ("one", "a", "b"), ("Big\ntwo",)]
        assert documents[-1].id == "d2"
        assert 'a.jsonl:302: "title" is read as text too' in caplog.text

    def test_new_cells_are_split_as_the_first_were(self, write):
        rows = [("food;space", "a")] * 9 + ROWS + [("new;rare", "b")]
        assert read_labelled(write("a.csv", table(rows)))[-1].labels == ["new", "rare"]

    def test_a_late_slip_stays_whole_and_is_named(self, write, caplog):
        assert read_labelled(write("a.csv", table([*ROWS, ("food;space", "a")])))[-1].labels == ["food;space"]
        assert "if it is several, give --label-separator ';'" in caplog.text

    def test_late_labels_stop_neither_a_prediction_nor_a_user_who_has_chosen(self, write):
        path = write("a.csv", table(ROWS + [("food;space", "a")] * 30))
        assert len(read_documents(path)) == 330
        assert read_labelled(path, Layout(label_separator=";"))[-1].labels == ["food", "space"]

    @pytest.mark.parametrize(
        "texts", [['"Yes," he said'], ['"It began', "went on", 'and ended"'], ['"Never']]
    )
    @pytest.mark.parametrize("before", range(100, 106))
    def test_late_quotation_marks_in_unquoted_tsv_join_no_rows(self, write, caplog, texts, before):
        rows = [*ROWS[:before], *(("x", text) for text in texts), *ROWS]
        path = write("a.tsv", "label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in rows))
        assert pairs(read_labelled(path)) == [(text, label) for label, text in rows]
        assert " on, each line is read as a row" in caplog.text

    def test_a_file_that_is_sorted_by_label_is_still_a_table(self, write):
        assert pairs(read_documents(write("a.txt", table(sorted(ROWS), header=[])))) == sorted(
            EXPECTED, key=lambda pair: pair[::-1]
        )

    def test_a_book_is_one_document(self, write):
        book = "".join(
            f"Line {n} of a café's story" + ", and so on" * (n % 3) + "\r\n\r\n" for n in range(300)
        )
        assert pairs(read_documents(write("a.txt", book))) == [(book,)]

    def test_a_stray_byte_spoils_only_itself(self, write, caplog):
        path = write("a.csv", table(ROWS).encode().replace(b"200th", b"200\xffth"))
        assert pairs(read_labelled(path)) == [(t.replace("200th", "200\ufffdth"), own) for t, own in EXPECTED]
        assert "a.csv:202: bytes that do not fit" in caplog.text

    def test_files_of_two_encodings_may_be_joined(self, write, caplog):
        plain = [("x", "plain words")] * 30
        path = write("a.csv", table(plain + ROWS + plain).encode("cp1252") + table(ROWS).encode())
        assert [pair for pair in pairs(read_labelled(path)) if pair[1] != "x"] == 2 * EXPECTED
        assert "a.csv:32: read as" in caplog.text


@pytest.mark.parametrize("text", ["café", "Crème brûlée, l’été", "今天的天气很好", "Привет, мир"])
@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\x92"])
def test_one_stray_byte_leaves_utf_8_as_it_is(text, stray):
    assert decode(text.encode() + b" " + stray + b" end") == f"{text} \ufffd end"


@pytest.mark.parametrize(
    ("name", "saved"), [("a.csv", table), ("a.jsonl", objects), ("a", fasttext), ("a.mbox", mbox)]
)
@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)], ids=["plain", "gzip"])
def test_memory_does_not_grow_with_the_file(write, shrunk, monkeypatch, name, saved, pack):
    shrunk(monkeypatch, 1 << 16)
    path = write(name, pack(saved([("x", random.Random(0).randbytes(5000).hex(" ", 4))] * 2000).encode()))
    tracemalloc.start()
    try:
        count = sum(map(len, parts_of(path)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 2000
    assert peak < 8 << 20, "the text is 21 MiB"


@pytest.mark.usefixtures("small_parts")
def test_a_pipe_gives_its_first_part_before_it_ends(small_sample, monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as source, os.fdopen(writing, "wb", buffering=0) as sink:
        monkeypatch.setattr("sys.stdin", source)
        sink.write(table(3 * ROWS).encode())
        assert pairs(islice(next(parts_of("-")).read(), 300)) == EXPECTED


@pytest.mark.usefixtures("small_parts")
def test_a_part_of_a_folder_is_read_from_any_directory_on_any_thread(write, tmp_path, monkeypatch, caplog):
    for number in range(100):
        write(f"docs/{'ab'[number % 2]}/{number}.md", f"*word* {number} " + "x" * 1000)
    write("docs/b/mail.mbox", mbox(ROWS[:2]))
    (tmp_path / "docs/a/gone").symlink_to("nowhere")
    monkeypatch.chdir(tmp_path)
    expected = read_labelled("docs")
    packed = list(map(pickle.dumps, labelled_parts_of("docs")))
    assert len(packed) > 2
    assert sum(map(len, packed)) < 20_000
    monkeypatch.chdir("docs/a")
    caplog.clear()
    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(lambda part: pickle.loads(part).read(), packed))
    assert pickle.loads(pickle.dumps([document for part in parts for document in part])) == expected
    assert [document.id for document in expected if document.unreadable] == ["docs/a/gone"]
    assert expected[-1].id == "docs/b/mail.mbox:2"
    assert caplog.messages == ["docs/a/gone: No such file or directory"]


@pytest.mark.usefixtures("small_parts")
def test_a_folder_is_walked_only_as_far_as_it_is_read(write, tmp_path):
    write("a/first", "x" * 100_000)
    write("b/second", "two")
    parts = parts_of(tmp_path)
    assert len(next(parts)) == 1
    write("b/third", "three")
    assert pairs(next(parts).read()) == [("two",), ("three",)]
