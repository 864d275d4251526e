"""The documents that a topic model learns from or is measured on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from textgraph.core.arrays import Flags, Integers
from textgraph.core.errors import require
from textgraph.core.interning import Keys
from textgraph.core.labels import Labelling, Labels, identity, names_in
from textgraph.core.progress import counted, notice
from textgraph.core.texts import Texts
from textgraph.features.duplicates import fingerprints
from textgraph.jobs.topics.patterns import cleaned
from textgraph.selection.search import require_classes


@dataclass(frozen=True)
class Examples:
    """The labelled texts, and apart from them the `unlabelled` ones.

    Each has its place among the texts that were given in `rows`, and its length in `sizes`.
    """

    texts: Texts
    labels: Labels
    rows: Integers
    fingerprints: Keys
    sizes: Integers
    unlabelled: Texts

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        labels: Iterable[Labelling],
        ignore_patterns: Sequence[str],
        multi_label: bool,
        threads: int | None,
        known: Sequence[str] = (),
    ) -> Examples:
        """Under `multi_label`, the copies of a text are one example with all their labels.

        The `known` classes come first, whether or not any text is in them.
        """
        texts = cleaned(ignore_patterns, texts, threads)
        names, (prints, sizes) = names_for(texts, labels), measured(texts, threads)
        written, labelled = sizes > 0, np.fromiter(map(bool, names), np.bool_)
        if not written.all():
            notice(f"left out {counted(np.count_nonzero(~written), 'document')} without text")
            _report_emptied_classes(names, written, known)
        rows = np.flatnonzero(written & labelled)
        names = [names[row] for row in rows.tolist()]
        if multi_label:
            firsts, names = merge_copies(prints[rows], names)
            rows = rows[firsts]
        classes = Labels.of(names, known)
        require_classes(classes)
        if multi_label and not classes.multi_label and not known:
            notice("no document has several labels, so each is given one")
        if not classes.multi_label:
            _report_disagreements(prints[rows], classes)
        return cls(
            texts.take(rows), classes, rows, prints[rows], sizes[rows], texts.select(written & ~labelled)
        )

    def only(self, wanted: Flags) -> Examples:
        labels = Labels(self.labels.names, self.labels.members[wanted])
        columns = self.rows[wanted], self.fingerprints[wanted], self.sizes[wanted]
        return Examples(self.texts.select(wanted), labels, *columns, self.unlabelled)


def names_for(texts: Texts, labels: Iterable[Labelling]) -> list[list[str]]:
    # Texts with the same labels share one list of them.
    distinct: dict[tuple[str, ...], list[str]] = {}
    names = [distinct.setdefault(tuple(own), own) for own in map(names_in, labels)]
    require(len(texts) == len(names), f"there are {len(texts)} texts, but {len(names)} labels")
    return names


def measured(texts: Texts, threads: int | None) -> tuple[Keys, Integers]:
    """Each text's fingerprint, and its length, which for a blank one is 0."""
    prints, sizes = zip(_measure([]), *texts.map(_measure, threads), strict=True)
    return np.concatenate(prints), np.concatenate(sizes)


def _measure(texts: list[str]) -> tuple[Keys, Integers]:
    return fingerprints(texts), np.array([0 if text.isspace() else len(text) for text in texts], np.int64)


def ids_for(texts: Sequence[str], ids: Sequence[str] | None) -> Sequence[str]:
    """`ids`, or else the texts' positions."""
    ids = [str(position) for position in range(len(texts))] if ids is None else ids
    require(len(texts) == len(ids), f"there are {len(texts)} texts, but {len(ids)} ids")
    return ids


def merge_copies(prints: Keys, names: list[list[str]]) -> tuple[list[int], list[list[str]]]:
    """Where each distinct text first stands, and the labels of all its copies.

    Documents without text, such as two unreadable files, are not copies of one another.
    """
    merged: dict[int, tuple[int, list[str]]] = {}
    blank = int(fingerprints([""])[0])
    for row, (key, own) in enumerate(zip(prints.tolist(), names, strict=True)):
        merged.setdefault(-1 - row if key == blank else key, (row, []))[1].extend(own)
    return [row for row, _ in merged.values()], [own for _, own in merged.values()]


def _report_emptied_classes(names: list[list[str]], written: Flags, known: Sequence[str]) -> None:
    kept = set(map(identity, set(known).union(*compress(names, written))))
    if lost := sorted(name for name in set[str]().union(*names) if identity(name) not in kept):
        notice(f"left out, since none of their documents has text: {', '.join(lost)}")


def _report_disagreements(prints: Keys, labels: Labels) -> None:
    copies = np.unique_inverse(prints).inverse_indices
    labellings = np.unique(copies * len(labels.names) + labels.y) // len(labels.names)
    if disputed := int(np.count_nonzero(np.bincount(labellings) > 1)):
        notice(
            f"{counted(disputed, 'text')} with copies in several classes; `topics audit` lists them, "
            "and --multi-label gives each all its labels"
        )
