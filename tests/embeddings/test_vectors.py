import struct

import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.embeddings.vectors import Vectors, is_vectors_file

VALUES = np.array([[1, -0.5], [1 / 3, 1e-7]])
VECTORS = Vectors(["北", "New York"], VALUES)


def test_the_text_format_is_word2vecs(tmp_path):
    VECTORS.save(tmp_path / "v.txt")
    assert (tmp_path / "v.txt").read_bytes().decode() == "2 2\n北 1 -0.5\nNew_York 0.333333 1e-07\n"


def test_the_binary_format_is_word2vecs(tmp_path):
    VECTORS.save(tmp_path / "v.BIN")
    rows = (struct.pack("<2f", *row) for row in VALUES)
    assert (tmp_path / "v.BIN").read_bytes() == "2 2\n北 %b\nNew_York %b\n".encode() % tuple(rows)


def test_names_that_would_be_written_alike_are_refused(tmp_path):
    with pytest.raises(InputError, match="differ only in spaces"):
        Vectors(["a b", "a_b"], VALUES).save(tmp_path / "v.txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_a_saved_file_is_recognised(tmp_path, name):
    VECTORS.save(tmp_path / name)
    assert is_vectors_file(tmp_path / name)


@pytest.mark.parametrize("content", ["", "some notes\n", "0 1\n1 2\n", "1 2\n2 3\n"])
def test_notes_and_edge_lists_are_not_taken_for_vectors(tmp_path, content):
    (tmp_path / "file").write_text(content)
    assert not is_vectors_file(tmp_path / "file")
