import gzip

import pytest

from textgraph.core.errors import InputError
from textgraph.readers.corpus import read_corpus

FRENCH = "Le cœur a ses raisons, et l’été où nous étions à la fenêtre était déjà très chaud. "
CHINESE = "今天的天气很好，我们一起去公园散步，然后回家吃饭。"


def test_a_folder_gives_each_readable_document_and_ends_its_line(tmp_path, caplog):
    (tmp_path / "a.txt").write_bytes(b"one\r\ntwo")
    (tmp_path / "b.html").write_text("<p>three<script>no</script></p>")
    (tmp_path / "c.pdf").write_bytes(b"%PDF-1.4 cut off")
    (tmp_path / "d.txt.gz").write_bytes(gzip.compress(b"four"))
    caplog.set_level("INFO")
    assert "".join(read_corpus(tmp_path)).split() == ["one", "two", "three", "four"]
    assert "could not read 1 file" in caplog.text


@pytest.mark.parametrize(
    ("start", "text", "encoding"),
    [
        ("", FRENCH, "utf-8-sig"),
        ("", FRENCH, "utf-16"),
        ("", FRENCH, "cp1252"),
        ("plain ", FRENCH, "cp1252"),
        ("plain ", CHINESE, "utf-8"),
        ("", CHINESE, "gbk"),
    ],
    ids=ascii,
)
def test_a_long_line_comes_in_pieces_in_any_encoding(tmp_path, start, text, encoding):
    whole = start * 300_000 + "x" + text * (2_500_000 // len(text))
    (tmp_path / "corpus").write_bytes(whole.encode(encoding))
    pieces = list(read_corpus(tmp_path / "corpus"))
    assert max(map(len, pieces)) <= 1 << 21 < len(whole)
    is_the_same = "".join(pieces) == whole
    assert is_the_same


@pytest.mark.parametrize("before", [1, 30_000])
def test_a_stray_byte_in_a_large_file_spoils_nothing_else(tmp_path, before):
    (tmp_path / "corpus").write_bytes(FRENCH.encode() * before + b"\xff" + FRENCH.encode() * 20_000)
    assert "".join(read_corpus(tmp_path / "corpus")).replace(FRENCH, "")[:9] == "\ufffd"


@pytest.mark.parametrize("size", [10, 1 << 21])
def test_a_file_that_is_not_text_is_refused(tmp_path, size):
    (tmp_path / "corpus").write_bytes(bytes(size))
    with pytest.raises(InputError, match="not a text file"):
        list(read_corpus(tmp_path / "corpus"))
