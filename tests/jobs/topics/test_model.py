import random
import tracemalloc
from typing import get_args

import numpy as np
import pytest

from textgraph import TopicModel, Vectors
from textgraph.core.errors import InputError
from textgraph.selection.candidates import ALGORITHMS, QUICK_ALGORITHMS, TextFeatures

LABELS = list("abc" * 10)


@pytest.fixture(scope="module")
def model(invented):
    return TopicModel.train(invented(LABELS), LABELS)


@pytest.fixture(scope="module")
def vectors():
    """Each class's words lie together, and so does one, such as `anew`, that no training text has."""
    names = [f"{label}{end}" for label in "abc" for end in [*range(20), "new"]]
    values = np.repeat(np.eye(3, 6), 21, axis=0) + np.random.default_rng(0).normal(0, 0.05, (63, 6))
    return Vectors(names, values.astype(np.float32))


def labels_for(model, texts, **options):
    return [prediction.label for prediction in model.predict(texts, **options)]


@pytest.mark.parametrize("algorithm", ["auto", *ALGORITHMS])
@pytest.mark.parametrize("features", get_args(TextFeatures))
def test_every_pairing_learns_and_is_the_same_once_saved(invented, vectors, tmp_path, features, algorithm):
    labels, texts = LABELS[:12], invented(LABELS[:12], 20)
    given = vectors if features == "vectors" else None
    if features == "hashed" and algorithm not in ("auto", *QUICK_ALGORITHMS):
        with pytest.raises(InputError, match="cannot learn from hashed features"):
            TopicModel.train(texts, labels, features=features, algorithm=algorithm)
        return
    model = TopicModel.train(texts, labels, features=features, algorithm=algorithm, vectors=given)
    model.save(tmp_path / "m")
    assert TopicModel.load(tmp_path / "m").predict(texts, top=3) == model.predict(texts, top=3)
    assert model.evaluate(texts, labels).accuracy >= 0.75
    assert (model.predictor.validation is None) == (
        features == "hashed" or "auto" not in (features, algorithm)
    )


@pytest.mark.parametrize("algorithm", ["auto", "naive-bayes", "logistic", "svm"])
@pytest.mark.parametrize("features", ["auto", "counts", "tfidf", "word2vec", "hashed"])
def test_several_labels_work_even_if_one_is_everywhere_and_one_is_rare(features, algorithm):
    texts = ["soup bread cake", "star planet moon", "soup bread star planet"] * 6 + ["goal"]
    labels = [["all", "food"], ["all", "space"], ["all", "food", "space"]] * 6 + [["all", "sport"]]
    model = TopicModel.train(texts, labels, features=features, algorithm=algorithm)
    predictions = model.predict([texts[0], "", "unheard"], top=4)
    assert {"all", "food"} <= set(predictions[0].labels)
    assert all(0 <= score <= 1 for score in predictions[0].scores.values())
    assert [(own.label, own.labels) for own in predictions[1:]] == [(None, [])] * 2


def test_documents_without_text_or_label_make_no_class(said):
    model = TopicModel.train(["soup", "star", " \n", "goal"], ["food", "space", "blank", None])
    assert model.predictor.classes == ["food", "space"]
    assert said == [
        "left out 1 document without text",
        "left out, since none of their documents has text: blank",
    ]


def test_no_texts_give_no_predictions():
    assert TopicModel.train(["soup", "star"], ["food", "space"]).predict([]) == []


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ([], [], {}, "no labels"),
        (["soup", "star"], ["food", "FOOD"], {}, "only one class"),
        (["soup", "star"], ["food"], {}, "2 texts, but 1"),
        (["soup", None], "ab", {}, "must be a string"),
        (["...", "--"], "ab", {}, "word"),
        (["soup", "star"], "ab", {"features": "bert"}, "must be one of"),
        (["soup", "star"], "ab", {"algorithm": "oracle"}, "must be one of"),
        (["soup", "star"], "ab", {"features": "vectors"}, "give it with --vectors"),
        (["soup", "star"], "ab", {"ignore_patterns": ["("]}, "not a regular expression"),
        (["soup", "star"], "ab", {"ignore_patterns": "soup"}, "a list of patterns"),
        ("ab", "ab", {}, "a list of texts"),
        (["soup"] * 10_001, range(10_001), {}, "more than the limit of 10,000"),
    ],
)
def test_unusable_training_data_is_refused(texts, labels, options, message):
    with pytest.raises(InputError, match=message):
        TopicModel.train(texts, labels, **options)


@pytest.mark.parametrize("labels", ["ab", "aab", "aabb", "ababababc", "a" * 100 + "bbb"])
def test_tiny_and_lopsided_sets_learn_and_their_small_classes_are_named(invented, labels):
    model = TopicModel.train(texts := invented(labels, 30), labels)
    assert labels_for(model, texts[:1]) == ["a"]
    assert max(own.confidence for own in model.predict(invented("z"))) < (1 if len(labels) > 99 else 0.95)
    if labels == "ab":
        assert model.predictor.validation is None
    else:
        assert model.predictor.validation.small_classes == sorted({k for k in labels if labels.count(k) < 5})


