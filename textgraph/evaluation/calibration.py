"""Temperature scaling (Guo et al. 2017): one factor on the logits, so that confidence matches accuracy."""

import numpy as np

from textgraph.core.arrays import Flags, Floats, probabilities

_HALVINGS = 16
_LOG_RANGE = 10.0


def sharpness(logits: Floats, members: Flags, multi_label: bool) -> float:
    """The factor that makes held-out labels likeliest."""
    # As if one more sample had been a toss-up (Platt 1999), so that a few right answers prove little.
    doubt = 1 / (len(members) + 1)
    targets = members * (1 - doubt) + doubt * (members.mean() if multi_label else 1 / members.shape[1])
    logits = np.nan_to_num(logits, posinf=0, neginf=0)
    low, high = -_LOG_RANGE, _LOG_RANGE
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        too_sharp = np.vdot(probabilities(np.exp(middle) * logits, multi_label) - targets, logits) > 0
        low, high = (low, middle) if too_sharp else (middle, high)
    return float(np.exp((low + high) / 2))
