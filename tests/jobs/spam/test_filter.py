import math
import time

import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.jobs.spam.database import Database
from textgraph.jobs.spam.filter import Lesson, SpamFilter
from textgraph.jobs.spam.verdicts import Cutoffs
from textgraph.readers.mail import read_index


def held(spam_filter):
    status = spam_filter.status()
    return status.ham, status.spam


def near_copy(message, number):
    return message.replace(b"Message-ID: <", b"Message-ID: <%d" % number) + b"ref %d\n" % number


@pytest.fixture
def prize(corpora):
    return (corpora / "mail/new/prize.eml").read_bytes()


def test_ten_of_each_class_are_enough_for_the_samples(empty, ham, spam, corpora):
    empty.learn(ham[:10], spam[:10])
    for is_spam, path in read_index(corpora / "mail/index"):
        assert (empty.check(path.read_bytes()).score > 0.5) == is_spam
    assert empty.status().missing is None


def test_ten_of_each_class_are_useful_on_real_mail(empty, data):
    index = read_index(data / "mail/spamassassin/index-shuffled")[:1500]
    ham, spam = ([path.read_bytes() for label, path in index if label == side] for side in (False, True))
    empty.learn(ham[:10], spam[:10])
    lost, caught = (np.mean([empty.check(one).label == "spam" for one in side[10:]]) for side in (ham, spam))
    assert lost < 0.03
    assert caught > 0.5


@pytest.mark.parametrize(
    ("hams", "spams", "lacking"),
    [
        (0, 0, "10 more ham and 10 more spam"),
        (0, 20, "10 more ham"),
        (20, 0, "10 more spam"),
        (3, 3, "7 more spam"),
    ],
)
def test_with_too_little_learned_all_is_unsure_and_status_says_why(empty, ham, spam, hams, spams, lacking):
    empty.learn(ham[:hams], spam[:spams])
    assert {empty.check(message).label for message in ham + spam} == {"unsure"}
    assert empty.status().missing.endswith(lacking)


@pytest.mark.parametrize(
    ("cutoffs", "labels"),
    [
        (Cutoffs(), "ham unsure unsure spam"),
        (Cutoffs(0.98, 0), "ham ham ham spam"),
        (Cutoffs(0.5, 0.1), "ham spam spam spam"),
    ],
)
def test_cutoffs_divide_the_scores(cutoffs, labels):
    assert [cutoffs.verdict("", odds, [10, 10]).label for odds in (-1e6, 0, 3, 1e6)] == labels.split()


def test_reading_creates_no_database(empty, prize, tmp_path):
    assert (empty.check(prize).score, held(empty), empty.forget([prize])) == (0.5, (0, 0), 0)
    assert not list(tmp_path.iterdir())


def test_learning_again_over_imap_changes_nothing(trained, ham, spam):
    before = trained.database.path.read_bytes()
    fetched = [b"X-UID: 7\r\n" + one.partition(b"\n")[2].replace(b"\n", b"\r\n") for one in ham[:5]]
    assert trained.learn(fetched) == [Lesson("-", "ham", known=5)]
    assert [lesson.known for lesson in trained.learn(ham, spam)] == [20, 20]
    assert trained.database.path.read_bytes() == before


def test_a_message_given_as_both_is_left_alone(trained, ham, prize):
    lessons = trained.learn([ham[0], prize], [ham[0], prize])
    assert lessons == [Lesson("-", "ham", conflicting=2), Lesson("-", "spam", conflicting=2)]
    assert held(trained) == (20, 20)


@pytest.mark.parametrize("others", [0, 1100])
def test_a_correction_turns_the_message_and_its_near_copies(trained, prize, invented, others):
    trained.learn([prize, *invented(others, 1)], invented(others, 2))
    assert trained.check(prize).label == "ham"
    assert trained.learn(spam=[prize]) == [Lesson("-", "spam", corrected=1)]
    assert [trained.check(one).label for one in (prize, near_copy(prize, 1))] == ["spam", "spam"]
    assert held(trained) == (20 + others, 21 + others)


