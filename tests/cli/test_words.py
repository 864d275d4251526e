import json

import numpy as np
import pytest

CORPUS = "we eat hot soup today\nwe eat hot stew today\nthey saw a star shine\nthey saw a moon shine\n" * 300


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_words_used_alike_get_the_nearest_vectors(run, tmp_path, method):
    options = "--method", method, "--dimensions", 16, "--epochs", 20, "--window", 2
    run("words", "train", "-", "-o", tmp_path / "v", *options, input=CORPUS)
    shape, *rows = map(str.split, (tmp_path / "v").read_text().splitlines())
    vectors = {word: np.array(values, float) for word, *values in rows}
    assert (shape, set(vectors)) == (["12", "16"], set(CORPUS.split()))
    soup = vectors.pop("soup")
    assert min(vectors, key=lambda word: np.linalg.norm(vectors[word] - soup)) == "stew"


def test_a_bin_file_holds_the_same_vectors_as_floats(run, corpora, tmp_path):
    for name in "v.txt", "v.bin":
        run("words", "train", corpora / "topics", "-o", tmp_path / name, "--dimensions", 4)
    word, *values = (tmp_path / "v.txt").read_bytes().splitlines()[1].split()
    name, rest = (tmp_path / "v.bin").read_bytes().split(b"\n", 1)[1].split(b" ", 1)
    assert name == word
    assert np.frombuffer(rest, "<f4", 4) == pytest.approx(np.array(values, float), abs=1e-6)


@pytest.mark.parametrize("corpus", ["", "too few words"])
def test_too_little_text_gives_one_line(run, tmp_path, corpus):
    [line] = run("words", "train", "-", "-o", tmp_path / "v", input=corpus, status=1).stderr.splitlines()
    assert "give more text" in line


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "v").write_text("man 1 0 0\nwoman 1 1 0\nking 1 0 3\nqueen 1 2 2\nNew York -1 0 0\n")
    return tmp_path / "v"


def test_similar_lists_neighbours_for_each_word(run, vectors):
    lines = run("words", "similar", vectors, "MAN", "New York", "--top", 1).stdout.splitlines()
    assert [line.rsplit(",", 1)[0] for line in lines] == ["query,word", "MAN,woman", "New York,king"]


def test_an_unknown_word_gives_one_line_and_no_results(run, vectors):
    result = run("words", "similar", vectors, "man", "mann", status=1)
    [line] = result.stderr.splitlines()
    assert ('"mann"' in line, result.stdout) == (True, "")


def test_analogy_finds_the_fourth_word(run, vectors):
    result = run("words", "analogy", vectors, "man", "woman", "king", "--top", 1, "--json")
    assert json.loads(result.stdout)["word"] == "queen"


def test_evaluate_tells_each_files_kind_and_coverage(run, vectors, tmp_path):
    (tmp_path / "a").write_text(": royal\nMan Woman King Queen\nman woman duke duchess\n")
    (tmp_path / "p").write_text("man\twoman\t1\nman\tking\t9\n")
    lines = run("words", "evaluate", vectors, "a", "p", "--json", cwd=tmp_path).stdout.splitlines()
    assert list(map(json.loads, lines)) == [
        {"file": "a", "questions": 2, "covered": 1, "accuracy": 1, "spearman": None},
        {"file": "p", "questions": 2, "covered": 2, "accuracy": None, "spearman": pytest.approx(-1)},
    ]
