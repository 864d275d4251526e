"""The ways in which a topic model can see a text, and the classifiers that suit each."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers, Sparse, has_evidence
from textgraph.core.errors import InputError, require
from textgraph.core.texts import Texts
from textgraph.embeddings.document_vectors import DocumentVectors, SummedVectors
from textgraph.embeddings.vectors import Vectors
from textgraph.evaluation.splits import Split
from textgraph.features.bag_of_words import BagOfWords
from textgraph.features.duplicates import Pairs, near_duplicates
from textgraph.features.usage import Usage
from textgraph.features.vocabulary import vocabulary_of
from textgraph.features.weighting import concentration, documents_by_class, documents_with, rarity, weighted
from textgraph.jobs.topics.examples import Examples
from textgraph.reduction.svd import TruncatedSVD
from textgraph.selection.search import View

type Vectoriser = BagOfWords | SummedVectors

# The powers of a term's rarity and of its concentration, whose product is its weight.
type Weighting = tuple[float, float]
_TFIDF, _CONCENTRATION, BOTH = (1, 0), (0, 0.5), (1, 0.5)
# The usual one comes first. Rarity makes too much of pairs and runs, most of which are rare by chance.
_WEIGHTINGS: dict[str, list[Weighting]] = {
    "words": [BOTH, _CONCENTRATION, _TFIDF],
    "pairs": [_CONCENTRATION, BOTH, _TFIDF],
    "characters": [_CONCENTRATION, BOTH, _TFIDF],
}

# Limits on a view's terms times the classes, about its size in bytes. Rare words matter; rare pairs do not.
_WORD_WEIGHTS, _OTHER_WEIGHTS = 60_000_000, 2_000_000
_FEWEST_TERMS_KEPT = 50_000
# A script is taken to be like Chinese or Korean if its characters are as varied as this many equal ones.
_LARGE_ALPHABET = 100
_CHARACTERS_SAMPLED = 100_000
_THEMES, _THEME_TERMS = 100, 30_000
# Beyond these, a file of word vectors adds only the words of the training texts.
_COMMON_VECTORS = 100_000


@dataclass(frozen=True, eq=False)
class TextView(View):
    """`vectoriser()` gives new texts the same columns. `typical_weight` is a term's mean sum in a class."""

    vectoriser: Callable[[], Vectoriser]
    typical_weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Counted:
    bag: BagOfWords
    counts: Sparse
    usage: Usage

    def share_a_term(self, rows: Integers) -> Flags:
        """Which of these rows have a term that some row outside them has."""
        own = self.counts[rows]
        return own @ (self.usage.documents > documents_with(own)) > 0


def term_weights(
    documents: Integers, total: int, by_class: Callable[[], Sparse], weighting: Weighting
) -> Floats:
    by_rarity, by_concentration = weighting
    # A term that only held-out texts have is one that the model would not know.
    weights: Floats = rarity(documents, total) ** by_rarity * (documents > 0)
    return weights * concentration(by_class()) ** by_concentration if by_concentration else weights


