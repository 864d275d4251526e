"""The documents that a topic model learns from or is measured on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from textgraph.core.errors import require
from textgraph.core.interning import Keys
from textgraph.core.labels import Labelling, Labels, identity, names_in
from textgraph.core.progress import counted, notice
from textgraph.features.duplicates import fingerprints
from textgraph.jobs.topics.patterns import without
from textgraph.selection.search import require_classes


@dataclass(frozen=True)
class Examples:
    """The labelled texts, with their `ids` and `fingerprints`, and apart from them the `unlabelled` ones."""

    texts: list[str]
    labels: Labels
    ids: list[str]
    fingerprints: Keys
    unlabelled: list[str]

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        labels: Iterable[Labelling],
        ids: Sequence[str] | None = None,
        ignore_patterns: Sequence[str] = (),
        multi_label: bool = False,
    ) -> Examples:
        """Under `multi_label`, the copies of a text are one example with all their labels."""
        texts, names = paired(without(ignore_patterns, texts), labels)
        ids = ids_for(texts, ids)
        written = [bool(text) and not text.isspace() for text in texts]
        if not all(written):
            notice(f"left out {counted(written.count(False), 'document')} without text")
            _report_emptied_classes(names, written)
        unlabelled = [text for text, own in compress(zip(texts, names, strict=True), written) if not own]
        rows = [row for row, own in enumerate(names) if own and written[row]]
        prints = fingerprints(texts[row] for row in rows)
        names = [names[row] for row in rows]
        if multi_label:
            firsts, names = merge_copies(prints, names)
            rows, prints = [rows[first] for first in firsts], prints[firsts]
        known = Labels.of(names)
        require_classes(known)
        if multi_label and not known.multi_label:
            notice("no document has several labels, so each is given one")
        if not known.multi_label:
            _report_disagreements(prints, known)
        return cls([texts[row] for row in rows], known, [ids[row] for row in rows], prints, unlabelled)


def paired(texts: list[str], labels: Iterable[Labelling]) -> tuple[list[str], list[list[str]]]:
    names = [names_in(labelling) for labelling in labels]
    require(len(texts) == len(names), f"there are {len(texts)} texts, but {len(names)} labels")
    return texts, names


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


def _report_emptied_classes(names: list[list[str]], written: list[bool]) -> None:
    kept = set(map(identity, set[str]().union(*compress(names, written))))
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
