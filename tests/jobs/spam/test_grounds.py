import pytest

from textgraph import Cutoffs, SpamFilter
from textgraph.readers.mail import read_index


@pytest.mark.parametrize(
    ("ham", "spam", "label"),
    [(10, 10, "spam"), (50, 100, "spam"), (10, 100, "unsure"), (500, 20_000, "spam"), (1000, 10, "spam")],
)
def test_a_spam_verdict_takes_higher_odds_while_ham_is_scarce(ham, spam, label):
    # Odds of 148 to 1 are three times those of the cut-off.
    assert Cutoffs().verdict("-", 5.0, [ham, spam]).label == label


@pytest.mark.parametrize("learned", [1, 3, 10, 50])
def test_much_spam_and_little_ham_does_not_lose_ham(learned, data, tmp_path):
    entries = read_index(data / "mail" / "spamassassin" / "index-shuffled")[:2000]
    ham, spam = ([path.read_bytes() for label, path in entries if label == side] for side in (False, True))
    with SpamFilter(tmp_path) as spam_filter:
        spam_filter.learn(ham[:learned], spam[:500])
        judge = spam_filter.judge()
    assert [judge.check(message).label for message in ham[-300:]].count("spam") <= 3
