from itertools import product

import pytest

from textgraph import TopicModel, audit_topics, compare_topics
from textgraph.core.errors import InputError
from textgraph.selection.candidates import ALGORITHMS, QUICK_ALGORITHMS

LABELS = list("abc" * 20)
FEATURES = ["counts", "tfidf", "words", "pairs", "characters", "word2vec"]


def test_every_pairing_is_compared_and_auto_gets_the_figure_that_training_prints(invented):
    texts = invented(LABELS[:18], 6)
    results = {(own.features, own.algorithm): own for own in compare_topics(texts, LABELS[:18])}
    assert results.keys() == {("auto", "auto"), *product(FEATURES, QUICK_ALGORITHMS)}
    scores = [own.micro_f1 for own in results.values()]
    assert scores == sorted(scores, reverse=True)
    assert all(own.low <= own.accuracy <= own.high and own.seconds > 0 for own in results.values())
    assert (
        results["auto", "auto"].accuracy == TopicModel.train(texts, LABELS[:18]).predictor.validation.accuracy
    )


def test_the_slow_algorithms_can_be_compared_even_on_too_little_text_for_word2vec(said):
    results = compare_topics(["soup", "star", "bread", "moon"], "abab", algorithms=ALGORITHMS)
    assert {(own.features, own.algorithm) for own in results[1:]} == set(product(FEATURES[:-1], ALGORITHMS))
    assert "word2vec is not tried" in said[-1]


def test_one_document_a_class_can_be_neither_compared_nor_audited(said):
    with pytest.raises(InputError, match="needs a class with two samples"):
        compare_topics(["soup", "star"], "ab")
    assert audit_topics(["soup", "star"], "ab") == []
    assert "no label can be checked" in said[-1]


def test_swapped_labels_are_listed_first_under_their_own_ids(invented):
    labels = [None, "c", *LABELS[1:30], "b", *LABELS[31:]]
    findings = audit_topics(["unlabelled", *invented(LABELS, 20)], labels, [f"#{row}" for row in range(61)])
    assert {(own.id, own.label, own.suggested) for own in findings} == {("#1", "c", "a"), ("#31", "b", "a")}
    assert findings[0].score >= findings[1].score > 0.5


def test_a_label_is_not_doubted_for_a_text_that_shares_no_word_with_the_others(invented):
    assert audit_topics([*invented(LABELS, 20), "xxx", "yyy", "zzz"], [*LABELS, *"abc"]) == []


def test_with_several_labels_a_missing_one_and_a_spare_one_are_found(invented):
    labels = [["a"], ["b"], ["c"], ["a", "b"]] * 20
    findings = audit_topics(invented(labels, 30), [["a", "c"], ["b"], ["c"], ["a"], *labels[4:]])
    assert {(own.id, own.label, own.suggested) for own in findings[:2]} == {
        ("0", "c", None),
        ("3", None, "b"),
    }


def test_duplicates_that_disagree_come_before_those_that_agree(invented):
    texts = invented(LABELS, 20)
    findings = audit_topics([*texts, texts[0], f"{texts[1]} more"], [*LABELS, "a", "c"])
    words = len(set(texts[1].split()))
    assert [(own.id, own.other, own.label, own.suggested, own.score) for own in findings[-2:]] == [
        ("61", "1", "c", "b", words / (words + 1)),
        ("60", "0", "a", "a", 1),
    ]
