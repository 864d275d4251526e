"""Fitting that holds the counts of only a few texts at a time: on hashed words, or on top of an old model."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from textgraph.core.arrays import Flags, Sparse
from textgraph.core.errors import require
from textgraph.core.executor import executor, spread, spread_and_keep
from textgraph.core.progress import track
from textgraph.core.texts import Bundle, Texts
from textgraph.features.bag_of_words import BagOfWords
from textgraph.features.usage import Usage
from textgraph.features.vocabulary import VocabularyBuilder, commonest
from textgraph.features.weighting import sums_by_class
from textgraph.jobs.topics.examples import Examples
from textgraph.jobs.topics.fitting import Learned
from textgraph.jobs.topics.keywords import Keywords, warn_of
from textgraph.jobs.topics.views import BOTH, Vectoriser, most_terms, term_weights
from textgraph.selection.candidates import QUICK_ALGORITHMS, Algorithm, named
from textgraph.selection.members import LinearScores, Member
from textgraph.selection.predictor import Predictor
from textgraph.supervised.block_descent import Piece, solve_in_blocks
from textgraph.supervised.linear import LinearClassifier
from textgraph.supervised.losses import Logistic, Softmax, SquaredHinge
from textgraph.supervised.naive_bayes import MultinomialNaiveBayes
from textgraph.supervised.svm import LOG_ODDS_A_UNIT_OF_SCORE

_MOST_COLUMNS = 1 << 20
_TOLERANCE = 1e-2
# Each chain sends all the weights there and back in every round, and more chains need more rounds.
_MOST_CHAINS = 16


def fit_hashed(examples: Examples, algorithm: Algorithm, seed: int, threads: int | None) -> Learned:
    """There is no search, and `auto` is the SVM. The model has only the columns that some word fell in."""
    require(
        algorithm in ("auto", *QUICK_ALGORITHMS),
        f"{algorithm} cannot learn from hashed features; choose one of {', '.join(QUICK_ALGORITHMS)}",
    )
    labels, name = examples.labels, "svm" if algorithm == "auto" else algorithm
    bag = BagOfWords("counts", hash_columns=min(most_terms("words", len(labels.names)), _MOST_COLUMNS))
    usage = Usage.surveyed(bag, examples.texts, labels.members, threads)
    require(len(usage.vocabulary), "the texts hold no words")
    warn_of(Keywords.among(usage).giveaways(labels.names), examples.texts)
    bag = bag.knowing(
        usage.vocabulary, term_weights(usage.documents, usage.total, lambda: usage.by_class, BOTH)
    )
    classifier = named(name, "tfidf").classifier
    if isinstance(classifier, LinearClassifier):
        scores = _linear(name, classifier.C, bag.set_params(weighting="tfidf"), examples, seed, threads)
        member = Member("hashed", name, scores)
    else:
        member = Member(
            "hashed", name, _counting(MultinomialNaiveBayes(), bag, examples, labels.multi_label, threads)
        )
    return Learned({"hashed": bag}, Predictor([member], labels.names, labels.multi_label), usage)


def add_to(old: Learned, examples: Examples, threads: int | None) -> Learned:
    """On counts this is exact. Under a weighting, known terms keep theirs, and new ones get the median."""
    if not len(examples.rows):
        return old
    labels, predictor = examples.labels, old.predictor
    several = predictor.multi_label or labels.multi_label
    require(
        several == predictor.multi_label or predictor.bias is None,
        "some documents have several labels, but the model gives one; train it again on all of them",
    )
    vectorisers: dict[str, Vectoriser] = {}
    members, words = [], None
    for member in predictor.members:
        bag = old.vectorisers[member.features]
        assert isinstance(bag, BagOfWords)
        assert isinstance(member.classifier, MultinomialNaiveBayes)
        usage = Usage.surveyed(bag, examples.texts, labels.members, threads)
        words = usage if bag.ngrams == (1, 1) else words
        vectorisers[member.features] = bag = _widened(bag, usage)
        members.append(
            replace(member, classifier=_counting(member.classifier, bag, examples, several, threads))
        )
    words = words or Usage.surveyed(BagOfWords(), examples.texts, labels.members, threads)
    bias, thresholds = (
        None if own is None else np.pad(own, (0, len(labels.names) - len(own)), "median")
        for own in (predictor.bias, predictor.thresholds)
    )
    predictor = Predictor(members, labels.names, several, bias, thresholds)
    return Learned(vectorisers, predictor, Usage.together([old.usage, words], len(labels.names)))


def _widened(bag: BagOfWords, usage: Usage) -> BagOfWords:
    assert bag.vocabulary_ is not None
    builder = VocabularyBuilder()
    builder.extend(bag.vocabulary_)
    builder.extend(usage.vocabulary.take(commonest(usage.vocabulary.keys, usage.documents, bag.max_terms)))
    return bag.knowing(builder.build(), np.pad(bag.idf_, (0, len(builder) - len(bag.idf_)), "median"))


def _counting(
    bayes: MultinomialNaiveBayes, bag: BagOfWords, examples: Examples, multi_label: bool, threads: int | None
) -> MultinomialNaiveBayes:
    members = np.pad(examples.labels.members, ((0, 0), (0, 1)), constant_values=True)
    sums, items = np.zeros((members.shape[1], len(bag.idf_))), examples.texts.beside(members)
    for part in track(spread(partial(_sums, bag), items, threads), "Fitting", len(items)):
        entries = part.tocoo()
        sums[entries.coords] += entries.data
    return bayes.with_sums(sums, members.sum(axis=0, dtype=np.float64), multi_label)


def _sums(bag: BagOfWords, item: tuple[Bundle, Flags]) -> Sparse:
    bundle, members = item
    return sums_by_class(bag.transform(bundle.get()), members)


def _linear(
    algorithm: str, cost: float, bag: BagOfWords, examples: Examples, seed: int, threads: int | None
) -> LinearScores:
    labels = examples.labels
    binary = len(labels.names) == 2 and not labels.multi_label
    sides = labels.members[:, 1:] if binary else labels.members
    entries, shares = _dealt(bag, examples.texts, sides, seed, threads)
    loss = SquaredHinge if algorithm == "svm" else Logistic if binary or labels.multi_label else Softmax
    shape = len(bag.idf_), sides.shape[1]
    weights, bias = solve_in_blocks(shares, entries, shape, loss, cost, _TOLERANCE, seed, threads)
    if binary:
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    scale = LOG_ODDS_A_UNIT_OF_SCORE if algorithm == "svm" else 1.0
    return LinearScores.of(scale * weights, scale * bias)


def _dealt(
    bag: BagOfWords, texts: Texts, sides: Flags, seed: int, threads: int | None
) -> tuple[int, list[list[Piece]]]:
    """The rows, dealt out at random to the solver's chains, and how many entries they have in all."""
    count = min(executor.get().width(threads), len(texts.bundles), _MOST_CHAINS)
    chains = np.random.default_rng(seed).permutation(len(texts)) % count
    hands = [texts.select(chains == chain).beside(sides[chains == chain]) for chain in range(count)]
    items = [item for hand in hands for item in hand]
    results = track(spread_and_keep(partial(_piece, bag, seed), items, threads), "Weighing words", len(items))
    entries, pieces = zip(*results, strict=True)
    waiting = iter(pieces)
    return sum(entries), [list(islice(waiting, len(hand))) for hand in hands]


def _piece(bag: BagOfWords, seed: int, item: tuple[Bundle, Flags]) -> tuple[int, tuple[Sparse, Flags]]:
    bundle, sides = item
    texts, order = bundle.get(), np.random.default_rng(seed).permutation(len(sides))
    matrix = bag.transform([texts[row] for row in order.tolist()])
    return matrix.nnz, (matrix, sides[order])
