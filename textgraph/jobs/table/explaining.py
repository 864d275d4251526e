"""What a table's model has learned, in the table's own names and units."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.model_file import Stored
from textgraph.jobs.table.algorithms import STANDARDISED
from textgraph.jobs.table.columns import Columns, Standardiser
from textgraph.jobs.table.examples import Examples
from textgraph.jobs.table.kinds import Column
lazy from textgraph.supervised.linear_regression import LinearRegression
lazy from textgraph.supervised.trees.decision_tree import DecisionTree
lazy from textgraph.supervised.trees.rules import Condition, Interval, OneOf

# The leverages need a square matrix of this side.
_WIDEST_TO_DIAGNOSE = 2_000
_MOST_OUTLIERS = 50
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Insight(Stored):
    """By its `kind`, `value` is:

    - importance: the column's share of the rise in held-out loss when each is shuffled in turn;
    - rule: the number of training rows that it covers;
    - coefficient: the change in the target for one unit, day or step of the column, or for the category;
    - residuals: the figure that `name` says;
    - outlier: the studentised residual of the training row with this id.
    """

    kind: str
    value: float
    name: str


def importances(columns: Columns, rises: Floats) -> list[Insight]:
    shares = np.maximum(rises, 0) / (np.maximum(rises, 0).sum() or 1)
    names = columns.names
    return [Insight("importance", float(shares[k]), names[k]) for k in np.argsort(-rises, kind="stable")]


def rules(tree: DecisionTree, columns: Columns, classes: list[str] | None) -> list[Insight]:
    """Those that cover most rows first."""
    by_name, found = {column.name: column for column in columns.used}, []
    for rule in tree.rules(columns.names, columns.categories, classes):
        conditions = tuple(_spelt_out(condition, by_name) for condition in rule.conditions)
        found.append(Insight("rule", round(rule.weight), str(replace(rule, conditions=conditions))))
    return sorted(found, key=lambda insight: -insight.value)


def coefficients(line: LinearRegression, columns: Columns, standardiser: Standardiser) -> list[Insight]:
    """The intercept, and then those that move a typical prediction most."""
    sources, scaler = standardiser.sources, standardiser.scaler
    slopes = line.coef_ / scaler.scale_[sources]
    centres = np.where(np.isin(sources, columns.categorical), 0, np.nan_to_num(scaler.mean_[sources]))
    order = np.argsort(-np.abs(line.coef_), kind="stable")
    return [
        Insight("coefficient", float(line.intercept_ - slopes @ centres), "(intercept)"),
        *(Insight("coefficient", float(slopes[k]), standardiser.names[k]) for k in order),
    ]


def diagnosis(line: LinearRegression, examples: Examples, values: Floats) -> list[Insight]:
    matrix = examples.matrices[STANDARDISED]
    if min(matrix.shape) > _WIDEST_TO_DIAGNOSE:
        return []
    found = line.diagnose(matrix, values)
    insights = [
        Insight("residuals", found.standard_error, "standard error"),
        Insight("residuals", found.nonlinearity_p, "p-value of a straight line (below 0.05, it is curved)"),
        *(
            Insight("outlier", float(found.studentised[row]), examples.ids[row])
            for row in found.outliers[:_MOST_OUTLIERS]
        ),
    ]
    return [insight for insight in insights if math.isfinite(insight.value)]


def _spelt_out(condition: Condition, columns: dict[str, Column]) -> Condition:
    """A threshold between ranks as the steps that it admits, and one between days as a date."""
    if not isinstance(condition, Interval):
        return condition
    column, low, high = columns[condition.features[0]], condition.low, condition.high
    if column.kind == "ordinal":
        steps = tuple(step for rank, step in enumerate(column.categories) if low < rank <= high)
        return OneOf(column.name, steps, condition.missing)
    if column.kind == "date" and low < high:
        bounds = [
            f"{word} {(_EPOCH + timedelta(days)).isoformat(' ', 'minutes')}"
            for word, days in (("after", low), ("up to", high))
            if math.isfinite(days)
        ]
        return OneOf(column.name, (" and ".join(bounds),), condition.missing) if bounds else condition
    return condition