def most_terms(name: str, classes: int) -> int:
    return max((_WORD_WEIGHTS if name == "words" else _OTHER_WEIGHTS) // classes, _FEWEST_TERMS_KEPT)


def telling(names: list[str]) -> list[str]:
    """Any text has some known run of characters, so those are evidence only if there is nothing else."""
    return [name for name in names if name != "characters"] or names


class Views:
    """Makes each view of the examples when it is asked for, and counts each kind of term only once."""

    def __init__(
        self,
        examples: Examples,
        vectors: Vectors | None,
        embedding: DocumentVectors | None,
        seed: int,
        threads: int | None,
    ) -> None:
        self.examples, self.vectors, self.seed, self.threads = examples, vectors, seed, threads
        self._embedding = embedding or DocumentVectors()
        self._counted: dict[str, Counted] = {}

    def named(self, name: str) -> TextView:
        match name:
            case "counts":
                bag, counts = self.counted("words").bag, self.counted("words").counts
                return TextView(name, lambda rows: counts, "counts", lambda: bag)
            case "tfidf":
                return self._weighted(name, self.counted("words"), _TFIDF)
            case "word2vec":
                embedding = self._embedding.clone().set_params(seed=self.seed, threads=self.threads)
                matrix = embedding.fit_transform(self._all_texts)
                return self._dense(name, embedding.summed_, matrix)
            case "vectors":
                return self._dense(name, *self._given_vectors())
            case "themes":
                return self._dense(name, *self._themes())
        return self._weighted(name, self.counted(name), _WEIGHTINGS[name][0])

    def weightings(self, name: str) -> list[TextView]:
        """The view under each weighting that it can have."""
        weighted_views = [self._weighted(name, self.counted(name), own) for own in _WEIGHTINGS.get(name, [])]
        return weighted_views or [self.named(name)]

    def evidence(self, used: list[View], split: Split) -> Flags:
        """Which held-out texts would be given a label at all by a model of these views."""
        train, test = split
        names = telling([view.name for view in used])
        found = [
            has_evidence(view.matrix(train)[test])
            if view.values == "dense"
            else self.counted(view.name if view.name == "characters" else "words").share_a_term(test)
            for view in used
            if view.name in names
        ]
        return np.any(found, axis=0)

    @cached_property
    def near_duplicates(self) -> Pairs:
        return near_duplicates(self.counted("words").counts)

    def counted(self, name: str) -> Counted:
        """The counts of "words", of words and their "pairs", or of runs of "characters"."""
        if name not in self._counted:
            texts, classes = self.examples.texts, len(self.examples.labels.names)
            settings: dict[str, Any] = {"ngrams": (1, 2)} if name == "pairs" else {}
            if name == "characters":
                settings = {"ngrams": None, "char_ngrams": _run_lengths(texts), "punctuation": True}
            bag = BagOfWords("counts", max_terms=most_terms(name, classes), threads=self.threads, **settings)
            counts = bag.fit_transform(texts)
            assert bag.vocabulary_ is not None
            usage = Usage.of(counts, bag.vocabulary_, self.examples.labels.members)
            self._counted[name] = Counted(bag.knowing(bag.vocabulary_, bag.idf_), counts, usage)
        return self._counted[name]

    @property
    def _all_texts(self) -> Texts:
        return self.examples.texts + self.examples.unlabelled

    def _weighted(self, name: str, counted: Counted, weighting: Weighting) -> TextView:
        members, counts, usage = self.examples.labels.members, counted.counts, counted.usage
        overall = term_weights(usage.documents, usage.total, lambda: usage.by_class, weighting)
        return TextView(
            name,
            partial(_weighted_counts, counts, members, weighting, overall),
            "tfidf",
            lambda: counted.bag.knowing(usage.vocabulary, overall).set_params(weighting="tfidf"),
            float(np.sqrt(np.diff(counts.indptr)).sum() / counts.shape[1] / members.shape[1]),
        )

    def _dense(self, name: str, summed: SummedVectors, matrix: Floats) -> TextView:
        labelled = matrix[: len(self.examples.texts)]
        return TextView(name, lambda rows: labelled, "dense", lambda: summed)

    def _given_vectors(self) -> tuple[SummedVectors, Floats]:
        if self.vectors is None:
            raise InputError("the features `vectors` need a file of word vectors; give it with --vectors")
        vocabulary, rows = vocabulary_of(self.vectors.names)
        words = self.counted("words").bag.vocabulary_
        assert words is not None
        used = words.find(vocabulary.keys) >= 0
        require(used.any(), "none of the documents' words has a vector; give vectors of the same language")
        kept = np.flatnonzero(used | (rows < _COMMON_VECTORS))
        bag, values = BagOfWords(threads=self.threads), self.vectors.values[rows[kept]]
        weights = bag.fit_transform(self._all_texts, vocabulary=vocabulary.take(kept))
        return SummedVectors.fitted(bag, (values / (np.abs(values).max() or 1)).astype(np.float16), weights)

    def _themes(self) -> tuple[SummedVectors, Floats]:
        """Latent semantic analysis (Deerwester et al. 1990), which needs no labels."""
        bag = BagOfWords(max_terms=_THEME_TERMS, threads=self.threads)
        weights = bag.fit_transform(self._all_texts)
        axes = TruncatedSVD(_THEMES, seed=self.seed).fit(weights).components_
        return SummedVectors.fitted(bag, axes.T.astype(np.float16), weights)


def _weighted_counts(
    counts: Sparse, members: Flags, weighting: Weighting, overall: Floats, rows: Integers
) -> Sparse:
    if len(rows) == len(members):
        return weighted(counts, overall, damp=True)
    known = np.bincount(rows, minlength=len(members)) > 0
    by_class = partial(documents_by_class, counts, members & known[:, None])
    return weighted(
        counts, term_weights(documents_with(counts, known), len(rows), by_class, weighting), damp=True
    )


def _run_lengths(texts: Texts) -> tuple[int, int]:
    """A run should say about as much as a short word."""
    some = texts.take(np.arange(0, len(texts), len(texts) // 1000 + 1))
    sample = "".join(text[: _CHARACTERS_SAMPLED // len(some)] for text in some)
    shares = np.array(list(Counter(sample).values())) / len(sample)
    return (1, 3) if -shares @ np.log(shares) > np.log(_LARGE_ALPHABET) else (3, 5)
