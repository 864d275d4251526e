import numpy as np
import pytest

from textgraph.readers.data_tables import read_data


@pytest.fixture(autouse=True)
def _notices(caplog):
    caplog.set_level("INFO", "textgraph")


@pytest.fixture(scope="session")
def flats(corpora):
    return read_data(corpora / "tables/train.csv")


@pytest.fixture(scope="session")
def new_flats(corpora):
    return read_data(corpora / "tables/test.csv")


@pytest.fixture(scope="session")
def fruit():
    """Makes rows whose `kind` follows from `weight` and `colour`, with gaps. `shelf` tells nothing."""

    def make(rows, seed=0):
        random = np.random.default_rng(seed)
        kinds = np.arange(rows) % 3
        weights = random.normal(np.array([100, 100, 200])[kinds], 10).round(1)
        return {
            "id": [f"r{seed}-{row}" for row in range(rows)],
            "weight": np.where(random.random(rows) < 0.03, np.nan, weights).tolist(),
            "colour": np.array(["red", "green", "green"])[kinds].tolist(),
            "shelf": random.random(rows).round(2).tolist(),
            "kind": np.array(["apple", "lime", "melon"])[kinds].tolist(),
        }

    return make
