"""Neural networks. Both sides make the same number of passes, in batches of the same size."""

from benchmarks.estimators import predicting
from benchmarks.estimators.bayes import documents
from benchmarks.estimators.linear import nodes, standardised
from benchmarks.tables import accuracy, classes, explained, table, values
from sklearn.neural_network import MLPClassifier, MLPRegressor

from textgraph.supervised.network import NetworkClassifier, NetworkRegressor


def pair(kinds, layers, passes):
    shared = {"batch_size": 200, "max_iter": passes, "n_iter_no_change": passes, "early_stopping": False}
    shared["hidden_layer_sizes"] = layers
    return kinds[0](threads=2, **shared), kinds[1](random_state=0, **shared)


def scaled_targets(data):
    """scikit-learn does not scale them itself."""
    return [(X, (y - data[0][1].mean()) / data[0][1].std()) for X, y in standardised(data)]


def cases():
    for name, data, layers, passes in [
        ("digits", standardised(table("digits")), (100,), 100),
        ("100,000 × 30", classes(), (100,), 10),
        ("100,000 × 30, two layers of 256", classes(), (256, 256), 3),
        ("5,000 × 128, 39 labels", [(X * 11, y) for X, y in nodes()], (100,), 30),
        ("sparse 10,000 × 130,000", documents(), (64,), 2),
    ]:
        sides = pair((NetworkClassifier, MLPClassifier), layers, passes)
        yield predicting(f"Network classifier, {name}", *sides, *data, accuracy)
    for name, data, passes in [("diabetes", table("diabetes"), 100), ("100,000 × 30", values(), 10)]:
        sides = pair((NetworkRegressor, MLPRegressor), (100,), passes)
        yield predicting(f"Network regressor, {name}", *sides, *scaled_targets(data), explained)
