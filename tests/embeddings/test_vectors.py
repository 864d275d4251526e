import gzip
import struct

import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.embeddings.vectors import Quality, Vectors, is_vectors_file

VALUES = np.array([[1, -0.5], [1 / 30, 1e-7]])
VECTORS = Vectors(["北", "New York"], VALUES)
ROYALS = Vectors(
    ["man", "woman", "king", "queen", "King", "alone", "New_York"],
    np.array([[1, 0, 0], [1, 1, 0], [1, 0, 3], [1, 2, 2], [1, 1, 3], [0, 0, 0], [-1, 0, 0]], np.float32),
)


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def test_the_text_format_is_word2vecs(tmp_path):
    VECTORS.save(tmp_path / "v.txt")
    expected = "2 2\n北 1.000000 -0.500000\nNew\xa0York 0.0333333 1e-07\n"
    assert (tmp_path / "v.txt").read_bytes().decode() == expected


def test_decimals_are_those_that_python_writes(tmp_path):
    values = np.random.default_rng(0).uniform(-9.9, 9.9, (1500, 50)).astype(np.float32)
    Vectors(list(map(str, range(1500))), values).save(tmp_path / "v")
    expected = [f"{name}" + "".join(f" {x:.6f}" for x in row) for name, row in enumerate(values.tolist())]
    assert (tmp_path / "v").read_text().splitlines()[1:] == expected


def test_the_binary_format_is_word2vecs(tmp_path):
    expected = "2 2\n北 %b\nNew\xa0York %b\n".encode() % tuple(struct.pack("<2f", *row) for row in VALUES)
    VECTORS.save(tmp_path / "v.BIN")
    VECTORS.save(tmp_path / "v.bin.gz")
    assert (tmp_path / "v.BIN").read_bytes() == expected
    assert gzip.decompress((tmp_path / "v.bin.gz").read_bytes()) == expected


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.txt.gz"])
def test_a_saved_file_is_recognised(tmp_path, name):
    VECTORS.save(tmp_path / name)
    assert is_vectors_file(tmp_path / name)


@pytest.mark.parametrize("name", ["file", "file.gz"])
@pytest.mark.parametrize("content", ["", "some notes\n", "0 1\n1 2\n", "1 2\n2 3\n"])
def test_notes_and_edge_lists_are_not_taken_for_vectors(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert not is_vectors_file(tmp_path / name)


def test_a_name_is_found_as_typed_before_it_is_folded():
    assert list(map(ROYALS.find, ["King", "king", "KING", "ｍａｎ", "new york", "x"])) == [
        4,
        2,
        2,
        0,
        6,
        None,
    ]
    assert "Queen" in ROYALS
    assert ROYALS["Queen"].tolist() == [1, 2, 2]


def test_neighbours_come_nearest_first_without_the_word_or_empty_vectors():
    found = ROYALS.similar("man", 99)
    assert [near.word for near in found] == ["woman", "queen", "king", "King", "New_York"]
    assert [near.similarity for near in found] == pytest.approx([2**-0.5, 1 / 3, 10**-0.5, 11**-0.5, -1])


def test_an_analogy_is_3cosadd_without_its_inputs():
    values = np.random.default_rng(0).normal(size=(40, 5))
    a, b, c = (row / np.linalg.norm(row) for row in values[:3])
    expected = sorted(((cosine(b - a + c, values[row]), str(row)) for row in range(3, 40)), reverse=True)[:4]
    found = Vectors(list(map(str, range(40))), values).analogy("0", "1", "2", 4)
    assert [(near.similarity, near.word) for near in found] == [(pytest.approx(s), w) for s, w in expected]


@pytest.mark.parametrize(("word", "complaint"), [("x", 'no vector for "x"'), ("alone", "all zeros")])
def test_a_word_without_a_direction_is_explained(word, complaint):
    with pytest.raises(InputError, match=complaint):
        ROYALS.similar(word)


def test_analogies_are_scored_in_any_case_and_only_where_covered():
    questions = [
        line.split()
        for line in (
            "MAN woman king Queen",
            "man woman king new_york",
            "man woman king x",
            "man alone king man",
        )
    ]

    assert ROYALS.evaluate_analogies(questions) == Quality(4, 2, 0.5, None)
    assert ROYALS.evaluate_analogies(questions, vocabulary=5) == Quality(4, 1, 1.0, None)
    assert ROYALS.evaluate_analogies(questions, vocabulary=3) == Quality(4, 0, None, None)


def test_pairs_are_scored_by_spearmans_correlation():
    pairs = [("man", "Woman", 9), ("man", "queen", 2), ("man", "king", 5), ("man", "x", 1)]
    # Ranks 3 2 1 against 3 1 2 give 1 - 6 * 2 / (3 * 8).
    assert ROYALS.evaluate_pairs(pairs) == Quality(4, 3, None, pytest.approx(0.5))
    assert ROYALS.evaluate_pairs(pairs[:1]) == Quality(1, 1, None, None)
