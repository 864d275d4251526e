"""A classifier for features that are scores already, such as propagated labels."""

from dataclasses import dataclass

from textgraph.core.arrays import Floats, Matrix, dense
from textgraph.supervised.classifier import Classifier, Targets


@dataclass(eq=False)
class GivenScores(Classifier):
    """Column `k` is the logit of class `k`."""

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        pass

    def _scores(self, matrix: Matrix) -> Floats:
        return dense(matrix)
