"""What a solver of linear models returns."""

from dataclasses import dataclass

import numpy as np

from textgraph.core.arrays import Flags, Floats
from textgraph.core.errors import DivergenceError


@dataclass(frozen=True)
class Solution:
    """`weights` has a column for each score. `supports` marks the samples that bear on them."""

    weights: Floats
    bias: Floats
    supports: Flags
    iterations: int
    converged: bool


def require_finite(values: Floats) -> None:
    if not np.isfinite(values).all():
        raise DivergenceError("training diverged: the values are too large; scale the features")
