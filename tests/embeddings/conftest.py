import numpy as np
import pytest


@pytest.fixture(scope="session")
def texts():
    """Text `i` draws on the 25 words of group `i % 4`, each of which starts with its group's letter."""
    numbers = np.random.default_rng(0).integers(25, size=(2000, 20))
    return [" ".join(f"{'abcd'[row % 4]}{number}" for number in text) for row, text in enumerate(numbers)]


@pytest.fixture(scope="session")
def purity():
    """The share of each vector's five nearest neighbours that are in its own group."""

    def measure(vectors, groups):
        units, groups = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.asarray(groups)
        return (groups[np.argsort(-units @ units.T)[:, 1:6]] == groups[:, None]).mean()

    return measure
