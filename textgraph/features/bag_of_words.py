"""Texts as rows of a sparse matrix, with a column for each term."""

from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
lazy from scipy import sparse
lazy from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

from textgraph.core.arrays import Array, Floats, Integers, Sparse, offsets_of
from textgraph.core.errors import InputError, require, require_choice, require_positive
from textgraph.core.estimator import Estimator
from textgraph.core.interning import Interner
from textgraph.core.kernels import Kernel
from textgraph.core.progress import stage
from textgraph.core.threads import stream
from textgraph.features.tokens import Terms, Tokenizer, batches
from textgraph.features.vocabulary import Vocabulary, VocabularyBuilder
from textgraph.features.weighting import damped, rarity, weighted


@dataclass(frozen=True)
class _Tally:
    """A batch's counts, in CSR form over the batch's own distinct terms, which first stand at `firsts`."""

    terms: Terms
    firsts: Integers
    counts: Floats
    indices: Integers
    lengths: Integers


@dataclass(eq=False)
class BagOfWords(Estimator):
    """Turns texts into a float32 CSR matrix.

    Tf-idf is (1 + ln count) × (1 + ln((1 + texts) / (1 + texts with the term))), in rows of length 1;
    without `sublinear`, the first factor is the count. `ngrams`, `char_ngrams`, `stem` and
    `punctuation` are the `Tokenizer`'s. Terms in fewer than `min_documents` texts are left out, and so are
    all but the `max_terms` that are in most. With `hash_columns`, terms share that many columns and no
    vocabulary is kept.

    >>> bag = BagOfWords("counts")
    >>> bag.fit_transform(["red red green", "green blue"]).toarray().astype(int).tolist()
    [[2, 1, 0], [0, 1, 1]]
    >>> bag.get_feature_names_out().tolist()
    ['red', 'green', 'blue']
    """

    weighting: Literal["counts", "binary", "tfidf"] = "tfidf"
    ngrams: tuple[int, int] | None = (1, 1)
    char_ngrams: tuple[int, int] | None = None
    stem: str | None = None
    sublinear: bool = True
    min_documents: int = 1
    hash_columns: int | None = None
    threads: int | None = None
    punctuation: bool = False
    max_terms: int | None = None

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(
        self, texts: Iterable[str], y: object = None, vocabulary: Vocabulary | None = None
    ) -> Sparse:
        """A given `vocabulary` fixes the columns."""
        require_choice("weighting", self.weighting, ("counts", "binary", "tfidf"))
        if self.max_terms is not None:
            require_positive(max_terms=self.max_terms)
        if vocabulary is not None:
            counts = self._count_known(texts, vocabulary)
        elif self.hash_columns is not None:
            require(self.min_documents <= 1, "min_documents needs a vocabulary; drop it or hash_columns")
            require(self.max_terms is None, "max_terms needs a vocabulary; drop it or hash_columns")
            counts = self._count_hashed(texts, self.hash_columns)
        else:
            counts, vocabulary = self._count_new(texts)
        require(counts.nnz, "the texts hold no words")
        self.vocabulary_: Vocabulary | None = vocabulary
        self.idf_: Floats = rarity(np.bincount(counts.indices, minlength=counts.shape[1]), counts.shape[0])
        return self._weigh(counts)

    def transform(self, texts: Iterable[str]) -> Sparse:
        self._require_fitted()
        if self.vocabulary_ is None:
            return self._weigh(self._count_hashed(texts, len(self.idf_)))
        return self._weigh(self._count_known(texts, self.vocabulary_))

    def weighted_by(self, weights: Floats) -> Self:
        """The same terms under tf-idf, with these weights in place of the inverse document frequencies."""
        bag = self.clone().set_params(weighting="tfidf")
        bag.vocabulary_, bag.idf_ = self.vocabulary_, weights
        return bag

    def get_feature_names_out(self, input_features: object = None) -> Array:
        self._require_fitted()
        if self.vocabulary_ is None:
            raise InputError("hashed columns have no names")
        return np.array(self.vocabulary_.terms(), object)

    def __sklearn_tags__(self) -> Tags:
        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def _weigh(self, counts: Sparse) -> Sparse:
        if self.weighting == "binary":
            counts.data[:] = 1
        elif self.weighting == "tfidf":
            return weighted(damped(counts) if self.sublinear else counts, self.idf_)
        return counts

    def _count_new(self, texts: Iterable[str]) -> tuple[Sparse, Vocabulary]:
        builder = VocabularyBuilder()
        counts = self._count(texts, builder.add, builder)
        if self.min_documents <= 1 and len(builder) <= (self.max_terms or len(builder)):
            return counts, builder.build()
        documents = np.bincount(counts.indices)
        common = np.flatnonzero(documents >= self.min_documents)
        require(len(common), f"no term is in {self.min_documents} texts; lower min_documents")
        if self.max_terms is not None and len(common) > self.max_terms:
            # Ties go by the terms' hashes. Their order would favour the first texts, and so the first class.
            ranks = documents[common].astype(np.uint64) << 32 | builder.keys[common] >> 32
            common = np.sort(common[np.argpartition(ranks, -self.max_terms)[-self.max_terms :]])
        return counts[:, common], builder.build().take(common)

    def _count_known(self, texts: Iterable[str], vocabulary: Vocabulary) -> Sparse:
        return self._count(texts, lambda terms, which: vocabulary.find(terms.keys[which]), vocabulary)

    def _count_hashed(self, texts: Iterable[str], width: int) -> Sparse:
        require_positive(hash_columns=width)
        counts = self._count(
            texts, lambda terms, which: (terms.keys[which] % np.uint64(width)).astype(np.int32), range(width)
        )
        counts.sum_duplicates()
        return counts

    def _count(
        self, texts: Iterable[str], place: Callable[[Terms, Integers], Integers], columns: Sized
    ) -> Sparse:
        """`place` gives terms their columns, or -1 for none. `columns` is measured afterwards."""
        tokenizer = Tokenizer(self.ngrams, self.char_ngrams, self.stem, self.punctuation)
        counts: list[Array] = [np.empty(0, np.float32)]
        indices: list[Array] = [np.empty(0, np.int32)]
        lengths: list[Array] = [np.empty(0, np.int64)]
        with stage("Counting words", len(texts) if isinstance(texts, Sized) else None) as advance:
            for tally in stream(lambda batch: _tally(tokenizer.terms(batch)), batches(texts), self.threads):
                placed = place(tally.terms, tally.firsts)
                if (placed < 0).any():
                    tally = _without(tally, placed < 0)
                counts.append(tally.counts)
                indices.append(placed.take(tally.indices))
                lengths.append(tally.lengths)
                advance(len(tally.lengths))
        indptr = offsets_of(np.concatenate(lengths))
        narrowest = indptr.astype(sparse.get_index_dtype(maxval=int(indptr[-1])))
        arrays = np.concatenate(counts), np.concatenate(indices), narrowest
        return sparse.csr_array(arrays, shape=(len(indptr) - 1, len(columns)))


