"""The topics of documents that have no labels.

Documents are clustered along the leading singular vectors of their tf-idf weights. A multinomial mixture then
moves them by the evidence of all their words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
lazy from scipy import sparse

from textgraph.clustering.agglomerative import AgglomerativeClustering, require_time_to_merge
from textgraph.clustering.clusterer import by_size
from textgraph.clustering.kmeans import KMeans
from textgraph.clustering.multinomial_mixture import MultinomialMixture
from textgraph.core.arrays import Floats, Integers, Sparse, dense, has_evidence, scale_to_unit_rows
from textgraph.core.errors import require, require_choice
from textgraph.core.progress import counted, notice, track
from textgraph.features.bag_of_words import BagOfWords
from textgraph.features.usage import Usage
from textgraph.features.weighting import damped, rarity, weighted
from textgraph.jobs.topics.examples import ids_for
from textgraph.jobs.topics.keywords import MOST_KEYWORDS, Keywords
from textgraph.jobs.topics.patterns import without
from textgraph.reduction.plane import on_a_plane
from textgraph.reduction.svd import TruncatedSVD
from textgraph.selection.predictor import Prediction

_MOST_TERMS = 30_000
# Singular vectors for each topic. No one number suits every collection, so the mixture tries several.
_AXES, _MIXTURE_AXES, _MOST_AXES = 3, (2, 3, 5), 300
_RESTARTS = 5
# A document counts as a unit vector times this. Its real counts would make EM certain of its first guess.
_EVIDENCE = 2.0
# As shares of a term's mean weight in a topic. Smoothing can starve a small topic, and then less is tried.
_SMOOTHINGS = 0.5, 0.15, 0.05
_SHARPNESS = 6
_MOST_CHOSEN, _FEWEST_A_TOPIC, _ROWS_FOR_CHOICE = 40, 3, 10_000
# Splitting K unrelated topics apart raises cohesion as √K, and splitting further raises it more slowly.
_PRICE_OF_TOPICS = 0.6
_WORDS_A_NAME, _WORDS_LISTED = 3, 10


@dataclass(frozen=True)
class Topic:
    name: str
    size: int
    keywords: list[str]


@dataclass(frozen=True)
class FoundTopics:
    """The `topics`, the largest first, and for each text in order the name of its own.

    For a plot, `coordinates` put each text on a plane, or at NaN if it has no topic.
    """

    topics: list[Topic]
    predictions: list[Prediction]
    coordinates: Floats = field(repr=False, compare=False)


def cluster_topics(
    texts: Iterable[str],
    ids: Sequence[str] | None = None,
    *,
    clusters: int | None = None,
    algorithm: str = "mixture",
    ignore_patterns: Sequence[str] = (),
    seed: int = 0,
    threads: int | None = None,
) -> FoundTopics:
    """Find `clusters` topics, or choose how many. A text that shares no word with another gets none.

    >>> texts = ["red wine", "white wine", "red and white wine", "fast car", "car park", "fast car park"]
    >>> [topic.keywords[0] for topic in cluster_topics(texts, clusters=2).topics]
    ['wine', 'car']
    """
    require_choice("algorithm", algorithm, ("kmeans", "mixture", "agglomerative"))
    texts = without(ignore_patterns, texts)
    ids = ids_for(texts, ids)
    bag = BagOfWords("counts", max_terms=_MOST_TERMS, threads=threads)
    counts = bag.fit_transform(texts)
    weights = _telling_weights(counts)
    rows = np.flatnonzero(has_evidence(weights))
    if left_out := len(texts) - len(rows):
        notice(f"no topic for {counted(left_out, 'document')} with no words, or none that others have")
    require(
        clusters is None or 1 <= clusters <= len(rows),
        f"cannot find {clusters} topics in {counted(len(rows), 'document')}; ask for 1 to {len(rows):,}",
    )
    most = clusters or max(2, min(_MOST_CHOSEN, len(rows) // _FEWEST_A_TOPIC))
    if algorithm == "agglomerative":
        require_time_to_merge(len(rows), min(_AXES * most, _MOST_AXES), "use --algorithm mixture")
    space = _Space(weights[rows], most, seed, threads)
    if clusters is None:
        clusters = space.best_count()
        notice(f"chose {clusters} topics, as more would be little tighter; --clusters sets the number")
    found = by_size(space.clustered(clusters, algorithm))
    topics = _described(bag, counts[rows], found)
    if len(topics) < clusters:
        notice(f"only {len(topics):,} of the {clusters:,} topics have documents")
    predictions = [Prediction(name, None, 0.0) for name in ids]
    for row, topic, confidence in zip(rows.tolist(), found, _confidences(space.weights, found), strict=True):
        predictions[row] = Prediction(ids[row], topics[topic].name, confidence)
    coordinates = np.full((len(texts), 2), np.nan)
    coordinates[rows] = on_a_plane(space.points(_AXES * clusters), seed, threads)
    return FoundTopics(topics, predictions, coordinates)


def _telling_weights(counts: Sparse) -> Sparse:
    """Tf-idf without the words of one document or of all, which link none in particular."""
    documents = np.bincount(counts.indices, minlength=counts.shape[1])
    telling = np.flatnonzero((documents > 1) & (documents < counts.shape[0]))
    require(
        len(telling),
        f"there are no topics to find in {counted(counts.shape[0], 'document')}: "
        "no word is in several of them but not in all",
    )
    return weighted(damped(counts[:, telling]), rarity(documents[telling], counts.shape[0]) - 1)


@dataclass(frozen=True)
class _Space:
    """Documents as rows of length 1, to be divided into at most `most` topics."""

    weights: Sparse
    most: int
    seed: int
    threads: int | None

    def best_count(self) -> int:
        everyone = self.weights.shape[0]
        rows = np.sort(np.random.default_rng(self.seed).permutation(everyone)[:_ROWS_FOR_CHOICE])
        weights = self.weights[rows]
        undivided = _cohesion(weights, np.zeros(len(rows), np.int64))

        def merit(count: int) -> float:
            clusters = self._kmeans(self.points(2 * count)[rows], count, restarts=2)
            return float((_cohesion(weights, clusters) - undivided) / count**_PRICE_OF_TOPICS)

        # K-means cannot make more clusters than there are distinct rows.
        most = min(self.most, len(np.unique(self._coordinates[rows], axis=0)))
        return max(track(range(2, most + 1), "Choosing the number of topics"), key=merit, default=1)

    def clustered(self, count: int, algorithm: str) -> Integers:
        if algorithm == "kmeans":
            return self._kmeans(self.points(_AXES * count), count)
        if algorithm == "agglomerative":
            tree = AgglomerativeClustering(count, threads=self.threads)
            return tree.fit_predict(self.points(_AXES * count))
        starts = [self._kmeans(self.points(axes * count), count) for axes in _MIXTURE_AXES]
        evidence = self.weights * _EVIDENCE
        for smoothing in _SMOOTHINGS:
            mixture = MultinomialMixture(
                count, threads=self.threads, alpha=evidence.sum(0) * smoothing / count
            )
            clusters = mixture.fit_from(evidence, starts).labels_
            if len(np.unique(clusters)) == count:
                return clusters
        return starts[0]

    def _kmeans(self, points: Floats, count: int, restarts: int = _RESTARTS) -> Integers:
        return KMeans(count, restarts, seed=self.seed, threads=self.threads).fit_predict(points)

    def points(self, axes: int) -> Floats:
        points = self._coordinates[:, :axes].copy()
        scale_to_unit_rows(points)
        return points

    @cached_property
    def _coordinates(self) -> Floats:
        axes = min(max(_MIXTURE_AXES) * self.most, _MOST_AXES)
        return dense(TruncatedSVD(axes, seed=self.seed, threads=self.threads).fit_transform(self.weights))


def _likeness(weights: Sparse, clusters: Integers) -> Floats:
    """Each document's cosine to each cluster, leaving it out of its own."""
    own = np.arange(len(clusters)), clusters
    sums = dense(weights.T @ sparse.csr_array((np.ones(len(clusters)), own)))
    products, squares = weights @ sums, np.square(sums).sum(axis=0)
    likeness: Floats = products / np.sqrt(np.maximum(squares, 1))
    others = squares[clusters] - 2 * products[own] + 1
    likeness[own] = np.maximum(products[own] - 1, 0) / np.sqrt(np.maximum(others, 1))
    return likeness


