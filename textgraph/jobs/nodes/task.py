"""A graph with its labels and content, and what `auto` tries on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from textgraph.core.arrays import Floats, has_evidence
from textgraph.core.errors import require
from textgraph.core.graph import Graph, GraphLike, linked
from textgraph.core.labels import Labelling, Labels, identity
from textgraph.core.progress import counted, notice
from textgraph.embeddings.deepwalk import USUAL_WALKS, DeepWalk
from textgraph.embeddings.embedding import centre_of, centred
from textgraph.graphs.propagation import propagated
from textgraph.graphs.spectrum import spectrum
from textgraph.jobs.nodes.attributes import Record
from textgraph.jobs.nodes.content import Content
from textgraph.jobs.nodes.matching import content_by_node, labels_by_node
from textgraph.jobs.nodes.signals import Signals, evidence_in
from textgraph.selection.candidates import Algorithm, Candidate, named, varied
from textgraph.selection.search import Choice, Search, View, require_classes
from textgraph.supervised.given import GivenScores
from textgraph.supervised.self_training import SelfTraining

_OTHER_LINK_SIGNALS = ["propagation", "spectrum", "neighbours", "role"]
# Beside the other signals, more walks than this in all add little.
_WALKS_IN_ALL, _FEWEST_WALKS = 400_000, 10
# The spectrum is narrower in a graph so large that it would take more numbers than this.
_MOST_PATTERNS, _FEWEST_PATTERNS, _MOST_CELLS = 128, 32, 64_000_000
# How closely the SVM may fit, beside the usual. Logistic regression wants this many times as much.
_COSTS = {"deepwalk-nearby": 1.0, "spectrum": 1.0, "text": 1.0, "neighbours": 0.5, "role": 0.05}
_USUAL_COST, _LOGISTIC_COST = 0.3, 6.0
_MOST_UNLABELLED = 2500


@dataclass(frozen=True, eq=False)
class NodeView(View):
    unlabelled: Floats | None = None


@dataclass(frozen=True, eq=False)
class Task:
    """`labels` are those of the `signals`' known nodes. `idle` are those of nodes with nothing to go by."""

    signals: Signals
    labels: Labels
    idle: dict[str, list[str]]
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
        features: str,
        embedding: DeepWalk | None,
        seed: int,
        threads: int | None,
    ) -> Task:
        graph = Graph.of(graph)
        require(linked(graph.adjacency).any(), "the graph has no link between two nodes")
        names = labels_by_node(labels, graph.nodes)
        given = content_by_node(texts, attributes, graph.nodes)
        graph = graph.including([*names, *(node for own in given.values() for node in own)])
        if unused := [source for source in given if features not in ("auto", source)]:
            notice(f"the features `{features}` do not use the nodes' {' or '.join(unused)}")
        by_row = {row: names[node] for row, node in enumerate(graph.nodes) if node in names}
        contents = {}
        if "text" in given.keys() - unused:
            written = [given["text"].get(node, "") for node in graph.nodes]
            require(
                not all(identity(written[row]) in map(identity, own) for row, own in by_row.items()),
                "the labelled nodes' text is their labels; give other text, or none",
            )
            contents["text"] = Content.of_texts(written, seed, threads)
        if "attributes" in given.keys() - unused:
            records = [given["attributes"].get(node, {}) for node in graph.nodes]
            contents["attributes"] = Content.of_records(records, by_row, seed)
        usable = evidence_in(graph, contents)
        rows = [row for row in by_row if usable[row]]
        if idle := {graph.nodes[row]: own for row, own in by_row.items() if not usable[row]}:
            notice(
                f'{counted(len(idle), "labelled node")} with no edge, such as "{next(iter(idle))}": '
                "kept, but there is nothing to learn there"
            )
        known = Labels.of(by_row[row] for row in rows)
        require_classes(known)
        signals = Signals(graph, len(graph.nodes), np.array(rows), known.members, contents)
        return cls(signals, known, idle, embedding, seed, threads)

    @property
    def worth_walking(self) -> bool:
        """In a large graph, walks cost many times what all else does. Any setting for them asks for them."""
        usual = DeepWalk().get_params()
        chosen = (self.embedding or DeepWalk()).get_params()
        asked = any(chosen[name] != usual[name] for name in usual.keys() - {"seed", "threads"})
        return asked or len(self.signals.graph.nodes) * _FEWEST_WALKS <= _WALKS_IN_ALL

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
        if features != "auto":
            return of_content or [features]
        if self.worth_walking:
            return [*of_content, "deepwalk-smoothed", "deepwalk-nearby", *_OTHER_LINK_SIGNALS]
        notice("in a graph this large, the smoothed spectrum stands in for DeepWalk; --walks brings it back")
        return [*of_content, "spectrum-smoothed", *_OTHER_LINK_SIGNALS]

    def view(self, name: str) -> NodeView:
        signals, source = self.signals, name.partition("-")[0]
        if name == "propagation":
            # A view may be sent to another machine, so it must not hold on to all the signals.
            links, nodes, members = signals.spreading, signals.known, signals.members
            return NodeView(name, lambda rows: propagated(links, nodes[rows], members[rows])[nodes], "dense")
        if source in ("deepwalk", "spectrum") and source not in signals.embeddings:
            vectors = self._walked(name) if source == "deepwalk" else self._spectrum()
            signals.embeddings[source] = centred(vectors, centre_of(vectors)).astype(np.float16)
            del vectors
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
        # The search gives its seed, and one thread, only to the outer classifier.
        inner = svm.classifier.set_params(seed=self.seed, threads=1)
        return Candidate("self-trained svm", SelfTraining(inner, view.unlabelled))

    def try_out(self, search: Search, names: list[str], algorithm: Algorithm) -> Choice:
        views = [self.view(name) for name in names]
        return search.choose(search.run(*((view, [self.candidate(view, algorithm)]) for view in views)))

    def _unlabelled(self, matrix: Floats) -> Floats | None:
        """Some rows to train on without labels, if labels are few enough for that to help."""
        rows = np.setdiff1d(np.flatnonzero(has_evidence(matrix)), self.signals.known)
        rows = np.random.default_rng(self.seed).permutation(rows)[:_MOST_UNLABELLED]
        return matrix[rows] if len(rows) >= 2 * len(self.signals.known) else None

    def _spectrum(self) -> Floats:
        count = min(max(_MOST_CELLS // len(self.signals.graph.nodes), _FEWEST_PATTERNS), _MOST_PATTERNS)
        return spectrum(self.signals.links, count, self.seed, self.threads)

    def _walked(self, name: str) -> Floats:
        graph, embedding = self.signals.graph, (self.embedding or DeepWalk()).clone()
        if name != "deepwalk" and embedding.walks is None:
            embedding.walks = min(max(_WALKS_IN_ALL // len(graph.nodes), _FEWEST_WALKS), USUAL_WALKS)
        return embedding.set_params(seed=self.seed, threads=self.threads).fit_transform(graph.adjacency)
