"""A vector for each text: the tf-idf weighted sum of its words' vectors, centred and of length 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from textgraph.core.arrays import Floats, Sparse, scale_to_unit_rows
from textgraph.embeddings.embedding import centred
from textgraph.embeddings.word2vec import Word2Vec
from textgraph.features.bag_of_words import BagOfWords


@dataclass(eq=False)
class DocumentVectors(Word2Vec):
    """Learns word2vec on the texts that it is fitted to. A text with no known word is all zeros."""

    min_count: int = 2

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: object = None) -> Floats:
        texts = texts if isinstance(texts, str | list) else list(texts)
        super().fit(texts)
        self.bag_ = BagOfWords(threads=self.threads)
        sums = self._sums(self.bag_.fit_transform(texts, vocabulary=self.vocabulary_))
        self.centre_: Floats = sums[sums.any(axis=1)].mean(axis=0)
        return centred(sums, self.centre_)

    def transform(self, texts: Iterable[str]) -> Floats:
        self._require_fitted()
        self.bag_.threads = self.threads
        return centred(self._sums(self.bag_.transform(texts)), self.centre_)

    def _sums(self, weights: Sparse) -> Floats:
        sums: Floats = weights @ self.vectors_
        scale_to_unit_rows(sums)
        return sums
