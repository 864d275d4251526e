import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB

from textgraph import MultinomialNaiveBayes, cross_validate
from textgraph.core.errors import InputError
from textgraph.evaluation.splits import stratified_folds

y = np.arange(90) % 3
X = np.random.default_rng(0).poisson(1 + np.eye(3, 8)[y])


@pytest.mark.parametrize("form", [np.array, sparse.coo_array, np.ndarray.tolist])
def test_accuracies_are_scikit_learns_on_the_same_folds(form):
    classifier = MultinomialNaiveBayes()
    expected = cross_val_score(MultinomialNB(), X, y, cv=stratified_folds(y, 4, seed=3))
    assert_allclose(cross_validate(classifier, form(X), y, 4, seed=3), expected)
    assert not classifier.__sklearn_is_fitted__()


def test_several_labels_may_be_a_sparse_matrix():
    labels, classifier = np.column_stack([y < 1, y < 2]), MultinomialNaiveBayes()
    assert_allclose(
        cross_validate(classifier, X, sparse.csr_array(labels)), cross_validate(classifier, X, labels)
    )


def test_too_few_labels_are_refused():
    with pytest.raises(InputError, match="there are 90 samples"):
        cross_validate(MultinomialNaiveBayes(), X, y[:60])


def test_classes_of_one_sample_each_cannot_be_validated():
    with pytest.raises(InputError, match="a class with two samples"):
        cross_validate(MultinomialNaiveBayes(), X[:3], y[:3])
