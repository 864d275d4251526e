"""Methods side by side, cross-validated on the same folds."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textgraph.core.errors import require, require_choice
from textgraph.selection.candidates import ALGORITHMS, Candidate
from textgraph.selection.search import Choice, Search, View


@dataclass(frozen=True)
class Comparison:
    """`low` to `high` is the 95% interval of `micro_f1`. `seconds` covers the features and all the folds."""

    features: str
    algorithm: str
    accuracy: float
    micro_f1: float
    low: float
    high: float
    macro_f1: float
    seconds: float


class Contest:
    def __init__(self, search: Search, algorithms: Sequence[str]) -> None:
        for algorithm in algorithms:
            require_choice("algorithm", algorithm, ALGORITHMS)
        require(
            search.splits, "there is nothing to compare on: cross-validation needs a class with two samples"
        )
        self.search, self._algorithms = search, algorithms
        self._results: list[Comparison] = []

    def enter_auto(self, choose: Callable[[], Choice]) -> None:
        start = time.perf_counter()
        self._record("auto", "auto", choose(), time.perf_counter() - start)

    def enter[V: View](
        self, name: str, make: Callable[[str], V], candidate: Callable[[V, str], Candidate]
    ) -> None:
        """Try each algorithm on the view of this name."""
        start = time.perf_counter()
        view = make(name)
        making = time.perf_counter() - start
        candidates = [candidate(view, algorithm) for algorithm in self._algorithms]
        for own in {own.algorithm: own for own in candidates}.values():
            start = time.perf_counter()
            trials = self.search.run((view, [own]))
            seconds = making + time.perf_counter() - start
            self._record(view.name, own.algorithm, self.search.choose(trials), seconds)

    def results(self) -> list[Comparison]:
        """The best first."""
        return sorted(self._results, key=lambda result: -result.micro_f1)

    def _record(self, features: str, algorithm: str, choice: Choice, seconds: float) -> None:
        found = self.search.validate(choice)[1]
        assert found is not None
        figures = found.accuracy, found.micro_f1, found.low, found.high, found.macro_f1
        self._results.append(Comparison(features, algorithm, *figures, seconds))
