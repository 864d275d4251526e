"""word2vec (Mikolov et al. 2013): a vector for each word, from the company that it keeps."""

from collections.abc import Iterable, Sized
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.errors import require, require_choice
from textgraph.core.progress import stage
from textgraph.core.texts import batches
from textgraph.core.threads import stream
from textgraph.embeddings.embedding import BREAK, Embedding, Sentences
from textgraph.embeddings.passages import Passage, passages
from textgraph.embeddings.tape import Tape
from textgraph.features.tokens import Tokenizer
from textgraph.features.vocabulary import Vocabulary, VocabularyBuilder
lazy from textgraph.embeddings.training import train_vectors

# Merging the threads' changes damps them, so skip-gram starts above the usual 0.025.
_LEARNING_RATES = {"skipgram": 0.035, "cbow": 0.05}


@dataclass(eq=False)
class Word2Vec(Embedding):
    """After `fit`, row `i` of `vectors_` belongs to `words_[i]`; the most frequent words come first.

    Skip-gram predicts a word from each of its neighbours, and CBOW from their mean. No window reaches from
    one text into the next. Words seen fewer than `min_count` times get no vector.
    """

    method: Literal["skipgram", "cbow"] = "skipgram"
    min_count: int = 5

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        return self._fit(map(Passage, batches(texts)), len(texts) if isinstance(texts, Sized) else None)

    def fit_running(self, pieces: Iterable[str]) -> Self:
        """Learn from the lines of one text, which comes in pieces that may be cut anywhere."""
        return self._fit(passages(pieces), None)

    @property
    def words_(self) -> list[str]:
        return self.vocabulary_.terms()

    def _fit(self, text: Iterable[Passage], lines: int | None) -> Self:
        self._check_settings()
        require_choice("method", self.method, tuple(_LEARNING_RATES))
        with closing(Tape()) as tape:
            vocabulary, counts = self._keep_frequent(self._number(text, lines, tape), tape)
            sentences = Sentences(counts, self.epochs * len(tape), tape.read)
            rate = self.learning_rate or _LEARNING_RATES[self.method]
            self.vectors_: Floats = train_vectors(sentences, self, self.method == "cbow", rate)
        self.vocabulary_: Vocabulary = vocabulary
        return self

    def _number(self, text: Iterable[Passage], lines: int | None, tape: Tape) -> Vocabulary:
        """Put every word on the tape, with a BREAK after each line."""
        builder, tokenizer = VocabularyBuilder(), Tokenizer()
        with stage("Reading words", lines) as advance:
            for passage, terms in stream(lambda own: (own, tokenizer.terms(own.lines)), text, self.threads):
                numbers = builder.add(terms, np.arange(len(terms.keys) - passage.repeated))
                ends = terms.indptr[1:-1] if passage.goes_on else terms.indptr[1:]
                tape.append(np.insert(numbers, ends, BREAK))
                advance(len(ends))
        return builder.build()

    def _keep_frequent(self, vocabulary: Vocabulary, tape: Tape) -> tuple[Vocabulary, Integers]:
        """Number the frequent words by rank and drop the others. Return those words and their counts."""
        counts = np.zeros(len(vocabulary) + 1, np.int64)
        for tokens in tape:
            np.add.at(counts, tokens, 1)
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
        tape.rewrite(ranked[ranked != rare] for ranked in map(ranks.take, tape))
        return vocabulary.take(frequent), counts[frequent]
