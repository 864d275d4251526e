"""Texts as rows of a sparse matrix, with a column for each term."""

from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass, replace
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
from textgraph.core.texts import Texts, batches
from textgraph.core.threads import stream
from textgraph.features.tokens import Terms, Tokenizer
from textgraph.features.vocabulary import Vocabulary, VocabularyBuilder, commonest
from textgraph.features.weighting import documents_with, rarity, weighted

# The float32 counts, the int32 columns and the lengths of some rows.
type _Rows = tuple[Array, Array, Array]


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
    vocabulary is needed.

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
        self.idf_: Floats = rarity(documents_with(counts), counts.shape[0])
        return self._weigh(counts)

    def transform(self, texts: Iterable[str]) -> Sparse:
        self._require_fitted()
        if self.vocabulary_ is None:
            return self._weigh(self._count_hashed(texts, len(self.idf_)))
        return self._weigh(self._count_known(texts, self.vocabulary_))

    def knowing(self, vocabulary: Vocabulary, weights: Floats) -> Self:
        """A fitted copy, with these weights in place of the inverse document frequencies."""
        # The machine that uses it has its own number of cores.
        bag = self.clone().set_params(threads=None)
        bag.vocabulary_, bag.idf_ = vocabulary, weights
        return bag

    def count_all(self, texts: Iterable[str]) -> tuple[Sparse, Vocabulary]:
        """The counts of every term. Terms that are hashed to one column are named after the first of them."""
        builder = VocabularyBuilder()
        if isinstance(texts, Texts) and len(texts.bundles) > 1:
            parts = texts.map(self.count_all, self.threads)
            rows = (
                (own.data, builder.extend(terms).take(own.indices), np.diff(own.indptr))
                for own, terms in parts
            )
            return _stacked(rows, texts, builder), builder.build()
        return self._count(texts, builder.add, builder), builder.build()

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
            return weighted(counts, self.idf_, self.sublinear)
        return counts

    def _count_new(self, texts: Iterable[str]) -> tuple[Sparse, Vocabulary]:
        counts, vocabulary = self.count_all(texts)
        if self.min_documents <= 1 and len(vocabulary) <= (self.max_terms or len(vocabulary)):
            return counts, vocabulary
        common = commonest(vocabulary.keys, documents_with(counts), self.max_terms, self.min_documents)
        require(len(common), f"no term is in {self.min_documents} texts; lower min_documents")
        return counts[:, common], vocabulary.take(common)

    def _count_known(self, texts: Iterable[str], vocabulary: Vocabulary) -> Sparse:
        return self._count(texts, lambda terms, which: vocabulary.find(terms.keys[which]), vocabulary)

    def _count_hashed(self, texts: Iterable[str], width: int) -> Sparse:
        return self._count(texts, lambda terms, which: terms.keys[which].astype(np.int32), range(width))

    def _count(
        self, texts: Iterable[str], place: Callable[[Terms, Integers], Integers], columns: Sized
    ) -> Sparse:
        """`place` gives terms their columns, or -1 for none. `columns` is measured afterwards."""
        tokenizer = Tokenizer(self.ngrams, self.char_ngrams, self.stem, self.punctuation)
        if self.hash_columns is not None:
            require(
                0 < self.hash_columns < 2**31,
                f"hash_columns is {self.hash_columns}; it must be above 0 and below 2³¹",
            )

        def tally_of(batch: list[str]) -> _Tally:
            terms = tokenizer.terms(batch)
            return _tally(replace(terms, keys=terms.keys % self.hash_columns) if self.hash_columns else terms)

        def placed(tally: _Tally) -> _Rows:
            numbers = place(tally.terms, tally.firsts)
            if (numbers < 0).any():
                tally = _without(tally, numbers < 0)
            return tally.counts, numbers.take(tally.indices), tally.lengths

        return _stacked(map(placed, stream(tally_of, batches(texts), self.threads)), texts, columns)


def _stacked(parts: Iterable[_Rows], texts: Iterable[str], columns: Sized) -> Sparse:
    # These grow in place, where joining arrays at the end would need twice the room.
    counts, indices, lengths = bytearray(), bytearray(), [np.empty(0, np.int64)]
    with stage("Counting words", len(texts) if isinstance(texts, Sized) else None) as advance:
        for own_counts, own_indices, own_lengths in parts:
            counts += own_counts.data
            indices += own_indices.data
            lengths.append(own_lengths)
            advance(len(own_lengths))
    indptr = offsets_of(np.concatenate(lengths))
    narrowest = indptr.astype(sparse.get_index_dtype(maxval=int(indptr[-1])))
    arrays = np.frombuffer(counts, np.float32), np.frombuffer(indices, np.int32), narrowest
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
