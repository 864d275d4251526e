import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_multilabel_classification

from textgraph.core.errors import InputError
from textgraph.selection.decisions import decide, tune_thresholds
from textgraph.selection.members import Member
from textgraph.selection.predictor import Prediction, Predictor, Scores
from textgraph.supervised.logistic import LogisticRegression
from textgraph.supervised.naive_bayes import MultinomialNaiveBayes


@pytest.fixture
def predictor():
    """Smoothed, the first word has probability 4/5 in `a` and 1/5 in `b`."""
    classifier = MultinomialNaiveBayes().fit([[3, 0], [0, 3]], [0, 1])
    return Predictor([Member("counts", "naive-bayes", classifier)], ["a", "b"], False)


def scored(predictor, rows):
    matrix = np.array(rows, float)
    return Scores(predictor.logits(lambda name: matrix), matrix.any(axis=1))


def test_confidence_is_the_posterior_and_top_gives_at_most_every_class(predictor):
    [prediction] = predictor.predict(["x"], scored(predictor, [[0, 1]]), top=9)
    assert (prediction.label, prediction.confidence) == ("b", pytest.approx(0.8))
    assert list(prediction.scores.items()) == [("b", pytest.approx(0.8)), ("a", pytest.approx(0.2))]


def test_a_sample_without_evidence_has_no_label(predictor):
    assert predictor.predict(["x"], scored(predictor, [[0, 0]]), top=1) == [
        Prediction("x", None, 0.0, None, {})
    ]


def test_no_evidence_and_unknown_classes_are_mistakes_but_no_label_is_left_out(predictor):
    matrix = np.array([[1.0, 0], [0, 0], [0, 1], [0, 1], [1, 0]])
    evaluation = predictor.evaluate(scored(predictor, matrix), ["a", "a", "b", "new", None])
    assert (evaluation.samples, evaluation.accuracy) == (4, 0.5)
    assert {name: own.recall for name, own in evaluation.classes.items()} == {"a": 0.5, "b": 1, "new": 0}


@pytest.mark.parametrize(("labels", "message"), [(["a"], "2 samples, but 1"), ([None, ""], "no sample has")])
def test_evaluating_needs_labels(predictor, labels, message):
    with pytest.raises(InputError, match=message):
        predictor.evaluate(scored(predictor, np.eye(2)), labels)


def test_with_several_labels_the_figures_are_scikit_learns_for_the_predictions():
    X, y = make_multilabel_classification(200, n_classes=4, allow_unlabeled=False, random_state=0)
    names = np.array(list("abcd"))
    member = Member("counts", "logistic", LogisticRegression().fit(X[:100], y[:100]))
    predictor = Predictor([member], names.tolist(), True)
    predictions = predictor.predict(range(100), scored(predictor, X[100:]))
    chosen = [np.isin(names, prediction.labels) for prediction in predictions]
    evaluation = predictor.evaluate(scored(predictor, X[100:]), [names[row == 1] for row in y[100:]])
    assert all(prediction.labels[0] == prediction.label for prediction in predictions)
    assert evaluation.accuracy == pytest.approx(metrics.accuracy_score(y[100:], chosen))
    assert evaluation.micro_f1 == pytest.approx(metrics.f1_score(y[100:], chosen, average="micro"))
    assert evaluation.macro_f1 == pytest.approx(metrics.f1_score(y[100:], chosen, average="macro"))


def test_a_label_below_the_least_confidence_is_withheld_but_its_confidence_is_told(predictor):
    predictions = predictor.predict("xy", scored(predictor, [[1, 0], [2, 0]]), min_confidence=0.9)
    assert [own.label for own in predictions] == [None, "a"]
    assert [own.confidence for own in predictions] == pytest.approx([4 / 5, 16 / 17])


@pytest.mark.parametrize("options", [{"top": 0}, {"min_confidence": 1.5}, {"min_confidence": float("nan")}])
def test_impossible_settings_are_refused(predictor, options):
    with pytest.raises(InputError, match="must be"):
        predictor.predict("x", scored(predictor, [[1, 0]]), **options)


def test_thresholds_come_down_for_a_rare_label_that_never_reaches_even_odds():
    truth = np.column_stack([np.ones(100, bool), np.arange(100) < 4])
    logits = np.where(truth, [3, -1.8], -6)
    assert not decide(logits, True)[:, 1].any()
    assert (decide(logits, True, tune_thresholds(logits, truth, truth.sum(axis=0))) == truth).all()
