"""A mixture of multinomial distributions: soft clusters of counts, or Naive Bayes without labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import sparse, special
lazy from sklearn.utils import Tags

from textgraph.clustering.mixture import Mixture
from textgraph.core.arrays import (
    Floats,
    Matrix,
    MatrixLike,
    Sparse,
    canonical,
    entries,
    in_float64,
    scale_to_unit_rows,
    with_entries,
)
from textgraph.core.errors import require, require_positive
from textgraph.core.row_blocks import MULTIPLICATIONS_WORTH_THREADS, thread_blocks


@dataclass(eq=False)
class MultinomialMixture(Mixture):
    """The best of `n_init` runs of EM from K-means, each until the mean log-likelihood gains under `tol`.

    `alpha`, a number or one for each column, is added to every component's counts. EM then raises the
    log-likelihood plus that of a Dirichlet prior; `history_` holds this sum for each iteration, per row.

    >>> model = MultinomialMixture(2, alpha=1).fit([[9, 0], [9, 0], [0, 8]])
    >>> np.exp(model.feature_log_prob_[model.predict([[3, 0]])]).round(2).tolist()
    [[0.95, 0.05]]
    """

    alpha: float | Floats = 0.1

    @property
    def feature_log_prob_(self) -> Floats:
        """A row for each component."""
        return self.log_probabilities_.T

    def fit_from(self, X: MatrixLike, starts: Iterable[ArrayLike]) -> Self:
        """`fit`, with a run from each of these clusterings in place of K-means' own."""
        matrix, given = self._training_matrix(X), [np.asarray(start) for start in starts]
        self._check(matrix)
        require(
            given
            and all(own.shape == matrix.shape[:1] and own.dtype.kind == "i" for own in given)
            and np.isin(given, range(self.n_components)).all(),
            f"a start gives each row a cluster, from 0 to {self.n_components - 1}; at least one is needed",
        )
        self._take_best(self.clone(), matrix, ((own, np.empty(0)) for own in given))
        self.n_features_in_ = matrix.shape[1]
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _check(self, matrix: Matrix) -> None:
        super()._check(matrix)
        require(np.shape(self.alpha) in ((), matrix.shape[1:]), "alpha is a number, or one for each column")
        for alpha in (np.min(self.alpha), np.max(self.alpha)):
            require_positive(alpha=float(alpha))

    def _prepare(self, matrix: Matrix) -> Matrix:
        """Roots of counts, weighted by rarity, so that neither length nor common words decide the start."""
        points = _counts(matrix).copy()
        np.sqrt(points.data, out=points.data)
        rows_with = np.bincount(points.indices[points.data > 0], minlength=points.shape[1])
        points.data *= np.log1p(points.shape[0] / (1 + rows_with))[points.indices]
        scale_to_unit_rows(points)
        return points

    def _blocks(self, matrix: Matrix) -> list[Matrix]:
        counts = _counts(matrix)
        if counts.nnz * self.n_components < MULTIPLICATIONS_WORTH_THREADS:
            return [counts]
        return [block for _, block in thread_blocks(counts, self.threads)]

    def _samples_in(self, block: Matrix) -> int:
        return int(block.shape[0])

    def _gains_from_threads(self, blocks: list[Matrix]) -> bool:
        return True

    def _log_base(self, matrix: Matrix) -> Floats:
        """The multinomial coefficient."""
        counts = _counts(matrix)
        below = with_entries(counts, special.gammaln(counts.data + 1)).sum(axis=1)
        return np.asarray(special.gammaln(counts.sum(axis=1) + 1) - below)

    def _log_prior(self) -> float:
        return float(np.einsum("tk,t->", self.log_probabilities_, np.atleast_1d(self.alpha)))

    def _log_likelihoods(self, block: Matrix) -> Floats:
        return np.ascontiguousarray((block @ self.log_probabilities_).T)

    def _sums(self, block: Matrix, posteriors: Floats) -> Floats:
        return block.T @ posteriors.T

    def _maximise(self, counts: Floats, sums: Floats) -> None:
        sums += np.reshape(self.alpha, (-1, 1))
        sums /= sums.sum(axis=0)
        self.log_probabilities_: Floats = np.log(sums, out=sums)

    def _parameters_each(self) -> int:
        return self.n_features_in_ - 1


def _counts(matrix: Matrix) -> Sparse:
    counts = in_float64(sparse.csr_array(canonical(matrix)))
    require(
        entries(counts).min(initial=0) >= 0,
        "Negative values in data: a multinomial mixture needs counts; use GaussianMixture",
    )
    return counts
