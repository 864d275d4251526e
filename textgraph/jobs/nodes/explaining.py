"""What lies behind one node's answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import dijkstra

from textgraph.core.arrays import Floats, Matrix
from textgraph.graphs.propagation import REACH
from textgraph.jobs.nodes.signals import Signals
from textgraph.selection.decisions import strongest
from textgraph.selection.predictor import Predictor

_MOST_TERMS_TRIED = 500


@dataclass(frozen=True)
class Ground:
    """For a signal, word or attribute, `weight` is how much the log-odds of `label` would fall without it.

    For a neighbour, which is a labelled node some `steps` away, `label` is its own, and `weight` is its share
    of all the labels that reach the node.
    """

    kind: Literal["signal", "neighbour", "word", "attribute"]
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
        sizes = sum(np.abs(row.toarray()[0]) for row in own.values())
        terms = np.argsort(-np.asarray(sizes), kind="stable")[
            : min(np.count_nonzero(sizes), _MOST_TERMS_TRIED)
        ]
        change = np.zeros((len(terms), logits.shape[1]))
        for name, row in own.items():
            # The row once for each term, without that term.
            cuts = sparse.csr_array(
                (row.toarray()[0, terms], terms, np.arange(len(terms) + 1)), (len(terms), row.shape[1])
            )
            lacking = sparse.csr_array(row[np.zeros(len(terms), int)] - cuts)
            change += predictor.part(name, signals.described(name, lacking)) - parts[name]
        weights, names = fall(change), content.names()
        found += [
            Ground(
                "word" if source == "text" else "attribute",
                names[terms[place]],
                label,
                float(weights[place]),
                None,
            )
            for place in strongest(weights, top)
        ]
    return found


def _neighbours(signals: Signals, classes: list[str], node: int, top: int) -> Iterator[Ground]:
    votes = signals.influence(node, REACH)[signals.known] * (signals.known != node)
    steps = dijkstra(signals.links(), indices=node, unweighted=True, limit=REACH.steps)
    for row in strongest(votes, top):
        other, labels = signals.known[row], ", ".join(compress(classes, signals.members[row]))
        yield Ground(
            "neighbour",
            signals.graph.nodes[other],
            labels,
            float(votes[row] / votes.sum()),
            int(steps[other]),
        )
