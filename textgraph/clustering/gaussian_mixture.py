"""A mixture of normal distributions: soft clusters of measurements, and their density."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
lazy from scipy.linalg import lapack

from textgraph.clustering.mixture import Mixture
from textgraph.core.arrays import Floats, Matrix, dense
from textgraph.core.distances import central_point, require_finite_squares
from textgraph.core.errors import require, require_choice, require_positive
from textgraph.core.memory import require_room

# A block's scratch arrays stay in the cache, and its products below the size that BLAS gives to threads.
_BLOCK_ENTRIES = 1 << 16
_LEAST_BLOCK = 256
_BLAS_ALONE = 1 << 20
# As a share of a sum of squares, more than rounding can have taken from the variance.
_ROUNDING = 1e-13


@dataclass(eq=False)
class GaussianMixture(Mixture):
    """The best of `n_init` runs of EM from K-means, each until the mean log-likelihood gains under `tol`.

    `covariance_type` is "full", "diag" (no correlations) or "spherical" (one variance a component).
    `reg_covar` is added to every variance, so columns should vary by far more. `history_` holds the mean
    log-likelihood at each iteration.

    >>> model = GaussianMixture(2).fit([[-1], [1], [18], [22]])
    >>> order = model.means_[:, 0].argsort()
    >>> model.means_[order, 0].round(3).tolist(), model.covariances_[order, 0, 0].round(3).tolist()
    ([0.0, 20.0], [1.0, 4.0])
    """

    covariance_type: Literal["full", "diag", "spherical"] = "full"
    reg_covar: float = 1e-6

    takes_sparse: ClassVar[bool] = False

    def _check(self, matrix: Matrix) -> None:
        super()._check(matrix)
        require_choice("covariance_type", self.covariance_type, ("full", "diag", "spherical"))
        require_positive(reg_covar=self.reg_covar)
        require_finite_squares(matrix)
        if self.covariance_type == "full":
            require_room(
                96 * self.n_components * matrix.shape[1] ** 2,
                f"full covariances of {matrix.shape[1]:,} columns",
                'use covariance_type="diag", or reduce the columns with PCA',
            )

    def _prepare(self, matrix: Matrix) -> Matrix:
        self.origin_: Floats = central_point(dense(matrix)).astype(np.float64)
        return matrix

    def _blocks(self, matrix: Matrix) -> list[Matrix]:
        """A column for each sample: 1, its offset from `origin_` and, unless full, the offset's squares."""
        full, width = self.covariance_type == "full", matrix.shape[1]
        height = 1 + width * (1 if full else 2)
        size = max(_LEAST_BLOCK, _BLOCK_ENTRIES // (height * self.n_components if full else height))
        blocks: list[Matrix] = []
        for start in range(0, max(matrix.shape[0], 1), size):
            rows = dense(matrix[start : start + size])
            block = np.empty((height, len(rows)))
            block[0] = 1
            offsets = np.subtract(rows.T, self.origin_[:, None], out=block[1 : 1 + width])
            if not full:
                np.square(offsets, out=block[1 + width :])
            blocks.append(block)
        return blocks

    def _samples_in(self, block: Matrix) -> int:
        return int(block.shape[1])

    def _gains_from_threads(self, blocks: list[Matrix]) -> bool:
        height, size = blocks[0].shape
        other = height if self.covariance_type == "full" else self.n_components
        return len(blocks) > 3 and height * size * other <= _BLAS_ALONE

    def _place(self, centres: Floats) -> None:
        self.means_: Floats = centres.astype(np.float64)

    def _log_base(self, matrix: Matrix) -> float:
        return float(-matrix.shape[1] / 2 * np.log(2 * np.pi))

    def _log_likelihoods(self, block: Matrix) -> Floats:
        mapped = self.maps_ @ dense(block)
        if self.covariance_type == "full":
            mapped = np.einsum("kdn,kdn->kn", mapped, mapped)
        return self.log_scales_[:, None] - mapped / 2

    def _sums(self, block: Matrix, posteriors: Floats) -> Floats:
        """Full sums of products are taken about each component's present mean, to keep their digits."""
        columns = dense(block)
        if self.covariance_type != "full":
            return posteriors @ columns.T
        centres = np.zeros((len(posteriors), len(columns), 1))
        centres[:, 1:, 0] = self.means_ - self.origin_
        offsets = columns - centres
        offsets *= np.sqrt(posteriors)[:, None]
        return offsets @ offsets.mT

    def _maximise(self, counts: Floats, sums: Floats) -> None:
        """`maps_` turns a block into whitened offsets if full, and else into their squared lengths."""
        if self.covariance_type == "full":
            self._maximise_full(sums / counts[:, None, None])
            return
        offsets, squares = np.hsplit(sums[:, 1:] / counts[:, None], 2)
        variances = squares * (1 + _ROUNDING) - offsets**2 + self.reg_covar
        self.means_ = self.origin_ + offsets
        self.covariances_: Floats = variances
        if self.covariance_type == "spherical":
            self.covariances_ = variances.mean(axis=1)
            variances = np.broadcast_to(self.covariances_[:, None], offsets.shape)
        constants = (offsets**2 / variances).sum(axis=1)
        self.maps_: Floats = np.column_stack([constants, -2 * offsets / variances, 1 / variances])
        self.log_scales_: Floats = -np.log(variances).sum(axis=1) / 2

    def _maximise_full(self, moments: Floats) -> None:
        shifts, products = moments[:, 0, 1:], moments[:, 1:, 1:]
        diagonal = np.arange(shifts.shape[1])
        self.means_ = self.means_ + shifts
        self.covariances_ = products - shifts[:, :, None] * shifts[:, None]
        self.covariances_[:, diagonal, diagonal] += (
            self.reg_covar + _ROUNDING * products[:, diagonal, diagonal]
        )
        self.maps_ = np.empty((*shifts.shape, len(diagonal) + 1))
        for covariance, whitening in zip(self.covariances_, self.maps_[:, :, 1:], strict=True):
            factor, failed = lapack.dpotrf(covariance, lower=1)
            require(not failed, "a component's covariance is singular; scale the columns or raise reg_covar")
            whitening[:] = lapack.dtrtri(factor, lower=1)[0]
        self.maps_[:, :, 0] = np.matvec(self.maps_[:, :, 1:], self.origin_ - self.means_)
        self.log_scales_ = np.log(self.maps_[:, diagonal, diagonal + 1]).sum(axis=1)

    def _parameters_each(self) -> int:
        width = self.n_features_in_
        return width + {"full": width * (width + 1) // 2, "diag": width, "spherical": 1}[self.covariance_type]
