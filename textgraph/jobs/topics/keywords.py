"""The words that are most typical of each class, and those that are too typical to be true."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.model_file import Stored
from textgraph.core.progress import notice
from textgraph.features.characters import has_unspaced_script
from textgraph.features.usage import Usage
from textgraph.jobs.topics.patterns import pattern_for

MOST_KEYWORDS = 50
# A term gives a class away if it is in this share of its documents, which are that share of all that have it.
_GIVEAWAY_RECALL, _GIVEAWAY_PRECISION, _GIVEAWAY_CLASS_SIZE = 0.9, 0.95, 10
_GIVEAWAYS_NAMED = 5


@dataclass(frozen=True)
class Keyword:
    """`inside` is the share of the class's documents that have the word, and `outside` that of the others."""

    label: str
    word: str
    inside: float
    outside: float


@dataclass(frozen=True, eq=False)
class Keywords(Stored):
    """Class by class, the best first. `counts[i]` is how many documents inside and outside have a word."""

    words: list[str]
    classes: Integers
    counts: Integers
    sizes: Integers
    documents: int

    @classmethod
    def among(cls, usage: Usage) -> Keywords:
        """Ranked by a word's part of the divergence between a class and the rest."""
        by_class, sizes = usage.by_class.sorted_indices(), usage.sizes
        terms, counts = [], []
        for size, (start, stop) in zip(sizes, pairwise(by_class.indptr.tolist()), strict=True):
            own, inside = by_class.indices[start:stop], by_class.data[start:stop]
            outside = usage.documents[own] - inside
            merit: Floats = inside * np.log(inside / size * (usage.total - size + 1) / (outside + 0.5))
            best = np.flatnonzero(merit > 0)
            best = best[np.argsort(-merit[best], kind="stable")[:MOST_KEYWORDS]]
            terms.append(own[best])
            counts.append(np.column_stack([inside[best], outside[best]]))
        return cls(
            usage.vocabulary.take(np.concatenate(terms)).terms(),
            np.repeat(np.arange(len(sizes)), [len(own) for own in terms]).astype(np.int32),
            np.concatenate(counts).astype(np.int32),
            sizes,
            usage.total,
        )

    def listed(self, names: list[str], top: int) -> list[Keyword]:
        ranks = np.arange(len(self.classes)) - np.searchsorted(self.classes, self.classes)
        sizes = self.sizes[self.classes]
        shares = self.counts / np.column_stack([sizes, np.maximum(self.documents - sizes, 1)])
        return [
            Keyword(names[self.classes[row]], self.words[row], *shares[row].tolist())
            for row in np.flatnonzero(ranks < top)
        ]

    def giveaways(self, names: list[str]) -> dict[str, str]:
        """For each class that has one, a term by which its documents can be told from all the others."""
        inside, sizes = self.counts[:, 0], self.sizes[self.classes]
        telling = (
            (np.minimum(sizes, self.documents - sizes) >= _GIVEAWAY_CLASS_SIZE)
            & (inside >= _GIVEAWAY_RECALL * sizes)
            & (inside >= _GIVEAWAY_PRECISION * self.counts.sum(axis=1))
        )
        return {names[self.classes[row]]: self.words[row] for row in np.flatnonzero(telling)[::-1]}


def warn_of(giveaways: dict[str, str], texts: Iterable[str]) -> None:
    among_unspaced = bool(giveaways) and any(map(has_unspaced_script, texts))
    for label, term in sorted(giveaways.items())[:_GIVEAWAYS_NAMED]:
        notice(
            f'warning: "{term}" gives the class "{label}" away; if new documents will not have it, '
            f"remove it with --ignore-pattern '{pattern_for(term, among_unspaced)}'"
        )
    if len(giveaways) > _GIVEAWAYS_NAMED:
        notice(f"warning: so do words of {len(giveaways) - _GIVEAWAYS_NAMED:,} more; see `topics explain`")
