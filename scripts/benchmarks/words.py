"""Word vectors beside gensim and fastText, at their defaults: 100 dimensions, a window of 5, 5 epochs."""

from functools import partial

from benchmarks.measuring import DATA, peer, race, seconds, speed, textgraph

WORDS = DATA / "words"


def rows(scratch):
    corpus, vectors = WORDS / "wiki-schools.txt", scratch / "vectors.bin"

    def outcome(task):
        time = seconds(task)
        analogies, similarity = map(float, peer("gensim_words", "score", WORDS, vectors).split())
        return time, f"{time:.1f} s, {analogies:.1%}, {similarity:.3f}"

    textgraph("words", "train", corpus, "-o", vectors, "--epochs=1", "--dimensions=8")
    skipgram = None
    for method in "skipgram", "cbow":
        ours, our_figures = outcome(
            partial(textgraph, "words", "train", corpus, "-o", vectors, "--method", method)
        )
        skipgram = skipgram or (ours, our_figures)
        theirs, their_figures = outcome(partial(peer, "gensim_words", "train", corpus, method, vectors))
        yield (
            f"`{method}`: time, analogies, WordSim-353",
            our_figures,
            f"gensim: {their_figures}",
            speed(ours, theirs),
        )
    theirs, their_figures = outcome(partial(peer, "fasttext_words", corpus, vectors))
    yield "`skipgram`", skipgram[1], f"fastText: {their_figures}", speed(skipgram[0], theirs)

    alone, together = race(
        *(
            partial(textgraph, "words", "train", corpus, "-o", vectors, "--threads", count)
            for count in (1, 2)
        ),
        rounds=1,
        warm_up=False,
    )
    yield (
        "`skipgram` on two threads",
        f"{together:.1f} s",
        f"one thread: {alone:.1f} s",
        speed(together, alone),
    )
