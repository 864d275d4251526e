"""The algorithms that suit a table, side by side on the same folds."""

import time
from dataclasses import dataclass
from typing import Any

from textgraph.core.progress import notice, track
from textgraph.jobs.table.algorithms import SUITED, features_for
from textgraph.jobs.table.examples import Examples
from textgraph.jobs.table.overrides import Overrides, Task
from textgraph.jobs.table.training import Classification, Regression, start
from textgraph.readers.data_tables import Table
from textgraph.selection.comparison import Comparison, Contest


@dataclass(frozen=True)
class ValueComparison:
    """`seconds` covers all the folds."""

    algorithm: str
    r2: float
    mse: float
    mae: float
    seconds: float


def compare_table(
    table: Any,
    target: str,
    *,
    task: Task = "auto",
    overrides: Overrides | None = None,
    everything: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> list[Comparison] | list[ValueComparison]:
    """The best first. The kernel SVM is tried on a large table only under `everything`."""
    job = start(Examples.of(Table.of(table), str(target), task, "auto", overrides), seed, threads)
    return _classifiers(job, everything) if isinstance(job, Classification) else _regressors(job)


def _classifiers(job: Classification, everything: bool) -> list[Comparison]:
    algorithms = list(SUITED["classification"])
    if not (everything or job.menu.suits_kernel(len(job.labels.names))):
        algorithms.remove("kernel-svm")
        notice("kernel-svm is left out, since it would be slow on this table; --all adds it")
    blend = Contest(job.search, [])
    blend.enter_auto(lambda: job.choose("auto"))
    results = blend.results()
    for algorithm in track(algorithms, "Comparing"):
        contest = Contest(job.search, [algorithm])
        contest.enter(features_for(algorithm), job.views.__getitem__, lambda _, own: job.menu.classifier(own))
        results += contest.results()
    return sorted(results, key=lambda result: -result.accuracy)


def _regressors(job: Regression) -> list[ValueComparison]:
    results = []
    for algorithm in track(("auto", *SUITED["regression"]), "Comparing"):
        begun = time.perf_counter()
        found = job.choose(algorithm).validation
        results.append(
            ValueComparison(algorithm, found.r2, found.mse, found.mae, time.perf_counter() - begun)
        )
    results.append(ValueComparison("mean", 0.0, found.baseline_mse, found.baseline_mae, 0.0))
    return sorted(results, key=lambda result: result.mse)
