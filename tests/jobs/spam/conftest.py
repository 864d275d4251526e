import random

import pytest

from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers.mail import read_messages


@pytest.fixture(scope="session")
def ham(corpora):
    return [message.data for message in read_messages(corpora / "mail/train/ham.mbox")]


@pytest.fixture(scope="session")
def spam(corpora):
    return [message.data for message in read_messages(corpora / "mail/train/spam.mbox")]


@pytest.fixture
def empty(tmp_path):
    with SpamFilter(tmp_path / "db") as spam_filter:
        yield spam_filter


@pytest.fixture
def trained(empty, ham, spam):
    empty.learn(ham, spam)
    return empty


@pytest.fixture(scope="session")
def invented():
    """Makes messages of random words, the same ones for the same seed."""

    def invent(count, seed=0, most_words=40):
        rng = random.Random(seed)
        bodies = (rng.randbytes(4 * rng.randint(20, most_words)).hex(" ", 4) for _ in range(count))
        return [f"Subject: {seed} {number}\n\n{body}\n".encode() for number, body in enumerate(bodies)]

    return invent
