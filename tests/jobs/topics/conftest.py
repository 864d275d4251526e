import random

import pytest
import scipy.optimize  # noqa: F401
from threadpoolctl import threadpool_limits

from textgraph.core.progress import listener
from textgraph.readers.documents import read_labelled


@pytest.fixture(scope="module", autouse=True)
def _one_blas_thread():
    """On a busy machine, the threads of scipy's BLAS spin for far longer than these small fits take."""
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture
def said():
    token = listener.set((notices := []).append)
    yield notices
    listener.reset(token)


@pytest.fixture(scope="session")
def columns():
    def read(source):
        documents = read_labelled(source)
        return [document.text for document in documents], [document.labels for document in documents]

    return read


@pytest.fixture(scope="session")
def invented():
    """A text for each label. Half its words, such as `a3`, are of its classes, and the rest are anyone's."""

    def write(labels, words=10, seed=0):
        chance = random.Random(seed)

        def word(own):
            return f"{chance.choice(own) if chance.random() < 0.5 else 'common'}{chance.randrange(20)}"

        return [" ".join(word(own) for _ in range(words)) for own in labels]

    return write