@pytest.mark.parametrize(
    ("texts", "new"),
    [
        (["今天股市大涨", "足球比赛很精彩", "股市下跌了", "足球队赢了比赛"], ["股市", "看足球"]),
        (["주식 시장이 올랐다", "축구 경기", "주식 가격 하락", "축구 팀 승리"], ["주식", "축구"]),
        (["ตลาดหุ้นขึ้น", "ฟุตบอลสนุก", "หุ้นตก", "ทีมฟุตบอลชนะ"], ["ซื้อหุ้น", "ดูฟุตบอล"]),
        (["😀", "😢", "😀👍", "😢👎"], ["👍😀", "👎😢"]),
        (["x", "y", "x ...", "?!"], ["X", "Y"]),
    ],
)
def test_any_script_and_the_shortest_texts_are_learned_and_explained(texts, new):
    model = TopicModel.train(texts, "abab")
    assert labels_for(model, new) == ["a", "b"]
    assert model.explain(new[0])[0].word in new[0].lower()
    assert len(model.suggest([text + text for text in new])) == 2


def test_a_document_without_a_known_word_gets_no_label_even_if_its_letters_are_known(model):
    assert labels_for(model, ["", "?!", "commonplace", "a1"]) == [None, None, None, "a"]
    assert model.explain("commonplace") == []


def test_below_the_least_confidence_there_is_no_label(model):
    texts = ["a1 a2 a3 a4 a5", "a1 b1 c1"]
    assert labels_for(model, texts, min_confidence=0.8) == ["a", None]
    assert None not in labels_for(model, texts)


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_threads(invented, tmp_path):
    for threads in 1, 2:
        TopicModel.train(invented(LABELS), LABELS, seed=3, threads=threads).save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize("copies", ["none", "exact", "near"])
def test_random_labels_validate_at_chance_even_if_each_text_has_copies(copies):
    words, accuracies = [f"w{number}" for number in range(1000)], []
    for chance in map(random.Random, range(6)):
        texts, labels = [" ".join(chance.sample(words, 30)) for _ in range(200)], list("ab" * 100)
        if copies != "none":
            texts, labels = texts + [text + " again" * (copies == "near") for text in texts], labels * 2
        validation = TopicModel.train(texts, labels, features="words").predictor.validation
        assert validation.high - validation.low == pytest.approx(1.96 / 200**0.5, abs=0.01)
        accuracies.append(validation.accuracy)
    assert np.mean(accuracies) == pytest.approx(validation.baseline, abs=0.06)


def test_validation_counts_a_text_that_would_get_no_label_as_a_mistake():
    texts, labels = [f"only{number}" for number in range(10)] + ["soup"] * 2, "a" * 10 + "bb"
    texts[-1] += " and bread"
    validation = TopicModel.train(texts, labels).predictor.validation
    assert validation.accuracy == validation.micro_f1 <= 2 / 12


def test_where_copies_cannot_share_a_fold_the_figure_is_said_to_be_too_high(said):
    model = TopicModel.train(["soup", "star"] * 6, "ab" * 6)
    assert labels_for(model, ["soup", "star"]) == ["a", "b"]
    assert any("the validated figure is too high" in line for line in said)


TEMPLATE = " ".join(f"form{number}" for number in range(60))


def test_texts_from_one_template_are_still_validated(invented):
    validation = TopicModel.train(
        [f"{TEMPLATE} {own}" for own in invented(LABELS, 5)], LABELS
    ).predictor.validation
    assert (validation.samples, validation.small_classes) == (30, [])


def test_a_class_that_is_one_template_is_named_and_does_not_set_the_baseline(invented):
    texts = invented(LABELS) + [f"{TEMPLATE} {number}" for number in range(15)]
    validation = TopicModel.train(texts, LABELS + ["form"] * 15).predictor.validation
    assert (validation.small_classes, validation.baseline) == (["form"], pytest.approx(1 / 3))


def test_evaluation_tells_of_training_texts_and_gives_the_figure_without_them(model, invented, said):
    seen = [f" {text.upper()}\n" for text in invented(LABELS)[:3]]
    evaluation = model.evaluate([*seen, "a1 a2 a3", "a4 a5 a6"], "abcab")
    assert (evaluation.seen_in_training, evaluation.accuracy, evaluation.unseen_accuracy) == (3, 0.8, 0.5)
    assert "trained on 3 of these 5 documents" in said[0]


def test_copies_in_two_classes_have_both_labels_only_on_request(invented, said):
    texts, labels = [*invented(LABELS), "a1 a2 b1 b2", "A1 a2 b1 b2"], [*LABELS, "a", "b"]
    assert not TopicModel.train(texts, labels).predictor.multi_label
    assert "1 text with copies in several classes" in said[0]
    model = TopicModel.train(texts, labels, multi_label=True)
    assert (model.predictor.multi_label, len(model.trained_on)) == (True, 31)
    assert model.evaluate(texts[-2:], labels[-2:]).samples == 1
    assert model.evaluate(["", ""], "ab").samples == 2