def _tally(terms: Terms) -> _Tally:
    numbers, firsts = Interner().add(terms.keys)
    counts, indices = np.empty(len(numbers), np.float32), np.empty(len(numbers), np.int32)
    lengths, entry_of = np.empty(len(terms.indptr) - 1, np.int64), np.full(len(firsts), -1)
    size = _count_rows.sized(len(numbers))(numbers, terms.indptr, entry_of, counts, indices, lengths)
    return _Tally(terms, firsts, counts[:size].copy(), indices[:size], lengths)


def _without(tally: _Tally, unknown: Array) -> _Tally:
    keep = ~unknown.take(tally.indices)
    lengths = np.diff(offsets_of(keep)[offsets_of(tally.lengths)])
    return _Tally(tally.terms, tally.firsts, tally.counts[keep], tally.indices[keep], lengths)


@Kernel
def _count_rows(
    numbers: Integers,
    indptr: Integers,
    entry_of: Integers,
    counts: Floats,
    indices: Integers,
    lengths: Integers,
) -> int:
    size = 0
    for row in range(len(lengths)):
        start = size
        for number in numbers[indptr[row] : indptr[row + 1]]:
            # Whether a word is new to its text is a coin toss, so it is settled without a branch.
            counts[size] = 0
            indices[size] = number
            new = entry_of[number] < start
            entry = size if new else entry_of[number]
            entry_of[number] = entry
            counts[entry] += 1
            size += int(new)
        lengths[row] = size - start
    return size
