"""From matrices to named, calibrated predictions. Every job that classifies ends here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers, Matrix, probabilities
from textgraph.core.errors import require, require_positive
from textgraph.core.labels import Labelling, Labels
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.evaluation.metrics import calibration_error, figures, top_k
from textgraph.selection.decisions import decide
from textgraph.selection.members import Member
from textgraph.selection.validation import Validation


@dataclass(frozen=True, eq=False)
class Scores(Stored):
    """A row of `logits` for each sample, and whether the sample held any `evidence`."""

    logits: Floats
    evidence: Flags

    def __getitem__(self, rows: Integers | Flags) -> Scores:
        return Scores(self.logits[rows], self.evidence[rows])


@dataclass(frozen=True)
class Prediction:
    """`label` is None without evidence, or enough confidence. `labels` is given if there can be several."""

    id: str
    label: str | None
    confidence: float
    labels: list[str] | None = None
    scores: dict[str, float] | None = None


@dataclass(frozen=True)
class ClassFigures:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What became of each labelled sample: a row for each of the `rows`, and a column for each class."""

    rows: Integers
    truth: Flags
    decided: Flags
    chances: Floats
    multi_label: bool


@dataclass(frozen=True)
class Evaluation:
    """The top-k figures, given with several labels, are those of a model told how many each sample has.

    `seen_in_training` counts samples that the model had learned from, and the `unseen` figures omit them.
    """

    samples: int
    accuracy: float
    micro_f1: float
    macro_f1: float
    classes: dict[str, ClassFigures]
    outcomes: Outcomes = field(repr=False, compare=False)
    calibration_error: float | None = None
    top_k_micro_f1: float | None = None
    top_k_macro_f1: float | None = None
    seen_in_training: int | None = None
    unseen_accuracy: float | None = None
    unseen_micro_f1: float | None = None
    unseen_macro_f1: float | None = None


@dataclass(frozen=True, eq=False)
class Predictor(Stored):
    """The members' logits and the `bias` add up. `shares` say how much each kind of feature moves the sum."""

    members: list[Member]
    classes: list[str]
    multi_label: bool
    bias: Floats | None = None
    thresholds: Floats | None = None
    validation: Validation | None = None
    shares: dict[str, float] = field(default_factory=dict)

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(member.features for member in self.members))

    def logits(self, matrix: Callable[[str], Matrix]) -> Floats:
        """`matrix` gives each of the `features`, which need be held only one at a time."""
        total = 0 if self.bias is None else self.bias
        return np.asarray(sum((self.part(name, matrix(name)) for name in self.features), total))

    def part(self, features: str, matrix: Matrix) -> Floats:
        """What these features add to the logits."""
        parts = [own.logits(matrix, self.multi_label) for own in self.members if own.features == features]
        return np.sum(parts, axis=0, dtype=np.float64)

    def log_odds(self, logits: Floats, label: str) -> Floats:
        column = self.classes.index(label)
        rest = 0 if self.multi_label else np.logaddexp.reduce(np.delete(logits, column, axis=1), axis=1)
        return logits[:, column] - rest

    def margins(self, logits: Floats) -> Floats:
        """How far each sample is from getting another answer, in log-odds."""
        if self.multi_label:
            return np.abs(logits - (0 if self.thresholds is None else self.thresholds)).min(axis=1)
        return np.diff(np.partition(logits, -2, axis=1)[:, -2:], axis=1)[:, 0]

    def predict(
        self, ids: Sequence[str], scores: Scores, top: int | None = None, min_confidence: float = 0.0
    ) -> list[Prediction]:
        if top is not None:
            require_positive(top=top)
        require(0 <= min_confidence <= 1, f"min_confidence is {min_confidence}; it must be from 0 to 1")
        require(len(ids) == len(scores.logits), f"there are {len(scores.logits)} samples, but {len(ids)} ids")
        chances = probabilities(scores.logits.astype(np.float64), self.multi_label)
        chosen = self._decide(scores) & (chances >= min_confidence)
        rankings = np.argsort(-scores.logits, axis=1, kind="stable")
        chances, chosen = np.take_along_axis(chances, rankings, 1), np.take_along_axis(chosen, rankings, 1)
        # No prediction needs more places of its ranking than this.
        told = max(top or 1, int(chosen.any(axis=0).nonzero()[0].max(initial=0)) + 1)
        columns = np.array(self.classes, object)[rankings[:, :told]], chances[:, :told], chosen[:, :told]
        predictions = []
        for name, known, ranking, chance, marks in zip(
            ids, scores.evidence.tolist(), *(own.tolist() for own in columns), strict=True
        ):
            ranking = ranking if known else []
            labels = list(compress(ranking, marks))
            predictions.append(
                Prediction(
                    name,
                    labels[0] if labels else None,
                    chance[0] if known else 0.0,
                    labels if self.multi_label else None,
                    dict(zip(ranking[:top], chance, strict=False)) if top else None,
                )
            )
        return predictions

    def evaluate(
        self, scores: Scores, labellings: Iterable[Labelling], seen: Flags | None = None
    ) -> Evaluation:
        """Unlabelled samples are left out. One without evidence, or of an unknown class, is a mistake."""
        labels = Labels.of(labellings, self.classes)
        require(
            len(labels.members) == len(scores.logits),
            f"there are {len(scores.logits)} samples, but {len(labels.members)} labels",
        )
        labelled = labels.members.any(axis=1)
        require(labelled.any(), "nothing to evaluate: no sample has a label")
        truth, scores = labels.members[labelled], scores[labelled]
        if unknown := labels.names[len(self.classes) :]:
            notice(f'the model does not know {counted(len(unknown), "label")}, such as "{unknown[0]}"')
        widths = (0, 0), (0, len(unknown))
        decided = np.pad(self._decide(scores), widths)
        plain = figures(truth, decided)
        columns = (column.tolist() for column in (plain.precision, plain.recall, plain.f1, plain.support))
        classes = {name: ClassFigures(*row) for name, *row in zip(labels.names, *columns, strict=True)}
        chances = np.pad(probabilities(scores.logits, self.multi_label) * scores.evidence[:, None], widths)
        extra: dict[str, float] = {}
        if self.multi_label:
            best = top_k(scores.logits, truth.sum(axis=1)) & scores.evidence[:, None]
            told = figures(truth, np.pad(best, widths))
            extra |= {"top_k_micro_f1": told.micro_f1, "top_k_macro_f1": told.macro_f1}
        else:
            extra["calibration_error"] = calibration_error(chances.max(axis=1), (truth & decided).any(axis=1))
        new = np.ones(len(truth), np.bool_) if seen is None else ~seen[labelled]
        if new.any() and not new.all():
            rest = figures(truth[new], decided[new])
            extra |= {f"unseen_{name}": getattr(rest, name) for name in ("accuracy", "micro_f1", "macro_f1")}
        return Evaluation(
            len(truth),
            plain.accuracy,
            plain.micro_f1,
            plain.macro_f1,
            classes,
            Outcomes(np.flatnonzero(labelled), truth, decided, chances, self.multi_label),
            seen_in_training=None if seen is None else int(np.count_nonzero(~new)),
            **extra,
        )

    def _decide(self, scores: Scores) -> Flags:
        return decide(scores.logits, self.multi_label, self.thresholds) & scores.evidence[:, None]
