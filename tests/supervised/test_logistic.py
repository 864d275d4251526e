import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model
from sklearn.multiclass import OneVsRestClassifier

from textgraph import LogisticRegression
from textgraph.core.errors import ConvergenceWarning, DivergenceError


def reference(C=1.0, **settings):
    return linear_model.LogisticRegression(alpha=1 / C, solver="newton-cg", tol=1e-10, **settings)


def objective(model, X, y, C):
    return np.square(model.coef_).sum() / 2 - C * np.log(model.predict_proba(X)[np.arange(len(y)), y]).sum()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("classes", [2, 3, 17, 35])
def test_probabilities_are_scikit_learns(problem, layout, classes, dtype):
    X, y = problem(layout, classes, dtype=dtype)
    expected = reference().fit(X.astype(float), y).predict_proba(X)
    assert_allclose(LogisticRegression(tol=1e-8).fit(X, y).predict_proba(X), expected, atol=1e-3)


@pytest.mark.parametrize("classes", [3, 17, 35])
def test_one_against_the_rest_is_scikit_learns(problem, layout, classes):
    X, y = problem(layout, classes)
    model = LogisticRegression(multi_class="one-vs-rest", tol=1e-9).fit(X, y)
    assert_allclose(
        model.predict_proba(X), OneVsRestClassifier(reference()).fit(X, y).predict_proba(X), atol=1e-3
    )


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 5.0, 1: 0.2}])
@pytest.mark.parametrize("classes", [2, 3])
def test_class_and_sample_weights_are_scikit_learns(problem, layout, classes, class_weight):
    X, y = problem(layout, classes)
    weights = np.random.default_rng(1).integers(0, 4, len(y)) * (1.0 + 2 * y)
    model = LogisticRegression(class_weight=class_weight, tol=1e-9).fit(X, y, weights)
    expected = reference(class_weight=class_weight).fit(X, y, weights)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_several_labels_are_separate_problems(problem, layout, class_weight):
    X, y = problem(layout, 4)
    labels = np.column_stack([y < 1, y < 3, y % 2])
    model = LogisticRegression(class_weight=class_weight, tol=1e-9).fit(X, labels)
    expected = OneVsRestClassifier(reference(class_weight=class_weight)).fit(X, labels)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
@pytest.mark.parametrize("scale", [0.1, 1, 30])
@pytest.mark.parametrize(("samples", "classes"), [(3, 2), (7, 3), (200, 2), (200, 3)])
def test_a_bias_that_the_data_barely_hold_still_reaches_the_least_objective(
    problem, samples, classes, scale, C
):
    X = scale * problem(samples=samples)[0]
    y = np.minimum(np.arange(samples), classes - 1)
    model = LogisticRegression(C).fit(X, y)
    least = objective(LogisticRegression(C, tol=1e-10).fit(X.toarray(), y), X, y, C)
    assert objective(model, X, y, C) == pytest.approx(least, rel=3e-6)


def test_labels_that_are_always_or_never_on_do_not_disturb_the_others(problem, layout):
    X, y = problem(layout, 2)
    labels = np.column_stack([np.ones_like(y), np.zeros_like(y), y])
    chances = LogisticRegression().fit(X, labels).predict_proba(X)
    assert_allclose(chances[:, :2], labels[:, :2], atol=1e-4)
    assert_allclose(chances[:, 2], reference().fit(X, y).predict_proba(X)[:, 1], atol=5e-3)


def test_a_class_without_weight_is_never_predicted(problem, layout):
    X, y = problem(layout, 4)
    chances = LogisticRegression(class_weight={3: 0}).fit(X, y).predict_proba(X)
    assert_allclose(chances[:, :3], reference().fit(X[y < 3], y[y < 3]).predict_proba(X), atol=5e-3)


@pytest.mark.parametrize("features", [3, 600])
def test_rows_that_are_all_empty_give_the_prior(features):
    X, y = sparse.csr_array((10, features)), [0] * 5 + [1] * 3 + [2] * 2
    assert_allclose(LogisticRegression().fit(X, y).predict_proba(X[:1]), [[0.5, 0.3, 0.2]], atol=2e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_gradient_descent_reaches_the_same_answer(problem, layout, classes):
    X, y = problem(layout, classes)
    model = LogisticRegression(0.05, solver="gradient-descent", max_iter=5000).fit(X, y)
    assert_allclose(model.predict_proba(X), reference(0.05).fit(X, y).predict_proba(X), atol=1e-3)


def test_a_step_of_gradient_descent_follows_the_mean_gradient():
    model = LogisticRegression(solver="gradient-descent", learning_rate=0.1, max_iter=1)
    with pytest.warns(ConvergenceWarning):
        model.fit([[1], [2], [6]], [0, 1, 1])
    assert model.coef_.item() == pytest.approx(0.1 * (-1 + 2 + 6) / 2 / 3)
    assert model.intercept_.item() == pytest.approx(0.1 * (-1 + 1 + 1) / 2 / 3)


def test_too_high_a_learning_rate_is_an_error(problem):
    with pytest.raises(DivergenceError, match="learning rate below 1000"):
        LogisticRegression(solver="gradient-descent", learning_rate=1000).fit(*problem())
