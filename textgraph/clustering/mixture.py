"""Mixture models, fitted by expectation maximisation (Dempster, Laird and Rubin 1977)."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import reduce
from operator import iadd
from typing import TYPE_CHECKING, Self

import numpy as np

from textgraph.clustering.clusterer import Clusterer, require_clusters
from textgraph.clustering.kmeans import KMeans
from textgraph.core.arrays import Floats, Integers, Matrix, MatrixLike
from textgraph.core.errors import ConvergenceWarning, require_not_negative, require_positive
from textgraph.core.progress import stage
from textgraph.core.threads import shares, stream, thread_count

type _Expected = tuple[Floats, Floats, float]
# Each row's cluster, and the clusters' centres.
type _Start = tuple[Integers, Floats]

# A posterior below e to this power counts for nothing, and far smaller ones would slow the arithmetic.
_NEGLIGIBLE = -100.0
_BLOCKS_A_TASK = 32


@dataclass(eq=False)
class Mixture(Clusterer):
    """A variant cuts rows into blocks of its own layout, scores a block, sums it, and maximises.

    Posteriors have a row for each component, so that arithmetic runs along the long side.
    """

    n_components: int = 2
    n_init: int = 3
    max_iter: int = 100
    tol: float = 1e-3
    seed: int = 0
    threads: int | None = None

    if TYPE_CHECKING:
        weights_: Floats = field(init=False)
        history_: Floats = field(init=False)
        n_iter_: int = field(init=False)
        converged_: bool = field(init=False)

    def predict(self, X: MatrixLike) -> Integers:
        return self._labels(self._blocks(self._checked(X)))

    def predict_proba(self, X: MatrixLike) -> Floats:
        blocks = self._blocks(self._checked(X))
        return np.vstack(self._each(lambda block: _normalised(self._log_joint(block))[0].T, blocks))

    def score_samples(self, X: MatrixLike) -> Floats:
        """Each row's log-likelihood. A low one marks an outlier."""
        matrix = self._checked(X)
        parts = self._each(lambda block: _normalised(self._log_joint(block))[1], self._blocks(matrix))
        return np.concatenate(parts) + self._log_base(matrix)

    def score(self, X: MatrixLike, y: object = None) -> float:
        return float(self.score_samples(X).mean())

    def bic(self, X: MatrixLike) -> float:
        """The Bayesian information criterion: of several models of these rows, the lowest is the best."""
        scores = self.score_samples(X)
        parameters = len(self.weights_) * (self._parameters_each() + 1) - 1
        return float(parameters * np.log(len(scores)) - 2 * scores.sum())

    def _fit(self, matrix: Matrix) -> None:
        self._check(matrix)
        fresh = self.clone()
        points = fresh._prepare(matrix)
        runs = (
            KMeans(self.n_components, n_init=1, seed=seed, threads=self.threads).fit(points)
            for seed in np.random.SeedSequence(self.seed).generate_state(self.n_init).tolist()
        )
        self._take_best(fresh, matrix, ((run.labels_, run.cluster_centers_) for run in runs))

    def _check(self, matrix: Matrix) -> None:
        require_clusters(self.n_components, matrix.shape[0])
        require_positive(n_init=self.n_init, max_iter=self.max_iter)
        require_not_negative(tol=self.tol, seed=self.seed)

    def _take_best(self, fresh: Self, matrix: Matrix, starts: Iterable[_Start]) -> None:
        blocks, base = fresh._blocks(matrix), float(np.mean(self._log_base(matrix)))
        best = max((fresh._run(blocks, start, base) for start in starts), key=lambda run: run.history_[-1])
        vars(self).update(vars(best))
        self.labels_ = self._labels(blocks)
        if not self.converged_:
            message = f"{type(self).__name__} was still improving after {self.n_iter_} iterations"
            warnings.warn(f"{message}; raise max_iter or tol", ConvergenceWarning, stacklevel=4)

    def _run(self, blocks: list[Matrix], start: _Start, base: float) -> Self:
        """Each iteration makes a new model, so that the last good one is still there if it fails to gain."""
        model, history, converged = self._started(blocks, start), list[float](), False
        best = model
        with stage("EM") as advance:
            while not converged and len(history) < self.max_iter:
                counts, sums, likelihood = model._expect(blocks)
                objective = base + (likelihood + model._log_prior()) / len(start[0])
                converged = bool(history) and objective - history[-1] <= self.tol
                if not history or objective >= history[-1]:
                    best = model
                    history.append(objective)
                if not converged:
                    model = model._maximised(counts, sums)
                advance(1)
        best.history_, best.n_iter_, best.converged_ = np.array(history), len(history), converged
        return best

    def _started(self, blocks: list[Matrix], start: _Start) -> Self:
        model, (clusters, centres) = copy(self), start
        model._place(centres)
        cuts = np.cumsum([self._samples_in(block) for block in blocks])[:-1]
        components = np.arange(self.n_components)[:, None]
        pairs = zip(blocks, np.split(clusters, cuts), strict=True)
        sums = reduce(iadd, (model._sums(block, (labels == components) * 1.0) for block, labels in pairs))
        return model._maximised(np.bincount(clusters, minlength=self.n_components) * 1.0, sums)

    def _expect(self, blocks: list[Matrix]) -> _Expected:
        """The E step: each component's share of the rows and of their sums, and the log-likelihood."""

        def expect(block: Matrix) -> _Expected:
            posteriors, likelihoods = _normalised(self._log_joint(block))
            return posteriors.sum(axis=1), self._sums(block, posteriors), float(likelihoods.sum())

        return reduce(_added, self._in_groups(lambda group: reduce(_added, map(expect, group)), blocks))

    def _maximised(self, counts: Floats, sums: Floats) -> Self:
        model, counts = copy(self), np.maximum(counts, 1e-30)
        model.weights_ = counts / counts.sum()
        model._maximise(counts, sums)
        return model

    def _labels(self, blocks: list[Matrix]) -> Integers:
        return np.concatenate(self._each(lambda block: self._log_joint(block).argmax(axis=0), blocks))

    def _each[R](self, task: Callable[[Matrix], R], blocks: list[Matrix]) -> list[R]:
        return [
            result for done in self._in_groups(lambda group: [*map(task, group)], blocks) for result in done
        ]

    def _in_groups[R](self, task: Callable[[list[Matrix]], R], blocks: list[Matrix]) -> Iterator[R]:
        threads = min(thread_count(self.threads), len(blocks)) if self._gains_from_threads(blocks) else 1
        spans = shares(len(blocks), threads * (1 + len(blocks) // (threads * _BLOCKS_A_TASK)))
        return stream(task, (blocks[start:stop] for start, stop in spans), threads)

    def _log_joint(self, block: Matrix) -> Floats:
        joint = self._log_likelihoods(block)
        joint += np.log(self.weights_)[:, None]
        return joint

    def _log_prior(self) -> float:
        return 0.0

    def _log_base(self, matrix: Matrix) -> Floats | float:
        """The part of a row's log-likelihood that is the same for every component."""
        raise NotImplementedError

    def _prepare(self, matrix: Matrix) -> Matrix:
        """The rows as K-means should see them."""
        raise NotImplementedError

    def _place(self, centres: Floats) -> None:
        """Take note of K-means' centres, before the first sums."""

    def _blocks(self, matrix: Matrix) -> list[Matrix]:
        raise NotImplementedError

    def _samples_in(self, block: Matrix) -> int:
        raise NotImplementedError

    def _gains_from_threads(self, blocks: list[Matrix]) -> bool:
        raise NotImplementedError

    def _log_likelihoods(self, block: Matrix) -> Floats:
        raise NotImplementedError

    def _sums(self, block: Matrix, posteriors: Floats) -> Floats:
        raise NotImplementedError

    def _maximise(self, counts: Floats, sums: Floats) -> None:
        raise NotImplementedError

    def _parameters_each(self) -> int:
        raise NotImplementedError


def _normalised(joint: Floats) -> tuple[Floats, Floats]:
    """The posteriors, in the place of `joint`, and the log of each column's sum."""
    top = joint.max(axis=0)
    joint -= top
    np.exp(np.maximum(joint, _NEGLIGIBLE, out=joint), out=joint)
    totals = joint.sum(axis=0)
    joint /= totals
    return joint, top + np.log(totals)


def _added(total: _Expected, part: _Expected) -> _Expected:
    return total[0] + part[0], np.add(total[1], part[1], out=total[1]), total[2] + part[2]
