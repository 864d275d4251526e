"""Named vectors: their neighbours, analogies by 3CosAdd (Mikolov, Yih and Zweig 2013), and their quality."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

import numpy as np
lazy from scipy import stats

from textgraph.core.arrays import Floats
from textgraph.core.errors import InputError, require, require_positive
from textgraph.core.files import PathLike
from textgraph.embeddings.vector_files import is_vectors_file, write_vectors
from textgraph.features.characters import normalise

__all__ = ["Neighbour", "Quality", "Vectors", "is_vectors_file"]

_SIMILARITIES_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class Neighbour:
    query: str
    word: str
    similarity: float


@dataclass(frozen=True)
class Quality:
    """A question is covered if all its words have vectors. The figure is of those, or None with too few."""

    questions: int
    covered: int
    accuracy: float | None
    spearman: float | None


@dataclass(frozen=True, eq=False)
class Vectors:
    """Row `i` of `values` belongs to `names[i]`. Similarity is the cosine.

    A name is looked for as typed, then in any letter case, then with underscores for its spaces.

    >>> vectors = Vectors(["soup", "stew", "star"], np.array([[1, 0.1], [1, 0.2], [0, 1]]))
    >>> vectors.similar("Soup", top=1)[0].word
    'stew'
    """

    names: list[str]
    values: Floats

    def __post_init__(self) -> None:
        require(
            self.values.ndim == 2 and len(self.values) == len(self.names) and self.values.shape[1],
            f"there are {len(self.names)} names, but values of shape {self.values.shape}",
        )

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def __getitem__(self, name: str) -> Floats:
        vector: Floats = self.values[self._row(name)]
        return vector

    def find(self, name: str) -> int | None:
        """The name's row, if it has one."""
        if name in self._rows:
            return self._rows[name]
        folded = normalise(name)
        return self._folded_rows.get(folded, self._folded_rows.get(folded.replace(" ", "_")))

    def save(self, path: PathLike) -> None:
        """In word2vec's format: binary if `path` ends in `.bin`, otherwise text. A further `.gz` packs it."""
        write_vectors(path, self.names, self.values)

    def similar(self, word: str, top: int = 10) -> list[Neighbour]:
        """The nearest other words, the nearest first."""
        return self._nearest(word, [word], [1], top)

    def analogy(self, a: str, b: str, c: str, top: int = 10) -> list[Neighbour]:
        """`a` is to `b` as `c` is to these, the best first. The three are never among them."""
        return self._nearest(f"{b} - {a} + {c}", [a, b, c], [-1, 1, 1], top)

    def evaluate_analogies(self, questions: Iterable[Iterable[str]], vocabulary: int = 30_000) -> Quality:
        """The share of (a, b, c, answer) that is answered rightly, among the first `vocabulary` words.

        As is customary, letter case counts for nothing, and a word's first spelling stands for all.
        """
        asked, known = self._cover(questions, 4, vocabulary), min(vocabulary, len(self.names))
        covered = [rows for rows in asked if rows]
        units = self._units(slice(vocabulary))
        firsts = np.array([self._folded_rows[normalise(name)] for name in self.names[:known]], np.int32)
        right = 0
        for some in batched(covered, _SIMILARITIES_AT_ONCE // max(known, 1) + 1, strict=False):
            a, b, c, answers = np.array(some).T
            similarities = (units[b] - units[a] + units[c]) @ units.T
            for given in a, b, c:
                similarities[firsts == given[:, None]] = -np.inf
            similarities[:, self._lengths[:known] == 0] = -np.inf
            found = similarities.argmax(axis=1)
            possible = np.isfinite(similarities[np.arange(len(found)), found])
            right += int(np.count_nonzero((firsts[found] == answers) & possible))
        return Quality(len(asked), len(covered), right / len(covered) if covered else None, None)

    def evaluate_pairs(self, pairs: Iterable[tuple[str, str, float]], vocabulary: int = 300_000) -> Quality:
        """Spearman's correlation of similarity with the scores of (word, word, score), in any letter case."""
        pairs = list(pairs)
        asked = self._cover((pair[:2] for pair in pairs), 2, vocabulary)
        scores = [pair[2] for pair, rows in zip(pairs, asked, strict=True) if rows]
        similarities = [float(np.dot(*self._units(rows))) for rows in asked if rows]
        varied = len(set(scores)) > 1 and len(set(similarities)) > 1
        spearman = float(stats.spearmanr(scores, similarities).statistic) if varied else None
        return Quality(len(asked), len(scores), None, spearman)

    def _cover(self, questions: Iterable[Iterable[str]], words: int, vocabulary: int) -> list[list[int]]:
        """Each question's rows, or none if it is not covered."""
        require_positive(vocabulary=vocabulary)
        known, asked = min(vocabulary, len(self.names)), []
        for question in questions:
            rows = [self._folded_rows.get(normalise(word), known) for word in question]
            require(len(rows) == words, f"each question must have {words} words, but one has {len(rows)}")
            asked.append(rows if max(rows) < known and self._lengths[rows].all() else [])
        return asked

    def _nearest(self, query: str, words: list[str], signs: list[int], top: int) -> list[Neighbour]:
        require_positive(top=top)
        rows = [self._row(word) for word in words]
        for word, row in zip(words, rows, strict=True):
            require(self._lengths[row], f'the vector of "{word}" is all zeros, as for a node without edges')
        direction = np.array(signs, np.float32) @ self._units(rows)
        direction /= np.linalg.norm(direction) or 1
        others = np.setdiff1d(np.flatnonzero(self._lengths), rows, assume_unique=True)
        similarities = ((self.values @ direction)[others] / self._lengths[others]).clip(-1, 1)
        best = np.argsort(-similarities, kind="stable")[:top]
        return [Neighbour(query, self.names[others[place]], float(similarities[place])) for place in best]

    def _row(self, name: str) -> int:
        if (row := self.find(name)) is None:
            raise InputError(f'there is no vector for "{name}"; it is misspelt, or was too rare')
        return row

    def _units(self, rows: list[int] | slice) -> Floats:
        lengths = self._lengths[rows]
        return self.values[rows] / np.where(lengths, lengths, 1)[:, None]

    @cached_property
    def _lengths(self) -> Floats:
        lengths: Floats = np.sqrt(np.vecdot(self.values, self.values))
        return lengths

    @cached_property
    def _rows(self) -> dict[str, int]:
        return _first_places(self.names)

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        return _first_places(list(map(normalise, self.names)))


def _first_places(names: list[str]) -> dict[str, int]:
    return dict(zip(reversed(names), reversed(range(len(names))), strict=True))
