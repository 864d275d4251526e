import math
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from textgraph.core.errors import ConvergenceWarning, InputError
from textgraph.supervised.kernel_svm.classifier import KernelSVM
from textgraph.supervised.kernel_svm.gram import Gram
from textgraph.supervised.kernel_svm.similarity import Polynomial

XOR = np.array([[0, 0], [1, 1], [0, 1], [1, 0]]), [0, 0, 1, 1]


def noisy(rows=120, classes=2, noise=0.5):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 5)) * (random.random((rows, 5)) < 0.7)
    return X, (X[:, :classes] + noise * random.normal(size=(rows, classes))).argmax(axis=1)


def assert_same_scores(ours, theirs, X):
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_it_predicts_as_libsvm_does_wherever_a_class_wins_all_its_duels(data, name, kernel):
    cells = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)
    X, y = cells[:, :-1].astype(float), cells[:, -1]
    X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9)
    ours, theirs = (kind(kernel=kernel, tol=1e-6).fit(X[::2], y[::2]) for kind in (KernelSVM, SVC))
    clear = ours.logits(X).max(axis=1) > 1e-3
    assert clear.mean() > 0.97
    np.testing.assert_array_equal(ours.predict(X[clear]), theirs.predict(X[clear]))
    np.testing.assert_array_equal(ours.support_, theirs.support_)
    sign = 1 if len(ours.classes_) == 2 else -1
    np.testing.assert_allclose(ours.intercept_, sign * theirs.intercept_, atol=1e-3)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_scores_are_libsvms_with_weights_on_samples_and_classes(kernel, layout):
    X, y = noisy()
    weights = 1 + np.arange(len(y)) % 3
    settings = {"kernel": kernel, "coef0": 1, "class_weight": {0: 1, 1: 2}, "tol": 1e-6}
    ours, theirs = KernelSVM(**settings).fit(layout(X), y, weights), SVC(**settings).fit(X, y, weights)
    assert_same_scores(ours, theirs, X)
    np.testing.assert_allclose(ours.decision_function(sparse.csr_array(X)), ours.decision_function(X))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_setting_settled_samples_aside_does_not_change_the_answer(kernel, monkeypatch):
    X, y = noisy(1500, noise=0.3)
    parts, part = [], Gram.part
    monkeypatch.setattr(Gram, "part", lambda gram, samples: parts.append(samples) or part(gram, samples))
    ours, theirs = (kind(C=10, kernel=kernel, tol=1e-5).fit(X, y) for kind in (KernelSVM, SVC))
    assert parts
    assert_same_scores(ours, theirs, X)


def test_a_small_cache_gives_the_same_model_in_far_less_room_than_the_kernel_matrix():
    X, y = noisy(3000)
    roomy = KernelSVM().fit(X, y)
    tracemalloc.start()
    cramped = KernelSVM(cache_size=1e-6).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(cramped.dual_coef_, roomy.dual_coef_)
    assert peak < len(X) ** 2


def test_the_explicit_map_for_the_squared_dot_product_gives_the_kernels_values():
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = X[:, 0] * X[:, 1] > 0
    mapped = np.column_stack([X[:, 0] ** 2, math.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])
    np.testing.assert_allclose(Polynomial(degree=2).between(X, X), mapped @ mapped.T, atol=1e-12)
    implicit = KernelSVM(kernel="poly", degree=2, gamma=1, tol=1e-6).fit(X, y)
    explicit = KernelSVM(kernel="linear", tol=1e-6).fit(mapped, y)
    np.testing.assert_allclose(implicit.decision_function(X), explicit.decision_function(mapped), atol=1e-3)


def test_a_hard_margin_rests_on_the_closest_samples():
    svm = KernelSVM(C=math.inf, kernel="linear").fit([[-5], [-2], [2], [7]], [0, 0, 1, 1])
    assert svm.support_vectors_.tolist() == [[-2], [2]]
    np.testing.assert_allclose(svm.decision_function([[-2], [0], [2]]), [-1, 0, 1], atol=1e-9)


