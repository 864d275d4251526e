"""Reports on the nodes of a graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from textgraph.core.arrays import Integers
from textgraph.core.graph import Graph
from textgraph.core.labels import Labelling
from textgraph.jobs.nodes.explaining import Ground
from textgraph.jobs.nodes.matching import labels_by_node
from textgraph.jobs.nodes.model import NodeModel
from textgraph.reports import maps, plots
from textgraph.reports.classifiers import classifier_report
from textgraph.reports.excerpts import MOST_WORDS, masked
from textgraph.reports.page import Grid, Report, Section
from textgraph.selection.predictor import Evaluation, Prediction

_MOST_DRAWN, _MOST_NEIGHBOURS = 400, 40


def nodes_report(model: NodeModel, evaluation: Evaluation, labels: Mapping[Any, Labelling]) -> Report:
    """`evaluation` is what the model made of these `labels`."""
    nodes, trained = model.graph.nodes, model.known_labels()
    held = {node: own for node, own in labels_by_node(labels, nodes).items() if node not in trained}
    ids, outcomes = list(held), evaluation.outcomes
    report = classifier_report(evaluation, ids, "Evaluation of a node model")
    known = {node: own[0] for node, own in (trained | held).items() if own}
    colours = [known.get(node) for node in nodes]
    source, vectors = next(iter(model.signals.embeddings.items()), ("class score", model.scores.logits))
    rows = np.flatnonzero([label is not None for label in colours[: len(vectors)]])
    plot = maps.embedding(vectors[rows], [colours[row] for row in rows])
    drawn = [Section("Map", plot, f"The labelled nodes' {source} vectors, coloured by true label.")]
    if len(nodes) <= _MOST_DRAWN:
        wrong = {ids[row] for row in outcomes.rows[(outcomes.truth != outcomes.decided).any(axis=1)]}
        plot = maps.network(model.graph, colours, [row for row, node in enumerate(nodes) if node in wrong])
        drawn.append(Section("Graph", plot, "Coloured by true label. Mistakes are ringed."))
    report.sections.extend(drawn)
    return report


def node_report(
    model: NodeModel, answer: Prediction, grounds: Sequence[Ground], excerpts: bool = True
) -> Report:
    """On what `NodeModel.explain` gives."""
    sections = []
    for kind in "signal", "word", "attribute":
        if own := sorted(
            [own for own in grounds if own.kind == kind][:MOST_WORDS], key=lambda own: -own.weight
        ):
            names = masked([ground.name for ground in own], excerpts or kind != "word")
            plot = plots.bars(names, [ground.weight for ground in own], "log-odds of the label")
            sections.append(Section(f"{kind.title()}s", plot))
    rows = ([own.name, own.label, own.steps, own.weight] for own in grounds if own.kind == "neighbour")
    near, known = _around(model, model.graph.nodes.index(answer.id)), model.known_labels()
    part = Graph([model.graph.nodes[row] for row in near], model.signals.links[near][:, near])
    plot = maps.network(part, [", ".join(known.get(node, [])) for node in part.nodes], [0])
    sections += [
        Section("Labelled neighbours", Grid.of(["node", "label", "steps", "share"], rows)),
        Section(
            "Surroundings", plot, "The nearest nodes, with their labels in training. The node is ringed."
        ),
    ]
    figures: dict[str, object] = {"node": answer.id, "label": answer.label, "confidence": answer.confidence}
    return Report("Explanation of a node's label", figures, sections)


def _around(model: NodeModel, node: int) -> Integers:
    """The node, its neighbours and then theirs, as far as there is room."""
    near = [node]
    for _ in range(2):
        near = list(dict.fromkeys([*near, *model.signals.links[near].indices.tolist()]))[:_MOST_NEIGHBOURS]
    return np.array(near)
