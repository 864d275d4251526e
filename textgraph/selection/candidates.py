"""The classifiers that stand behind each `--algorithm`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from textgraph.core.errors import require_choice
lazy from textgraph.supervised.classifier import Classifier
lazy from textgraph.supervised.discriminant import LinearDiscriminantAnalysis
lazy from textgraph.supervised.kernel_svm.classifier import KernelSVM
lazy from textgraph.supervised.logistic import LogisticRegression
lazy from textgraph.supervised.naive_bayes import GaussianNaiveBayes, MultinomialNaiveBayes
lazy from textgraph.supervised.neighbors.classifier import KNeighborsClassifier
lazy from textgraph.supervised.network import NetworkClassifier
lazy from textgraph.supervised.svm import LinearSVM
lazy from textgraph.supervised.trees.decision_tree import DecisionTreeClassifier
lazy from textgraph.supervised.trees.forest import RandomForestClassifier

QuickAlgorithm = Literal["auto", "naive-bayes", "logistic", "svm"]
Algorithm = Literal[QuickAlgorithm, "kernel-svm", "knn", "tree", "forest", "network", "lda"]
TextFeatures = Literal[
    "auto", "counts", "tfidf", "word2vec", "words", "pairs", "characters", "vectors", "hashed"
]
NodeFeatures = Literal[
    "auto", "deepwalk", "propagation", "spectrum", "neighbours", "role", "text", "attributes"
]
ALGORITHMS: tuple[str, ...] = get_args(Algorithm)[1:]
# Those that are quick enough on text and graphs to be tried many times over.
QUICK_ALGORITHMS: tuple[str, ...] = get_args(QuickAlgorithm)[1:]
# A dataclass evaluates its annotations but not an alias's value, and `--help` must not import numpy.
type _Classifier = Classifier


@dataclass(frozen=True)
class Candidate:
    algorithm: str
    classifier: _Classifier


def named(algorithm: str, values: str) -> Candidate:
    """The usual settings for these `values`, which are "counts", "tfidf" or "dense"."""
    require_choice("algorithm", algorithm, ALGORITHMS)
    dense = values == "dense"
    makers: dict[str, Callable[[], Classifier]] = {
        "naive-bayes": lambda: GaussianNaiveBayes() if dense else MultinomialNaiveBayes(),
        # Tf-idf weights are far smaller than counts, so they want a weaker penalty.
        "logistic": lambda: LogisticRegression(10.0 if values == "tfidf" else 1.0, tol=1e-4),
        "svm": lambda: LinearSVM(),
        "kernel-svm": lambda: KernelSVM(C=1.0 if dense else 10.0),
        "knn": lambda: KNeighborsClassifier(n_neighbors="auto", metric="euclidean" if dense else "cosine"),
        "tree": lambda: DecisionTreeClassifier(),
        "forest": lambda: RandomForestClassifier(),
        "network": lambda: NetworkClassifier(tol=1e-3),
        "lda": lambda: LinearDiscriminantAnalysis(),
    }
    return Candidate(algorithm, makers[algorithm]())


def varied(algorithm: str, values: str, cost: float = 1.0, typical_weight: float = 1.0) -> Candidate:
    """For a search, where a fit near its best serves as well. The higher the `cost`, the closer it fits.

    `typical_weight` is what a feature adds up to in a class, on average, and sets Naive Bayes's smoothing.
    """
    candidate = named(algorithm, values)
    classifier = candidate.classifier
    if algorithm in ("svm", "logistic"):
        classifier.set_params(C=cost * classifier.get_params()["C"], tol=1e-2 if algorithm == "svm" else 1e-3)
    elif algorithm == "naive-bayes" and values != "dense":
        classifier.set_params(alpha=typical_weight / cost)
    return candidate
