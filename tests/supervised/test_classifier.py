import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from textgraph import BagOfWords, GaussianNaiveBayes, LinearSVM, LogisticRegression, MultinomialNaiveBayes
from textgraph.core.errors import DivergenceError, InputError, NotFittedError

CLASSIFIERS = {
    "multinomial": MultinomialNaiveBayes(),
    "gaussian": GaussianNaiveBayes(),
    "logistic": LogisticRegression(),
    "gradient-descent": LogisticRegression(0.01, solver="gradient-descent", tol=1e-4),
    "squared-hinge": LinearSVM(),
    "hinge": LinearSVM(loss="hinge"),
}


@pytest.fixture(params=CLASSIFIERS)
def classifier(request):
    return CLASSIFIERS[request.param].clone()


@pytest.mark.parametrize("kind", [MultinomialNaiveBayes, GaussianNaiveBayes, LogisticRegression, LinearSVM])
def test_scikit_learns_checks_pass(conforms, kind):
    conforms(kind())


def test_a_grid_search_over_a_pipeline_finds_the_setting_that_matters(classifier):
    texts, labels = ["dog bites man", "man bites dog"] * 6, ["usual", "news"] * 6
    grid = {"bagofwords__ngrams": [(1, 1), (1, 2)]}
    search = GridSearchCV(make_pipeline(BagOfWords(), classifier), grid, cv=2).fit(texts, labels)
    assert search.best_params_ == {"bagofwords__ngrams": (1, 2)}
    assert search.predict(["A man bites!"]).tolist() == ["news"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", ["narrow", "wide"])
def test_how_a_sparse_matrix_is_stored_does_not_matter_and_is_left_alone(
    problem, untidy, layout, dtype, classifier
):
    X, y = problem(layout, dtype=dtype)
    X = sparse.vstack([X[:-5], sparse.csr_array((5, X.shape[1]), dtype=dtype)], format="csr")
    scattered = untidy(X)
    expected = classifier.clone().fit(X, y).predict_proba(X)
    assert_allclose(classifier.fit(scattered, y).predict_proba(scattered), expected, atol=5e-3)
    assert_array_equal(scattered.indices, untidy(X).indices)
    assert_array_equal(scattered.data, untidy(X).data)


def test_labels_may_be_a_sparse_matrix(problem, classifier):
    X, y = problem()
    labels = np.column_stack([y < 1, y < 2])
    expected = (classifier.clone().fit(X, labels).predict(X) == labels).all(axis=1).mean()
    assert classifier.fit(X, sparse.csr_array(labels)).score(X, sparse.csr_array(labels)) == expected


@pytest.mark.parametrize(
    ("X", "y", "weights", "complaint"),
    [
        ([[1], [2]], ["a", "a"], None, r"only one class \(a\)"),
        ([[1], [2]], [0, 1, 1], None, "2 samples"),
        ([[1], [np.nan]], [0, 1], None, "NaN"),
        ([[1], [2]], [0.5, 1], None, "continuous"),
        ([[1], [2]], [[0, 2], [1, 0]], None, "only 0 and 1"),
        ([[1], [2]], [0, 1], [1, -1], "0 or more"),
        ([[1], [2]], [0, 1], [0, 0], "every sample weight is zero"),
    ],
)
def test_unusable_data_is_refused_and_leaves_the_classifier_unfitted(classifier, X, y, weights, complaint):
    with pytest.raises(InputError, match=complaint):
        classifier.fit(X, y, weights)
    with pytest.raises(NotFittedError):
        classifier.predict([[1]])


@pytest.mark.parametrize(
    ("estimator", "complaint"),
    [
        (LinearSVM(C=0), "C is 0"),
        (LinearSVM(seed=-1), "seed is -1"),
        (LinearSVM(loss="log"), "loss is 'log'"),
        (LinearSVM(class_weight={"x": 2}), "class_weight names"),
        (LinearSVM(class_weight={0: -1}), "0 or more"),
        (LogisticRegression(class_weight="even"), "balanced"),
        (LogisticRegression(solver="gradient-descent", learning_rate=-1), "learning_rate is -1"),
        (MultinomialNaiveBayes(0), "alpha is 0"),
    ],
)
def test_a_wrong_setting_is_named(estimator, complaint):
    with pytest.raises(InputError, match=complaint):
        estimator.fit([[1], [2]], [0, 1])


@pytest.mark.parametrize("kind", [LinearSVM, LogisticRegression])
def test_values_that_overflow_are_an_error(problem, layout, kind):
    X, y = problem(layout)
    with pytest.raises(DivergenceError, match="scale the features"):
        kind().fit(X * 1e200, y)
