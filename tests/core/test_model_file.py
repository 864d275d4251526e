import errno
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save, save_file

import textgraph
from textgraph import (
    BagOfWords,
    DeepWalk,
    DocumentVectors,
    GaussianNaiveBayes,
    LinearSVM,
    LogisticRegression,
    MultinomialNaiveBayes,
    Word2Vec,
)
from textgraph.core.arrays import dense
from textgraph.core.errors import InputError
from textgraph.core.model_file import VERSIONS, _checksum

X = np.random.default_rng(0).poisson(2, (12, 4))
TEXTS = ["red green 北京 red", "green blue blue", "北京 naïve red"]


@pytest.fixture
def path(tmp_path):
    """A saved Naive Bayes model."""
    MultinomialNaiveBayes().fit(X, [0, 1] * 6).save(tmp_path / "model")
    return tmp_path / "model"


def reopened(model, folder):
    model.save(folder / "copy")
    copy = type(model).load(folder / "copy")
    assert copy.get_params() == model.get_params()
    return copy


@pytest.mark.parametrize("kind", [MultinomialNaiveBayes, GaussianNaiveBayes, LogisticRegression, LinearSVM])
@pytest.mark.parametrize(
    "y",
    [[3, 5, 7] * 4, ["spam", "汉"] * 6, np.array(["a", "b"] * 6, object), [True, False] * 6, X > 1],
    ids=["numbers", "names", "objects", "flags", "several"],
)
def test_a_classifier_gives_the_same_answers_after_saving(kind, y, tmp_path):
    model = kind().fit(X, y)
    copy = reopened(model, tmp_path)
    assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert_array_equal(copy.predict(X), model.predict(X))


@pytest.mark.parametrize(
    "model",
    [
        BagOfWords(ngrams=(1, 2), char_ngrams=(2, 3), stem="english"),
        BagOfWords(hash_columns=16),
        DocumentVectors(8),
    ],
    ids=["vocabulary", "hashing", "vectors"],
)
def test_a_transformer_gives_the_same_rows_after_saving(model, tmp_path):
    expected = dense(model.fit(TEXTS).transform(TEXTS))
    assert_array_equal(dense(reopened(model, tmp_path).transform(TEXTS)), expected)


def test_embeddings_keep_their_vectors(tmp_path):
    words, nodes = Word2Vec(8, min_count=1).fit(TEXTS), DeepWalk(8, walks=2).fit(np.ones((3, 3)))
    assert reopened(words, tmp_path).words_ == words.words_
    assert_array_equal(reopened(words, tmp_path).vectors_, words.vectors_)
    assert_array_equal(reopened(nodes, tmp_path).vectors_, nodes.vectors_)


def test_settings_keep_their_types(tmp_path):
    model = LinearSVM(np.float32(0.5), class_weight={np.int64(1): 2.0, "1": 3})
    assert reopened(model, tmp_path).get_params()["class_weight"] == {1: 2.0, "1": 3}


def test_a_file_cut_off_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut off|not a textgraph model"):
            MultinomialNaiveBayes.load(path)


@pytest.mark.parametrize("bit", [0, 2, 7])
def test_a_flipped_bit_anywhere_is_refused_or_harmless(path, bit):
    whole, expected = path.read_bytes(), vars(MultinomialNaiveBayes.load(path))
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << bit
        path.write_bytes(damaged)
        try:
            model = MultinomialNaiveBayes.load(path)
        except InputError:
            continue
        assert_equal(vars(model), expected)


@pytest.mark.parametrize(
    "content",
    [b"", b"some text\n" * 9, pickle.dumps([1]), save({"w": X})],
    ids=["empty", "text", "pickle", "safetensors"],
)
def test_a_foreign_file_is_refused(path, content):
    path.write_bytes(content)
    assert not MultinomialNaiveBayes.is_stored_in(path)
    with pytest.raises(InputError, match="not a textgraph model"):
        MultinomialNaiveBayes.load(path)


