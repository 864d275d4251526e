"""word2vec (Mikolov et al. 2013): a vector for each word, from the company that it keeps."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Floats, Integers
from textgraph.core.errors import require, require_choice
from textgraph.core.progress import stage
from textgraph.core.threads import stream
from textgraph.embeddings.embedding import BREAK, Embedding, Sentences
from textgraph.features.tokens import Tokenizer, batches
from textgraph.features.vocabulary import Vocabulary, VocabularyBuilder
lazy from textgraph.embeddings.training import train_vectors

_LEARNING_RATES = {"skipgram": 0.025, "cbow": 0.05}


@dataclass(eq=False)
class Word2Vec(Embedding):
    """After `fit`, row `i` of `vectors_` belongs to `words_[i]`; the most frequent words come first.

    Skip-gram predicts a word from each of its neighbours, and CBOW from their mean. No window reaches from
    one text into the next. Words seen fewer than `min_count` times get no vector.
    """

    method: Literal["skipgram", "cbow"] = "skipgram"
    min_count: int = 5

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        self._check_settings()
        require_choice("method", self.method, tuple(_LEARNING_RATES))
        vocabulary, tokens, counts = self._number(texts)

        def read(start: int, stop: int) -> NDArray[np.int32]:
            return tokens.take(np.arange(start, stop) % len(tokens))

        sentences = Sentences(counts, self.epochs * len(tokens), read)
        rate = self.learning_rate or _LEARNING_RATES[self.method]
        self.vectors_: Floats = train_vectors(sentences, self, self.method == "cbow", rate)
        self.vocabulary_: Vocabulary = vocabulary
        return self

    @property
    def words_(self) -> list[str]:
        return self.vocabulary_.terms()

    def _number(self, texts: Iterable[str]) -> tuple[Vocabulary, NDArray[np.int32], Integers]:
        """The words that are frequent enough, the texts as their numbers, and their counts."""
        builder, pieces = VocabularyBuilder(), []
        with stage("Reading words", len(texts) if isinstance(texts, Sized) else None) as advance:
            for terms in stream(Tokenizer().terms, batches(texts), self.threads):
                numbers = builder.add(terms, np.arange(len(terms.keys)))
                pieces.append(np.insert(numbers, terms.indptr[1:], BREAK))
                advance(len(terms.indptr) - 1)
        counts = np.zeros(len(builder) + 1, np.int64)
        for piece in pieces:
            np.add.at(counts, piece, 1)
        frequent = np.argsort(-counts[:BREAK], kind="stable")[
            : np.count_nonzero(counts[:BREAK] >= self.min_count)
        ]
        require(
            len(frequent) > 1,
            f"fewer than two words occur {self.min_count} times; give more text, or a lower min_count",
        )
        rare = BREAK - 1
        ranks = np.full(len(counts), rare, np.int32)
        ranks[frequent], ranks[BREAK] = np.arange(len(frequent)), BREAK
        for index, piece in enumerate(pieces):
            ranked = ranks.take(piece)
            pieces[index] = ranked[ranked != rare]
        return builder.build().take(frequent), np.concatenate(pieces), counts[frequent]
