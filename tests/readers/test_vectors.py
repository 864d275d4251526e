import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.embeddings.vectors import Vectors
from textgraph.readers.vectors import read_vectors

ONE, TWO = struct.pack("<2f", 1, -0.5), struct.pack("<2f", 0.25, 2)
FORMS = {
    "word2vec binary": b"2 2\nthe %b\n\xc3\xa9 %b\n" % (ONE, TWO),
    "gensim binary": b"2 2\nthe %b\xc3\xa9 %b" % (ONE, TWO),
    "gensim text": "2 2\nthe 1.0 -0.5\né 0.25 2.0\n".encode(),
    "fastText": "2 2\nthe 1 -0.5 \né 2.5e-01 2 \n".encode(),
    "GloVe": "the 1 -0.5\né 0.25 2\n".encode(),
    "Windows": "\ufeff2 2\r\nthe\t1\t-0.5\r\n\r\né  0.25  2".encode(),
}


def read(folder, content):
    (folder / "v").write_bytes(content)
    return read_vectors(folder / "v")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_told_from_its_content(tmp_path, form, pack):
    vectors = read(tmp_path, pack(FORMS[form]))
    assert (vectors.names, vectors.values.tolist()) == (["the", "é"], [[1, -0.5], [0.25, 2]])


@pytest.mark.parametrize("shape", [b"", b"4 2\n"])
def test_names_in_text_may_hold_spaces_and_numbers(tmp_path, shape):
    vectors = read(tmp_path, shape + b"Apollo 11 1 2\n. . . 3 4\n7 5 6\n 7 8\n")
    assert (vectors.names, vectors.values[:, 0].tolist()) == (["Apollo 11", ". . .", "7", ""], [1, 3, 5, 7])


@pytest.mark.parametrize("name", ["v.bin", "v.txt"])
@given(
    names=st.lists(st.text(" _\xa0\u2060\t\n\r\fn1é\0", min_size=1), min_size=1, max_size=6, unique=True),
    dimensions=st.integers(1, 4),
    scale=st.sampled_from([1e-9, 1, 1e4]),
)
def test_what_is_saved_comes_back(tmp_path_factory, name, names, dimensions, scale):
    path = tmp_path_factory.getbasetemp() / name
    values = scale * np.random.default_rng(len(names)).normal(size=(len(names), dimensions))
    Vectors(names, values).save(path)
    vectors = read_vectors(path)
    assert vectors.names == names
    np.testing.assert_allclose(vectors.values, values, atol=scale * 1e-5)


@pytest.mark.parametrize("name", ["v.bin", "v.txt"])
def test_a_file_of_several_blocks_is_read_whole(tmp_path, name):
    values = np.random.default_rng(0).normal(size=(6000, 100))
    Vectors(list(map(str, range(6000))), values).save(tmp_path / name)
    np.testing.assert_allclose(read_vectors(tmp_path / name).values, values, atol=1e-6)


def test_the_first_of_two_vectors_with_one_name_is_kept(tmp_path):
    vectors = read(tmp_path, b"3 2\na 1 2\na 3 4\nb 5 6\n")
    assert (vectors.names, vectors.values.tolist()) == (["a", "b"], [[1, 2], [5, 6]])


def test_a_binary_file_cut_anywhere_is_refused(tmp_path):
    for size in range(len(FORMS["gensim binary"])):
        with pytest.raises(InputError, match=r"cut off|not a file of vectors"):
            read(tmp_path, FORMS["gensim binary"][:size])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"some notes\n", "not a file of vectors"),
        (b"3 2\na 1 2\nb 3 4\n", "has 2 vectors, but line 1 says 3"),
        (b"99999999999999 300\n", "has 0 vectors"),
        (b"a 1 2\rb 3 4\r", "carriage returns"),
        (b"0 5\n", "no vectors"),
        (b"2 2\na 1 2\nb 3", "v:3: expected a name and 2 numbers"),
        (b"a 1 2\nb 3 x\nc 5 6\n", "v:2: expected"),
        (b"1 2\na 0.1234 0.5678 0.9\n", "v:2: expected"),
        (b"a 1 2\nb nan 2\n", '"b" is infinite or not a number'),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "give its .vec file"),
        (gzip.compress(FORMS["GloVe"])[:-9], "gzip file is cut off"),
    ],
)
def test_a_damaged_file_is_explained(tmp_path, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read(tmp_path, content)
