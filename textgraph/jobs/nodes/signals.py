"""The ways in which a node model can see a node. Each is worked out alike in training and for new nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from textgraph.core.arrays import Flags, Floats, Integers, Matrix, Sparse, has_evidence, scale_to_unit_rows
from textgraph.core.graph import Graph, linked
from textgraph.core.model_file import Stored
from textgraph.embeddings.embedding import centre_of, centred
from textgraph.graphs.neighbourhoods import neighbourhoods
from textgraph.graphs.propagation import propagated
from textgraph.graphs.roles import roles
from textgraph.graphs.smoothing import Reach, filled_in, normalised, smoothed, two_way, with_loops
from textgraph.jobs.nodes.attributes import Record
from textgraph.jobs.nodes.content import Content

_FAR, _NEAR = Reach(0.9, 10), Reach(0.7, 4)


@dataclass(frozen=True, eq=False)
class Signals(Stored):
    """A graph, and what was learned of it. `members[i]` holds the labels of node number `known[i]`.

    A signal is named after its source, such as "text", and perhaps a form, as in "text-smoothed". The
    `embeddings` cover the `trained` nodes, which come first. `centres` are filled in when first needed.
    """

    graph: Graph
    trained: int
    known: Integers
    members: Flags
    contents: dict[str, Content]
    embeddings: dict[str, Floats] = field(default_factory=dict)
    centres: dict[str, Floats] = field(default_factory=dict)

    # The cached values have private names, which keeps them out of the model's file.
    @cached_property
    def _links(self) -> Sparse:
        return two_way(self.graph.adjacency)

    @cached_property
    def _smoothing(self) -> Sparse:
        return normalised(with_loops(self._links))

    @property
    def links(self) -> Sparse:
        return self._links

    @property
    def spreading(self) -> Sparse:
        return normalised(self._links)

    def cut_off(self) -> Flags:
        """Which nodes have links, but no path to a known node."""
        parts = connected_components(self._links, directed=False)[1]
        return has_evidence(self._links) & ~np.isin(parts, parts[self.known])

    def grown(self, graph: Graph, given: Mapping[str, Mapping[str, str] | Mapping[str, Record]]) -> Signals:
        """For a graph that starts with this one's nodes. `given` is new content, by its source."""
        contents = {
            name: own.updated(graph.nodes, given.get(name, {})) for name, own in self.contents.items()
        }
        return replace(self, graph=graph, contents=contents)

    def only(self, names: list[str]) -> Signals:
        """Without what these signals do not need."""
        sources = {name.partition("-")[0] for name in names}
        return replace(
            self,
            contents={name: own for name, own in self.contents.items() if name in sources},
            embeddings={name: own for name, own in self.embeddings.items() if name in sources},
        )

    def matrix(self, name: str) -> Matrix:
        """A row for each node."""
        source, _, form = name.partition("-")
        if source in self.contents:
            content = self.contents[source]
            if not form and content.axes is not None:
                return content.rows
            themes = content.themes(content.rows)
            if form == "smoothed":
                themes = smoothed(self._smoothing, themes, _FAR)
            return self._of_themes(name, themes)
        if source in self.embeddings:
            vectors = filled_in(self._links, self.embeddings[source])
            if source == "deepwalk" and not form:
                return vectors
            vectors = smoothed(self._smoothing, vectors, _FAR if form == "smoothed" else _NEAR)
            return self._centred(name, vectors)
        if name == "propagation":
            return propagated(self.spreading, self.known, self.members)
        return roles(self.graph.adjacency) if name == "role" else neighbourhoods(self._links, self.trained)

    def influence(self, node: int, reach: Reach) -> Floats:
        """How much of each node's value reaches this one. Links are symmetric, so the two ways are alike."""
        own = np.zeros(len(self.graph.nodes), np.float32)
        own[node] = 1
        return smoothed(self._smoothing, own, reach)

    def content_of(self, name: str, node: int) -> Sparse:
        """The one row of content from which this signal describes the node."""
        source, _, form = name.partition("-")
        rows = self.contents[source].rows
        if form == "smoothed":
            return sparse.csr_array(sparse.csr_array(self.influence(node, _FAR)[None]) @ rows)
        return rows[[node]]

    def without(self, name: str, row: Sparse, terms: Integers) -> Matrix:
        """This signal's features for a row from `content_of`: once for each of the terms, and without it."""
        source, _, form = name.partition("-")
        content = self.contents[source]
        shape = len(terms), row.shape[1]
        cuts = sparse.csr_array((row.toarray()[0, terms], terms, np.arange(len(terms) + 1)), shape)
        if form or content.axes is None:
            # A smoothed row may have every term there is, so only its themes are repeated.
            themes = content.themes(row) - content.themes(cuts)
            themes[row.count_nonzero() == cuts.count_nonzero(axis=1)] = 0
            return self._of_themes(name, themes)
        lacking = sparse.csr_array(row[np.zeros(len(terms), int)] - cuts)
        lacking.data /= np.repeat(content.lengths_without(row, terms), np.diff(lacking.indptr))
        return lacking

    def _of_themes(self, name: str, themes: Floats) -> Floats:
        if self.contents[name.partition("-")[0]].axes is None:
            return themes
        scale_to_unit_rows(themes)
        return self._centred(name, themes)

    def _centred(self, name: str, vectors: Floats) -> Floats:
        if name not in self.centres:
            self.centres[name] = centre_of(vectors)
        return centred(vectors, self.centres[name])


def evidence_in(graph: Graph, contents: Mapping[str, Content]) -> Flags:
    """Which nodes have a link or any content."""
    return np.any([linked(graph.adjacency), *(has_evidence(own.rows) for own in contents.values())], axis=0)
