"""What a linear fit's residuals say: which samples do not belong, and whether a line was the right shape."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy import special

from textgraph.core.arrays import Floats, Integers

# A share of a length that is no more than rounding.
_ROUNDING = 1e-8


@dataclass(frozen=True)
class Diagnosis:
    """A figure that the data cannot give, as when the fit is exact or a leverage is 1, is NaN.

    `leverage` is how far a sample's own target moves its fitted value. `studentised` is its residual in
    standard errors of a fit made without it, and `cooks_distance` how far all fitted values move without it.
    `outliers` numbers the rows whose residuals are too large for chance (Bonferroni's bound), worst first.
    `nonlinearity` is the F statistic of Ramsey's RESET test, which tries the squares and cubes of the fitted
    values as further columns; a small `nonlinearity_p` says that the relation is curved.
    """

    fitted: Floats
    residuals: Floats
    leverage: Floats
    studentised: Floats
    cooks_distance: Floats
    outliers: Integers
    standard_error: float
    nonlinearity: float
    nonlinearity_p: float


def diagnose(
    values: Floats,
    fitted: Floats,
    weights: Floats,
    leverage: Floats,
    unexplained: Callable[[Floats], Floats],
    level: float,
) -> Diagnosis:
    """`unexplained` gives the residuals that the same fit would leave of other targets."""
    samples, parameters, roots = np.count_nonzero(weights), leverage.sum(), np.sqrt(weights)
    errors, freedom = roots * (values - fitted), round(float(samples - parameters), 6)
    exact = errors @ errors <= _ROUNDING**3 * (weights @ values**2)
    total = np.nan if exact or freedom <= 0 else errors @ errors
    room = np.where(leverage < 1 - _ROUNDING, 1 - leverage, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.float64(total) / freedom
        without = np.maximum(total - errors**2 / room, 0) / (freedom - 1 if freedom > 1 else np.nan)
        studentised = errors / np.sqrt(without * room)
        cooks = errors**2 * leverage / (parameters * variance * room**2)
    far = np.flatnonzero(np.abs(studentised) > -special.stdtrit(freedom - 1, level / 2 / samples))
    curved = np.nan, np.nan
    if np.isfinite(total) and fitted.std() > _ROUNDING * values.std():
        curved = _reset_test(errors, fitted, roots, freedom, unexplained)
    outliers = far[np.argsort(-np.abs(studentised[far]), kind="stable")]
    spread = 0.0 if exact and freedom > 0 else float(np.sqrt(variance))
    return Diagnosis(fitted, values - fitted, leverage, studentised, cooks, outliers, spread, *curved)


def _reset_test(
    errors: Floats, fitted: Floats, roots: Floats, freedom: float, unexplained: Callable[[Floats], Floats]
) -> tuple[float, float]:
    # Further columns gain what their unexplained parts explain of the errors (Frisch and Waugh).
    scores = (fitted - fitted.mean()) / fitted.std()
    further = np.column_stack([roots * unexplained(scores**power) for power in (2, 3)])
    axes, sizes, _ = np.linalg.svd(further, full_matrices=False)
    axes = axes[:, sizes > np.sqrt(_ROUNDING) * np.linalg.vector_norm(roots)]
    added, gain = axes.shape[1], np.square(errors @ axes).sum()
    if not 0 < added < freedom:
        return np.nan, np.nan
    with np.errstate(divide="ignore"):
        statistic = gain / added * (freedom - added) / np.maximum(errors @ errors - gain, 0)
    return float(statistic), float(special.fdtrc(added, freedom - added, statistic))