def test_several_labels_get_thresholds_and_each_is_explained(invented):
    labels = [["a"], ["b"], ["c"], ["a", "b"]] * 15
    model = TopicModel.train(invented(labels, 20), labels)
    assert model.predictor.thresholds.shape == (3,)
    assert model.evaluate(invented(labels, 20, seed=1), labels).micro_f1 > 0.9
    reasons = model.explain("a1 a2 a3 b1 b2 b3", top=1)
    assert sorted((own.label, own.word[0]) for own in reasons if own.side == "for") == [
        ("a", "a"),
        ("b", "b"),
    ]


def test_unlabelled_texts_teach_words_that_no_labelled_text_has(invented):
    labels, test, gains = list("abc" * 5), (invented(LABELS * 3, 6, seed=9), LABELS * 3), []
    for seed in range(1, 5):
        texts = invented(labels, 4, seed) + invented("abc" * 50, 20)
        model, alone = (
            TopicModel.train(texts, labels + [None, "", []] * 50),
            TopicModel.train(texts[:15], labels),
        )
        assert (model.predictor.classes, len(model.trained_on)) == (["a", "b", "c"], 15)
        gains.append(model.evaluate(*test).accuracy - alone.evaluate(*test).accuracy)
    assert np.mean(gains) > 0.05


def test_unlabelled_text_too_thin_for_word2vec_does_no_harm(said):
    texts = [f"word{number}" for number in range(104)]
    assert labels_for(TopicModel.train(texts, [*"aabb", *[None] * 100]), ["word200"]) == [None]
    assert said == ["word2vec is not tried: fewer than two words occur 2 times"]


@pytest.mark.parametrize(
    "options", [{}, {"features": "word2vec"}, {"algorithm": "logistic"}, {"algorithm": "knn"}]
)
def test_given_vectors_place_words_that_training_never_saw(invented, vectors, options):
    model = TopicModel.train(invented(LABELS), LABELS, vectors=vectors, **options)
    assert labels_for(model, ["anew", "bnew", "cnew"]) == ["a", "b", "c"]


def test_vectors_that_cannot_be_used_are_refused_or_said_to_be_left_out(vectors, said):
    with pytest.raises(InputError, match="of no use to the features `tfidf`"):
        TopicModel.train(["a1", "b1"], "ab", features="tfidf", vectors=vectors)
    with pytest.raises(InputError, match="same language"):
        TopicModel.train(["soup", "star", "bread", "moon"], "abab", vectors=vectors)
    TopicModel.train(["a1", "b1"], "ab", vectors=vectors)
    assert "the word vectors are left out" in said[-1]


def test_keywords_are_each_classs_own_words_with_their_shares(model, invented):
    texts, keywords = [text.split() for text in invented(LABELS)], model.keywords(2)
    assert [own.label for own in keywords] == [own.word[0] for own in keywords] == list("aabbcc")
    for own in keywords:
        assert (own.inside, own.outside) == (sum(own.word in text for text in texts) / 10, 0)


def test_a_reason_weighs_what_the_log_odds_lose_without_the_word(model):
    def log_odds(text):
        chance = model.predict([text], top=3)[0].scores["a"]
        return np.log(chance / (1 - chance))

    reasons = model.explain(text := "a1 a2 a3 b1 a1")
    assert {own.word: own.side for own in reasons} == {"a1": "for", "a2": "for", "a3": "for", "b1": "against"}
    for own in reasons:
        assert own.weight == pytest.approx(log_odds(text) - log_odds(text.replace(own.word, "")), abs=1e-4)


def test_explaining_a_long_text_takes_little_more_memory_than_predicting_it(invented):
    model = TopicModel.train(invented(LABELS), LABELS, features="words", algorithm="svm")
    text = " ".join(word for word in invented(["aab"], 60_000)[0].split() if word[0] != "b" or word == "b1")
    peaks = []
    for use in model.predict, lambda texts: model.explain(texts[0]), model.predict:
        tracemalloc.start()
        result = use([text])
        peaks.append((tracemalloc.get_traced_memory()[1], result))
        tracemalloc.stop()
    assert peaks[1][0] < 2 * peaks[2][0]
    assert next(own.word for own in peaks[1][1] if own.side == "against") == "b1"


def test_suggestions_pass_over_copies_blanks_and_known_texts_and_put_doubt_first(model, invented):
    texts = ["a1 a2 a3 a4 a5", "a1 b1 c1", "A1 B1 C1", "", "...", invented(LABELS)[0]]
    assert [own.id for own in model.suggest(texts)] == ["1", "0"]
    assert [own.id for own in model.suggest(texts, list("uvwxyz"), count=1)] == ["v"]
    assert model.suggest([]) == model.suggest([""]) == []


def test_suggestions_cover_each_unknown_subject_before_repeating_one(model, invented):
    texts = [text.replace("common", own) for own in "xyz" for text in invented(own * 10, seed=ord(own))]
    assert sorted(texts[int(own.id)][0] for own in model.suggest(texts, count=3)) == ["x", "y", "z"]
