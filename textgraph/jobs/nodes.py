"""Classifying the nodes of a graph from a few labelled ones."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from textgraph.core.arrays import Flags, Floats, has_evidence
from textgraph.core.errors import require
from textgraph.core.graph import Graph, linked
from textgraph.core.labels import Labelling, Labels, names_in
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.embeddings.deepwalk import DeepWalk
from textgraph.embeddings.embedding import centred
from textgraph.selection.candidates import Algorithm, candidates
from textgraph.selection.predictor import Evaluation, Prediction, Predictor
from textgraph.selection.search import fit_best, require_classes


@dataclass(frozen=True, eq=False)
class NodeModel(Stored):
    """Every node's vector, which of them had a label to learn from, and a classifier of the vectors.

    >>> graph = Graph.from_edges("aabdde", "bcceff")
    >>> model = NodeModel.train(graph, {"a": "left", "e": "right"})
    >>> {prediction.id: prediction.label for prediction in model.predict()}
    {'b': 'left', 'c': 'left', 'd': 'right', 'f': 'right'}
    """

    nodes: list[str]
    vectors: Floats
    labelled: Flags
    predictor: Predictor

    @classmethod
    def train(
        cls,
        graph: Graph,
        labels: Mapping[Any, Labelling],
        *,
        algorithm: Algorithm = "auto",
        embedding: DeepWalk | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> NodeModel:
        """`labels` maps nodes to a label or a list of them. `embedding` holds DeepWalk's settings."""
        options = candidates("deepwalk", True, algorithm, seed, threads)
        names = _matched(labels, graph.nodes)
        labelled = np.array([node in names for node in graph.nodes])
        rows = np.flatnonzero(labelled & linked(graph.adjacency))
        if len(rows) < len(names):
            notice(f"left out {counted(len(names) - len(rows), 'labelled node')} with no edge")
        known = Labels.of(names[graph.nodes[row]] for row in rows)
        require_classes(known)
        vectors = (
            (embedding or DeepWalk())
            .clone()
            .set_params(seed=seed, threads=threads)
            .fit_transform(graph.adjacency)
        )
        vectors = centred(vectors, vectors[has_evidence(vectors)].mean(axis=0))
        predictor = fit_best(options, {"deepwalk": vectors[rows]}, known, algorithm == "auto", seed)
        return cls(graph.nodes, vectors, labelled, predictor)

    def predict(self, top: int | None = None) -> list[Prediction]:
        """One for each node that had no label."""
        return self.predictor.predict(
            list(compress(self.nodes, ~self.labelled)), self.vectors[~self.labelled], top
        )

    def evaluate(self, labels: Mapping[Any, Labelling]) -> Evaluation:
        """Nodes that were trained on are left out. One that is not in the graph counts as a mistake."""
        names = _matched(labels, self.nodes)
        trained = set(compress(self.nodes, self.labelled))
        unseen = [node for node in names if node not in trained]
        require(unseen, "every one of these nodes was trained on; evaluate on other nodes' labels")
        if len(unseen) < len(names):
            notice(f"left out {counted(len(names) - len(unseen), 'node')} that the model was trained on")
        numbers = {node: number for number, node in enumerate(self.nodes)}
        rows = np.array([numbers.get(node, -1) for node in unseen])
        return self.predictor.evaluate(
            self.vectors[rows] * (rows >= 0)[:, None], [names[node] for node in unseen]
        )


def _matched(labels: Mapping[Any, Labelling], nodes: Collection[str]) -> dict[str, list[str]]:
    """The labels by node name, after checking that they are for this graph."""
    names = {str(node): own for node, labelling in labels.items() if (own := names_in(labelling))}
    require(names, "no node has a label")
    present = set(nodes)
    if strangers := [node for node in names if node not in present]:
        found = f"{len(names) - len(strangers):,} of {counted(len(names), 'labelled node')} are in the graph"
        require(
            len(strangers) <= len(names) / 2,
            f'only {found}: the labels have "{strangers[0]}", the graph has "{next(iter(nodes), "")}"',
        )
        notice(found)
    return names
