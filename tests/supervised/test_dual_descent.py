import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import linear_model
from sklearn.svm import LinearSVC

from textgraph import BagOfWords, LinearSVM, LogisticRegression
from textgraph.core.errors import ConvergenceWarning

SETS = [
    "as-found/SMSSpamCollection",
    "mr/train.jsonl",
    "r8/train.tsv",
    "thucnews/train.jsonl",
    "reuters/train.jsonl",
]


@pytest.fixture(scope="module", params=SETS)
def labelled(data, request):
    """Some of a set's texts, and whether each has the first text's label."""
    path = data / "text" / request.param
    lines = path.read_text(encoding="utf-8").split("\n")[1:-1]
    lines = lines[:: len(lines) // 2000]
    if path.suffix == ".jsonl":
        pairs = [(row["label"], row["text"]) for row in map(json.loads, lines)]
    else:
        pairs = [line.split("\t", 1) for line in lines]
    labels, texts = zip(*pairs, strict=True)
    return texts, np.array([label == labels[0] for label in labels])


def objective(model, X, y, loss, penalised_bias):
    weights, bias = model.coef_[0].astype(float), model.intercept_[0]
    margins = np.where(y, 1, -1) * (X @ weights + bias)
    return (weights @ weights + penalised_bias * bias**2) / 2 + loss(margins).sum()


@pytest.mark.parametrize("weighting", ["tfidf", "counts"])
def test_logistic_regression_reaches_scikit_learns_objective_on_real_text(labelled, weighting):
    X, y = BagOfWords(weighting).fit_transform(labelled[0]), labelled[1]
    peer = linear_model.LogisticRegression(solver="newton-cg", tol=1e-9).fit(X.astype(float), y)
    ours, least = (
        objective(model, X, y, lambda margins: np.logaddexp(0, -margins), False)
        for model in (LogisticRegression().fit(X, y), peer)
    )
    assert ours == pytest.approx(least, rel=3e-6)


@pytest.mark.parametrize("weighting", ["tfidf", "counts"])
@pytest.mark.parametrize(("loss", "power"), [("hinge", 1), ("squared-hinge", 2)])
def test_the_svm_reaches_scikit_learns_objective_on_real_text(labelled, weighting, loss, power):
    X, y = BagOfWords(weighting).fit_transform(labelled[0]), labelled[1]
    peer = LinearSVC(loss=loss.replace("-", "_"), tol=1e-6, max_iter=10**6, random_state=0).fit(X, y)
    ours, least = (
        objective(model, X, y, lambda margins: np.maximum(1 - margins, 0) ** power, True)
        for model in (LinearSVM(loss=loss).fit(X, y), peer)
    )
    assert ours == pytest.approx(least, rel=2e-4)


@pytest.mark.parametrize(
    "model", [LinearSVM(), LogisticRegression(multi_class="one-vs-rest")], ids=["svm", "logistic"]
)
def test_threads_do_not_change_the_weights(problem, model):
    X, y = problem(classes=35)
    one, three = (model.clone().set_params(threads=threads).fit(X, y) for threads in (1, 3))
    assert_array_equal(one.coef_, three.coef_)


def test_a_problem_that_it_cannot_finish_ends_with_a_warning():
    X = np.random.default_rng(0).normal(1e4, 1, (50, 100))
    with pytest.warns(ConvergenceWarning, match="short of the best fit"):
        LinearSVM(loss="hinge").fit(X, np.arange(50) % 2)
