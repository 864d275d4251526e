import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from textgraph import DocumentVectors, GaussianNaiveBayes, LinearSVM, LogisticRegression


def test_a_vector_is_the_centred_tfidf_sum_of_its_words(texts):
    model = DocumentVectors(10)
    vectors = model.fit_transform(iter(texts))
    weights = TfidfVectorizer(vocabulary=model.words_, sublinear_tf=True).fit_transform(texts)
    sums = normalize(weights @ model.vectors_)
    assert_allclose(vectors, normalize(sums - sums.mean(axis=0)), atol=1e-4)
    assert_array_equal(model.transform(texts[:9]), vectors[:9])


def test_a_text_with_no_known_word_is_all_zeros(texts):
    vectors = DocumentVectors(10).fit(texts).transform(["", "unheard of", "a1"])
    assert vectors.any(axis=1).tolist() == [False, False, True]


@pytest.mark.parametrize("kind", [GaussianNaiveBayes, LogisticRegression, LinearSVM])
def test_the_vectors_feed_each_classifier(texts, kind):
    groups = np.arange(len(texts)) % 4
    pipeline = make_pipeline(DocumentVectors(10), kind()).fit(texts[:1500], groups[:1500])
    assert pipeline.score(texts[1500:], groups[1500:]) == 1
