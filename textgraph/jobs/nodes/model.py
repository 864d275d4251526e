"""A node model: training it, and what it can then be asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, get_args

import numpy as np

from textgraph.core.arrays import Flags
from textgraph.core.errors import InputError, require, require_choice, require_positive
from textgraph.core.files import PathLike
from textgraph.core.graph import Graph, GraphLike
from textgraph.core.labels import Labelling
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.embeddings.deepwalk import DeepWalk
from textgraph.jobs.nodes.attributes import Record
from textgraph.jobs.nodes.explaining import Ground, grounds
from textgraph.jobs.nodes.matching import content_by_node, labels_by_node
from textgraph.jobs.nodes.signals import Signals, evidence_in
from textgraph.jobs.nodes.task import Task
from textgraph.selection.candidates import QUICK_ALGORITHMS, Algorithm, NodeFeatures
from textgraph.selection.comparison import Comparison, Contest
from textgraph.selection.predictor import Evaluation, Prediction, Predictor, Scores
from textgraph.selection.search import Search, fit_one
lazy from textgraph.readers.graph_export import write_graph


@dataclass(frozen=True, eq=False)
class NodeModel(Stored):
    """A graph's signals, a predictor of labels from them, and its `scores` for every node.

    `idle_nodes[i]` was given `idle_labels[i]`, but had neither an edge nor content to learn from.

    >>> graph = Graph.from_edges("aabdde", "bcceff")
    >>> model = NodeModel.train(graph, {"a": "left", "e": "right"})
    >>> {prediction.id: prediction.label for prediction in model.predict()}
    {'b': 'left', 'c': 'left', 'd': 'right', 'f': 'right'}
    """

    signals: Signals
    predictor: Predictor
    scores: Scores
    idle_nodes: list[str]
    idle_labels: list[str]

    @classmethod
    def train(
        cls,
        graph: GraphLike,
        labels: Mapping[Any, Labelling],
        *,
        texts: Mapping[Any, str] | None = None,
        attributes: Mapping[Any, Record] | None = None,
        features: NodeFeatures = "auto",
        algorithm: Algorithm = "auto",
        embedding: DeepWalk | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> NodeModel:
        """`labels` maps nodes to a label or a list of them. `embedding` holds DeepWalk's settings."""
        require_choice("features", features, get_args(NodeFeatures))
        require_choice("algorithm", algorithm, get_args(Algorithm))
        task = Task.of(graph, labels, texts, attributes, features, embedding, seed, threads)
        names = task.worth_trying(features)
        # Propagated votes are not odds until cross-validation has calibrated them.
        if features not in ("auto", "propagation") and algorithm != "auto":
            view = task.view(names[0])
            predictor = fit_one(
                view, task.candidate(view, algorithm, tuned=False), task.labels, seed, threads
            )
        else:
            search = Search(task.labels, seed, threads)
            predictor = search.conclude(task.try_out(search, names, algorithm))
        signals = task.signals.only(predictor.features)
        idle_nodes = [node for node, own in task.idle.items() for _ in own]
        idle_labels = [label for own in task.idle.values() for label in own]
        return cls(signals, predictor, _scores(signals, predictor), idle_nodes, idle_labels)

    @property
    def graph(self) -> Graph:
        return self.signals.graph

    @property
    def labelled(self) -> Flags:
        """Which nodes had a label in training."""
        known = self.known_labels()
        return np.array([node in known for node in self.graph.nodes])

    def extended(
        self,
        edges: GraphLike | None = None,
        texts: Mapping[Any, str] | None = None,
        attributes: Mapping[Any, Record] | None = None,
    ) -> NodeModel:
        """The same model on a graph with more edges and nodes, or new content. Nothing is trained again."""
        graph = self.graph
        texts = None if texts is None or not len(texts) else texts
        attributes = None if attributes is None or not len(attributes) else attributes
        if edges is not None and (added := Graph.of(edges)).nodes:
            graph = graph.joined(added)
            new = len(graph.nodes) - len(self.graph.nodes)
            require(
                new < len(added.nodes) or texts is not None or attributes is not None,
                f'no new edge touches the graph: one has "{added.nodes[0]}", '
                f'but the graph has "{graph.nodes[0]}"',
            )
            notice(
                f"{counted(new, 'new node')}; {counted(graph.edge_count - self.graph.edge_count, 'new edge')}"
            )
        given = content_by_node(texts, attributes, graph.nodes)
        if unused := [source for source in given if source not in self.signals.contents]:
            notice(f"the model does not use the nodes' {' or '.join(unused)}")
        graph = graph.including(node for own in given.values() for node in own)
        lacking = [source for source in self.signals.contents if source not in given]
        if lacking and len(graph.nodes) > len(self.graph.nodes):
            notice(f"the model would do better on new nodes with their --{' and --'.join(lacking)}")
        signals = self.signals.grown(graph, given)
        return replace(self, signals=signals, scores=_scores(signals, self.predictor))

    def predict(self, top: int | None = None, min_confidence: float = 0.0) -> list[Prediction]:
        """One for each node that had no label."""
        asked = ~self.labelled
        ids = list(compress(self.graph.nodes, asked))
        return self.predictor.predict(ids, self.scores[asked], top, min_confidence)

    def export(self, path: PathLike, min_confidence: float = 0.0) -> None:
        """Write GraphML or GEXF with each node's `class`, `confidence`, and whether it was `known`."""
        known = self.known_labels()
        predictions = self.predictor.predict(self.graph.nodes, self.scores, None, min_confidence)
        labels = [known.get(own.id) or own.labels or list(filter(None, [own.label])) for own in predictions]
        columns: dict[str, list[Any]] = {
            "class": [own[0] if own else None for own in labels],
            "confidence": [1.0 if own.id in known else own.confidence for own in predictions],
            "known": [node in known for node in self.graph.nodes],
        }
        if self.predictor.multi_label:
            columns["classes"] = ["; ".join(own) for own in labels]
        write_graph(path, self.graph, columns)

    def known_labels(self) -> dict[str, list[str]]:
        """The labels that training was given."""
        known = {
            self.graph.nodes[node]: list(compress(self.predictor.classes, own))
            for node, own in zip(self.signals.known, self.signals.members, strict=True)
        }
        for node, label in dict.fromkeys(zip(self.idle_nodes, self.idle_labels, strict=True)):
            known.setdefault(node, []).append(label)
        return known

    def evaluate(self, labels: Mapping[Any, Labelling]) -> Evaluation:
        """Nodes that were trained on are left out. One that is not in the graph counts as a mistake."""
        names = labels_by_node(labels, self.graph.nodes)
        trained = self.known_labels()
        unseen = [node for node in names if node not in trained]
        require(unseen, "every one of these nodes was trained on; evaluate on other nodes' labels")
        if len(unseen) < len(names):
            notice(f"left out {counted(len(names) - len(unseen), 'node')} that the model was trained on")
        numbers = {node: number for number, node in enumerate(self.graph.nodes)}
        rows = np.array([numbers.get(node, -1) for node in unseen])
        scores = Scores(self.scores.logits[rows], self.scores.evidence[rows] & (rows >= 0))
        return self.predictor.evaluate(scores, [names[node] for node in unseen])

    def explain(self, node: object, top: int = 10) -> tuple[Prediction, list[Ground]]:
        """The node's answer, and the signals, labelled nodes and words behind it."""
        require_positive(top=top)
        try:
            number = self.graph.nodes.index(str(node))
        except ValueError:
            raise InputError(f'there is no node "{node}"; the graph has "{self.graph.nodes[0]}"') from None
        (prediction,) = self.predictor.predict([str(node)], self.scores[np.array([number])])
        if prediction.label is None:
            return prediction, []
        return prediction, grounds(self.signals, self.predictor, number, prediction.label, top)


