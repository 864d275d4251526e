"""Each estimator beside scikit-learn's or scipy's, on a small and a large input. A module is a family."""

import importlib
import pkgutil
import statistics
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.measuring import race, seconds, speed

# A quick call is repeated until it has taken about this long.
LEAST_SECONDS = 0.05


@dataclass(frozen=True)
class Side:
    """`use` takes what `fit` returned, and `quality` what `use` did. Without `fit`, `use` gets None."""

    fit: Callable | None
    use: Callable | None
    quality: Callable


@dataclass(frozen=True)
class Case:
    name: str
    ours: Side
    theirs: Side


def predicting(name, ours, theirs, train, test, quality, method="predict"):
    """Two estimators on (X, y) pairs. `quality(y, output)` gives a short text."""

    def side(estimator):
        return Side(
            partial(estimator.fit, *train),
            lambda fitted: getattr(fitted, method)(test[0]),
            partial(quality, test[1]),
        )

    return Case(name, side(ours), side(theirs))


def rows(scratch, *families):
    ratios = []
    for family in families or [module.name for module in pkgutil.iter_modules(__path__)]:
        for case in importlib.import_module(f"{__name__}.{family}").cases():
            with warnings.catch_warnings(action="ignore"):
                sides = case.ours, case.theirs
                fitted = [side.fit and side.fit() for side in sides]
                uses = [side.use and partial(side.use, own) for side, own in zip(sides, fitted, strict=True)]
                outputs = [use() if use else own for use, own in zip(uses, fitted, strict=True)]
                times = [timed(*tasks) for tasks in ([side.fit for side in sides], uses) if all(tasks)]
            ratios += [theirs / ours for ours, theirs in times]
            cells = (
                " + ".join(duration(pair[place]) for pair in times) + f"; {side.quality(outputs[place])}"
                for place, side in enumerate(sides)
            )
            yield case.name, *cells, "; ".join(speed(*pair) for pair in times)
    yield f"Geometric mean of {len(ratios)} ratios", "", "", speed(1, statistics.geometric_mean(ratios))


def timed(*tasks):
    once = [seconds(task) for task in tasks]
    if max(once) > 2:
        return once
    repeats = 1 + int(LEAST_SECONDS / max(once))
    loops = [lambda task=task: [task() for _ in range(repeats)] for task in tasks]
    return [time / repeats for time in race(*loops, rounds=3, warm_up=False)]


def duration(time):
    return f"{time:.2f} s" if time >= 0.1 else f"{1000 * time:.3g} ms"
