"""How many documents, in all and in each class, have each term. It adds up over any number of parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
lazy from scipy import sparse

from textgraph.core.arrays import Flags, Integers, Sparse
from textgraph.core.executor import spread
from textgraph.core.model_file import Stored
from textgraph.core.progress import track
from textgraph.core.texts import Bundle, Texts
from textgraph.features.bag_of_words import BagOfWords
from textgraph.features.vocabulary import Vocabulary, VocabularyBuilder
from textgraph.features.weighting import documents_by_class, documents_with


@dataclass(frozen=True, eq=False)
class Usage(Stored):
    """Of the `total` documents, `sizes[k]` are in class `k`, and `by_class[k, t]` of those have term `t`."""

    vocabulary: Vocabulary
    documents: Integers
    by_class: Sparse
    sizes: Integers
    total: int

    @classmethod
    def of(cls, counts: Sparse, vocabulary: Vocabulary, members: Flags) -> Usage:
        by_class = documents_by_class(counts, members)
        return cls(vocabulary, documents_with(counts), by_class, members.sum(axis=0), len(members))

    @classmethod
    def surveyed(cls, bag: BagOfWords, texts: Texts, members: Flags, threads: int | None) -> Usage:
        """Without ever holding the counts of all the texts."""
        parts = spread(partial(_survey, bag), texts.beside(members), threads)
        return cls.together(track(parts, "Counting words", len(texts.bundles)), members.shape[1])

    @classmethod
    def together(cls, parts: Iterable[Usage], classes: int) -> Usage:
        """A part with fewer `classes` has the first of them."""
        builder, documents, sizes, total = VocabularyBuilder(), np.zeros(0, int), np.zeros(classes, int), 0
        by_class: Sparse = sparse.csr_array((classes, 0), dtype=np.float32)
        for part in parts:
            columns = builder.extend(part.vocabulary)
            documents = np.pad(documents, (0, len(builder) - len(documents)))
            documents[columns] += part.documents
            arrays = part.by_class.data, columns[part.by_class.indices], part.by_class.indptr
            own: Sparse = sparse.csr_array(arrays, shape=(len(part.sizes), len(builder)))
            for matrix in own, by_class:
                matrix.resize((classes, len(builder)))  # type: ignore[arg-type]
            by_class = by_class + own
            sizes[: len(part.sizes)] += part.sizes
            total += part.total
        return cls(builder.build(), documents, by_class, sizes, total)


def _survey(bag: BagOfWords, item: tuple[Bundle, Flags]) -> Usage:
    bundle, members = item
    return Usage.of(*bag.count_all(bundle.get()), members)
