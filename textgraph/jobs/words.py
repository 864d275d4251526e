"""Learning word vectors from files, and testing them."""

import os
from dataclasses import dataclass

from textgraph.core.files import PathLike
from textgraph.core.progress import notice
from textgraph.embeddings.vectors import Vectors
lazy from textgraph.embeddings.word2vec import Word2Vec
lazy from textgraph.readers.corpus import read_corpus
lazy from textgraph.readers.word_tests import read_word_test


@dataclass(frozen=True)
class WordScore:
    """Analogies have an accuracy and pairs a correlation, both of the covered questions alone."""

    file: str
    questions: int
    covered: int
    accuracy: float | None
    spearman: float | None


def train_words(corpus: PathLike, settings: Word2Vec | None = None) -> Vectors:
    """Learn from a file or a folder of any size. No window crosses the end of a line."""
    model = (settings or Word2Vec()).clone().fit_running(read_corpus(corpus))
    return Vectors(model.words_, model.vectors_)


def evaluate_words(vectors: Vectors, path: PathLike, vocabulary: int | None = None) -> WordScore:
    """Score the analogies or pairs in a file, among the first `vocabulary` words if that is given."""
    test, limit = read_word_test(path), [] if vocabulary is None else [vocabulary]
    if test.analogies:
        quality = vectors.evaluate_analogies(test.analogies, *limit)
    else:
        quality = vectors.evaluate_pairs(test.pairs, *limit)
    if quality.accuracy is None and quality.spearman is None:
        notice(f"{path}: too few of its words have vectors to give a figure")
    return WordScore(os.fspath(path), **vars(quality))
