"""Several classes or labels, as yes-or-no problems that are solved side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from threading import local

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers, Matrix, entries
from textgraph.core.memory import require_room
from textgraph.core.progress import stage
from textgraph.core.threads import stream, thread_count
from textgraph.supervised.kernel_svm.gram import Gram
from textgraph.supervised.kernel_svm.similarity import Custom, Similarity
from textgraph.supervised.kernel_svm.smo import Boundary, Solver

# Samples times stored values, in a problem. In a smaller one, threads would mostly wait for the GIL.
_LEAST_WORK_FOR_THREADS = 1_000_000


@dataclass(frozen=True)
class Boundaries:
    """`weights` has a column for each sample in `support`, and `counts` says how many each class has."""

    support: Integers
    counts: Integers
    weights: Floats
    biases: Floats
    steps: Integers
    converged: bool


@dataclass(frozen=True)
class Training:
    """`room` is the bytes that all the threads' caches may take."""

    matrix: Matrix
    similarity: Similarity
    solver: Solver
    room: float
    threads: int | None

    def by_pair(self, members: Flags, costs: Floats) -> Boundaries:
        """Support vectors come class by class, with a row of weights for each of the other classes."""
        samples, classes = members.shape
        # Scoring holds a number for each pair and each row of a block.
        require_room(
            2048 * classes**2, f"a boundary for each pair of {classes:,} classes", "use a linear SVM"
        )
        groups = [np.flatnonzero(own) for own in members.T & (costs[:, 0] > 0)]
        pairs = list(combinations(range(classes), 2))
        threads = self._threads(len(pairs), 2 / classes)
        weights = np.zeros((classes - 1, samples))

        def solve(pair: tuple[int, int]) -> Boundary:
            earlier, later = groups[pair[0]], groups[pair[1]]
            rows = np.concatenate([earlier, later])
            if not (len(earlier) and len(later)):
                return Boundary(np.empty(0), float(np.sign(len(later) - len(earlier))), 0, True)
            gram = Gram(self.matrix[rows], self.similarity, self.room / threads)
            boundary = self.solver.solve(gram, np.arange(len(rows)) >= len(earlier), costs[rows, 0])
            weights[pair[1] - 1, earlier] = boundary.weights[: len(earlier)]
            weights[pair[0], later] = boundary.weights[len(earlier) :]
            return replace(boundary, weights=np.empty(0))

        solved = self._run(solve, pairs, threads)
        supports = weights.any(axis=0)
        groups = [group[supports[group]] for group in groups]
        return _gathered(solved, weights, np.concatenate(groups), np.array([len(group) for group in groups]))

    def by_label(self, members: Flags, costs: Floats) -> Boundaries:
        labels, costs, thread = members.shape[1], np.broadcast_to(costs, members.shape), local()
        threads = self._threads(labels, 1)

        def solve(label: int) -> Boundary:
            # Every label has the same kernel matrix, so a thread keeps its cache from one to the next.
            if not hasattr(thread, "gram"):
                thread.gram = Gram(self.matrix, self.similarity, self.room / threads)
            return self.solver.solve(thread.gram, members[:, label], costs[:, label])

        solved = self._run(solve, range(labels), threads)
        weights = np.array([boundary.weights for boundary in solved])
        return _gathered(
            solved, weights, np.flatnonzero(weights.any(axis=0)), np.count_nonzero(weights, axis=1)
        )

    def _threads(self, problems: int, share: float) -> int:
        """A user's function is called from one thread, since it may not be safe on several."""
        work = share**2 * self.matrix.shape[0] * entries(self.matrix).size
        alone = work < _LEAST_WORK_FOR_THREADS or isinstance(self.similarity, Custom) or problems == 1
        return 1 if alone else thread_count(self.threads)

    def _run[T](self, solve: Callable[[T], Boundary], problems: Sequence[T], threads: int) -> list[Boundary]:
        solved = []
        try:
            with stage("Training the SVM", len(problems)) as advance:
                for boundary in stream(solve, problems, threads):
                    solved.append(boundary)
                    advance(1)
        finally:
            # After Ctrl-C or an error, other threads would otherwise finish their problems.
            self.solver.halted.set()
        return solved


def _gathered(solved: list[Boundary], weights: Floats, support: Integers, counts: Integers) -> Boundaries:
    biases, steps = np.array([own.bias for own in solved]), np.array([own.steps for own in solved])
    return Boundaries(
        support, counts, weights.take(support, axis=1), biases, steps, all(own.converged for own in solved)
    )
