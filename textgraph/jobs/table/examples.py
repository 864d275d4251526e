"""A table's rows that have a target, in the forms that the algorithms learn from."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix
from textgraph.core.errors import require
from textgraph.core.interning import Keys
from textgraph.core.labels import Labels
from textgraph.core.progress import counted, notice
from textgraph.jobs.table.algorithms import CODED, STANDARDISED, Menu, other, require_suited
from textgraph.jobs.table.columns import Columns, Standardiser
from textgraph.jobs.table.giveaways import warn_of_giveaways
from textgraph.jobs.table.notation import Notation
from textgraph.jobs.table.overrides import Overrides, Task
from textgraph.jobs.table.target import Target
from textgraph.readers.data_tables import Table
lazy from textgraph.selection.search import require_classes


@dataclass(frozen=True, eq=False)
class Examples:
    """`truth` is the classes, or a regression's amounts."""

    target: Target
    columns: Columns
    standardiser: Standardiser
    ids: list[str]
    coded: Floats
    matrices: dict[str, Matrix]
    truth: Labels | Floats
    fingerprints: Keys

    @classmethod
    def of(
        cls, whole: Table, choice: str, task: Task, algorithm: str, overrides: Overrides | None
    ) -> Examples:
        overrides = overrides or Overrides()
        target = Target.of(whole, choice, task, overrides)
        require_suited(algorithm, target.task, target.name)
        notation = Notation.of(whole, overrides)
        table = target.known(whole, notation)
        truth: Labels | Floats
        if target.task == "regression":
            truth = target.values(table, notation)
            require(np.ptp(truth), f'{table.source}: "{target.name}" is always {truth[0]:g}; it must vary')
            found = f"numbers from {truth.min():g} to {truth.max():g}"
        else:
            truth = Labels.of(target.labels(table))
            require_classes(truth)
            found = counted(len(truth.names), "class", "classes")
        numbered = task == "auto" and (not isinstance(truth, Labels) or all(map(str.isdecimal, truth.names)))
        notice(
            f'{target.task}: "{target.name}" holds {found}'
            + (f" (or give --task {other(target.task)})" if numbered else "")
        )
        columns = Columns.of(table, [target.name], overrides, among=whole)
        coded = columns.matrix(table)
        warn_of_giveaways(columns, coded, target.name, truth.y if isinstance(truth, Labels) else truth)
        standardiser = Standardiser.of(columns, coded)
        matrices = {CODED: coded, STANDARDISED: standardiser.transform(coded)}
        by_line = dict(zip(whole.lines, columns.ids(whole), strict=True))
        ids = [by_line[line] for line in table.lines]
        return cls(target, columns, standardiser, ids, coded, matrices, truth, fingerprints_of(coded))

    @property
    def copies(self) -> Integers:
        """The same number for rows that are the same."""
        return np.asarray(np.unique_inverse(self.fingerprints).inverse_indices)

    def menu(self, seed: int) -> Menu:
        return Menu(len(self.coded), len(self.standardiser.names), self.columns.categorical, seed)


def fingerprints_of(coded: Floats) -> Keys:
    # Stored models depend on these values.
    rows = np.ascontiguousarray(coded, "<f8")
    return np.frombuffer(b"".join(blake2b(row.data, digest_size=8).digest() for row in rows), "<u8")


def in_form(features: str, coded: Floats, standardiser: Standardiser) -> Matrix:
    return coded if features == CODED else standardiser.transform(coded)
