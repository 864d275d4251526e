"""From logits to labels."""

from itertools import product

import numpy as np

from textgraph.core.arrays import Flags, Floats, Integers
from textgraph.evaluation.metrics import figures

# A threshold for each label would be fitted to a handful of samples. One line through them all is not.
_LEVELS = np.array([0, -0.25, 0.25, -0.5, -0.75, -1, -1.25, -1.5])
_SLOPES = np.array([0, 0.1, 0.2, 0.3, 0.4])
# One held-out sample of a rare label moves Macro-F1 far, so at full weight its luck would choose the line.
_MACRO_WEIGHT = 0.5


def decide(logits: Floats, multi_label: bool, thresholds: Floats | None = None) -> Flags:
    """The likeliest class and, where there can be several, every other above its threshold."""
    chosen = (logits > (0 if thresholds is None else thresholds)) & multi_label
    chosen[np.arange(len(logits)), logits.argmax(axis=1)] = True
    return chosen


def tune_thresholds(logits: Floats, truth: Flags, sizes: Integers) -> Floats:
    """Log-odds, lower for labels with smaller `sizes`, at which Micro-F1 and Macro-F1 are highest."""
    rarity = np.log(sizes.max() / np.maximum(sizes, 1))

    def quality(thresholds: Floats) -> float:
        result = figures(truth, decide(logits, True, thresholds))
        return result.micro_f1 + _MACRO_WEIGHT * result.macro_f1

    lines: list[Floats] = [level - slope * rarity for slope, level in product(_SLOPES, _LEVELS)]
    return max(lines, key=quality)


def strongest(weights: Floats, top: int) -> list[int]:
    """The places of the `top` highest weights above zero, and then of the `top` lowest below it."""
    order = np.argsort(-weights, kind="stable")
    return [*order[weights[order] > 0][:top].tolist(), *order[weights[order] < 0][::-1][:top].tolist()]
