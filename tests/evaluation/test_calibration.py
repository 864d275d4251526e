import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, softmax

from textgraph.evaluation.calibration import fit_blend


def sampled(logits, several, random):
    if several:
        return random.random(logits.shape) < expit(logits)
    return random.multinomial(1, softmax(logits, axis=1)).astype(bool)


@pytest.mark.parametrize("several", [False, True])
def test_the_blend_is_the_minimum_that_scipy_finds_without_gradients(several):
    random, prior = np.random.default_rng(0), np.array([1.0, 0, 0])
    stack = (random.normal(size=(3, 300, 4)) * [[[1]], [[10]], [[1]]] - 2 * several).astype(np.float32)
    members = sampled(np.tensordot([2, 0.1, -1], stack, 1) + np.array([1, 0, 0, -1]), several, random)
    targets = (300 * members + (members.mean() if several else 1 / 4)) / 301

    def loss(point):
        weights, bias = point[:3], point[3:]
        logits = np.tensordot(weights, stack, 1) + bias
        if several:
            logs = targets * log_expit(logits) + (1 - targets) * log_expit(-logits)
        else:
            logs = targets * log_softmax(logits, axis=1)
        return -logs.sum() + ((weights - prior) ** 2).sum() / 2 + 3 * bias @ bias / 2

    best = minimize(loss, np.zeros(7), method="SLSQP", bounds=[(0, None)] * 3 + [(None, None)] * 4, tol=1e-9)
    blend = fit_blend(stack, members, several, prior)
    assert blend.loss == pytest.approx(best.fun, rel=1e-4)
    assert_allclose([*blend.weights, *blend.bias], best.x, atol=0.03)
    assert blend.weights[2] == 0


def test_logits_that_are_three_times_too_sure_are_divided_by_three():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 3))
    blend = fit_blend(3 * logits[None].astype(np.float32), sampled(logits, False, random), False, np.ones(1))
    assert blend.weights == pytest.approx([1 / 3], rel=0.05)


def test_a_classifier_that_was_always_wrong_still_ranks_the_classes_but_faintly():
    members = np.eye(2, dtype=bool)[np.arange(40) % 2]
    blend = fit_blend((0.5 - members[None]).astype(np.float32), members, False, np.ones(1))
    assert 0 < blend.weights[0] < 0.05
