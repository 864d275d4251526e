"""From a matrix to named, calibrated predictions. Every job that classifies ends here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Flags, Floats, Matrix, has_evidence, probabilities
from textgraph.core.errors import require, require_positive
from textgraph.core.labels import Labelling, Labels
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.evaluation.metrics import figures, top_k

# A model file can name only classes that have been imported.
from textgraph.supervised import logistic, naive_bayes, svm  # noqa: F401
from textgraph.supervised.classifier import Classifier


@dataclass(frozen=True)
class Prediction:
    """`label` is None when the input held no evidence. `labels` is given when a sample can have several."""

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


@dataclass(frozen=True)
class Evaluation:
    """The top-k figures, given with several labels, are those of a model told how many each sample has."""

    samples: int
    accuracy: float
    micro_f1: float
    macro_f1: float
    classes: dict[str, ClassFigures]
    top_k_micro_f1: float | None = None
    top_k_macro_f1: float | None = None


@dataclass(frozen=True, eq=False)
class Predictor(Stored):
    """`validated` is the cross-validated Micro-F1, which with one label a sample is the accuracy."""

    features: str
    algorithm: str
    classifier: Classifier
    classes: list[str]
    sharpness: float = 1.0
    validated: float | None = None

    def predict(self, ids: Sequence[str], matrix: Matrix, top: int | None = None) -> list[Prediction]:
        if top is not None:
            require_positive(top=top)
        logits, several = self.classifier.logits(matrix), self.classifier.multi_label_
        chances, chosen = probabilities(self.sharpness * logits, several), decide(logits, several)
        rankings = np.argsort(-logits, axis=1, kind="stable")
        predictions = []
        for name, chance, ranking, marks, known in zip(
            ids, chances, rankings, chosen, has_evidence(matrix), strict=True
        ):
            ranking = ranking if known else ranking[:0]
            label, confidence = (
                (self.classes[ranking[0]], float(chance[ranking[0]])) if known else (None, 0.0)
            )
            labels = [self.classes[k] for k in ranking[marks[ranking]]] if several else None
            scores = {self.classes[k]: float(chance[k]) for k in ranking[:top]} if top else None
            predictions.append(Prediction(name, label, confidence, labels, scores))
        return predictions

    def evaluate(self, matrix: Matrix, labellings: Iterable[Labelling]) -> Evaluation:
        """Unlabelled samples are left out. One without evidence, or of an unknown class, is a mistake."""
        labels = Labels.of(labellings, self.classes)
        require(
            len(labels.members) == matrix.shape[0],
            f"there are {matrix.shape[0]} samples, but {len(labels.members)} labels",
        )
        labelled = np.flatnonzero(labels.members.any(axis=1))
        require(len(labelled), "nothing to evaluate: no sample has a label")
        truth, matrix = labels.members[labelled], matrix[labelled]
        if unknown := labels.names[len(self.classes) :]:
            notice(f'the model does not know {counted(len(unknown), "label")}, such as "{unknown[0]}"')
        logits, several = self.classifier.logits(matrix), self.classifier.multi_label_

        def widened(chosen: Flags) -> Flags:
            return np.pad(chosen & has_evidence(matrix)[:, None], ((0, 0), (0, len(unknown))))

        plain = figures(truth, widened(decide(logits, several)))
        by_class = zip(
            *(column.tolist() for column in (plain.precision, plain.recall, plain.f1, plain.support)),
            strict=True,
        )
        classes = {name: ClassFigures(*row) for name, row in zip(labels.names, by_class, strict=True)}
        extra: tuple[float, ...] = ()
        if several:
            told = figures(truth, widened(top_k(logits, truth.sum(axis=1))))
            extra = told.micro_f1, told.macro_f1
        return Evaluation(len(truth), plain.accuracy, plain.micro_f1, plain.macro_f1, classes, *extra)


def decide(logits: Floats, multi_label: bool) -> Flags:
    """The likeliest class and, where there can be several, every other that is likelier than not."""
    chosen = (logits > 0) & multi_label
    chosen[np.arange(len(logits)), logits.argmax(axis=1)] = True
    return chosen
