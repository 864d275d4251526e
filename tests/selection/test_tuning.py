import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB

from textgraph.core.errors import InputError
from textgraph.evaluation.holdout import leave_one_out
from textgraph.evaluation.regression import correlation
from textgraph.evaluation.splits import stratified_folds
from textgraph.selection.tuning import grid_search
from textgraph.supervised.linear_regression import LinearRegression
from textgraph.supervised.naive_bayes import BernoulliNaiveBayes

LABELS = np.arange(60) % 3
COUNTS = np.random.default_rng(0).poisson(1 + np.eye(3, 8)[LABELS] * 2).astype(float)


def test_a_classifiers_scores_and_choice_are_scikit_learns():
    grid, model = {"alpha": [0.1, 10], "binarize": [0, 2, 5]}, BernoulliNaiveBayes()
    peer = GridSearchCV(BernoulliNB(), grid, cv=stratified_folds(LABELS)).fit(COUNTS, LABELS)
    found = grid_search(model, grid, sparse.coo_array(COUNTS), LABELS[:, None])
    assert_allclose([trial.score for trial in found.trials], peer.cv_results_["mean_test_score"])
    assert found.best.settings == peer.best_params_
    assert_allclose(found.estimator.predict_proba(COUNTS), peer.predict_proba(COUNTS))
    assert vars(model) == vars(BernoulliNaiveBayes())


def test_leaving_one_out_gives_ridges_closed_form():
    X, y, alphas = COUNTS[:, 1:], COUNTS[:, 0], np.array([0.1, 30, 1e4])
    peer = RidgeCV(alphas).fit(X, y)
    best = grid_search(LinearRegression(), {"alpha": alphas}, X, y, leave_one_out(60)).best
    assert (best.settings["alpha"], best.score) == pytest.approx((peer.alpha_, peer.best_score_))


def test_a_validation_set_weights_and_a_scoring_function_are_used():
    X, y, weights, (train, test) = COUNTS[:, 1:], COUNTS[:, 0], LABELS, np.split(np.arange(60), [40])
    found = grid_search(
        LinearRegression(), {}, X, y, [(train, test)], scoring=correlation, sample_weight=weights
    )
    predicted = LinearRegression().fit(X[train], y[train], weights[train]).predict(X[test])
    assert found.best.score == pytest.approx(np.corrcoef(y[test], predicted)[0, 1])


def test_gaps_and_several_labels_reach_an_estimator_that_takes_them():
    X, labels = np.where(COUNTS == 1, np.nan, COUNTS), np.eye(3)[LABELS]
    assert grid_search(BernoulliNaiveBayes(), {"binarize": [99, 2]}, X, labels).best.settings == {
        "binarize": 2
    }


@pytest.mark.parametrize(
    ("grid", "y", "complaint"),
    [
        ({"alpah": [1]}, LABELS, "must be one of alpha"),
        ({"alpha": 1}, LABELS, "list of the values"),
        ({"alpha": []}, LABELS, "list of the values"),
        ({}, LABELS[:9], "60 samples"),
        ({}, np.arange(60), "class with two samples"),
    ],
)
def test_a_search_that_cannot_run_is_refused(grid, y, complaint):
    with pytest.raises(InputError, match=complaint):
        grid_search(BernoulliNaiveBayes(), grid, COUNTS, y)
