"""Named labels, one or several a sample."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Array, Flags
from textgraph.core.errors import require
from textgraph.core.progress import notice

type Labelling = str | int | Iterable[str | int] | None

MOST_CLASSES = 10_000
# Any of these could be a real class, as NA is for North America.
_PLACEHOLDERS = {"na", "n/a", "#n/a", "nan", "null", "?"}


@dataclass(frozen=True)
class Labels:
    """`members[i, k]` says whether sample `i` has the label `names[k]`."""

    names: list[str]
    members: Flags

    @classmethod
    def of(cls, labellings: Iterable[Labelling], known: Sequence[str] = ()) -> Labels:
        """The `known` names come first. Spellings with the same `identity` are one label."""
        samples = [names_in(labelling) for labelling in labellings]
        columns = {identity(name): column for column, name in enumerate(known)}
        spellings = {identity(name): name for name in known}
        counts = Counter(name for sample in samples for name in sample)
        for name in sorted(counts, key=lambda name: (-counts[name], name)):
            if (usual := spellings.setdefault(identity(name), name)) != name:
                notice(f'the label "{name}" is read as "{usual}"')
        new = sorted(name for key, name in spellings.items() if key not in columns)
        for name in new:
            if name.casefold() in _PLACEHOLDERS:
                notice(f'"{name}" is read as a class; for no label, leave it blank')
        columns |= {identity(name): column for column, name in enumerate(new, len(known))}
        require(
            len(columns) <= MOST_CLASSES,
            f"{len(columns):,} classes are more than the limit of {MOST_CLASSES:,}; are these the labels?",
        )
        members = np.zeros((len(samples), len(columns)), np.bool_)
        rows = [row for row, sample in enumerate(samples) for _ in sample]
        places = {name: columns[identity(name)] for name in counts}
        members[rows, [places[name] for sample in samples for name in sample]] = True
        return cls([*known, *new], members)

    @property
    def multi_label(self) -> bool:
        return bool((self.members.sum(axis=1) > 1).any())

    @property
    def y(self) -> Array:
        """As a classifier takes them: column numbers, or with several labels the matrix itself."""
        return self.members if self.multi_label else self.members.argmax(axis=1)


def names_in(labelling: Labelling) -> list[str]:
    """None, blanks and NaN, which is how data frames mark a gap, are no label."""
    items = labelling if isinstance(labelling, Iterable) and not isinstance(labelling, str) else [labelling]
    return [name for item in items if item is not None and item == item and (name := str(item).strip())]


def identity(name: str) -> str:
    """A name without its letter case, its choice of Unicode form or a full stop at its end."""
    name = unicodedata.normalize("NFKC", name)
    # A lone "a" and "A" are more likely two codes than a slip.
    return name.casefold().removesuffix(".") if len(name) > 1 else name
