"""A graph with its labels and content, and what `auto` tries on it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from textgraph.core.arrays import Floats, has_evidence
from textgraph.core.errors import InputError, require
from textgraph.core.graph import Graph, GraphLike, linked
from textgraph.core.labels import Labelling, Labels, names_in
from textgraph.core.progress import counted, notice
from textgraph.embeddings.deepwalk import USUAL_WALKS, DeepWalk
from textgraph.embeddings.embedding import centre_of, centred
from textgraph.graphs.neighbourhoods import spectrum
from textgraph.jobs.nodes.content import Content, Record
from textgraph.jobs.nodes.signals import Signals
from textgraph.selection.candidates import Algorithm, Candidate, named, varied
from textgraph.selection.search import Choice, Search, View, require_classes
from textgraph.supervised.given import GivenScores
from textgraph.supervised.self_training import SelfTraining

_LINK_SIGNALS = ["deepwalk-smoothed", "deepwalk-nearby", "propagation", "spectrum", "neighbours", "role"]
# Beside the other signals, more walks than this in all add little.
_WALKS_IN_ALL, _FEWEST_WALKS = 400_000, 10
# How closely the SVM may fit, beside the usual. Logistic regression wants this many times as much.
_COSTS = {"deepwalk-nearby": 1.0, "spectrum": 1.0, "text": 1.0, "neighbours": 0.5, "role": 0.05}
_USUAL_COST, _LOGISTIC_COST = 0.3, 6.0
_MOST_UNLABELLED = 2500


@dataclass(frozen=True, eq=False)
class NodeView(View):
    unlabelled: Floats | None = None


@dataclass(frozen=True, eq=False)
class Task:
    """`labels` are those of the `signals`' known nodes. The `labelled` nodes include some of no use."""

    signals: Signals
    labels: Labels
    labelled: set[str]
    embedding: DeepWalk | None
    seed: int
    threads: int | None

    @classmethod
    def of(
        cls,
        graph: GraphLike,
        labels: Mapping[Any, Labelling],
        texts: Mapping[Any, str] | None,
        attributes: Mapping[Any, Record] | None,
        embedding: DeepWalk | None,
        seed: int,
        threads: int | None,
    ) -> Task:
        graph = Graph.of(graph)
        require(linked(graph.adjacency).any(), "the graph has no link between two nodes")
        names = labels_by_node(labels, graph.nodes)
        given = content_by_node(texts, attributes, graph.nodes)
        graph = graph.including([*names, *(node for own in given.values() for node in own)])
        contents = {}
        if "text" in given:
            contents["text"] = Content.of_texts(
                [given["text"].get(n, "") for n in graph.nodes], seed, threads
            )
        if "attributes" in given:
            records = [given["attributes"].get(node, {}) for node in graph.nodes]
            contents["attributes"] = Content.of_records(records, seed)
        usable = linked(graph.adjacency) | [
            any(node in own for own in given.values()) for node in graph.nodes
        ]
        rows = np.flatnonzero(usable & [node in names for node in graph.nodes])
        if idle := len(names) - len(rows):
            notice(
                f"{counted(idle, 'labelled node')} with no edge: kept, but there is nothing to learn there"
            )
        known = Labels.of(names[graph.nodes[row]] for row in rows)
        require_classes(known)
        signals = Signals(graph, len(graph.nodes), rows, known.members, contents)
        return cls(signals, known, set(names), embedding, seed, threads)

    def worth_trying(self, features: str) -> list[str]:
        """The signals behind a choice of `--features`. The first is trusted until labels say more."""
        contents = self.signals.contents
        require(
            features not in ("text", "attributes") or features in contents,
            f"the features `{features}` need the nodes' {features}; give --{features}",
        )
        of_content = [
            f"{source}{form}"
            for source, content in contents.items()
            for form in ("-smoothed", "", "-themes")[: 2 if content.axes is None else 3]
            if features in ("auto", source)
        ]
        return of_content + _LINK_SIGNALS if features == "auto" else of_content or [features]

    def view(self, name: str) -> NodeView:
        signals, source = self.signals, name.partition("-")[0]
        if name == "propagation":
            return NodeView(name, lambda rows: signals.propagated(rows)[signals.known], "dense")
        if source in ("deepwalk", "spectrum") and source not in signals.embeddings:
            vectors = self._walked(name) if source == "deepwalk" else spectrum(signals.links(), self.seed)
            signals.embeddings[source] = centred(vectors, centre_of(vectors)).astype(np.float16)
        matrix = signals.matrix(name)
        known = matrix[signals.known]
        if not isinstance(matrix, np.ndarray):
            return NodeView(name, lambda rows: known, "dense" if source == "attributes" else "tfidf")
        # Smoothed content falls into clumps, which is what self-training needs.
        clumped = source in signals.contents and name.endswith("-smoothed")
        return NodeView(name, lambda rows: known, "dense", self._unlabelled(matrix) if clumped else None)

    def candidate(self, view: NodeView, algorithm: str, tuned: bool = True) -> Candidate:
        if view.name == "propagation":
            return Candidate("votes", GivenScores())
        if not tuned:
            return named(algorithm, view.values)
        cost = _COSTS.get(view.name, _USUAL_COST)
        if algorithm == "logistic" and view.values == "dense":
            cost *= _LOGISTIC_COST
        if algorithm != "auto":
            return varied(algorithm, view.values, cost)
        svm = varied("svm", view.values, cost)
        if view.unlabelled is None:
            return svm
        return Candidate("self-trained svm", SelfTraining(svm.classifier, view.unlabelled))

    def try_out(self, search: Search, features: str, algorithm: Algorithm) -> Choice:
        views = [self.view(name) for name in self.worth_trying(features)]
        return search.choose(search.run(*((view, [self.candidate(view, algorithm)]) for view in views)))

    def _unlabelled(self, matrix: Floats) -> Floats | None:
        """Some rows to train on without labels, if labels are few enough for that to help."""
        rows = np.setdiff1d(np.flatnonzero(has_evidence(matrix)), self.signals.known)
        rows = np.random.default_rng(self.seed).permutation(rows)[:_MOST_UNLABELLED]
        return matrix[rows] if len(rows) >= 2 * len(self.signals.known) else None

    def _walked(self, name: str) -> Floats:
        graph, embedding = self.signals.graph, (self.embedding or DeepWalk()).clone()
        if name != "deepwalk" and embedding.walks is None:
            embedding.walks = min(max(_WALKS_IN_ALL // len(graph.nodes), _FEWEST_WALKS), USUAL_WALKS)
        return embedding.set_params(seed=self.seed, threads=self.threads).fit_transform(graph.adjacency)


def labels_by_node(labels: Mapping[Any, Labelling], nodes: Collection[str]) -> dict[str, list[str]]:
    names = {node: own for node, labelling in labels.items() if (own := names_in(labelling))}
    require(names, "no node has a label")
    return _matched(names, nodes, "labels")


def content_by_node(
    texts: Mapping[Any, str] | None, attributes: Mapping[Any, Record] | None, nodes: Collection[str]
) -> dict[str, dict[str, Any]]:
    """By source: "text" or "attributes"."""
    sources: dict[str, Mapping[Any, Any] | None] = {"text": texts, "attributes": attributes}
    return {name: _matched(given, nodes, name) for name, given in sources.items() if given is not None}


def _matched[T](given: Mapping[Any, T], nodes: Collection[str], what: str) -> dict[str, T]:
    """By node name, after checking that they are for this graph."""
    by_name, present = {str(node): value for node, value in given.items()}, set(nodes)
    require(by_name, f"no node has {what}")
    strangers = [node for node in by_name if node not in present]
    found = (
        f"{len(by_name) - len(strangers):,} of {counted(len(by_name), 'id')} of the {what} are in the graph"
    )
    if len(strangers) > len(by_name) / 2:
        raise InputError(
            f'only {found}: one is "{strangers[0]}", but the graph has "{next(iter(nodes), "")}"'
        )
    notice(found + (f'; "{strangers[0]}" is not' if strangers else ""))
    return by_name
