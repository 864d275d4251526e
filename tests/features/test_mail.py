import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from textgraph.features.mail import BLOCKS, SLOT_BITS, MailText, features_of


def features(headers="", body=""):
    return set(features_of(headers, body).tolist())


@given(st.text(), st.text())
@example("", "")
@example("a " * 9000, "</b>" + "ﷺ a" * 9000)
@example("subject: \ud800", "\ud800")
def test_any_text_gives_sorted_distinct_keys_that_each_have_an_origin(headers, body):
    text = MailText(headers, body)
    keys = text.keys().tolist()
    assert features_of(headers, body).tolist() == sorted(set(keys))
    assert all(key >> SLOT_BITS < BLOCKS for key in keys)
    assert [bool(words) for _, words in text.origins()] == [True] * len(keys)


def test_a_word_gives_the_same_features_wherever_it_stands():
    assert features(body="watches") <= features(body="we sell some watches today")


def test_a_word_in_a_header_is_not_the_same_word_in_the_body():
    assert features(headers="watches").isdisjoint(features(body="watches"))


def test_case_and_full_width_letters_in_the_body_make_no_difference():
    assert features(body="ＦＲＥＥ Money") == features(body="free money")


@pytest.mark.parametrize("text", ["恭喜您获得大奖", "あしたのかいぎ", "ยินดีด้วยคุณ"])
def test_unspaced_scripts_are_cut_into_several_words(text):
    assert len({word for _, words in MailText("", text).origins() for word in words}) >= 4


def test_long_headers_do_not_crowd_out_the_body():
    assert features(body="watches") <= features("received: by x\n" * 5000, "watches")


def test_words_are_traced_to_the_header_that_they_came_from():
    origins = list(MailText("from: ann\nsubject: lunch", "noon").origins())
    assert {where for where, words in origins if words == ["lunch"]} == {"subject"}
    assert {where for where, words in origins if words == ["noon"]} == {"body"}
