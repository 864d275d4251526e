"""Making skewed columns more like a bell: by a logarithm, a root, or the power that fits best.

The powers are those of Box and Cox (1964), and of Yeo and Johnson (2000).
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
lazy from scipy import optimize
lazy from sklearn.utils import Tags

from textgraph.core.arrays import Flags, Floats, Matrix, canonical, dense
from textgraph.core.errors import InputError, require, require_choice, require_positive
from textgraph.core.threads import gather
from textgraph.features.columns import ColumnMapping

# Within these, no power that is tried overflows, even when squared.
_GREATEST_EXPONENT = 150
_GREATEST_LOG = 70
_LEAST_SPREAD = 1e-100
_GREATEST_SCORE = float(np.finfo(np.float32).max)
# With fewer, threads would spend their time waiting for the GIL.
_ROWS_FOR_THREADS = 10_000


@dataclass(eq=False)
class _FixedCurve(ColumnMapping):
    """One curve through the origin for every column, so that a sparse matrix stays sparse."""

    takes_sparse: ClassVar[bool] = True

    def _fit(self, matrix: Matrix) -> None:
        self._numeric(matrix)

    def _transform(self, matrix: Matrix) -> Matrix:
        if isinstance(matrix, np.ndarray):
            return super()._transform(matrix)
        result = canonical(matrix).copy()
        assert not isinstance(result, np.ndarray)
        bent = np.empty_like(result.data)
        self._map(result.data, bent)
        np.copyto(result.data, bent, where=self._numeric(matrix)[result.indices])
        return result


@dataclass(eq=False)
class LogTransformer(_FixedCurve):
    """sign(x) ln(1 + |x| / `unit`): a logarithm far from zero, and a straight line within `unit` of it.

    >>> LogTransformer().fit_transform([[0], [99], [-99]]).round(1).tolist()
    [[0.0], [4.6], [-4.6]]
    """

    unit: float = 1.0

    def _fit(self, matrix: Matrix) -> None:
        require_positive(unit=self.unit)
        super()._fit(matrix)

    def _map(self, values: Floats, result: Floats) -> None:
        np.copysign(np.log1p(np.abs(values) / self.unit), values, out=result)


@dataclass(eq=False)
class RootTransformer(_FixedCurve):
    """The square root, or that of another `degree`, keeping the sign.

    >>> RootTransformer().fit_transform([[9], [-4]]).tolist()
    [[3.0], [-2.0]]
    """

    degree: float = 2

    def _fit(self, matrix: Matrix) -> None:
        require_positive(degree=self.degree)
        super()._fit(matrix)

    def _map(self, values: Floats, result: Floats) -> None:
        np.copysign(np.abs(values) ** (1 / self.degree), values, out=result)


@dataclass(eq=False)
class PowerTransformer(ColumnMapping):
    """Z-scores of each column after the power, in `lambdas_`, under which it is most likely to be normal.

    `box-cox` needs values above zero. Gaps stay gaps, and the `categorical` columns pass through.

    >>> PowerTransformer("box-cox").fit_transform([[1], [10], [100]]).round(2).ravel().tolist()[::2]
    [-1.22, 1.22]
    """

    method: Literal["yeo-johnson", "box-cox"] = "yeo-johnson"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.method == "box-cox"
        return tags

    def _fit(self, matrix: Matrix) -> None:
        require_choice("method", self.method, ("yeo-johnson", "box-cox"))
        values, numeric = dense(matrix), self._numeric(matrix)
        self._require_domain(values)

        def fit_column(column: int) -> tuple[float, float, float, float]:
            logs = self._logs(values[:, column])
            return self._best_power(logs[~np.isnan(logs) & numeric[column]])

        threads = self.threads if len(values) >= _ROWS_FOR_THREADS else 1
        fitted: Floats = np.array(gather(fit_column, range(len(numeric)), threads)).T.copy()
        self.lambdas_, self.centres_, self.mean_, self.scale_ = fitted

    def _transform(self, matrix: Matrix) -> Matrix:
        self._require_domain(dense(matrix))
        return super()._transform(matrix)

    @np.errstate(over="ignore", invalid="ignore")
    def _map(self, values: Floats, result: Floats) -> None:
        logs = self._logs(values)
        near, far = self._exponents(self.lambdas_, self.centres_)
        across = self._across(logs, self.centres_)
        if across.any():
            bent = _power(logs - self.centres_ * ~across, np.where(across, far, near))
            bent = np.where(across, _joined(bent, near, self.centres_), bent)
        else:
            bent = _power(logs - self.centres_, near)
        np.clip((bent - self.mean_) / self.scale_, -_GREATEST_SCORE, _GREATEST_SCORE, out=result)

    def _best_power(self, logs: Floats) -> tuple[float, float, float, float]:
        """The power, the mean logarithm, and the mean and standard deviation of the result.

        The curve is moved and stretched to have value 0 and slope 1 at the mean logarithm. That changes
        no z-score, and stops a negative power from rounding large values, such as years, to one number.
        """
        if not len(logs) or np.ptp(logs) < _LEAST_SPREAD:
            return 1, logs[0] if len(logs) else 0, 0, 1
        centre = float(logs.mean())
        across = self._across(logs, centre)
        beside, beyond = logs[~across] - centre, logs[across]

        def bent(power: float) -> Floats:
            near, far = self._exponents(power, centre)
            result = _power(beside, near)
            return np.append(result, _joined(_power(beyond, far), near, centre)) if len(beyond) else result

        def cost(power: float) -> float:
            # The stretch cancels the Jacobian's share of the likelihood, which leaves the variance.
            values = bent(power)
            values -= values.sum() / len(values)
            return float(np.log(np.einsum("i,i", values, values)))

        middle, reach = (1, np.abs(logs).max()) if self.method == "yeo-johnson" else (0, np.abs(beside).max())
        require(middle * reach < _GREATEST_LOG, "the matrix holds values beyond 10³⁰; rescale them")
        bounds = middle - _GREATEST_EXPONENT / reach, middle + _GREATEST_EXPONENT / reach
        power = optimize.minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-6}).x
        values = bent(power)
        return power, centre, float(values.mean()), float(values.std()) or 1

    @np.errstate(divide="ignore", invalid="ignore")
    def _logs(self, values: Floats) -> Floats:
        values = values.astype(np.float64, copy=False)
        return np.log(values) if self.method == "box-cox" else np.copysign(np.log1p(np.abs(values)), values)

    def _across(self, logs: Floats, centre: Floats | float) -> Flags:
        """Which values are under the other of Yeo and Johnson's two powers than the centre is."""
        return (logs < 0) != (centre < 0) if self.method == "yeo-johnson" else np.zeros(logs.shape, bool)

    def _exponents(self, power: Floats | float, centre: Floats | float) -> tuple[Floats, Floats]:
        """Those on the centre's side of zero, and across it."""
        negative = np.less(centre, 0) & (self.method == "yeo-johnson")
        return power - 2.0 * negative, power - 2.0 * ~negative

    def _require_domain(self, values: Floats) -> None:
        if self.method == "box-cox" and (outside := (values <= 0).any(axis=0) & self._numeric(values)).any():
            raise InputError(
                f"Negative values in data, or zeros: column {outside.argmax()} has no logarithm; "
                'use method="yeo-johnson"'
            )


def _power(logs: Floats, exponent: Floats) -> Floats:
    """(xᵃ − 1) / a, given ln x. So small an exponent gives the limit at zero, ln x, exactly."""
    exponent = exponent + 1e-150
    return np.expm1(logs * exponent) / exponent


def _joined(beyond: Floats, near: Floats, centre: Floats | float) -> Floats:
    """The curve across zero, moved and stretched to meet the one through the centre."""
    return beyond * np.exp(-near * centre) + _power(-np.asarray(centre), near)
