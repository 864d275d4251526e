"""A model of one column of a table: training it, and what it can then be asked."""

from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any

import numpy as np

from textgraph.core.arrays import Flags, Floats
from textgraph.core.errors import require, require_positive
from textgraph.core.interning import Keys
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.jobs.table import explaining
from textgraph.jobs.table.algorithms import TableAlgorithm
from textgraph.jobs.table.columns import Columns, Standardiser
from textgraph.jobs.table.examples import Examples, fingerprints_of, in_form
from textgraph.jobs.table.explaining import Insight
from textgraph.jobs.table.overrides import Overrides, Task
from textgraph.jobs.table.target import Target
from textgraph.readers.data_tables import Table
from textgraph.selection.estimates import Errors, Estimate, ValuePredictor
from textgraph.selection.predictor import Evaluation, Prediction, Predictor, Scores
lazy from textgraph.jobs.table.importance import MOST_COLUMNS
lazy from textgraph.jobs.table.training import start


@dataclass(frozen=True, eq=False)
class TableModel(Stored):
    """A `table` is what `read_data` gives, or anything that `Table.of` takes.

    >>> flats = {"rooms": [1, 2, 3, 4, 5, 6], "rent": ["$500", "$700", "$900", "$1100", "$1300", "$1500"]}
    >>> model = TableModel.train(flats, "rent", algorithm="linear")
    >>> round(model.predict([{"rooms": 7}])[0].value)
    1700
    """

    target: Target
    algorithm: str
    columns: Columns
    standardiser: Standardiser
    predictor: Predictor | ValuePredictor
    importances: Floats | None
    diagnosis: list[Insight]
    trained_on: Keys

    @classmethod
    def train(
        cls,
        table: Any,
        target: str,
        algorithm: TableAlgorithm = "auto",
        *,
        task: Task = "auto",
        overrides: Overrides | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> TableModel:
        """Learn to predict the column `target` from the others. Rows where it is missing are left out."""
        examples = Examples.of(Table.of(table), str(target), task, algorithm, overrides)
        predictor, importances = start(examples, seed, threads).train(algorithm)
        diagnosis = []
        if algorithm == "linear":
            diagnosis = explaining.diagnosis(_only_estimator(predictor), examples, np.asarray(examples.truth))
        return cls(
            examples.target,
            algorithm,
            examples.columns,
            examples.standardiser,
            predictor,
            importances,
            diagnosis,
            np.sort(examples.fingerprints),
        )

    def predict(
        self,
        table: Any,
        top: int | None = None,
        min_confidence: float = 0.0,
        overrides: Overrides | None = None,
    ) -> list[Prediction] | list[Estimate]:
        """One for each row, in order. `overrides` can change only ids, gaps and conventions, not kinds."""
        table = Table.of(table)
        columns = self.columns.told(table, overrides)
        coded, ids = columns.matrix(table), columns.ids(table)
        if isinstance(self.predictor, Predictor):
            return self.predictor.predict(ids, self._scores(self.predictor, coded), top, min_confidence)
        require(
            top is None and not min_confidence,
            f'--top and --min-confidence are for classes, but "{self.target.name}" is a number',
        )
        rows = zip(ids, self._values(self.predictor, coded).tolist(), _has_evidence(coded), strict=True)
        return [Estimate(name, value if known else None) for name, value, known in rows]

    def evaluate(self, table: Any, overrides: Overrides | None = None) -> Evaluation | Errors:
        """A row with no evidence counts as a mistake or, in a regression, is given the training mean."""
        table = self.columns.aligned(Table.of(table))
        columns = self.columns.told(table, overrides)
        if table.find(self.target.name) is None:
            raise table.lacking([self.target.name])
        table = self.target.known(table, columns.notation)
        coded = columns.matrix(table)
        # In a table of few categories, some rows are bound to recur.
        if 2 * (seen := int(np.isin(fingerprints_of(coded), self.trained_on).sum())) > len(table):
            notice(
                f"{seen:,} of these {counted(len(table), 'row')} match rows of training; "
                "if they are the same samples, the figures flatter the model"
            )
        if isinstance(self.predictor, Predictor):
            return self.predictor.evaluate(self._scores(self.predictor, coded), self.target.labels(table))
        truth, predicted = self.target.values(table, columns.notation), self._values(self.predictor, coded)
        return replace(Errors.of(truth, predicted, self.predictor.mean), truth=truth, predicted=predicted)

    def explain(self, top: int | None = None) -> list[Insight]:
        """The columns' importances, a tree's rules, or a line's coefficients and residuals: `top` of each."""
        if top is not None:
            require_positive(top=top)
        insights = []
        if self.importances is None:
            notice(f"importances need rows to hold out, and at most {MOST_COLUMNS:,} columns")
        else:
            insights += explaining.importances(self.columns, self.importances)
        if self.algorithm == "tree":
            classes = self.predictor.classes if isinstance(self.predictor, Predictor) else None
            insights += explaining.rules(_only_estimator(self.predictor), self.columns, classes)
        if self.algorithm == "linear":
            insights += explaining.coefficients(
                _only_estimator(self.predictor), self.columns, self.standardiser
            )
        kinds = groupby([*insights, *self.diagnosis], lambda insight: insight.kind)
        return [insight for _, own in kinds for insight in islice(own, top)]

    def _scores(self, predictor: Predictor, coded: Floats) -> Scores:
        logits = predictor.logits(lambda features: in_form(features, coded, self.standardiser))
        return Scores(logits, _has_evidence(coded))

    def _values(self, predictor: ValuePredictor, coded: Floats) -> Floats:
        values = predictor.values(lambda features: in_form(features, coded, self.standardiser))
        return np.where(_has_evidence(coded), values, predictor.mean)


def _has_evidence(coded: Floats) -> Flags:
    return np.asarray(~np.isnan(coded).all(axis=1))


def _only_estimator(predictor: Predictor | ValuePredictor) -> Any:
    if isinstance(predictor, Predictor):
        return predictor.members[0].classifier
    return predictor.members[0].regressor
