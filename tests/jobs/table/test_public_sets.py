import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from textgraph.jobs.table.model import TableModel
from textgraph.jobs.table.overrides import Overrides
from textgraph.readers.data_tables import read_data


def encoded(cells):
    try:
        values = np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return np.array(cells)[:, None] == np.unique(cells)
    return np.nan_to_num(values, nan=np.nanmean(values))[:, None]


@pytest.mark.parametrize(
    ("name", "target", "ignored"),
    [
        ("titanic", "survived", ["alive"]),
        ("house_votes", "Class", []),
        ("diabetes", "progression", []),
    ],
)
def test_auto_is_level_with_the_better_of_scikit_learns_forest_and_linear_model(data, name, target, ignored):
    table = read_data(data / "tables" / f"{name}.csv")
    X = np.hstack([encoded(table[own]) for own in table.names if own not in (target, *ignored)]).astype(float)
    if name == "diabetes":
        y, figure = np.array(table[target], float), "r2"
        peers = RandomForestRegressor(random_state=0), LinearRegression()
    else:
        y, figure = np.array(table[target]), "accuracy"
        peers = RandomForestClassifier(random_state=0), make_pipeline(StandardScaler(), LogisticRegression())
    splits = list(KFold(2, shuffle=True, random_state=0).split(X))
    ours = []
    for train, test in splits:
        model = TableModel.train(table.take(train), target, overrides=Overrides(ignore=ignored))
        ours.append(getattr(model.evaluate(table.take(test)), figure))
    assert np.mean(ours) > max(cross_val_score(peer, X, y, cv=splits).mean() for peer in peers) - 0.015


def test_the_copy_of_titanics_target_is_the_only_column_warned_of(data, caplog):
    TableModel.train(read_data(data / "tables/titanic.csv"), "survived", "naive-bayes")
    [warning] = [message for message in caplog.messages if message.startswith("warning")]
    assert '--ignore "alive"' in warning