def _cohesion(weights: Sparse, clusters: Integers) -> float:
    return float(_likeness(weights, clusters)[np.arange(len(clusters)), clusters].mean())


def _confidences(weights: Sparse, clusters: Integers) -> list[float]:
    """The mixture's own probabilities are nearly all 1, since each document vouches for itself."""
    pulls = _likeness(weights, clusters) ** _SHARPNESS + np.finfo(np.float64).tiny
    return list(map(float, pulls[np.arange(len(clusters)), clusters] / pulls.sum(axis=1)))


def _described(bag: BagOfWords, counts: Sparse, clusters: Integers) -> list[Topic]:
    sizes = np.bincount(clusters).tolist()
    numbers = [str(number) for number in range(1, len(sizes) + 1)]
    assert bag.vocabulary_ is not None
    keywords = Keywords.among(Usage.of(counts, bag.vocabulary_, clusters[:, None] == np.arange(len(sizes))))
    listed = groupby(keywords.listed(numbers, MOST_KEYWORDS), attrgetter("label"))
    words_of = {number: _varied([keyword.word for keyword in own]) for number, own in listed}
    topics: dict[str, Topic] = {}
    for number, size in zip(numbers, sizes, strict=True):
        words = words_of.get(number, [])[:_WORDS_LISTED]
        name = " ".join(words[:_WORDS_A_NAME])
        if not name or name in topics:
            name = f"{name or 'topic'} #{number}"
        topics[name] = Topic(name, size, words)
    return list(topics.values())


def _varied(words: list[str]) -> list[str]:
    """Without lone characters, if there are words, or a word that only adds an ending to a better one."""
    kept: list[str] = []
    for word in [word for word in words if len(word) > 1] or words:
        if not any(_alike(word, better) for better in kept):
            kept.append(word)
    return kept


def _alike(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return long.startswith(short) and 2 * len(short) > len(long)
