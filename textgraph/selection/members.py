"""The fitted classifiers of a blend, and the compact form of those that are linear."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Matrix
from textgraph.core.model_file import Stored
from textgraph.supervised.classifier import Classifier

# Naive Bayes gives infinite odds to a label that every sample has, or none.
_MOST_LOG_ODDS = 1e4
_LEVELS = 127


@dataclass(frozen=True, eq=False)
class LinearScores(Stored):
    """Logits that are linear in a row. Each feature's weights are bytes, times one of the `scales`."""

    levels: NDArray[np.int8]
    scales: Floats
    bias: Floats

    @classmethod
    def of(cls, weights: Floats, bias: Floats) -> LinearScores:
        scales = np.abs(weights).max(axis=1) / _LEVELS
        levels = np.rint(weights / np.where(scales > 0, scales, 1)[:, None]).astype(np.int8)
        return cls(levels, scales.astype(np.float32), bias)

    def logits(self, matrix: Matrix) -> Floats:
        if isinstance(matrix, np.ndarray) or matrix.nnz >= len(self.scales):
            return matrix @ (self.levels * self.scales[:, None]) + self.bias
        # A few rows need few of the weights, and all of them unpacked are four times the model's size.
        used, shape = matrix.indices, (matrix.shape[0], matrix.nnz)
        values: Floats = matrix.data * self.scales.take(used)
        entries = sparse.csr_array((values, np.arange(matrix.nnz), matrix.indptr), shape=shape)
        return np.asarray(entries @ self.levels.take(used, axis=0).astype(values.dtype) + self.bias)


@dataclass(frozen=True, eq=False)
class Member(Stored):
    """A classifier of the matrix named `features`, whose logits count `weight` times."""

    features: str
    algorithm: str
    classifier: Classifier | LinearScores
    weight: float = 1.0

    def logits(self, matrix: Matrix, multi_label: bool) -> Floats:
        return self.weight * bounded(self.classifier.logits(matrix), multi_label)


def bounded(logits: Floats, multi_label: bool) -> Floats:
    """Finite and, where only their differences matter, around zero."""
    if not multi_label:
        logits = np.maximum(logits - logits.max(axis=1, keepdims=True), -_MOST_LOG_ODDS)
        logits -= logits.mean(axis=1, keepdims=True)
    return logits.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS).astype(np.float32)


def merged(members: list[Member], multi_label: bool) -> list[Member]:
    """Linear classifiers of one sparse matrix, as one."""
    first = members[0].classifier
    assert isinstance(first, Classifier)
    # A linear function is known by its values on the unit rows, and on a row of zeros.
    probes = sparse.eye_array(first.n_features_in_ + 1, first.n_features_in_, dtype=np.float32, format="csr")
    values = np.sum([member.logits(probes, multi_label) for member in members], axis=0)
    algorithm = " + ".join(dict.fromkeys(member.algorithm for member in members))
    return [
        Member(members[0].features, algorithm, LinearScores.of(values[:-1] - values[-1], values[-1].copy()))
    ]
