import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from textgraph import GaussianNaiveBayes, MultinomialNaiveBayes
from textgraph.core.arrays import dense
from textgraph.core.errors import InputError

with_peers = pytest.mark.parametrize(
    ("model", "peer"),
    [
        (MultinomialNaiveBayes(), MultinomialNB()),
        (MultinomialNaiveBayes(0.1), MultinomialNB(alpha=0.1)),
        (GaussianNaiveBayes(0.01), GaussianNB(var_smoothing=0.01)),
    ],
    ids=["add-one", "add-a-tenth", "gaussian"],
)


@with_peers
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("classes", [2, 17])
def test_probabilities_are_scikit_learns(problem, layout, classes, dtype, model, peer):
    X, y = problem(layout, classes, dtype=dtype)
    plain = dense(X).astype(float)
    assert_allclose(model.fit(X, y).predict_proba(X), peer.fit(plain, y).predict_proba(plain), atol=1e-8)


@with_peers
def test_a_sample_weight_counts_as_repetition(problem, layout, model, peer):
    X, y = problem(layout)
    times = np.random.default_rng(1).integers(0, 4, len(y))
    expected = peer.fit(dense(X).repeat(times, axis=0), y.repeat(times)).predict_proba(dense(X))
    assert_allclose(model.fit(X, y, times).predict_proba(X), expected, atol=1e-8)


@with_peers
def test_several_labels_are_each_set_against_their_absence(problem, layout, model, peer):
    X, y = problem(layout, 4)
    labels = np.column_stack([y < 1, y < 3, y % 2])
    expected = OneVsRestClassifier(peer).fit(dense(X), labels).predict_proba(dense(X))
    assert_allclose(model.fit(X, labels).predict_proba(X), expected, atol=1e-8)


@pytest.mark.parametrize("kind", [MultinomialNaiveBayes, GaussianNaiveBayes])
def test_labels_that_are_always_or_never_on_are_certain(problem, kind):
    X, y = problem("dense")
    labels = np.column_stack([np.ones_like(y), np.zeros_like(y)])
    assert_allclose(kind().fit(X, labels, np.linspace(0.1, 1, len(y))).predict_proba(X), labels)


def test_after_five_red_and_three_green_a_new_colour_has_one_chance_in_eleven():
    model = MultinomialNaiveBayes(reserve_unseen=True).fit([[5, 3], [1, 1]], [0, 1])
    assert_allclose(np.exp(model.feature_log_prob_[0]), [6 / 11, 4 / 11])
    assert np.exp(model.unseen_log_prob_[0]) == pytest.approx(1 / 11)


def test_a_very_long_document_does_not_underflow():
    model = MultinomialNaiveBayes().fit([[5, 3], [3, 5]], [0, 1])
    assert_allclose(model.predict_proba([[10**6 + 1, 10**6]]), [[0.6, 0.4]])


def test_learning_in_parts_equals_learning_at_once(problem):
    X, y = problem()
    model = MultinomialNaiveBayes().partial_fit(X[:1], y[:1], classes=[2, 0, 1])
    assert_allclose(model.predict_proba(X[1:2]), [[1, 0, 0]])
    model.partial_fit(X[1:40], y[1:40]).partial_fit(X[40:], y[40:])
    assert_allclose(model.predict_proba(X), MultinomialNB().fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("X", "y", "complaint"),
    [
        ([[1, 1]], [7], "label 7 is not among"),
        ([[1, -1]], [0], "Negative"),
        ([[1, 1, 1]], [0], "3 features"),
        ([[1, 1]], [[0, 1]], "shape that it had"),
    ],
)
def test_a_part_that_is_refused_changes_nothing(X, y, complaint):
    model = MultinomialNaiveBayes().partial_fit([[5, 3], [1, 1]], [0, 1])
    with pytest.raises(InputError, match=complaint):
        model.partial_fit(X, y)
    assert (model.feature_count_.tolist(), model.class_count_.tolist()) == ([[5, 3], [1, 1]], [1, 1])


def test_measurements_far_from_zero_keep_their_variance():
    X, y = np.random.default_rng(0).normal(1e9, 1, (100, 2)), np.arange(100) % 2
    assert_allclose(GaussianNaiveBayes().fit(X, y).var_, GaussianNB().fit(X, y).var_, rtol=1e-6)


def test_constant_measurements_give_the_prior():
    assert_allclose(GaussianNaiveBayes().fit([[3]] * 4, [0, 0, 0, 1]).predict_proba([[3]]), [[0.75, 0.25]])
