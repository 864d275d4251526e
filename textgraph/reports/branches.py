"""The top of a table's decision tree, as lines of an outline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from textgraph.core.progress import counted
from textgraph.jobs.table.explaining import _spelt_out
from textgraph.jobs.table.model import TableModel, _only_estimator
from textgraph.selection.predictor import Predictor
from textgraph.supervised.trees.rules import Condition, paths
from textgraph.supervised.trees.trees import Trees

_MOST_NODES = 63


def branches(model: TableModel) -> list[tuple[int, str]]:
    """(depth, text) for as many whole levels as can be read. A leaf has its answer."""
    tree, columns = _only_estimator(model.predictor), model.columns
    names, by_name = (columns.names, columns.categories), {column.name: column for column in columns.used}
    rules = tree.rules(*names, model.predictor.classes if isinstance(model.predictor, Predictor) else None)
    answers = {rule.leaf: str(replace(rule, conditions=())).removeprefix("always ") for rule in rules}
    conditions: dict[int, tuple[Condition, ...]] = {}
    for level in tree.trees_.levels():
        if level.stop <= _MOST_NODES or level.start <= 1:
            conditions |= paths(_down_to(tree.trees_, level), tree.gappy_features_.tolist(), *names)

    def lines(node: int, depth: int, text: str) -> Iterator[tuple[int, str]]:
        first = int(tree.trees_.routes.nodes[node]["child"])
        children = range(first, first + int(tree.trees_.fans[node]))
        rows = counted(round(tree.node_weights_[node]), "sample")
        below = f"({rows})" if first in conditions else f"… ({rows}, split further)"
        yield depth, f"{text} {below if children else f'→ {answers[node]}'}"
        for child in filter(conditions.__contains__, children):
            # Conditions on one column are merged, so a child has one that its parent lacks, or repeats one.
            new = [own for own in conditions[child] if own not in conditions[node]] or conditions[child]
            yield from lines(child, depth + 1, str(_spelt_out(new[-1], by_name)))

    return list(lines(0, 0, "all rows"))[: 2 * _MOST_NODES]


def _down_to(tree: Trees, level: slice) -> Trees:
    """The nodes of this level become leaves. They are stored level by level, so all keep their numbers."""
    fans, lengths = tree.fans[: level.stop].copy(), tree.lengths[: level.stop].copy()
    fans[level] = lengths[level] = 0
    splits, entries = np.count_nonzero(fans), int(lengths.sum())
    return replace(
        tree,
        sizes=np.array([level.stop], np.uint32),
        fans=fans,
        lengths=lengths,
        **{name: getattr(tree, name)[:splits] for name in ("features", "thresholds", "fallbacks")},
        **{name: getattr(tree, name)[:entries] for name in ("targets", "values")},
    )
