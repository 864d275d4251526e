"""Choosing among classifiers by cross-validation on the training data."""

from collections.abc import Mapping

from textgraph.core.arrays import Matrix
from textgraph.core.errors import require
from textgraph.core.labels import Labels
from textgraph.core.progress import track
from textgraph.evaluation.calibration import sharpness
from textgraph.evaluation.metrics import figures
from textgraph.evaluation.splits import stratified_folds
from textgraph.selection.candidates import Candidate
from textgraph.selection.cross_validation import held_out_logits
from textgraph.selection.predictor import Predictor, decide


def require_classes(labels: Labels) -> None:
    require(labels.names, "there are no labels to learn from")
    require(len(labels.names) > 1, f'there is only one class, "{labels.names[0]}"; at least two are needed')


def fit_best(
    candidates: list[Candidate], matrices: Mapping[str, Matrix], labels: Labels, search: bool, seed: int
) -> Predictor:
    """Fit the candidate that validates best or, without a `search`, the first. `matrices` are by features."""
    y, several = labels.y, labels.multi_label
    best, factor, validated = candidates[0], 1.0, None
    if search and (splits := stratified_folds(y, seed=seed)):
        for candidate in track(candidates, "Cross-validating"):
            rows, logits = held_out_logits(candidate.classifier, matrices[candidate.features], y, splits)
            score = figures(labels.members[rows], decide(logits, several)).micro_f1
            if validated is None or score > validated:
                best, validated, best_logits = candidate, score, logits
        factor = sharpness(best_logits, labels.members[rows], several)
    classifier = best.classifier.clone().fit(matrices[best.features], y)
    return Predictor(best.features, best.algorithm, classifier, labels.names, factor, validated)