def compare_nodes(
    graph: GraphLike,
    labels: Mapping[Any, Labelling],
    *,
    texts: Mapping[Any, str] | None = None,
    attributes: Mapping[Any, Record] | None = None,
    algorithms: Sequence[str] = QUICK_ALGORITHMS,
    embedding: DeepWalk | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> list[Comparison]:
    """Every signal with each algorithm, and `auto`, on the same folds. The best comes first."""
    task = Task.of(graph, labels, texts, attributes, "auto", embedding, seed, threads)
    contest = Contest(Search(task.labels, seed, threads), algorithms)
    names = task.worth_trying("auto")
    for name in ["deepwalk", *names] if task.worth_walking else names:
        contest.enter(name, task.view, task.candidate)
    contest.enter_auto(lambda: task.try_out(contest.search, names, "auto"))
    return contest.results()


def _scores(signals: Signals, predictor: Predictor) -> Scores:
    if len(apart := np.flatnonzero(signals.cut_off())):
        notice(
            f"no path leads from a labelled node to {counted(len(apart), 'linked node')}, such as "
            f'"{signals.graph.nodes[apart[0]]}", so the links say little there'
        )
    logits = predictor.logits(signals.matrix)
    return Scores(logits.astype(np.float32), evidence_in(signals.graph, signals.contents))
