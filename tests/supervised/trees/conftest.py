import numpy as np
import pytest


@pytest.fixture(scope="session")
def mixed_table(data):
    """Reads a public table as (X, y, categorical columns), with codes for words and NaN for gaps."""

    def read(name, target=-1):
        cells = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)
        columns, categorical = [], []
        for column in np.delete(cells, target, axis=1).T:
            gaps = np.isin(column, ("", "?"))
            try:
                values = np.where(gaps, "nan", column).astype(float)
            except ValueError:
                values = np.where(gaps, np.nan, np.unique_inverse(column).inverse_indices)
                categorical.append(len(columns))
            columns.append(values)
        order = np.random.default_rng(0).permutation(len(cells))
        return np.column_stack(columns)[order], cells[order, target], tuple(categorical)

    return read


@pytest.fixture(scope="session")
def exceptions_of_classifiers():
    return {
        "check_class_weight_classifiers": "a pure leaf ignores weights; it needs min_weight_fraction_leaf",
        "check_classifiers_multilabel_output_format_predict_proba": "a label's share can be exactly 0 or 1",
    }


@pytest.fixture
def messy():
    """Two categorical and four numeric columns, with gaps and many zeros, and a target that they explain."""
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(6, size=(600, 2)), random.normal(size=(600, 4))])
    X[random.random(X.shape) < 0.3] = 0
    values = X[:, 0] % 2 + X[:, 2] + X[:, 3] + random.normal(0, 0.3, 600)
    X[random.random(X.shape) < 0.05] = np.nan
    return X, values
