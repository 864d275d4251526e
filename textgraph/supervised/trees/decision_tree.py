"""One decision tree, for classes or for numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Array, Floats, Integers, Matrix, MatrixLike, as_sample_weights
from textgraph.core.errors import require
from textgraph.core.progress import stage
from textgraph.evaluation.splits import stratified_split
from textgraph.supervised.classifier import Targets
from textgraph.supervised.regressor import as_values
from textgraph.supervised.trees.columns import GAP, ranked
from textgraph.supervised.trees.growth import Grown, grow_tree
from textgraph.supervised.trees.pruning import pruned
from textgraph.supervised.trees.rules import Rule, paths
from textgraph.supervised.trees.tasks import TreeClassifier, TreeModel, TreeRegressor
from textgraph.supervised.trees.trees import Trees
from textgraph.supervised.trees.workspace import Answers


@dataclass(eq=False, kw_only=True)
class DecisionTree(TreeModel):
    validation_fraction: float = 0.0

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in impurity. It flatters columns with many different values."""
        self._require_fitted()
        return self.trees_.importances(self.gains_)

    def get_depth(self) -> int:
        self._require_fitted()
        return len(self.trees_.levels()) - 1

    def get_n_leaves(self) -> int:
        self._require_fitted()
        return int((self.trees_.fans == 0).sum())

    def apply(self, X: MatrixLike) -> Integers:
        """The leaf that each row ends at, as in `Rule.leaf`."""
        matrix = self._checked(X)
        return self.trees_.leaves(matrix, self.threads)

    def rules(
        self,
        feature_names: Sequence[str] | None = None,
        category_names: Mapping[int, Sequence[str]] | None = None,
        label_names: Sequence[str] | None = None,
    ) -> list[Rule]:
        """A rule for each leaf, from left to right.

        `category_names` maps a column's number to the names of its codes, and `label_names` stands in for
        `classes_`. A category that no branch of a split lists goes where a missing value would.
        """
        self._require_fitted()
        require(
            label_names is None or len(label_names) == self.trees_.width,
            f"label_names must have {self.trees_.width} names, one for each class",
        )
        found = list(paths(self.trees_, set(self.gappy_features_.tolist()), feature_names, category_names))
        values, rules = self.trees_.leaf_values(), []
        for leaf, conditions in found:
            prediction, confidence = self._outcome(values[leaf], label_names)
            rules.append(Rule(leaf, conditions, prediction, float(self.node_weights_[leaf]), confidence))
        return rules

    def _outcome(self, values: Floats, label_names: Sequence[str] | None) -> tuple[Any, float | None]:
        raise NotImplementedError

    def _learn(self, matrix: Matrix, truth: Array, answers: Answers, weights: Floats, criterion: int) -> None:
        plan, share = self._plan(criterion, matrix.shape[1]), self.validation_fraction
        require(0 <= share < 1, f"validation_fraction is {share}; it must be 0 or more, and below 1")
        held, training = np.empty(0, np.int64), weights
        if share:
            rows = np.flatnonzero(weights)
            strata = np.zeros(len(rows)) if answers.numeric else truth[rows]
            kept, chosen = stratified_split(strata, share, self.seed)
            require(len(kept), f"validation_fraction is {share}, which leaves no sample to train on")
            held, training = rows[chosen], weights.copy()
            training[held] = 0
        columns = ranked(matrix, self.categorical, self.threads)
        with stage("Growing a tree", int(np.count_nonzero(training))) as advance:
            self._keep(grow_tree(columns, answers, plan, training, np.random.default_rng(self.seed), advance))
        gaps = np.flatnonzero(columns.ranks == GAP)
        self.gappy_features_: Integers = np.flatnonzero(
            np.diff(gaps.searchsorted(columns.about["stop"]), prepend=0)
        )
        if len(held):
            self._prune(matrix[held], truth[held], weights[held], answers.several)

    def _prune(self, matrix: Matrix, truth: Array, weights: Floats, several: bool) -> None:
        leaves = self.trees_.leaves(matrix, self.threads)
        self._keep(
            pruned(Grown(self.trees_, self.gains_, self.node_weights_), leaves, truth, weights, several)
        )

    def _pruning_matrix(self, X: MatrixLike) -> Matrix:
        matrix = self._checked(X)
        require(matrix.shape[0], "pruning needs at least one held-out sample")
        return matrix

    def _keep(self, grown: Grown) -> None:
        self.trees_ = Trees.joined([grown.tree])
        self.gains_: Floats = grown.gains
        self.node_weights_: Floats = grown.weights.copy()


