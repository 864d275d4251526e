import numpy as np
import pytest

from textgraph import Word2Vec
from textgraph.core.errors import DivergenceError, InputError

both_methods = pytest.mark.parametrize("method", ["skipgram", "cbow"])


@both_methods
@pytest.mark.parametrize(("threads", "epochs"), [(1, 5), (3, 30)])
def test_words_that_keep_the_same_company_lie_together(texts, purity, method, threads, epochs):
    model = Word2Vec(19, epochs=epochs, method=method, threads=threads).fit(texts)
    assert model.vectors_.shape == (100, 19)
    assert purity(model.vectors_, [word[0] for word in model.words_]) == 1


@both_methods
def test_the_same_seed_and_threads_give_the_same_bytes(texts, method):
    first, again, other_seed, fewer_threads = (
        Word2Vec(8, epochs=30, method=method, seed=seed, threads=threads).fit(texts).vectors_.tobytes()
        for seed, threads in [(1, 3), (1, 3), (2, 3), (1, 2)]
    )
    assert first == again != other_seed
    assert first != fewer_threads, "the input is too small for three threads to be used"


def test_words_come_most_frequent_first_without_the_rare_ones():
    assert Word2Vec(4, min_count=2).fit(iter(["b rare C a", "", "a c A b a C"])).words_ == ["a", "c", "b"]


def test_no_window_reaches_into_the_next_text():
    brief, long = (Word2Vec(4, epochs=epochs, subsampling=0).fit(["a", "b"] * 50) for epochs in (1, 9))
    assert np.array_equal(brief.vectors_, long.vectors_)


@both_methods
@pytest.mark.parametrize("threads", [1, 2])
def test_too_high_a_learning_rate_is_an_error(texts, method, threads):
    with pytest.raises(DivergenceError, match="learning rate below 50"):
        Word2Vec(epochs=30, method=method, learning_rate=50, threads=threads).fit(texts)


@pytest.mark.parametrize("texts", [[], [""], ["a a a a a b"]])
def test_too_little_text_is_explained(texts):
    with pytest.raises(InputError, match="fewer than two words occur 5 times"):
        Word2Vec().fit(texts)


@pytest.mark.parametrize(
    "name",
    [
        "dimensions",
        "window",
        "epochs",
        "negatives",
        "subsampling",
        "learning_rate",
        "threads",
        "method",
        "seed",
    ],
)
def test_a_wrong_setting_is_named(texts, name):
    with pytest.raises(InputError, match=f"{name} is -1"):
        Word2Vec(**{name: -1}).fit(texts)


@pytest.mark.parametrize("unit", ["{} ", "{}东京"])
def test_running_text_gives_the_vectors_of_its_whole_lines(texts, unit):
    lines = [texts[0], "".join(map(unit.format, " ".join(texts * 4).split())), *texts[:50]]
    text = "\r\n".join(lines)
    whole = Word2Vec(4, epochs=1).fit(lines)
    running = Word2Vec(4, epochs=1).fit_running(text[at : at + 9999] for at in range(0, len(text), 9999))
    assert running.words_ == whole.words_
    assert np.array_equal(running.vectors_, whole.vectors_)
