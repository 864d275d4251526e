"""What lies behind one node's answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np
lazy from scipy.sparse.csgraph import dijkstra

from textgraph.core.arrays import Floats, Matrix
from textgraph.graphs.propagation import REACH
from textgraph.jobs.nodes.signals import Signals
from textgraph.selection.decisions import strongest
from textgraph.selection.predictor import Predictor

type Kind = Literal["signal", "neighbour", "word", "attribute"]

_MOST_TERMS_TRIED = 500


@dataclass(frozen=True)
class Ground:
    """For a signal, word or attribute, `weight` is how much the log-odds of `label` would fall without it.

    For a neighbour, which is a labelled node some `steps` away, `label` is its own, and `weight` is its share
    of all the labels that reach the node.
    """

    kind: Kind
    name: str
    label: str
    weight: float
    steps: int | None


def grounds(signals: Signals, predictor: Predictor, node: int, label: str, top: int) -> list[Ground]:
    rows: dict[str, Matrix] = {name: signals.matrix(name)[[node]] for name in predictor.features}
    parts = {name: predictor.part(name, row) for name, row in rows.items()}
    logits = predictor.logits(rows.__getitem__)

    def fall(change: Floats) -> Floats:
        return predictor.log_odds(logits, label) - predictor.log_odds(logits + change, label)

    found = [Ground("signal", name, label, float(fall(-part)[0]), None) for name, part in parts.items()]
    found.sort(key=lambda ground: -ground.weight)
    found += _neighbours(signals, predictor.classes, node, top)
    for source, content in signals.contents.items():
        own = {name: signals.content_of(name, node) for name in parts if name.partition("-")[0] == source}
        sizes = np.sum([np.abs(row.toarray()[0]) for row in own.values()], axis=0)
        if not (tried := min(np.count_nonzero(sizes), _MOST_TERMS_TRIED)):
            continue
        terms = np.argsort(-sizes, kind="stable")[:tried]
        changes = [
            predictor.part(name, signals.without(name, own[name], terms)) - parts[name] for name in own
        ]
        weights, names = fall(np.sum(changes, axis=0)), content.names()
        kind: Kind = "word" if source == "text" else "attribute"
        found += [
            Ground(kind, names[terms[k]], label, float(weights[k]), None) for k in strongest(weights, top)
        ]
    return found


def _neighbours(signals: Signals, classes: list[str], node: int, top: int) -> Iterator[Ground]:
    votes = signals.influence(node, REACH)[signals.known] * (signals.known != node)
    steps = dijkstra(signals.links, indices=node, unweighted=True, limit=REACH.steps)
    for row in strongest(votes, top):
        other, labels = signals.known[row], ", ".join(compress(classes, signals.members[row]))
        yield Ground(
            "neighbour",
            signals.graph.nodes[other],
            labels,
            float(votes[row] / votes.sum()),
            int(steps[other]),
        )
