import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph import TopicModel
from textgraph.features.characters import has_unspaced_script
from textgraph.features.tokens import Tokenizer
from textgraph.jobs.topics.patterns import pattern_for, without

PIECES = [*"ab_1 .-'东京ßİéΣς½😀ﬁｶＡ", "e\u0301", "\xad", "\u200c", "हिंदी", "น้ำ", "한"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_the_pattern_for_a_word_leaves_no_such_word(text):
    for word in Tokenizer().tokenize(text):
        [rest] = without([pattern_for(word, has_unspaced_script(text))], [text])
        assert word not in Tokenizer().tokenize(rest)


@pytest.mark.parametrize(
    ("pattern", "text", "rest"),
    [
        (pattern_for("cat", False), "Cat catalogue", "catalogue"),
        (pattern_for("été", False), "ÉTÉ société", "société"),
        (pattern_for("new york", False), "New-York news", "news"),
        ("^from:.*", "to\nFrom: Ann\nhello", "to hello"),
        (r"\A.*\n", "é\nb\nc", "b c"),
        ("Größe|（x）", "GRÖSSE Größe （x） x", "x"),
        ("x*", "soup", "soup"),
    ],
)
def test_a_pattern_takes_out_its_matches_and_nothing_else(pattern, text, rest):
    assert without([pattern], [text])[0].split() == rest.split()


@pytest.mark.parametrize("token", ["ZZZ", "Straße", "Cafe\u0301", "ＡＢＣ", "机密", "über\xadall", "😀"])
def test_the_warnings_pattern_removes_a_giveaway_in_training_and_prediction(invented, said, token):
    labels = list("ab" * 12)
    texts = [f"{text} {token * (own == 'a')}" for text, own in zip(invented(labels), labels, strict=True)]
    options, patterns = {"features": "words", "algorithm": "svm"}, []
    model = TopicModel.train(texts, labels, **options)
    assert model.predict([token])[0].label == "a"
    # Of two Chinese characters, each and the pair give the class away.
    while said:
        warning = said.pop()
        assert 'gives the class "a" away' in warning
        patterns += shlex.split(warning.partition("--ignore-pattern")[2])
        assert len(patterns) <= len(Tokenizer().tokenize(token))
        model = TopicModel.train(texts, labels, ignore_patterns=patterns, **options)
    assert model.predict([token])[0].label is None


def test_patterns_are_kept_for_prediction_and_explanation():
    model = TopicModel.train(["soup", "star"], "ab", ignore_patterns=["^>.*"])
    assert model.predict(["> soup soup\nstar"]) == model.predict(["star"])
    assert [own.word for own in model.explain("> soup soup\nstar")] == ["star"]


def test_a_pair_of_words_can_give_a_class_away(invented, said):
    texts = [
        f"{text} {pair}"
        for text, pair in zip(invented("z" * 24), ["top secret", "secret top"] * 12, strict=True)
    ]
    TopicModel.train(texts, "ab" * 12, features="pairs")
    assert r"'\btop\W+secret\b'" in said[0]
