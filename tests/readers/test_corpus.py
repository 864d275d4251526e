from textgraph.readers.corpus import read_lines


def test_a_file_or_a_folder_gives_its_lines_whatever_ends_them(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"one two\r\n\r\nthree\rfour")
    (tmp_path / "b.txt").write_bytes(b"five\n")
    assert list(read_lines(tmp_path / "a.txt")) == ["one two", "three", "four"]
    assert list(read_lines(tmp_path)) == ["one two", "three", "four", "five"]