def test_a_hard_margin_parts_a_ring_from_its_centre_only_after_the_lift():
    angles = np.arange(40.0)
    y = angles % 2
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 2 * y[:, None])
    svm, lifted = KernelSVM(C=math.inf, kernel="linear"), np.column_stack([X, np.square(X).sum(axis=1)])
    assert svm.fit(lifted, y).score(lifted, y) == 1
    with pytest.raises(InputError, match="no hard margin"):
        svm.fit(X, y)


@pytest.mark.parametrize(
    ("kernel", "problem"), [("linear", XOR), ("linear", noisy(500)), ("rbf", ([[1], [1]], [0, 1]))]
)
def test_a_hard_margin_is_refused_where_none_exists(kernel, problem):
    with pytest.raises(InputError, match="no hard margin"):
        KernelSVM(C=math.inf, kernel=kernel).fit(*problem)


def test_squared_slack_closes_the_gap_between_the_primal_and_the_dual():
    X, y = noisy()
    svm = KernelSVM(C=3, gamma=0.2, slack_power=2, tol=1e-7).fit(X, y)
    weights = svm.dual_coef_[0]
    length = weights @ rbf_kernel(svm.support_vectors_, gamma=0.2) @ weights
    slack = np.maximum(1 - (2 * y - 1) * svm.decision_function(X), 0)
    dual = np.abs(weights).sum() - length / 2 - weights @ weights / (4 * 3)
    assert length / 2 + 3 * slack @ slack == pytest.approx(dual, rel=1e-6)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_users_kernel_works_like_a_built_in_one_but_cannot_be_saved(layout, tmp_path):
    X, y = noisy(40, classes=3)
    own = KernelSVM(kernel=lambda a, b: (a @ b.T) ** 2, cache_size=1e-3, tol=1e-6).fit(layout(X), y)
    assert_same_scores(own, KernelSVM(kernel="poly", degree=2, gamma=1, tol=1e-6).fit(X, y), X)
    with pytest.raises(InputError, match="never code"):
        own.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_each_of_several_labels_gets_its_own_boundary_even_if_it_never_varies():
    X, _ = noisy()
    labels = np.column_stack([X[:, :2] > 0.3, np.zeros(len(X)), np.ones(len(X))])
    scores = KernelSVM(tol=1e-6).fit(X, labels).decision_function(X)
    for label in range(2):
        expected = SVC(tol=1e-6).fit(X, labels[:, label]).decision_function(X)
        np.testing.assert_allclose(scores[:, label], expected, atol=1e-3)
    assert (scores[:, 2:] == [-1, 1]).all()


def test_a_class_with_no_weight_is_never_predicted():
    X, y = noisy(classes=3)
    assert set(KernelSVM().fit(X, y, y != 1).predict(X)) == {0, 2}
    assert set(KernelSVM().fit(X, y, y == 1).predict(X)) == {1}


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_rows_far_from_the_origin_lose_no_accuracy(kernel):
    X, y = noisy()
    near, far = (KernelSVM(kernel=kernel, gamma=0.2, tol=1e-6).fit(X + shift, y) for shift in (0, 1e8))
    np.testing.assert_allclose(far.decision_function(X + 1e8), near.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_threads_and_saving_change_nothing(layout, tmp_path):
    X, y = noisy(1200, classes=3)
    KernelSVM(threads=2).fit(layout(X), y).save(tmp_path / "model")
    expected = KernelSVM(threads=1).fit(layout(X), y).logits(X)
    np.testing.assert_array_equal(KernelSVM.load(tmp_path / "model").logits(X), expected)


def test_stopping_short_is_reported():
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        KernelSVM(max_iter=3).fit(*noisy())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"C": 0}, "C is 0"),
        ({"kernel": "sigmoid"}, "one of rbf"),
        ({"gamma": "wide"}, "a number or"),
        ({"slack_power": 3}, "one of 1, 2"),
        ({"kernel": "poly", "degree": 1.5}, "whole number"),
        ({"kernel": "poly", "gamma": 1e200}, "too large"),
        ({"kernel": lambda a, b: 1.0}, "each pair of rows"),
        ({"kernel": lambda a, b: a @ b.T * np.nan}, "must be finite"),
    ],
)
def test_a_setting_that_cannot_work_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        KernelSVM(**settings).fit(*XOR)


def test_it_follows_scikit_learns_protocol(conforms):
    conforms(KernelSVM(gamma=0.5, tol=1e-10))
