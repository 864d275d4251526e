"""Classification by the vote of the K nearest training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers, Matrix
from textgraph.core.errors import require_choice, require_positive, require_sound
from textgraph.core.kernels.random import scramble, seed_state
from textgraph.supervised.classifier import Classifier, Targets
from textgraph.supervised.neighbors.voting import Voting

# Shares of the vote that are this close differ only by rounding.
_TIED = 1e-12
# What winning a tie adds to a logit: enough to decide, even in float32, and too little to matter otherwise.
_CASTING_VOTE = 1e-5


@dataclass(eq=False)
class KNeighborsClassifier(Voting, Classifier):
    """Neighbours are found as in `NearestNeighbors`, after each NaN is filled with its column's mean.

    `n_neighbors="auto"` takes the K, up to 63, that errs least on training rows held out one at a time;
    `n_neighbors_` is the K in use. `weights="distance"` divides each vote by its distance. `ties` go to
    the class of the "nearest" neighbour among those tied, to the greater "prior", or at "random", though
    always alike for the same neighbours and `seed`. Probabilities are shares of the K votes and of `alpha`
    more, spread evenly so that no class is impossible.

    >>> X, y = [[0], [3], [8], [9]], ["rare", "usual", "usual", "usual"]
    >>> [KNeighborsClassifier(2, ties=rule).fit(X, y).predict([[1]]).item() for rule in ("nearest", "prior")]
    ['rare', 'usual']
    """

    ties: Literal["nearest", "prior", "random"] = "nearest"
    alpha: float = 0.5

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_choice("ties", self.ties, ("nearest", "prior", "random"))
        require_positive(alpha=self.alpha)
        members = targets.members[self._index(matrix, targets.sample_weight)]
        self.labels_: Array = members if targets.multi_label else members.argmax(axis=1)
        weights = self.sample_weight_ / self.sample_weight_.sum()
        self.class_prior_: Floats = (
            weights @ members if targets.multi_label else np.bincount(self.labels_, weights, members.shape[1])
        )
        self._choose_count()

    def _scores(self, matrix: Matrix) -> Floats:
        return self._vote(*self._neighbors(matrix))

    def _errors(self, rows: Integers, distances: Floats, found: Integers) -> Floats:
        logits, truth = self._vote(distances, found), self.labels_[rows]
        wrong = ((logits > 0) != truth).sum(axis=1) if truth.ndim == 2 else logits.argmax(axis=1) != truth
        return np.asarray(wrong, np.float64)

    def _vote(self, distances: Floats, found: Integers) -> Floats:
        shares = self._shares(distances, found)
        return (
            self._label_by_label(shares, found) if self.labels_.ndim == 2 else self._one_class(shares, found)
        )

    def _one_class(self, shares: Floats, found: Integers) -> Floats:
        (queries, count), classes = found.shape, len(self.class_prior_)
        labels, rows = self.labels_[found], np.arange(queries)
        require_sound(labels.max(initial=0) < classes)
        cells = labels + classes * rows[:, None]
        votes = np.bincount(cells.ravel(), shares.ravel(), queries * classes)
        backing = votes[cells]
        claims = (backing >= backing.max(axis=1, keepdims=True) - _TIED).astype(np.float64)
        if self.ties != "nearest":
            claims *= 1 + (self.class_prior_[labels] if self.ties == "prior" else self._lots(found, labels))
        logits: Floats = np.log((votes * count + self.alpha / classes) / (count + self.alpha))
        # Of equal claims, argmax takes the first, which is the nearest.
        logits[cells[rows, claims.argmax(axis=1)]] += _CASTING_VOTE
        return logits.reshape(queries, classes)

    def _label_by_label(self, shares: Floats, found: Integers) -> Floats:
        votes = np.zeros((len(found), self.labels_.shape[1]))
        for share, neighbor in zip(shares.T, found.T, strict=True):
            votes += share[:, None] * self.labels_[neighbor]
        favoured = self.labels_[found[:, 0]]
        if self.ties == "prior":
            favoured = np.where(np.abs(self.class_prior_ - 0.5) > _TIED, self.class_prior_ > 0.5, favoured)
        elif self.ties == "random":
            favoured = self._lots(found, np.arange(votes.shape[1])) > 0.5
        even = self.alpha / 2 / found.shape[1]
        logits = np.log((votes + even) / (np.maximum(1 - votes, 0) + even))
        return np.where(
            np.abs(votes - 0.5) > _TIED, logits, np.where(favoured, _CASTING_VOTE, -_CASTING_VOTE)
        )

    def _lots(self, found: Integers, labels: Integers) -> Floats:
        """A number from 0 to 1 for each label, which does not depend on what else is asked at the time."""
        mix = cast(Callable[[Array], Array], scramble)
        draws = mix(found.astype(np.uint64) + seed_state(self.seed)).sum(axis=1, keepdims=True)
        return np.asarray(mix(draws + labels.astype(np.uint64)) / 2.0**64)
