from collections import Counter

import numpy as np
from scipy.stats import chisquare

from textgraph.core.kernels import Kernel
from textgraph.core.kernels.random import draw, shuffle


def test_draws_are_splitmix64s():
    state, first = Kernel(draw).interpreted(np.uint64(0))
    _, second = Kernel(draw).interpreted(state)
    assert (first, second) == (0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4)


def test_a_shuffle_makes_every_order_equally_likely():
    state, orders = np.uint64(0), Counter()
    for _ in range(3000):
        items = np.arange(3)
        state = Kernel(shuffle).interpreted(items, state)
        orders[*items] += 1
    assert len(orders) == 6
    assert chisquare(list(orders.values())).pvalue > 0.001
