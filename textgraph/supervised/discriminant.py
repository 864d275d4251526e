"""Linear discriminant analysis: each class is normal, and all share one covariance matrix."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags, TransformerTags

from textgraph.core.arrays import Floats, Matrix, MatrixLike, dense
from textgraph.core.distances import require_finite_squares
from textgraph.core.errors import require, require_positive
from textgraph.core.memory import require_room
from textgraph.core.progress import notice
from textgraph.core.row_blocks import product
from textgraph.reduction.axes import leading_axes, signed, spectrum
from textgraph.reduction.moments import mean_and_covariance
from textgraph.supervised.classifier import Classifier, Targets

# As a share of the whole, the least variance that is taken to remain within the classes.
_LEAST_WITHIN = 1e-9
_LEAST_PRIOR = 1e-12


@dataclass(eq=False)
class LinearDiscriminantAnalysis(Classifier):
    """A classifier, and a projection on up to `n_components` axes that best set the classes apart.

    `shrinkage`, from 0 to 1, is the share by which correlations are drawn toward 0, so that collinear or
    wide data work; "auto" estimates it. With more than `max_columns` columns, the covariance is measured
    along `n_reduced` leading singular vectors, and is taken to be the same in every other direction.

    >>> X, y = [[0, 0], [1, 9], [0, 9], [1, 0], [4, 0], [5, 9], [4, 9], [5, 0]], list("aaaabbbb")
    >>> model = LinearDiscriminantAnalysis().fit(X, y)
    >>> model.predict([[2, 50]]).tolist(), model.transform([[4.5, 50]]).round(1).tolist()
    (['a'], [[4.0]])
    """

    n_components: int | None = None
    shrinkage: float | Literal["auto"] = "auto"
    max_columns: int = 2000
    n_reduced: int = 300
    seed: int = 0
    threads: int | None = None

    def transform(self, X: MatrixLike) -> Floats:
        """Coordinates in which each class has variance about 1."""
        return product(self._checked(X), self.scalings_, self.threads) - self.xbar_ @ self.scalings_

    def fit_transform(self, X: MatrixLike, y: ArrayLike) -> Floats:
        return self.fit(X, y).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags

    def _scores(self, matrix: Matrix) -> Floats:
        scores = product(matrix, self.weights_, self.threads)
        scores += self.intercept_
        return scores

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        self._check(matrix)
        shares = targets.sample_weight / targets.sample_weight.sum()
        members = targets.members * shares[:, None]
        self.priors_: Floats = members.sum(axis=0)
        self.xbar_: Floats = shares @ matrix
        present = self.priors_ > 0
        offsets = dense(members.T @ matrix) / np.where(present, self.priors_, 1)[:, None] - self.xbar_
        offsets[~present] = 0
        whiten = self._whitened if matrix.shape[1] <= self.max_columns else self._whitened_by_reduction
        whitening = whiten(matrix, offsets, targets)
        centres = offsets @ whitening
        self._fit_scores(whitening, centres, targets.multi_label)
        self._fit_axes(whitening, centres, targets.multi_label)

    def _check(self, matrix: Matrix) -> None:
        require(
            self.shrinkage == "auto" or (isinstance(self.shrinkage, Real) and 0 <= self.shrinkage <= 1),
            f'shrinkage is {self.shrinkage!r}; it must be "auto" or from 0 to 1',
        )
        require(
            self.n_components is None or (isinstance(self.n_components, Integral) and self.n_components > 0),
            f"n_components is {self.n_components}; it must be a whole number above 0",
        )
        require_positive(max_columns=self.max_columns, n_reduced=self.n_reduced)
        require_finite_squares(matrix)

    def _whitened(self, matrix: Matrix, offsets: Floats, targets: Targets) -> Floats:
        """Axes that make the shared covariance the identity. With several labels, that of all rows."""
        width, weights = matrix.shape[1], targets.sample_weight
        require_room(48 * width**2, f"the covariance of {width:,} columns", "lower max_columns")
        total = mean_and_covariance(matrix, None if (weights == weights[0]).all() else weights)[1]
        within = total if targets.multi_label else total - (offsets.T * self.priors_) @ offsets
        varies = total.diagonal() > 0
        spread = np.sqrt(np.maximum(within.diagonal(), _LEAST_WITHIN * total.diagonal())[varies])
        correlation = within[varies][:, varies] / np.outer(spread, spread)
        np.fill_diagonal(correlation, 1)
        samples = max(float(weights.sum()), int(np.count_nonzero(weights)))
        self.shrinkage_: float = (
            _shrinkage(correlation, samples) if self.shrinkage == "auto" else self.shrinkage
        )
        correlation *= 1 - self.shrinkage_
        np.fill_diagonal(correlation, 1)
        vectors, variances = spectrum(correlation, width)
        kept = variances > _LEAST_WITHIN
        whitening = np.zeros((width, kept.sum()))
        whitening[varies] = vectors[:, kept] / np.sqrt(variances[kept]) / spread[:, None]
        return whitening

    def _whitened_by_reduction(self, matrix: Matrix, offsets: Floats, targets: Targets) -> Floats:
        axes = leading_axes(matrix, self.n_reduced, 1, self.seed, self.threads)[0]
        notice(f"measuring the covariance of {matrix.shape[1]:,} columns along {axes.shape[1]:,} directions")
        inside = offsets @ axes
        whitening = self._whitened(product(matrix, axes, self.threads), inside, targets)
        # Much of what tells classes apart lies outside the leading directions. Only the directions of the
        # classes' means matter there, and they get the variance of the last leading ones.
        outside = offsets - inside @ axes.T
        vectors, squares = spectrum(outside @ outside.T, len(outside))
        kept = squares > _LEAST_WITHIN * np.square(offsets).sum()
        precision = np.median(np.square(whitening[-10:]).sum(axis=1)) if whitening.size else 1
        rest = outside.T @ (vectors[:, kept] * np.sqrt(precision / squares[kept]))
        # Likewise inside, which keeps the result as narrow as the classes are few.
        useful = np.linalg.qr((inside @ whitening).T)[0]
        return np.hstack([axes @ (whitening @ useful), rest])

    def _fit_scores(self, whitening: Floats, centres: Floats, multi_label: bool) -> None:
        priors, squares = self.priors_.clip(_LEAST_PRIOR, 1 - _LEAST_PRIOR), np.square(centres).sum(axis=1)
        if multi_label:
            # Each label against its absence. The covariance within those two differs from that of all rows
            # by a matrix of rank one, which only lengthens the weights (Sherman and Morrison).
            rest = 1 - priors
            gain = np.where(rest > 1e-9, 1 / rest / np.maximum(1 - priors / rest * squares, 1e-3), 0)
            intercept = np.log(priors / rest) - gain * squares * (1 - priors / rest) / 2
            centres = centres * gain[:, None]
        else:
            intercept = np.log(priors) - squares / 2
        self.weights_: Floats = whitening @ centres.T
        self.intercept_: Floats = intercept - self.xbar_ @ self.weights_

    def _fit_axes(self, whitening: Floats, centres: Floats, multi_label: bool) -> None:
        most = min(len(centres) - (not multi_label), len(whitening))
        _, lengths, turns = np.linalg.svd(centres * np.sqrt(self.priors_)[:, None], full_matrices=False)
        count = min(self.n_components or most, most)
        found = min(count, len(lengths))
        self.scalings_: Floats = np.zeros((len(whitening), count))
        self.scalings_[:, :found] = signed(whitening @ turns[:found].T)
        self.explained_variance_ratio_: Floats = np.zeros(count)
        self.explained_variance_ratio_[:found] = lengths[:found] ** 2 / (lengths @ lengths or 1)


def _shrinkage(correlation: Floats, samples: float) -> float:
    """Oracle approximating shrinkage (Chen, Wiesel, Eldar and Hero 2010), without its terms in 2 / width."""
    width, squares = len(correlation), float(np.square(correlation).sum())
    return (
        min(1.0, float((squares + width**2) / ((samples + 1) * (squares - width))))
        if squares > width
        else 1.0
    )
