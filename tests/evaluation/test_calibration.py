import numpy as np
import pytest
from scipy.special import expit, softmax

from textgraph.evaluation.calibration import sharpness


@pytest.mark.parametrize("factor", [0.02, 1, 7])
def test_the_factor_that_distorted_true_logits_is_undone(factor):
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 3))
    one = random.multinomial(1, softmax(logits, axis=1)).astype(bool)
    several = random.random(logits.shape) < expit(logits)
    assert sharpness(logits / factor, one, False) == pytest.approx(factor, rel=0.06)
    assert sharpness(logits / factor, several, True) == pytest.approx(factor, rel=0.06)


def test_four_right_answers_give_nine_tenths_not_certainty():
    members = np.eye(2, dtype=bool)[[0, 1, 0, 1]]
    assert expit(sharpness(members.astype(float), members, False)) == pytest.approx(0.9, abs=1e-3)


def test_a_label_with_infinite_odds_does_not_spoil_the_factor():
    logits = np.column_stack([np.ones(1000), np.full(1000, -np.inf)])
    members = np.column_stack([np.arange(1000) < 800, np.zeros(1000, bool)])
    assert expit(sharpness(logits, members, True)) == pytest.approx(0.8, abs=1e-2)
