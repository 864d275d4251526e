"""Naive Bayes for tables, whose columns hold categories, or some categories and some measurements."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
lazy from scipy import sparse
lazy from sklearn.utils import Tags

from textgraph.core.arrays import Floats, Integers, Matrix, Sparse, chosen_columns, dense, offsets_of
from textgraph.core.errors import require, require_positive, require_sound
from textgraph.core.memory import require_room
from textgraph.core.row_blocks import dense_blocks
from textgraph.supervised.bayes_normals import Normals, moments
from textgraph.supervised.bayes_rule import NaiveBayes, class_sums
from textgraph.supervised.classifier import Targets


@dataclass(eq=False)
class _CategoryBayes(NaiveBayes):
    """`category_count_` has a row for each class, and the columns' categories end to end."""

    alpha: float = 1.0
    takes_gaps: ClassVar[bool] = True

    def _count_categories(self, codes: Floats, targets: Targets) -> None:
        require_positive(alpha=self.alpha)
        for _, block in dense_blocks(codes):
            require(not (block < 0).any(), "Negative values in data: categories are coded 0, 1, 2...")
            require(not (np.floor(block) < block).any(), "categories are coded 0, 1, 2..., with no fractions")
        sizes = np.fmax.reduce(codes, axis=0, initial=0).astype(np.float64) + 1
        require_room(
            64 * sizes.sum() * len(targets.classes),
            f"a table of codes up to {sizes.max(initial=1) - 1:.0f}",
            "number each column's categories 0, 1, 2...",
        )
        self.n_categories_: Integers = sizes.astype(np.int64)
        self.category_count_: Floats = class_sums(self._one_hot(codes), targets)[0][:, :-1].copy()
        self._count_classes(targets)

    def _one_hot(self, codes: Floats) -> Sparse:
        """The last column stands for every value that is missing, or is not a code of its column."""
        starts, sizes = offsets_of(self.n_categories_), self.n_categories_.astype(np.float64)
        kind = np.int32 if max(codes.size, starts[-1]) < np.iinfo(np.int32).max else np.int64
        places, firsts = np.empty(codes.shape, kind), starts[:-1].astype(kind)
        with np.errstate(invalid="ignore"):
            for rows, block in dense_blocks(codes):
                own = places[rows]
                own[:] = block
                unknown = (own != block) | (own < 0) | (block >= sizes)
                own += firsts
                own[unknown] = starts[-1]
        ends = (np.arange(len(codes) + 1) * codes.shape[1]).astype(kind)
        arrays = np.ones(codes.size), places.ravel(), ends
        return sparse.csr_array(arrays, shape=(len(codes), int(starts[-1]) + 1))

    def _category_table(self) -> Floats:
        """log p(category | class), with a row for each category; 0 for one that training did not show."""
        counts = self.category_count_.T
        require_sound((self.n_categories_ >= 0).all() and self.n_categories_.sum() == len(counts))
        table, seen = np.zeros((len(counts) + 1, counts.shape[1])), counts.any(axis=1)
        smoothed = (counts + self.alpha) * seen[:, None]
        totals = np.add.reduceat(smoothed, offsets_of(self.n_categories_)[:-1])
        table[:-1][seen] = np.log(smoothed[seen] / totals.repeat(self.n_categories_, axis=0)[seen])
        return table


@dataclass(eq=False)
class CategoricalNaiveBayes(_CategoryBayes):
    """For codes 0, 1, 2...: p(code | class) = (count + alpha) / (the class's total + alpha × categories).

    NaN, and a code that training did not show, are left out of the product.

    >>> model = CategoricalNaiveBayes().fit([[0, 2], [0, 1], [1, 0], [1, 0]], ["in", "in", "out", "out"])
    >>> model.predict_proba([[0, np.nan], [0, 7]]).round(2).tolist()
    [[0.75, 0.25], [0.75, 0.25]]
    """

    takes_sparse: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.positive_only = True
        return tags

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        self._count_categories(dense(matrix), targets)

    def _tabulate(self) -> Floats:
        return self._category_table()

    def _log_likelihood(self, matrix: Matrix, tables: Floats) -> Floats:
        return self._one_hot(dense(matrix)) @ tables


@dataclass(eq=False)
class MixedNaiveBayes(_CategoryBayes):
    """The columns in `categorical` hold codes, smoothed by `alpha`. The others are normal within a class.

    `var_smoothing` times a column's own variance is added to its variance in each class, so units do not
    matter. NaN, and a code that training did not show, are left out of the product.

    >>> rows = [[0, 170], [0, 180], [1, 175], [0, np.nan], [0, 172], [1, 420]]
    >>> int(MixedNaiveBayes(categorical=(0,)).fit_unlabelled(rows).score_samples(rows).argmin())
    5
    """

    var_smoothing: float = 1e-3
    categorical: tuple[int, ...] = ()

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        require_positive(var_smoothing=self.var_smoothing)
        columns = np.arange(matrix.shape[1])
        coded = chosen_columns("categorical", self.categorical, len(columns))
        found = moments(_pick(matrix, columns[~coded]), targets)
        self._count_categories(dense(_pick(matrix, columns[coded])), targets)
        self.categorical_columns_: Integers = columns[coded]
        self.numeric_columns_: Integers = columns[~coded]
        self.centre_: Floats = found.centre
        self.theta_: Floats = found.means
        scales = np.where(found.column_variances > 0, found.column_variances, 1)
        self.var_: Floats = found.variances + self.var_smoothing * scales

    def _tabulate(self) -> tuple[Floats, Normals]:
        return self._category_table(), Normals(self.centre_, self.theta_, self.var_)

    def _log_likelihood(self, matrix: Matrix, tables: tuple[Floats, Normals]) -> Floats:
        categories, normals = tables
        likelihood = normals.log_density(_pick(matrix, self.numeric_columns_))
        if len(self.categorical_columns_):
            likelihood += self._one_hot(dense(_pick(matrix, self.categorical_columns_))) @ categories
        return likelihood


def _pick(matrix: Matrix, columns: Integers) -> Matrix:
    if len(columns) == matrix.shape[1]:
        return matrix
    return matrix.take(columns, axis=1) if isinstance(matrix, np.ndarray) else matrix[:, columns]
