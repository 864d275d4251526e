"""A vector for each text: the tf-idf weighted sum of its words' vectors, centred and of length 1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from textgraph.core.arrays import Floats, Sparse, scale_to_unit_rows
from textgraph.core.model_file import Stored
from textgraph.embeddings.embedding import centre_of, centred
from textgraph.embeddings.word2vec import Word2Vec
from textgraph.features.bag_of_words import BagOfWords


@dataclass(frozen=True, eq=False)
class SummedVectors(Stored):
    """Row `i` of `vectors` belongs to column `i` of `bag`. A text with no known word is all zeros."""

    bag: BagOfWords
    vectors: Floats
    centre: Floats

    @classmethod
    def fitted(cls, bag: BagOfWords, vectors: Floats, weights: Sparse) -> tuple[SummedVectors, Floats]:
        """Centred on the texts that `bag` turned into `weights`, and with those texts' vectors."""
        sums = _sums(weights, vectors)
        centre = centre_of(sums)
        return cls(bag.set_params(threads=None), vectors, centre), centred(sums, centre)

    def transform(self, texts: Iterable[str]) -> Floats:
        return centred(_sums(self.bag.transform(texts), self.vectors), self.centre)


@dataclass(eq=False)
class DocumentVectors(Word2Vec):
    """Learns word2vec on the texts that it is fitted to. A text with no known word is all zeros."""

    min_count: int = 2

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: object = None) -> Floats:
        texts = texts if isinstance(texts, str | Sequence) else list(texts)
        super().fit(texts)
        bag = BagOfWords(threads=self.threads)
        weights = bag.fit_transform(texts, vocabulary=self.vocabulary_)
        self.summed_, vectors = SummedVectors.fitted(bag, self.vectors_, weights)
        return vectors

    def transform(self, texts: Iterable[str]) -> Floats:
        self._require_fitted()
        self.summed_.bag.threads = self.threads
        return self.summed_.transform(texts)


def _sums(weights: Sparse, vectors: Floats) -> Floats:
    sums: Floats = weights @ vectors.astype(np.float32, copy=False)
    scale_to_unit_rows(sums)
    return sums