def test_a_model_of_another_kind_is_named(path):
    assert (MultinomialNaiveBayes.is_stored_in(path), LinearSVM.is_stored_in(path)) == (True, False)
    with pytest.raises(InputError, match="holds a MultinomialNaiveBayes, not a LinearSVM"):
        LinearSVM.load(path)


@pytest.mark.parametrize("part", ["format", "tokeniser", "hash"])
def test_a_file_from_a_later_version_asks_for_an_upgrade(path, part):
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["textgraph"])
    header["versions"][part] += 1
    save_file(load_file(path), path.with_name("later"), {"textgraph": json.dumps(header)})
    with pytest.raises(InputError, match="later version"):
        MultinomialNaiveBayes.load(path.with_name("later"))


class HomeMade(LinearSVM):
    pass


@pytest.mark.parametrize(
    "model", [BagOfWords(stem=lambda word: word), HomeMade()], ids=["function", "subclass"]
)
def test_a_users_code_is_refused_and_the_old_file_stays(path, model):
    before = path.read_bytes()
    with pytest.raises(InputError, match="only data, never code"):
        model.save(path)
    assert path.read_bytes() == before


def test_a_write_that_fails_part_way_leaves_the_old_file_whole(path):
    pytest.importorskip("resource")
    before = path.read_bytes()
    script = """
import resource, sys
from textgraph import MultinomialNaiveBayes
model = MultinomialNaiveBayes().fit([[1] * 999, [2] * 999], [0, 1])
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
model.save(sys.argv[1])
"""
    result = subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True, text=True)
    assert f"[Errno {errno.EFBIG}]" in result.stderr
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def sparse_with(indptr):
    arrays = {"data": np.ones(0), "indices": np.zeros(0, np.int32), "indptr": np.array(indptr, np.int32)}
    return {"sparse": {"tuple": [*({"array": name} for name in arrays), {"tuple": [2, 2]}]}}, arrays


def forge(path, key, node, arrays):
    """With the checksum that its contents should have."""
    model = {"class": "LinearSVM", "state": {key: node}}
    header = {"versions": VERSIONS, "checksum": _checksum(model, arrays), "model": model}
    save_file(arrays, path, {"textgraph": json.dumps(header)})
    return path


@pytest.mark.parametrize(
    ("key", "node", "arrays"),
    [
        ("rows_", *sparse_with([0, 99, 0])),
        ("names_", {"strings": "a"}, {"a": np.frombuffer(b"[1]", np.uint8)}),
        ("parts_", {"list": [{"array": "a"}] * 2}, {"a": np.ones(1)}),
        ("weights_", {"unknown": 1}, {}),
        ("_checked", True, {}),
        ("predict", 1, {}),
    ],
    ids=["rows past the end", "numbers as names", "array twice", "unknown part", "private", "method"],
)
def test_a_part_that_saving_never_writes_is_refused_whatever_the_checksum(path, key, node, arrays):
    assert LinearSVM.load(forge(path, "rows_", *sparse_with([0, 0, 0]))).rows_.shape == (2, 2)
    with pytest.raises(InputError, match="damaged"):
        LinearSVM.load(forge(path.with_name("forged"), key, node, arrays))


@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("CategoricalNaiveBayes", lambda model: model.n_categories_.fill(2**31 - 1)),
        ("KNeighborsClassifier", lambda model: setattr(model, "labels_", np.full(4, 2**31 - 1))),
        ("DecisionTreeClassifier", lambda model: setattr(model.trees_, "width", 2**31)),
    ],
)
def test_a_forged_size_is_refused_before_memory_is_taken_for_it(tmp_path, kind, spoil):
    X, kind = [[0], [1], [2], [3]], getattr(textgraph, kind)
    spoil(model := kind().fit(X, [0, 0, 1, 1]))
    model.save(tmp_path / "forged")
    with pytest.raises(InputError, match="damaged"):
        kind.load(tmp_path / "forged").predict(X)
