"""From matrices to predicted numbers: for a regression, what `predictor` is for classes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from textgraph.core.arrays import Floats, Matrix
from textgraph.core.model_file import Stored
from textgraph.evaluation import regression
from textgraph.supervised.regressor import Regressor


@dataclass(frozen=True)
class Estimate:
    """`value` is None without evidence."""

    id: str
    value: float | None


@dataclass(frozen=True)
class Errors(Stored):
    """The `baseline` figures are those of always giving the training targets' mean.

    `truth` and `predicted` come with an evaluation only, so that a model file holds no copy of the targets.
    """

    samples: int
    mse: float
    mae: float
    median_absolute_deviation: float
    correlation: float
    r2: float
    baseline_mse: float
    baseline_mae: float
    truth: Floats | None = field(default=None, repr=False, compare=False)
    predicted: Floats | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, truth: Floats, predicted: Floats, mean: float) -> Errors:
        mse, spread = regression.mean_squared_error(truth, predicted), float(truth.var())
        baseline = np.full(len(truth), mean)
        return cls(
            len(truth),
            mse,
            regression.mean_absolute_error(truth, predicted),
            regression.median_absolute_deviation(truth, predicted),
            regression.correlation(truth, predicted),
            1 - mse / spread if spread else float(not mse),
            regression.mean_squared_error(truth, baseline),
            regression.mean_absolute_error(truth, baseline),
        )


@dataclass(frozen=True, eq=False)
class Term(Stored):
    """A regressor of the matrix named `features`, and its share of the answer."""

    features: str
    algorithm: str
    regressor: Regressor
    weight: float


@dataclass(frozen=True, eq=False)
class ValuePredictor(Stored):
    """A weighted mean of regressors. `mean` is that of the training targets."""

    members: list[Term]
    mean: float
    validation: Errors | None = None

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(member.features for member in self.members))

    def values(self, matrix: Callable[[str], Matrix]) -> Floats:
        matrices = {name: matrix(name) for name in self.features}
        parts = [own.weight * own.regressor.predict(matrices[own.features]) for own in self.members]
        return np.sum(parts, axis=0, dtype=np.float64)
