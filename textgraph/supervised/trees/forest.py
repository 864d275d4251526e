"""Random forests (Breiman 2001): the mean of full trees, each grown on its own draw of the samples."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers, Matrix
from textgraph.core.errors import require
from textgraph.core.progress import stage, track
from textgraph.core.threads import stream
from textgraph.supervised.trees.columns import ranked
from textgraph.supervised.trees.growth import MaxFeatures, grow_tree, portion, whole
from textgraph.supervised.trees.tasks import TreeClassifier, TreeModel, TreeRegressor
from textgraph.supervised.trees.trees import Trees
from textgraph.supervised.trees.workspace import Answers

# A tree on fewer cells than this spends most of its time holding the GIL.
_CELLS_WORTH_THREADS = 2_000


@dataclass(eq=False, kw_only=True)
class RandomForest(TreeModel):
    max_bins: int | None = 128
    multiway: bool = False
    n_estimators: int = 100
    bootstrap: bool = True
    max_samples: int | float | None = None
    oob_score: bool = False
    oob_importances: bool = False

    def _learn(self, matrix: Matrix, truth: Array, answers: Answers, weights: Floats, criterion: int) -> None:
        plan, count = self._plan(criterion, matrix.shape[1]), whole("n_estimators", self.n_estimators, 1)
        rows = np.flatnonzero(weights)
        draws = len(rows) if self.max_samples is None else portion("max_samples", self.max_samples, len(rows))
        require(
            self.bootstrap or draws <= len(rows), f"max_samples is {draws}, but there are {len(rows)} samples"
        )
        judged = self.oob_score or self.oob_importances
        require(
            not judged or self.bootstrap or draws < len(rows),
            "no sample is out of bag; set bootstrap=True, or a smaller max_samples",
        )
        require(
            not self.oob_importances or isinstance(matrix, np.ndarray),
            "oob_importances needs a dense matrix; for a sparse one, use feature_importances_",
        )
        columns = ranked(matrix, self.categorical, self.threads)

        def grow_one(number: int) -> tuple[Trees, Floats, Integers]:
            random = np.random.default_rng((self.seed, number))
            drawn = (
                random.integers(len(rows), size=draws) if self.bootstrap else random.permutation(len(rows))
            )
            times = np.bincount(rows[drawn[:draws]], minlength=len(weights))
            grown = grow_tree(columns, answers, plan, weights * times, random)
            return (
                grown.tree,
                grown.gains / (grown.gains.sum() or 1),
                np.packbits(times > 0, bitorder="little"),
            )

        parts, threads = [], self.threads if len(rows) * plan.max_features >= _CELLS_WORTH_THREADS else 1
        with stage("Growing trees", count) as advance:
            for part in stream(grow_one, range(count), threads):
                parts.append(part)
                advance(1)
        trees, gains, bags = zip(*parts, strict=True)
        self.trees_ = Trees.joined(trees)
        self.feature_importances_: Floats = self.trees_.importances(np.concatenate(gains))
        for stale in ("oob_error_", "oob_score_", "oob_importances_"):
            vars(self).pop(stale, None)
        if judged:
            self._judge(matrix, truth, answers, weights, np.array(bags))

    def _judge(self, matrix: Matrix, truth: Array, answers: Answers, weights: Floats, bags: Integers) -> None:
        """Test each sample on the trees that did not draw it."""
        votes = np.full(len(weights), len(bags))
        for bag in bags:
            votes -= np.unpackbits(bag, count=len(weights), bitorder="little")
        weights = weights * (votes > 0)
        require(weights.any(), "every tree drew every sample, so none is out of bag; raise n_estimators")

        def error(matrix: Matrix) -> float:
            means = self.trees_.sums(matrix, self.threads, bags) / np.maximum(votes, 1)[:, None]
            if answers.numeric:
                losses = (means - truth)[:, 0] ** 2
            elif answers.several:
                losses = ((means > 0.5) != truth).any(axis=1)
            else:
                losses = means.argmax(axis=1) != answers.slots
            return float(np.average(losses, weights=weights))

        self.oob_error_: float = error(matrix)
        values = answers.values - np.average(answers.values, weights=weights)
        scale = float(np.average(values**2, weights=weights)) if answers.numeric else 1.0
        self.oob_score_: float = 1 - self.oob_error_ / scale if scale else float(not self.oob_error_)
        if self.oob_importances and isinstance(matrix, np.ndarray):
            shuffled, random = np.array(matrix, np.float64, order="C"), np.random.default_rng(self.seed)
            self.oob_importances_: Floats = np.zeros(matrix.shape[1])
            for column in track(range(matrix.shape[1]), "Shuffling columns"):
                shuffled[:, column] = random.permutation(matrix[:, column])
                self.oob_importances_[column] = error(shuffled) - self.oob_error_
                shuffled[:, column] = matrix[:, column]


@dataclass(eq=False, kw_only=True)
class RandomForestClassifier(RandomForest, TreeClassifier):
    """A vote among `n_estimators` trees. A leaf of several classes divides its vote.

    - `bootstrap`, `max_samples`: whether a tree draws samples with replacement, and their number or share.
    - `oob_score`: test each sample on the trees that did not draw it. `oob_error_` is then the share of
      mistakes, and `oob_score_` the accuracy.
    - `oob_importances`: also set `oob_importances_`, the rise in that error when each column is shuffled.
      `feature_importances_`, the columns' shares of the fall in impurity, costs nothing, but flatters
      columns with many different values.

    The other settings are those of `DecisionTreeClassifier`. The forest does not depend on `threads`.

    >>> X, y = [[number, number % 3] for number in range(60)], ["low"] * 30 + ["high"] * 30
    >>> forest = RandomForestClassifier(oob_score=True).fit(X, y)
    >>> forest.predict([[5, 0], [50, 1]]).tolist(), forest.oob_error_ < 0.1
    (['low', 'high'], True)
    """

    max_features: MaxFeatures = "sqrt"


@dataclass(eq=False, kw_only=True)
class RandomForestRegressor(RandomForest, TreeRegressor):
    """The mean of `n_estimators` regression trees, with the settings of `RandomForestClassifier`.

    `oob_error_` is the mean squared error, and `oob_score_` is R².

    >>> forest = RandomForestRegressor().fit([[number] for number in range(100)], range(0, 200, 2))
    >>> forest.predict([[40]]).round(-1).tolist()
    [80.0]
    """
