"""What nodes hold besides their links: text and attributes, as rows of a sparse matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Floats, Integers, Sparse
from textgraph.core.model_file import Stored
from textgraph.features.bag_of_words import BagOfWords
from textgraph.jobs.nodes.attributes import Attributes, Record
from textgraph.reduction.svd import TruncatedSVD

_THEMES = 128
_MOST_TERMS = 100_000


@dataclass(frozen=True, eq=False)
class Content(Stored):
    """`rows` has one for each node. `axes` turn a row into its main themes, where it has many columns."""

    coder: BagOfWords | Attributes
    rows: Sparse
    axes: Floats | None

    @classmethod
    def of_texts(cls, texts: Sequence[str], seed: int, threads: int | None) -> Content:
        bag = BagOfWords(max_terms=_MOST_TERMS, threads=threads)
        rows = bag.fit_transform(texts)
        return cls(bag.set_params(threads=None), rows, _axes(rows, seed))

    @classmethod
    def of_records(cls, records: Sequence[Record], labels: Mapping[int, list[str]], seed: int) -> Content:
        rows = (coder := Attributes.of(records, labels)).transform(records)
        return cls(coder, rows, _axes(rows, seed) if rows.shape[1] > _THEMES else None)

    def names(self) -> list[str]:
        coder = self.coder
        return coder.names() if isinstance(coder, Attributes) else coder.get_feature_names_out().tolist()

    def themes(self, rows: Sparse) -> Floats:
        return rows.toarray() if self.axes is None else rows @ self.axes.astype(np.float32)

    def lengths_without(self, row: Sparse, terms: Integers) -> Floats:
        """What a node's row is divided by once each term is gone: tf-idf is brought back to length 1."""
        if isinstance(self.coder, Attributes):
            return np.ones(len(terms), np.float32)
        squares = np.square(row.toarray()[0], dtype=np.float64)
        rest = squares.sum() - squares[terms]
        return np.sqrt(np.where(rest > 0, rest, 1)).astype(np.float32)

    def updated(self, nodes: Sequence[str], given: Mapping[str, str] | Mapping[str, Record]) -> Content:
        """For a graph that has grown to these `nodes`. What is `given` replaces what a node had."""
        known, new = self.rows.shape[0], self.coder.transform(list(given.values()))  # type: ignore[arg-type]
        stacked = sparse.vstack([self.rows, new, sparse.csr_array((1, new.shape[1]), dtype=new.dtype)], "csr")
        places = {node: known + row for row, node in enumerate(given)}
        picks = [places.get(node, row if row < known else -1) for row, node in enumerate(nodes)]
        return replace(self, rows=stacked[np.array(picks)])


def _axes(rows: Sparse, seed: int) -> Floats:
    return TruncatedSVD(_THEMES, seed=seed).fit(rows).components_.T.astype(np.float16)
