"""The classifiers that stand behind each `--algorithm`."""

from dataclasses import dataclass
from typing import Literal, get_args

from textgraph.core.errors import require_choice
lazy from textgraph.supervised.classifier import Classifier
lazy from textgraph.supervised.logistic import LogisticRegression
lazy from textgraph.supervised.naive_bayes import GaussianNaiveBayes, MultinomialNaiveBayes
lazy from textgraph.supervised.svm import LinearSVM

Algorithm = Literal["auto", "naive-bayes", "logistic", "svm"]
TextFeatures = Literal["auto", "counts", "tfidf", "word2vec"]
# A dataclass evaluates its annotations but not an alias's value, and `--help` must not import numpy.
type _Classifier = Classifier


@dataclass(frozen=True)
class Candidate:
    features: str
    algorithm: str
    classifier: _Classifier


def candidates(
    features: str, dense: bool, algorithm: Algorithm, seed: int, threads: int | None
) -> list[Candidate]:
    """One for a named algorithm. Otherwise several, of which the earlier wins a tie."""
    require_choice("algorithm", algorithm, get_args(Algorithm))
    # Tf-idf weights are far smaller than counts, so they want a weaker penalty and less smoothing.
    small_values = features == "tfidf"
    named: dict[str, list[Classifier]] = {
        "svm": [LinearSVM(seed=seed, threads=threads)],
        "logistic": [
            LogisticRegression(C, tol=1e-4, seed=seed, threads=threads)
            for C in ((1.0, 10.0) if dense else (10.0,) if small_values else (1.0,))
        ],
        "naive-bayes": [GaussianNaiveBayes()]
        if dense
        else [MultinomialNaiveBayes(alpha) for alpha in ((1.0, 0.1) if small_values else (1.0,))],
    }
    if algorithm != "auto":
        return [Candidate(features, algorithm, named[algorithm][0])]
    return [
        Candidate(features, name, classifier) for name, several in named.items() for classifier in several
    ]
