"""Self-training (Yarowsky 1995): a classifier learns again from its surest answers on unlabelled rows."""

from dataclasses import dataclass, field

import numpy as np

from textgraph.core.arrays import Flags, Floats, Matrix, dense
from textgraph.supervised.classifier import Classifier, Targets

_ROUNDS = 2
# This share of each class's answers is trusted, and together they weigh this many times the labelled rows.
_TRUSTED, _WEIGHT = 0.8, 5.0


@dataclass(eq=False)
class SelfTraining(Classifier):
    """For dense rows. The unlabelled ones are not saved with it."""

    classifier: Classifier
    _unlabelled: Floats | None = field(default=None, repr=False)

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        assert self._unlabelled is not None
        members, weights = targets.members, targets.sample_weight
        self.fitted_ = self._fitted(matrix, members, weights, targets.multi_label)
        for _ in range(_ROUNDS):
            logits = self.fitted_.logits(self._unlabelled)
            answers = logits.argmax(axis=1)
            sureness = logits.max(axis=1) - (0 if targets.multi_label else logits.mean(axis=1))
            order = np.lexsort([-sureness, answers])
            ranks = np.arange(len(order)) - np.searchsorted(answers[order], answers[order])
            sure = order[ranks < _TRUSTED * np.bincount(answers)[answers[order]]]
            guessed = np.eye(logits.shape[1], dtype=np.bool_)[answers[sure]]
            guessed |= (logits[sure] > 0) & targets.multi_label
            self.fitted_ = self._fitted(
                np.vstack([dense(matrix), self._unlabelled[sure]]),
                np.vstack([members, guessed]),
                np.append(weights, np.full(len(sure), _WEIGHT * weights.sum() / len(sure))),
                targets.multi_label,
            )

    def _fitted(self, matrix: Matrix, members: Flags, weights: Floats, multi_label: bool) -> Classifier:
        return self.classifier.clone().fit(
            matrix, members if multi_label else members.argmax(axis=1), weights
        )

    def _scores(self, matrix: Matrix) -> Floats:
        return self.fitted_.logits(matrix)
