import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.svm import LinearSVC

from textgraph import LinearSVM

both_losses = pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])


def reference(loss, C=1.0, **settings):
    return LinearSVC(C=C, loss=loss.replace("-", "_"), tol=1e-6, max_iter=10**6, random_state=0, **settings)


def margins(model, X, y):
    scores = X @ model.coef_.T.astype(float) + model.intercept_
    return np.where(y[:, None] == model.classes_, 1, -1)[:, -scores.shape[1] :] * scores


def objective(model, X, y, loss, costs=1.0):
    losses = np.maximum(1 - margins(model, X, y), 0) ** (1 if loss == "hinge" else 2)
    penalty = np.square(model.coef_).sum() + np.square(model.intercept_).sum()
    return penalty / 2 + (costs * losses.sum(axis=1)).sum()


@both_losses
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("classes", [2, 3, 17, 35])
def test_the_objective_is_scikit_learns(problem, layout, classes, dtype, loss):
    X, y = problem(layout, classes, dtype=dtype)
    least = objective(reference(loss).fit(X, y), X, y, loss)
    assert objective(LinearSVM(loss=loss).fit(X, y), X, y, loss) == pytest.approx(least, rel=1.5e-4)


@both_losses
@pytest.mark.parametrize("classes", [2, 3])
def test_class_and_sample_weights_multiply_a_samples_cost(problem, layout, classes, loss):
    X, y = problem(layout, classes)
    weights = np.random.default_rng(1).integers(0, 4, len(y)) / 10
    costs = weights * np.where(y == 0, 5, 1)
    model = LinearSVM(class_weight={0: 5}, loss=loss).fit(X, y, weights)
    least = objective(reference(loss).fit(X[costs > 0], y[costs > 0], costs[costs > 0]), X, y, loss, costs)
    assert objective(model, X, y, loss, costs) == pytest.approx(least, rel=1.5e-4)
    assert weights[model.support_].all()


@both_losses
@pytest.mark.parametrize("C", [1e-3, 1e3])
@pytest.mark.parametrize("samples", [2, 200])
def test_one_sample_against_the_rest_converges_at_any_cost(problem, samples, C, loss):
    X, y = 10 * problem(samples=samples, dtype=np.float32)[0], np.arange(samples) == 0
    expected = reference(loss, C).set_params(tol=1e-9).fit(X, y)
    assert_allclose(
        LinearSVM(C, loss=loss).fit(X, y).decision_function(X), expected.decision_function(X), atol=0.02
    )


def test_newtons_method_does_not_stop_at_a_corner_of_the_loss():
    X, y = load_wine(return_X_y=True)
    least = objective(LinearSVC(C=1e4, tol=1e-14, max_iter=10**5).fit(X, y), X, y, "squared-hinge", 1e4)
    assert objective(LinearSVM(1e4).fit(X, y), X, y, "squared-hinge", 1e4) <= least * (1 + 1e-4)


@both_losses
def test_the_margin_is_half_the_gap_between_the_classes(loss):
    X = np.array([[3, 4], [6, 9], [-3, -4], [-9, -5]])
    model = LinearSVM(100, loss=loss, tol=1e-8).fit(X, [1, 1, 0, 0])
    assert_allclose(model.margin_, [5], rtol=1e-3)
    assert model.support_vectors(X).tolist() == [[3, 4], [-3, -4]]


@both_losses
def test_the_support_vectors_are_the_samples_in_the_channel_and_decide_the_model(problem, layout, loss):
    X, y = problem(layout, 2, samples=400)
    model = LinearSVM(loss=loss, tol=1e-10).fit(X, y)
    margin, supports = margins(model, X, y)[:, 0], np.isin(np.arange(len(y)), model.support_)
    assert margin[supports].max() < 1.001
    assert margin[~supports].min() > 0.999
    again = model.clone().fit(model.support_vectors(X), y[supports])
    assert_allclose(again.coef_, model.coef_, atol=1e-3)


@both_losses
def test_labels_that_are_always_or_never_on_are_predicted_so(problem, layout, loss):
    X, y = problem(layout, 2)
    labels = np.column_stack([np.ones_like(y), np.zeros_like(y), y])
    assert_array_equal(LinearSVM(loss=loss).fit(X, labels).predict(X)[:, :2], labels[:, :2])


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_rank_samples_as_scores_do(problem, classes):
    X, y = problem("dense", classes)
    model = LinearSVM().fit(X, y)
    scores, chances = model.decision_function(X), model.predict_proba(X)
    lead = scores if classes == 2 else scores[:, 1] - scores[:, 0]
    assert_array_equal(np.argsort(chances[:, 1] / chances[:, 0]), np.argsort(lead))