@dataclass(eq=False, kw_only=True)
class DecisionTreeClassifier(DecisionTree, TreeClassifier):
    """Splits the samples again and again, each time by the question that best separates their classes.

    - `criterion`: "gini", "entropy" (ID3's information gain), or "gain-ratio" (C4.5's, which does not favour
      columns with many categories).
    - `max_depth`, `min_samples_split`, `min_samples_leaf`: where growth stops. They ignore weights.
    - `validation_fraction`: the share of the samples to hold out and `prune` on. At 0 the tree is left whole.
    - `categorical`: the columns that hold codes. With `multiway` each category gets a branch of its own;
      without, the categories are divided in two.
    - `oblique`: the most numeric columns that one split may weigh together.
    - `max_features`: the columns to draw for each split: a number, a share, "sqrt", "log2", or None for all.
    - `max_bins`: the most thresholds to try for a column in one node, or None for all.

    NaN is a missing value. Each split learns where to send it; one that saw none sends it with the most.

    >>> X = [[0, 70], [0, 90], [0, 85], [1, 90], [1, 65], [1, 95], [2, 80], [2, 70], [2, 90]]
    >>> y = ["play", "stay", "stay", "play", "play", "play", "stay", "stay", "stay"]
    >>> tree = DecisionTreeClassifier(criterion="entropy", categorical=(0,)).fit(X, y)
    >>> for rule in tree.rules(["sky", "humidity"], {0: ["sun", "cloud", "rain"]}):
    ...     print(rule)
    if sky = sun and humidity <= 77.5 then play (100% of 1 sample)
    if sky = sun and humidity > 77.5 then stay (100% of 2 samples)
    if sky = cloud then play (100% of 3 samples)
    if sky = rain then stay (100% of 3 samples)
    """

    def prune(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Remove every split that makes no fewer mistakes on these held-out samples than a leaf would."""
        matrix = self._pruning_matrix(X)
        targets = Targets.of(y, matrix.shape[0], sample_weight, self.classes_)
        require(
            (targets.multi_label, len(targets.classes)) == (self.multi_label_, len(self.classes_)),
            "y must have the form that it had in fit: one label a sample, or a matrix with the same columns",
        )
        self._prune(matrix, targets.members, self._weights(targets), self.multi_label_)
        return self

    def _outcome(self, values: Floats, label_names: Sequence[str] | None) -> tuple[Any, float | None]:
        names = self.classes_.tolist() if label_names is None else label_names
        if self.multi_label_:
            return tuple(names[label] for label in np.flatnonzero(values > 0.5).tolist()), None
        return names[int(values.argmax())], float(values.max())


@dataclass(eq=False, kw_only=True)
class DecisionTreeRegressor(DecisionTree, TreeRegressor):
    """Splits so as to lower the squared error, and predicts a leaf's mean.

    The settings are those of `DecisionTreeClassifier`.

    >>> tree = DecisionTreeRegressor(max_depth=1).fit([[1], [2], [8], [9]], [10, 12, 50, 54])
    >>> print(*tree.rules(["age"]), sep="; ")
    if age <= 5 then 11 (2 samples); if age > 5 then 52 (2 samples)
    """

    def prune(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Remove every split that does not lower the squared error on these held-out samples."""
        matrix = self._pruning_matrix(X)
        samples = matrix.shape[0]
        self._prune(matrix, as_values(y, samples)[:, None], as_sample_weights(sample_weight, samples), False)
        return self

    def _outcome(self, values: Floats, label_names: Sequence[str] | None) -> tuple[Any, float | None]:
        return float(values[0]), None
