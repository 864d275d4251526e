"""Naive Bayes."""

from functools import cache

import numpy as np
from benchmarks.estimators import predicting
from benchmarks.tables import accuracy, classes, halves, table
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from sklearn.preprocessing import normalize

from textgraph.supervised.mixed_bayes import CategoricalNaiveBayes, MixedNaiveBayes
from textgraph.supervised.naive_bayes import BernoulliNaiveBayes, GaussianNaiveBayes, MultinomialNaiveBayes


@cache
def documents(rows=10_000, words=130_000, topics=20, length=200):
    """Word counts by Zipf's law, a few of them shifted by the topic, in float32 rows of length 1."""
    random, total = np.random.default_rng(0), rows + rows // 2
    y = random.integers(topics, size=total)
    picks = (words ** random.random((total, length))).astype(np.int32)
    picks = np.where(random.random(picks.shape) < 0.15, (picks + 1000 * y[:, None]) % words, picks)
    starts = np.arange(total + 1, dtype=np.int32) * length
    arrays = np.ones(picks.size, np.float32), picks.ravel().astype(np.int32), starts
    X = sparse.csr_array(arrays, shape=(total, words))
    X.sum_duplicates()
    return halves(normalize(X.sqrt()), y)


class Both:
    """scikit-learn has no model for mixed columns, so its users multiply two."""

    def __init__(self, coded):
        self.coded = coded

    def fit(self, X, y):
        self.categories = CategoricalNB(min_categories=8).fit(X[:, : self.coded], y)
        self.normals = GaussianNB().fit(X[:, self.coded :], y)
        return self

    def predict(self, X):
        joint = self.categories.predict_joint_log_proba(X[:, : self.coded])
        joint += self.normals.predict_joint_log_proba(X[:, self.coded :]) - self.categories.class_log_prior_
        return self.normals.classes_[joint.argmax(axis=1)]


def binned(data, columns):
    """The first columns as codes from 0 to 7."""
    edges = np.linspace(-1.5, 1.5, 7)
    return [(np.hstack([np.digitize(X[:, :columns], edges), X[:, columns:]]), y) for X, y in data]


def cases():
    digits, large = table("digits"), classes()
    coded, text = binned(large, 30), documents()
    for name, ours, theirs, data in [
        ("Gaussian NB, wine", GaussianNaiveBayes(), GaussianNB(), table("wine")),
        ("Gaussian NB, 100,000 × 30", GaussianNaiveBayes(), GaussianNB(), large),
        ("Multinomial NB, digits", MultinomialNaiveBayes(), MultinomialNB(), digits),
        ("Multinomial NB, 100,000 × 30", MultinomialNaiveBayes(), MultinomialNB(), coded),
        (
            "Multinomial NB, sparse 10,000 × 130,000",
            MultinomialNaiveBayes(0.01),
            MultinomialNB(alpha=0.01),
            text,
        ),
        ("Bernoulli NB, digits", BernoulliNaiveBayes(), BernoulliNB(), digits),
        ("Bernoulli NB, 100,000 × 30", BernoulliNaiveBayes(), BernoulliNB(), large),
        ("Bernoulli NB, sparse 10,000 × 130,000", BernoulliNaiveBayes(0.1), BernoulliNB(alpha=0.1), text),
        ("Categorical NB, digits", CategoricalNaiveBayes(), CategoricalNB(min_categories=17), digits),
        ("Categorical NB, 100,000 × 30", CategoricalNaiveBayes(), CategoricalNB(), coded),
        (
            "Mixed NB, 1,000 × 30",
            MixedNaiveBayes(categorical=tuple(range(15))),
            Both(15),
            binned(classes(1000), 15),
        ),
        (
            "Mixed NB, 100,000 × 30",
            MixedNaiveBayes(categorical=tuple(range(15))),
            Both(15),
            binned(large, 15),
        ),
    ]:
        yield predicting(name, ours, theirs, *data, accuracy)
