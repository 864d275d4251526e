import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from textgraph.selection.predictor import Predictor, Scores

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)


@pytest.fixture(scope="session")
def evaluation_of():
    """A classifier's evaluation on classes of these names, with some mistakes."""

    def evaluate(names, samples=600):
        random = np.random.default_rng(0)
        truth = np.arange(samples) % len(names)
        logits = 2 * random.normal(size=(samples, len(names)))
        logits[np.arange(samples), truth] += 4
        scores = Scores(logits, np.arange(samples) > 0)
        return Predictor([], list(names), False).evaluate(scores, [names[k] for k in truth])

    return evaluate
