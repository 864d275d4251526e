"""The classifiers that stand behind each `--algorithm`."""

from dataclasses import dataclass
from typing import Literal, get_args

from textgraph.core.errors import require_choice
lazy from textgraph.supervised.classifier import Classifier
lazy from textgraph.supervised.logistic import LogisticRegression
lazy from textgraph.supervised.naive_bayes import GaussianNaiveBayes, MultinomialNaiveBayes
lazy from textgraph.supervised.svm import LinearSVM

Algorithm = Literal["auto", "naive-bayes", "logistic", "svm"]
TextFeatures = Literal["auto", "counts", "tfidf", "word2vec", "words", "pairs", "characters", "vectors"]
NodeFeatures = Literal[
    "auto", "deepwalk", "propagation", "spectrum", "neighbours", "role", "text", "attributes"
]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)[1:]
# A dataclass evaluates its annotations but not an alias's value, and `--help` must not import numpy.
type _Classifier = Classifier


@dataclass(frozen=True)
class Candidate:
    algorithm: str
    classifier: _Classifier


def named(algorithm: str, values: str) -> Candidate:
    """The usual settings for these `values`, which are "counts", "tfidf" or "dense"."""
    require_choice("algorithm", algorithm, ALGORITHMS)
    classifier: Classifier
    if algorithm == "svm":
        classifier = LinearSVM()
    elif algorithm == "logistic":
        # Tf-idf weights are far smaller than counts, so they want a weaker penalty.
        classifier = LogisticRegression(10.0 if values == "tfidf" else 1.0, tol=1e-4)
    else:
        classifier = GaussianNaiveBayes() if values == "dense" else MultinomialNaiveBayes()
    return Candidate(algorithm, classifier)


def varied(algorithm: str, values: str, cost: float = 1.0, typical_weight: float = 1.0) -> Candidate:
    """For a search, where a fit near its best serves as well. The higher the `cost`, the closer it fits.

    `typical_weight` is what a feature adds up to in a class, on average, and sets Naive Bayes's smoothing.
    """
    candidate = named(algorithm, values)
    classifier, settings = candidate.classifier, candidate.classifier.get_params()
    if algorithm in ("svm", "logistic"):
        classifier.set_params(C=cost * settings["C"], tol=1e-2 if algorithm == "svm" else 1e-3)
    elif "alpha" in settings:
        classifier.set_params(alpha=typical_weight / cost)
    return candidate