def test_learning_again_corrects_a_message_that_later_mail_has_turned(trained, prize):
    trained.learn(spam=[prize])
    trained.learn(ham=[near_copy(prize, number) for number in range(10)])
    assert trained.check(prize).label == "ham"
    assert trained.learn(spam=[prize]) == [Lesson("-", "spam", corrected=1)]
    assert trained.check(prize).score > 0.9
    assert trained.check(near_copy(prize, 99)).score > 0.5


def test_one_correction_outweighs_many_of_the_filters_own_mistakes(trained, prize):
    for number in range(30):
        trained.learn(ham=[near_copy(prize, number)], own_verdicts=True)
    trained.learn(spam=[near_copy(prize, 0)])
    assert trained.check(near_copy(prize, 99)).score > 0.9


def test_own_verdicts_never_replace_a_label_and_can_be_confirmed(trained, ham, prize):
    trained.learn(spam=[ham[0], prize], own_verdicts=True)
    assert (held(trained), trained.status().own_verdicts) == ((20, 21), 1)
    trained.learn(spam=[prize])
    assert (held(trained), trained.status().own_verdicts) == ((20, 21), 0)


def test_a_forgotten_message_has_no_effect(trained, prize):
    before = trained.check(prize)
    trained.learn(ham=[prize])
    trained.rebuild()
    assert trained.forget([prize], only="spam") == 0
    assert trained.forget([prize, prize]) == 1
    assert trained.check(prize) == before


def test_forgetting_by_age_keeps_what_is_newer(empty, ham, spam, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() - 10 * 86400)
        empty.learn(ham)
    empty.learn(spam=spam)
    assert [empty.forget(older_than_days=days) for days in (11, 9)] == [0, 20]
    assert empty.judge().messages == [0, 20]


def test_a_full_database_drops_the_oldest_of_the_larger_class(empty, invented, monkeypatch):
    monkeypatch.setattr("textgraph.jobs.spam.filter.MOST_MESSAGES", 100)
    spam = invented(150, 2)
    empty.learn(invented(30, 1), spam)
    assert empty.judge().messages == [30, 69]
    assert (empty.forget(spam[:81]), empty.forget(spam[81:])) == (0, 69)


def test_a_failure_part_way_learns_nothing(trained, prize, invented, monkeypatch):
    def full_disk(*arguments):
        raise OSError("full")

    before = trained.check(prize)
    with monkeypatch.context() as patch:
        patch.setattr(Database, "store_weights", full_disk)
        with pytest.raises(OSError, match="full"):
            trained.learn([prize, *invented(30)])
    assert (held(trained), trained.check(prize)) == ((20, 20), before)


def test_one_message_in_place_of_a_list_is_refused(empty, prize):
    with pytest.raises(InputError, match="list of messages"):
        empty.learn(prize)


def test_the_clues_add_up_to_the_score(trained, corpora, spam):
    for message in [*(path.read_bytes() for path in (corpora / "mail/new").iterdir()), *spam]:
        judge = trained.judge()
        score, weights = judge.check(message).score, [clue.weight for clue in judge.explain(message)]
        assert sum(weights) == pytest.approx(math.log(score / (1 - score)), abs=1e-3)
        assert weights == sorted(weights, key=abs, reverse=True)


def test_chinese_mail_is_told_apart_by_its_characters():
    def mail(text, number):
        return f"Content-Type: text/plain; charset=gb2312\n\n{text}{number}".encode("gbk")

    with SpamFilter(Database(None)) as scratch:
        scratch.learn(
            [mail("明天下午开会讨论项目进度", number) for number in range(10)],
            [mail("代开各种发票价格优惠", number) for number in range(10)],
        )
        assert scratch.check(mail("项目进度明天讨论", "")).score < 0.2
        assert scratch.check(mail("优惠价格代开发票", "")).score > 0.8
