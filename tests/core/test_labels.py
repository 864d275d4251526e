import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import MultiLabelBinarizer

from textgraph.core.labels import Labels, names_in


@given(st.lists(st.lists(st.sampled_from("abcAB"), min_size=1), min_size=1))
def test_the_matrix_is_scikit_learns(samples):
    reference, labels = MultiLabelBinarizer(), Labels.of(samples)
    assert labels.members.tolist() == reference.fit_transform(samples).tolist()
    assert labels.names == reference.classes_.tolist()


def test_y_is_column_numbers_until_a_sample_has_two_labels():
    assert Labels.of(["b", ["a", "a"]]).y.tolist() == [1, 0]
    assert Labels.of(["b", ["a", "b"]]).y.tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize("slip", ["CAFÉ", "cafe\u0301", "ｃａｆé", "café."])
def test_a_slip_joins_the_usual_spelling_with_a_notice(slip, caplog):
    caplog.set_level("INFO", "textgraph")
    assert Labels.of([slip, "café", "café"]).names == ["café"]
    assert caplog.messages == [f'the label "{slip}" is read as "café"']


def test_known_names_keep_their_columns_and_spelling():
    labels = Labels.of(["art", "SPACE"], ["space", "food"])
    assert (labels.names, labels.y.tolist()) == (["space", "food", "art"], [2, 0])


def test_gaps_are_no_label_but_zero_is_one():
    assert names_in([None, " ", float("nan"), 0, " x "]) == ["0", "x"]


def test_a_placeholder_is_a_class_and_is_pointed_out(caplog):
    caplog.set_level("INFO", "textgraph")
    assert Labels.of(["EU", "NA"]).names == ["EU", "NA"]
    assert caplog.messages == ['"NA" is read as a class; for no label, leave it blank']
