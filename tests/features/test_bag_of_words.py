import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer

from textgraph import BagOfWords, Tokenizer
from textgraph.core.errors import InputError, NotFittedError
from textgraph.core.texts import batches

COUNTS = {"use_idf": False, "norm": None}


def writings(count, seed):
    random = np.random.default_rng(seed)
    return [
        " ".join(f"Wé{n}" for n in random.zipf(1.5, size) % 5000) for size in random.integers(0, 40, count)
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"weighting": "counts"}, COUNTS),
        ({"weighting": "binary"}, COUNTS | {"binary": True}),
        ({}, {"sublinear_tf": True}),
        ({"sublinear": False}, {}),
        ({"sublinear": False, "ngrams": (1, 3)}, {"ngram_range": (1, 3)}),
        ({"sublinear": False, "ngrams": (2, 2), "min_documents": 3}, {"ngram_range": (2, 2), "min_df": 3}),
    ],
    ids=str,
)
def test_the_matrix_is_scikit_learns_up_to_column_order(ours, theirs):
    known, new = [*writings(100, 0), ""], ["", "unheard of", *writings(30, 1)]
    bag, peer = BagOfWords(**ours), TfidfVectorizer(token_pattern=r"\w+", **theirs)
    matrix, expected = bag.fit_transform(known), peer.fit_transform(known)
    order = np.argsort(bag.get_feature_names_out())
    assert_array_equal(bag.get_feature_names_out()[order], peer.get_feature_names_out())
    assert_allclose(matrix.toarray()[:, order], expected.toarray(), rtol=1e-5)
    assert_allclose(bag.transform(new).toarray()[:, order], peer.transform(new).toarray(), rtol=1e-5)


@pytest.mark.parametrize("weighting", ["counts", "binary", "tfidf"])
def test_hashing_weighs_terms_that_share_a_column_as_one(weighting):
    known, new = writings(100, 0), writings(30, 1)
    settings = {"counts": COUNTS, "binary": COUNTS | {"binary": True}, "tfidf": {"sublinear_tf": True}}
    peer = TfidfVectorizer(
        analyzer=lambda text: (Tokenizer().terms([text]).keys % 37).tolist(),
        vocabulary=range(37),
        lowercase=False,
        **settings[weighting],
    )
    bag = BagOfWords(weighting, hash_columns=37)
    assert_allclose(bag.fit_transform(known).toarray(), peer.fit_transform(known).toarray(), rtol=1e-5)
    assert_allclose(bag.transform(new).toarray(), peer.transform(new).toarray(), rtol=1e-5)


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_and_batch_boundaries_change_nothing(threads):
    texts = writings(12_000, 0)
    assert len(list(batches(texts))) > 3
    words = list(dict.fromkeys(" ".join(texts).lower().split()))
    expected = TfidfVectorizer(vocabulary=words, **COUNTS).fit_transform(texts)
    bag = BagOfWords("counts", threads=threads)
    assert (bag.fit_transform(iter(texts)) != expected).nnz == 0
    assert bag.get_feature_names_out().tolist() == words
    assert (bag.transform(texts[777:]) != expected[777:]).nnz == 0


def test_a_given_vocabulary_fixes_the_columns():
    vocabulary = BagOfWords().fit(["red green blue"]).vocabulary_.take(np.array([2, 0]))
    matrix = BagOfWords("counts").fit_transform(["red red pink", "green blue"], vocabulary=vocabulary)
    assert matrix.toarray().tolist() == [[0, 2], [1, 0]]


@pytest.mark.parametrize("texts", [[], [""], ["?", "unknown"]])
def test_texts_without_known_words_store_nothing(texts):
    matrix = BagOfWords().fit(["red green"]).transform(texts)
    assert (matrix.shape, matrix.nnz) == ((len(texts), 2), 0)


@pytest.mark.parametrize(
    ("settings", "texts", "complaint"),
    [
        ({}, [], "no words"),
        ({}, ["", "..."], "no words"),
        ({}, "one text", "not a single text"),
        ({}, ["a", None], "NoneType"),
        ({"min_documents": 2}, ["a", "b"], "lower min_documents"),
        ({"min_documents": 2, "hash_columns": 8}, ["a", "a"], "needs a vocabulary"),
        ({"hash_columns": 0}, ["a"], "hash_columns is 0"),
        ({"weighting": "bm25"}, ["a"], "weighting is 'bm25'"),
    ],
)
def test_unusable_input_is_explained(settings, texts, complaint):
    with pytest.raises(InputError, match=complaint):
        BagOfWords(**settings).fit(texts)


def test_transforming_needs_a_fit():
    with pytest.raises(NotFittedError):
        BagOfWords().transform(["a"])
