"""A mixture of multinomial distributions: soft clusters of counts, or Naive Bayes without labels."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import sparse, special
lazy from sklearn.utils import Tags

from textgraph.clustering.mixture import Mixture
from textgraph.core.arrays import Floats, Matrix, Sparse, canonical, entries, in_float64, scale_to_unit_rows
from textgraph.core.errors import require, require_positive
from textgraph.core.threads import shares, thread_count

_LEAST_SHARED = 1 << 22


@dataclass(eq=False)
class MultinomialMixture(Mixture):
    """The best of `n_init` runs of EM from K-means, each until the mean log-likelihood gains under `tol`.

    `alpha` is added to every count of every component. EM then raises the log-likelihood plus that of a
    Dirichlet prior, and `history_` holds this sum at each iteration, divided by the number of rows.

    >>> model = MultinomialMixture(2, alpha=1).fit([[9, 0], [9, 0], [0, 8]])
    >>> np.exp(model.feature_log_prob_[model.predict([[3, 0]])]).round(2).tolist()
    [[0.95, 0.05]]
    """

    alpha: float = 0.1

    @property
    def feature_log_prob_(self) -> Floats:
        """A row for each component."""
        return self.log_probabilities_.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _prepare(self, matrix: Matrix) -> Matrix:
        """Roots of counts, weighted by rarity, so that neither length nor common words decide the start."""
        require_positive(alpha=self.alpha)
        points = _counts(matrix).copy()
        np.sqrt(points.data, out=points.data)
        rows_with = np.bincount(points.indices[points.data > 0], minlength=points.shape[1])
        points.data *= np.log1p(points.shape[0] / (1 + rows_with))[points.indices]
        scale_to_unit_rows(points)
        return points

    def _blocks(self, matrix: Matrix) -> list[Matrix]:
        counts = _counts(matrix)
        if counts.nnz * self.n_components < _LEAST_SHARED:
            return [counts]
        return [counts[start:stop] for start, stop in shares(counts.shape[0], thread_count(self.threads))]

    def _samples_in(self, block: Matrix) -> int:
        return int(block.shape[0])

    def _gains_from_threads(self, blocks: list[Matrix]) -> bool:
        return True

    def _log_base(self, matrix: Matrix) -> Floats:
        """The multinomial coefficient."""
        counts = _counts(matrix)
        arrays = special.gammaln(counts.data + 1), counts.indices, counts.indptr
        below = sparse.csr_array(arrays, shape=counts.shape).sum(axis=1)
        return np.asarray(special.gammaln(counts.sum(axis=1) + 1) - below)

    def _log_prior(self) -> float:
        return self.alpha * float(self.log_probabilities_.sum())

    def _log_likelihoods(self, block: Matrix) -> Floats:
        return np.ascontiguousarray((block @ self.log_probabilities_).T)

    def _sums(self, block: Matrix, posteriors: Floats) -> Floats:
        return block.T @ posteriors.T

    def _maximise(self, counts: Floats, sums: Floats) -> None:
        sums += self.alpha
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
