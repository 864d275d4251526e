"""A table's unusual rows: those with a low likelihood under Naive Bayes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.progress import track
from textgraph.jobs.table.exploring.points import Points
from textgraph.jobs.table.overrides import Overrides
from textgraph.supervised.mixed_bayes import MixedNaiveBayes

_MOST_CELLS = 3
# That of a number two deviations from its mean.
_NOTABLE = 1.5


@dataclass(frozen=True)
class Outlier:
    """`score` is how far the row's log-likelihood lies below the usual, or None if it has no values."""

    id: str
    score: float | None
    cells: list[str]


def find_outliers(data: Any, *, overrides: Overrides | None = None) -> list[Outlier]:
    """Every row, the most unusual first, with the cells that make it so.

    >>> first = find_outliers({"age": [31, 35, 420, 33, 38, 30], "town": list("ababab")})[0]
    >>> first.id, first.cells
    ('3', ['age = 420'])
    """
    points = Points.of(data, None, overrides)
    names, categorical = points.columns.names, set(points.columns.categorical)
    places = track(range(len(names)), "Scoring columns")
    surprises = np.column_stack(
        [_surprises(points.coded[:, place], place in categorical) for place in places]
    )
    # A sum of fewer cells varies less, which would keep rows with gaps away from both ends of the list.
    scores = surprises.sum(axis=1) * np.sqrt(len(names) / np.count_nonzero(~np.isnan(points.coded), axis=1))
    worst = np.argsort(-surprises, axis=1, kind="stable")[:, :_MOST_CELLS]
    named = np.take_along_axis(surprises, worst, axis=1) > _NOTABLE
    named[:, 0] |= scores > _NOTABLE
    columns = [points.table[name] for name in names]
    cells = {
        row: [f"{names[place]} = {columns[place][row]}" for place in own[chosen].tolist()]
        for row, own, chosen in zip(points.rows.tolist(), worst, named, strict=True)
    }
    rows = enumerate(zip(points.ids, points.spread(scores), strict=True))
    outliers = [Outlier(name, score, cells.get(row, [])) for row, (name, score) in rows]
    return sorted(outliers, key=lambda outlier: np.inf if outlier.score is None else -outlier.score)


def _surprises(column: Floats, is_categorical: bool) -> Floats:
    """Measured from the column's mean log-likelihood, so that its unit does not matter and a gap is 0."""
    known = ~np.isnan(column)
    surprises, values = np.zeros(len(column)), column[known, None]
    if len(values):
        bayes = MixedNaiveBayes(categorical=(0,) if is_categorical else ()).fit_unlabelled(values)
        likelihoods = bayes.score_samples(values)
        surprises[known] = likelihoods.mean() - likelihoods
    return surprises
