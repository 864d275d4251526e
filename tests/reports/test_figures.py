"""What the plots say, against independent answers."""

import sys

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn import metrics

from textgraph import TopicModel, reports
from textgraph.jobs.spam.verdicts import Verdict
from textgraph.jobs.table.model import TableModel
from textgraph.reports.branches import branches
from textgraph.reports.excerpts import Excerpt
from textgraph.selection.predictor import Predictor, Scores


def cells(figure):
    """A heatmap's counts, by the names of their row and column."""
    axes = figure.axes[0]
    columns, rows = ([own.get_text() for own in axis.get_ticklabels()] for axis in (axes.xaxis, axes.yaxis))
    return {
        (rows[own.get_position()[1]], columns[own.get_position()[0]]): int(own.get_text())
        for own in axes.texts
    }


def content(report, title):
    return next(section.content for section in report.sections if section.title == title)


@pytest.mark.parametrize("classes", [3, 40])
def test_the_confusion_matrix_agrees_with_scikit_learn(evaluation_of, classes):
    names = [f"c{k}" for k in range(classes)]
    evaluation = evaluation_of(names)
    drawn = cells(reports.classifier_report(evaluation).plots["Confusion matrix"])
    shown, outcomes = sorted({row for row, _ in drawn}), evaluation.outcomes
    columns = [*shown, "(other classes)", "(no label)"]
    answers = [
        "(no label)"
        if not row.any()
        else name
        if (name := names[row.argmax()]) in shown
        else "(other classes)"
        for row in outcomes.decided
    ]
    expected = metrics.confusion_matrix([names[k] for k in outcomes.truth.argmax(1)], answers, labels=columns)
    assert drawn == {(columns[i], columns[j]): count for (i, j), count in np.ndenumerate(expected) if count}
    assert len(shown) == min(classes, 24)


def test_with_several_labels_a_missed_one_is_set_against_a_wrong_one():
    scores = Scores(np.array([[2.0, -2, 2], [2, -2, -2], [2, 2, -2]]), np.ones(3, bool))
    evaluation = Predictor([], list("abc"), True).evaluate(scores, [["a", "b"]] * 3)
    drawn = cells(reports.classifier_report(evaluation).plots["Confusion matrix"])
    assert drawn == {("a", "a"): 3, ("b", "b"): 1, ("b", "c"): 1, ("b", "(no label)"): 1}


def test_curves_and_mistakes_agree_with_the_outcomes(evaluation_of):
    evaluation = evaluation_of("abc")
    report, outcomes = reports.classifier_report(evaluation, range(600)), evaluation.outcomes
    confidence, right = outcomes.chances.max(1), (outcomes.truth & outcomes.decided).any(1)
    area = metrics.roc_auc_score(outcomes.truth, outcomes.chances, average="micro")
    assert metrics.auc(*report.plots["ROC"].axes[0].lines[1].get_data()) == pytest.approx(area)
    answered, accuracy = report.plots["Accuracy against coverage"].axes[0].lines[0].get_data()
    assert (answered[299], accuracy[299]) == (0.5, right[confidence > np.median(confidence)].mean())
    points = report.plots["Reliability"].axes[0].lines[1].get_xydata()
    assert points[0] == pytest.approx(
        [own[np.argsort(confidence)[:60]].mean() for own in (confidence, right)]
    )
    worst = sorted(np.flatnonzero(~right), key=lambda row: -confidence[row])[:10]
    assert [row[0] for row in content(report, "Most confident mistakes").rows] == worst


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_mistake_quotes_its_own_document(multi_label):
    texts, labels = ["soup bread", "star moon"], ["food", "sky"]
    model = TopicModel.train(
        texts, labels, features="counts", algorithm="naive-bayes", multi_label=multi_label
    )
    texts, labels = ["soup", "soup", "bread", "a Star above"], ["food", "food", None, "food"]
    report = reports.topics_report(model, model.evaluate(texts, labels), texts, list("abcd"))
    (excerpt,) = content(report, "Most confident mistakes")
    assert excerpt.heading.startswith("d: is food, but was given sky")
    assert [text for text, weight in excerpt.pieces if weight > 0] == ["Star"]


@given(st.text("ab 新闻.(", max_size=300), st.dictionaries(st.text("ab新.(", max_size=2), st.integers(1, 5)))
def test_an_excerpt_is_a_stretch_of_its_text(text, weights):
    pieces = Excerpt.of("", text, weights, 150).pieces
    quoted, text = "".join(piece for piece, _ in pieces).strip("…"), " ".join(text.split())
    assert quoted in text
    assert len(quoted) == min(len(text), 150)
    assert all(weights[piece] == weight for piece, weight in pieces if weight)


def test_an_excerpt_goes_to_the_telling_words():
    pieces = Excerpt.of("", f"tea {'and so on ' * 500}新的iPad发布", {"tea": 1, "ipad": 2, "发布": -1}).pieces
    assert [piece for piece in pieces if piece[1]] == [("iPad", 2), ("发布", -1)]


def test_the_learning_curve_counts_mistakes_of_each_kind():
    verdicts = [Verdict("", "spam" if k % 2 and k > 20 else "unsure", 0.5) for k in range(40)]
    ham, spam = reports.spam_report([False, True] * 20, verdicts).plots["Learning curve"].axes[0].lines
    assert (list(ham.get_ydata()), list(spam.get_ydata())) == ([0] * 20, [1] * 10 + [0] * 10)


def test_one_message_is_enough_for_a_page():
    assert "<svg" in reports.spam_report([True], [Verdict("", "unsure", 0.5)]).html()


def test_a_dendrogram_holds_every_row_and_is_cut_into_the_clusters():
    merges = linkage(np.random.default_rng(0).normal(size=(200, 2)), "ward")
    axes = reports.dendrogram(merges, 5).axes[0]
    assert sum(int(label.get_text()) for label in axes.get_xticklabels()) == 200
    assert fcluster(merges, axes.lines[-1].get_ydata()[0], "distance").max() == 5


def test_a_tree_is_outlined_split_by_split():
    table = {"size": [1.5] * 20 + [4.5] * 20, "wall": ["brick", "wood"] * 20}
    model = TableModel.train(table | {"kind": ["hut"] * 20 + ["hall", "barn"] * 10}, "kind", "tree")
    assert branches(model) == [
        (0, "all rows (40 samples)"),
        (1, "size <= 3 → hut (100% of 20 samples)"),
        (1, "size > 3 (20 samples)"),
        (2, "wall = brick → hall (100% of 10 samples)"),
        (2, "wall = wood → barn (100% of 10 samples)"),
    ]


def test_rows_keep_their_numbers_where_some_have_no_target():
    model = TableModel.train({"x": [1.5, 2.5, 3.5, 4.5], "y": [1.5, 2.5, 3.5, 4.5]}, "y", "linear")
    table = {"x": [1.5, 2.5, 3.5], "y": [None, 2.5, 9.5]}
    report = reports.table_report(model, model.evaluate(table), table)
    assert content(report, "Largest errors").rows[0] == ["3", 9.5, pytest.approx(3.5, abs=0.1)]


def test_a_page_neither_uses_nor_changes_matplotlibs_settings(evaluation_of):
    evaluation = evaluation_of("ab", 20)
    plain = reports.classifier_report(evaluation).html()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert reports.classifier_report(evaluation).html() == plain
        assert matplotlib.rcParams.copy() == before
    assert "matplotlib.pyplot" not in sys.modules
