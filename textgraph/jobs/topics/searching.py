"""What `auto` tries on documents, and in what order."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from textgraph.core.errors import InputError
from textgraph.core.progress import notice
from textgraph.jobs.topics.views import TextView, Views
from textgraph.selection.candidates import QUICK_ALGORITHMS, Algorithm, Candidate, TextFeatures, varied
from textgraph.selection.search import Choice, Search

# Work is characters times blocks of classes, since a block costs a solver little more than one class.
_CLASSES_A_BLOCK = 16
_MOST_WORK = {"pairs": 100_000_000, "characters": 5_000_000}
_MOST_CHARACTERS_FOR_WORD2VEC = 30_000_000
_FEWEST_UNLABELLED = 100
# So many documents rank the settings as all of them would.
_MOST_TRAINED = 150_000
# A view costs time and space in every prediction, so it must lower the loss by this share.
_WORTH_A_VIEW = 0.004
# Shares of the usual weight on the loss.
_OTHER_COSTS = (0.25, 4.0)


def start_search(views: Views, every_fold: bool = False) -> Search:
    """Near duplicates share a fold or, if that leaves too few folds, exact ones."""
    examples = views.examples
    near = views.near_duplicates.groups(len(examples.texts))
    copies = np.unique_inverse(examples.fingerprints).inverse_indices
    groupings = [near, copies]
    return Search(
        examples.labels, views.seed, views.threads, groupings, views.evidence, every_fold, _MOST_TRAINED
    )


def worth_trying(views: Views) -> list[str]:
    """The views that `auto` has the means and the time for."""
    examples = views.examples
    size = int(examples.sizes.sum())
    work = size * -(-len(examples.labels.names) // _CLASSES_A_BLOCK)
    names = ["words", *(name for name, most in _MOST_WORK.items() if work <= most)]
    if views.vectors is not None:
        names.append("vectors")
    if len(examples.unlabelled) >= max(len(examples.texts), _FEWEST_UNLABELLED):
        names.append("themes")
        if size + sum(examples.unlabelled.map(_size, views.threads)) <= _MOST_CHARACTERS_FOR_WORD2VEC:
            names.append("word2vec")
    return names


def _size(texts: list[str]) -> int:
    return sum(map(len, texts))


def try_out(search: Search, views: Views, features: TextFeatures, algorithm: Algorithm) -> Choice:
    """Settle the weighting and then the regularisation on the first view; the others share the latter."""
    first, *others = worth_trying(views) if features == "auto" else [features]
    if algorithm not in ("auto", *QUICK_ALGORITHMS):
        # Cross-validated only to calibrate it and to tell how good it is.
        only = views.named("vectors" if "vectors" in others else first)
        return search.choose(search.run((only, [candidate(only, algorithm)])))
    lead = "svm" if algorithm == "auto" else algorithm
    best = search.best(search.run(*((view, [candidate(view, lead)]) for view in views.weightings(first))))
    view = best.view
    assert isinstance(view, TextView)
    rivals = search.run((view, [candidate(view, lead, cost) for cost in _OTHER_COSTS]))
    costs = {best: 1.0} | dict(zip(rivals, _OTHER_COSTS, strict=True))
    best = search.best(list(costs))

    def partners(view: TextView) -> list[Candidate]:
        names = ["naive-bayes", "logistic"][: 1 if features == "auto" else 2] * (algorithm == "auto")
        return [candidate(view, name) for name in names]

    entries = []
    # Without folds, nothing could speak for another view.
    for name in others if search.splits else []:
        with if_possible(name):
            own = views.named(name)
            entries.append((own, [candidate(own, lead, costs[best]), *partners(own)]))
    return search.choose([best, *search.run((view, partners(view)), *entries)], _WORTH_A_VIEW)


@contextmanager
def if_possible(name: str) -> Iterator[None]:
    """Text can be too little for word2vec, which is no reason to give up on the other views."""
    try:
        yield
    except InputError as error:
        if name != "word2vec":
            raise
        notice(f"word2vec is not tried: {str(error).partition(';')[0]}")


def candidate(view: TextView, algorithm: str, cost: float = 1.0) -> Candidate:
    return varied(algorithm, view.values, cost, view.typical_weight)
