"""Naive Bayes for columns that are all of one kind: counts, presences or measurements."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags

from textgraph.core.arrays import (
    Floats,
    Integers,
    Matrix,
    MatrixLike,
    as_training_matrix,
    canonical,
    entries,
    with_entries,
)
from textgraph.core.errors import require, require_positive
from textgraph.supervised.bayes_normals import Normals, moments
from textgraph.supervised.bayes_rule import NaiveBayes, class_sums
from textgraph.supervised.classifier import Targets


def _by_feature(formula: Callable[..., Floats], *counts: Floats) -> Floats:
    """`formula(class, *counts)` in every cell, with a row for each feature, as a sparse product wants it.

    Most words never occur in most classes, so the formula is applied to zeros only once for each class.
    """
    classes, features = counts[0].shape
    table = np.empty((features, classes))
    table[:] = formula(np.arange(classes), *[0.0] * len(counts))
    places = np.flatnonzero(np.logical_or(*counts) if len(counts) > 1 else counts[0] != 0)
    owners = places // features
    table[places - owners * features, owners] = formula(owners, *(own.take(places) for own in counts))
    return table


@dataclass(eq=False)
class MultinomialNaiveBayes(NaiveBayes):
    """For counts: p(feature | class) = (count + alpha) / (the class's total + alpha × outcomes).

    The outcomes are the features and, with `reserve_unseen`, one more that has not been seen yet:

    >>> red_and_green = [[5, 3], [1, 1]]
    >>> model = MultinomialNaiveBayes(reserve_unseen=True).fit(red_and_green, ["urn", "other"])
    >>> round(float(1 / np.exp(model.unseen_log_prob_[1])))
    11
    """

    alpha: float = 1.0
    reserve_unseen: bool = False

    def partial_fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add samples to what was learned. The first call names all `classes`, unless `y` has them all."""
        if self.__sklearn_is_fitted__():
            matrix = self._checked(X)
            targets = Targets.of(y, matrix.shape[0], sample_weight, self.classes_)
            same = targets.multi_label == self.multi_label_ and len(targets.classes) == len(self.classes_)
            require(same, "y does not have the shape that it had at first")
            earlier = self.feature_count_
            self._count(matrix, targets, self.class_count_)
            self.feature_count_ += earlier
        else:
            matrix = as_training_matrix(X)
            targets = Targets.of(
                y, matrix.shape[0], sample_weight, None if classes is None else np.asarray(classes)
            )
            self._fit(matrix, targets)
            self._remember(matrix, targets)
        return self

    def with_sums(self, sums: Floats, sizes: Floats, multi_label: bool) -> Self:
        """A copy that has also learned from rows which have these `sums` by class, and their `sizes`.

        The last of each is for all the rows together. Features and classes that are new come after the old.
        """
        sums, sizes = sums.astype(np.float64), sizes.astype(np.float64)
        if self.__sklearn_is_fitted__():
            classes = len(self.classes_)
            everyone = slice(None, None, classes if self.multi_label_ else 1)
            for new, old in (sums[:, : self.n_features_in_], self.feature_count_), (sizes, self.class_count_):
                new[:classes] += old[:classes]
                new[-1] += old[everyone].sum(axis=0)
        model = self.clone()
        model.feature_count_, model.class_count_ = (
            np.concatenate([own[:-1], np.maximum(own[-1] - own[:-1], 0)]) if multi_label else own[:-1]
            for own in (sums, sizes)
        )
        model.classes_, model.multi_label_ = np.arange(len(sizes) - 1), multi_label
        model.n_features_in_ = sums.shape[1]
        return model

    @property
    def unseen_log_prob_(self) -> Floats:
        """For each class, the log-probability of an outcome that it has never shown."""
        outcomes = self.feature_count_.shape[1] + self.reserve_unseen
        return np.log(self.alpha / (self.feature_count_.sum(axis=1) + self.alpha * outcomes))  # type: ignore[no-any-return]

    @property
    def feature_log_prob_(self) -> Floats:
        return self._tabulate().T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = True
        return tags

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        self._count(matrix, targets, 0.0)

    def _count(self, matrix: Matrix, targets: Targets, earlier: Floats | float) -> None:
        require_positive(alpha=self.alpha)
        require(
            entries(matrix).min(initial=0) >= 0,
            "Negative values in data: multinomial Naive Bayes needs counts; use GaussianNaiveBayes",
        )
        self._count_classes(targets, earlier)
        self.feature_count_: Floats = class_sums(matrix, targets)[0]

    def _tabulate(self) -> Floats:
        unseen = self.unseen_log_prob_
        return _by_feature(lambda k, count: unseen[k] + np.log1p(count / self.alpha), self.feature_count_)

    def _log_likelihood(self, matrix: Matrix, tables: Floats) -> Floats:
        return matrix @ tables


@dataclass(eq=False)
class BernoulliNaiveBayes(NaiveBayes):
    """For presences: a feature is on where it is above `binarize`, and being off is evidence too.

    p(on | class) = (times on + alpha) / (times known + 2 alpha). NaN is left out of the product.

    >>> model = BernoulliNaiveBayes().fit([[1, 0], [1, 1], [0, 1], [0, 1]], ["spam", "spam", "ham", "ham"])
    >>> model.predict_proba([[1, np.nan]]).round(2).tolist()
    [[0.25, 0.75]]
    """

    alpha: float = 1.0
    binarize: float = 0.0
    takes_gaps: ClassVar[bool] = True

    @property
    def feature_log_prob_(self) -> Floats:
        odds, off, _ = self._tables()
        return np.asarray(odds + off).T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_positive(alpha=self.alpha)
        require(np.isfinite(self.binarize), f"binarize is {self.binarize}; it must be a finite number")
        on, *missing = class_sums(matrix, targets, self._on_and_missing)
        self._count_classes(targets)
        self.feature_count_: Floats = on
        self.missing_count_: Floats | None = missing[0] if missing else None

    def _on_and_missing(self, matrix: Matrix) -> list[Matrix]:
        require(
            self.binarize >= 0 or isinstance(matrix, np.ndarray),
            "a binarize below 0 would turn on every zero of a sparse matrix; give a dense one",
        )
        matrix = canonical(matrix)
        marks = [entries(matrix) > self.binarize]
        if (gaps := np.isnan(entries(matrix))).any():
            marks.append(gaps)
        return [with_entries(matrix, own.astype(np.float64)) for own in marks]

    def _tabulate(self) -> tuple[Floats, Floats, Floats]:
        alpha, everyone = self.alpha, self.class_count_
        counts = [self.feature_count_] + ([] if self.missing_count_ is None else [self.missing_count_])

        def times_off(k: Integers, on: Floats, missing: Floats | float) -> Floats:
            return np.asarray(np.maximum(everyone.take(k) - missing - on, 0) + alpha)

        def log_odds(k: Integers, on: Floats, missing: Floats | float = 0.0) -> Floats:
            return np.log((on + alpha) / times_off(k, on, missing))

        def log_off(k: Integers, on: Floats, missing: Floats | float = 0.0) -> Floats:
            return -np.log1p((on + alpha) / times_off(k, on, missing))

        off = _by_feature(log_off, *counts)
        return _by_feature(log_odds, *counts), off, np.ones(len(off)) @ off

    def _log_likelihood(self, matrix: Matrix, tables: tuple[Floats, Floats, Floats]) -> Floats:
        odds, off, all_off = tables
        on, *missing = self._on_and_missing(matrix)
        return np.asarray(on @ odds + (all_off - missing[0] @ off if missing else all_off))


@dataclass(eq=False)
class GaussianNaiveBayes(NaiveBayes):
    """For measurements, such as embeddings: each feature is normal within each class.

    `var_smoothing` times the largest variance of any feature is added to every variance, so for columns in
    different units `MixedNaiveBayes` suits better. NaN is left out of the product.

    >>> model = GaussianNaiveBayes().fit([[1, 5], [2, np.nan], [8, 6], [9, 4]], ["in", "in", "out", "out"])
    >>> model.predict([[7, np.nan]]).tolist()
    ['out']
    """

    var_smoothing: float = 1e-9
    takes_gaps: ClassVar[bool] = True

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_positive(var_smoothing=self.var_smoothing)
        found = moments(matrix, targets)
        if not targets.multi_label and len(blank := np.flatnonzero(~found.observed.any(axis=1))):
            require(
                not targets.sample_weight @ targets.members[:, blank].any(axis=1),
                "every value of one of the classes is NaN; fill some in, or drop those samples",
            )
        self._count_classes(targets)
        self.centre_: Floats = found.centre
        self.theta_: Floats = found.means
        self.var_: Floats = found.variances + self.var_smoothing * (found.column_variances.max() or 1)

    def _tabulate(self) -> Normals:
        return Normals(self.centre_, self.theta_, self.var_)

    def _log_likelihood(self, matrix: Matrix, tables: Normals) -> Floats:
        return tables.log_density(matrix)
