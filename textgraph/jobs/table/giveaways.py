"""Columns that tell the target so exactly that they are probably a form of it."""

import numpy as np

from textgraph.core.arrays import Array, Floats
from textgraph.core.progress import notice
from textgraph.evaluation.regression import correlation, rank_correlation
from textgraph.jobs.table.columns import Columns
from textgraph.readers.headers import FEW_ROWS

_NEARLY_EXACT = 0.999
# Of the changes of class that chance would give between neighbouring rows, and how many that must be.
_SHARE_OF_CHANCE = 0.01
_FEWEST_BY_CHANCE = 8


def warn_of_giveaways(columns: Columns, matrix: Floats, target: str, truth: Array) -> None:
    """`truth` holds amounts as floats, or the numbers of classes."""
    # Rows that are sorted by class would otherwise stay together among equal values.
    order = np.random.default_rng(0).permutation(len(truth))
    truth = truth[order]
    for place, column in enumerate(columns.used):
        values, is_ordered = matrix[order, place], column.kind != "category"
        known = ~np.isnan(values)
        mostly_known = known.sum() >= max(FEW_ROWS, len(values) / 2)
        if truth.dtype.kind == "f":
            found = is_ordered and mostly_known and _tells_amount(values[known], truth[known])
        else:
            found = _tells_class(np.where(known, values, np.inf), truth, is_ordered) or (
                mostly_known and not known.all() and _tells_class(values[known], truth[known], is_ordered)
            )
        if found:
            notice(
                f'warning: "{column.name}" alone gives "{target}" away; if it will not be known when you '
                f'predict, give --ignore "{column.name}"'
            )


def _tells_amount(values: Floats, truth: Floats) -> bool:
    return any(abs(measure(truth, values)) >= _NEARLY_EXACT for measure in (correlation, rank_correlation))


def _tells_class(values: Floats, classes: Array, is_ordered: bool) -> bool:
    """Whether, sorted by the values, the class hardly changes among equal ones, or at all."""
    order, shares = np.argsort(values, kind="stable"), np.bincount(classes) / len(classes)
    changes, equal = np.diff(classes[order]) != 0, values[order][1:] == values[order][:-1]
    tests = [(changes[equal].sum(), equal.sum())] if 2 * equal.sum() >= len(values) else []
    if is_ordered:
        tests.append((changes.sum() - np.count_nonzero(shares) + 1, len(changes)))
    chance = 1 - shares @ shares
    return any(
        pairs * chance >= _FEWEST_BY_CHANCE and found <= _SHARE_OF_CHANCE * pairs * chance
        for found, pairs in tests
    )
