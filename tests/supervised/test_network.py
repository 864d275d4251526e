import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from textgraph.core.errors import DivergenceError, InputError
from textgraph.evaluation.splits import stratified_split
from textgraph.supervised.backpropagation import Backpropagation, Recipe
from textgraph.supervised.network import NetworkClassifier, NetworkRegressor

EXPECTED = dict.fromkeys(
    ["check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"],
    "repeating a row changes the random batches",
)


def prepared(recipe, hidden, layout):
    random = np.random.default_rng(0)
    X = random.normal(size=(11, 5)) * (random.random((11, 5)) < 0.7)
    targets = {
        "squared": random.normal(size=(11, 1)),
        "softmax": np.eye(3)[np.arange(11) % 3],
        "logistic": random.random((11, 3)) < 0.5,
    }[recipe.loss]
    weights = random.uniform(0.5, 2, 11)
    network = Backpropagation(layout(X), targets, weights, hidden, recipe)
    for layer in network.layers:
        layer[:] = random.normal(0, 0.5, layer.shape)

    def loss(layers):
        units = X
        for layer in layers:
            sums = units @ layer[:-1] + layer[-1]
            units = sums.clip(min=0) if recipe.relu else special.expit(sums)
        losses = {
            "squared": (sums - targets) ** 2 / 2,
            "softmax": -special.log_softmax(sums, axis=1) * targets,
            "logistic": np.logaddexp(0, sums) - targets * sums,
        }[recipe.loss]
        penalty = sum(np.square(layer[:-1]).sum() for layer in layers) * recipe.alpha / 2
        return weights @ losses.sum(axis=1) + penalty

    return network, loss


def finite_differences(loss, layers):
    gradients = [np.zeros_like(layer) for layer in layers]
    for layer, gradient in zip(layers, gradients, strict=True):
        for place in np.ndindex(layer.shape):
            for nudge, sign in (1e-6, 1), (-2e-6, -1):
                layer[place] += nudge
                gradient[place] += sign * loss(layers) / 2e-6 / 11
            layer[place] += 1e-6
    return gradients


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("loss", ["squared", "softmax", "logistic"])
@pytest.mark.parametrize(("hidden", "relu"), [([], True), ([17, 3], True), ([2, 17, 2], False)])
def test_back_propagation_passes_a_gradient_check(hidden, relu, loss, layout):
    network, objective = prepared(Recipe(loss, relu, False, 11, 1.0, 0.0, 0.3), hidden, layout)
    before = [layer.astype(float) for layer in network.layers]
    penalty = 0.15 * sum(np.square(layer[:-1]).sum() for layer in before)
    assert network.run(np.arange(11), learn=True) + penalty == pytest.approx(objective(before), rel=1e-5)
    for old, new, gradient in zip(before, network.layers, finite_differences(objective, before), strict=True):
        assert_allclose(old - new, gradient, atol=1e-5)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("adam", [True, False])
def test_steps_follow_the_optimisers_formula(adam, layout):
    network, objective = prepared(Recipe("softmax", False, adam, 11, 0.1, 0.9, 0.3), [2], layout)
    layers = [layer.astype(float) for layer in network.layers]
    means, squares = [0, 0], [0, 0]
    for step in range(1, 5):
        network.run(np.arange(11), learn=True)
        for k, gradient in enumerate(finite_differences(objective, layers)):
            means[k], squares[k] = 0.9 * means[k] + gradient, 0.999 * squares[k] + 0.001 * gradient**2
            evened = 0.1 / (1 - 0.9**step) / np.sqrt(squares[k] / (1 - 0.999**step))
            layers[k] -= 0.1 * means[k] * (evened if adam else 1)
    for ours, expected in zip(network.layers, layers, strict=True):
        assert_allclose(ours, expected, atol=1e-3)


def test_a_sparse_batch_changes_only_the_rows_that_it_names():
    recipe = Recipe("squared", False, True, 2, 0.1, 0.9, 1.0)
    network = Backpropagation(sparse.eye_array(6, format="csr"), np.ones((6, 1)), np.ones(6), [3], recipe)
    for layer in network.layers:
        layer[:] = 0.5
    network.run(np.arange(6), learn=True)
    before = network.layers[0][:-1].copy()
    network.run(np.array([4, 1]), learn=True)
    assert np.flatnonzero((network.layers[0][:-1] != before).any(axis=1)).tolist() == [1, 4]


@pytest.mark.parametrize("kind", [NetworkClassifier, NetworkRegressor])
def test_scikit_learns_checks_pass(conforms, kind):
    conforms(kind((20,), max_iter=40, learning_rate_init=0.01), EXPECTED)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_digits_are_read_as_well_as_by_scikit_learn(data):
    cells = np.loadtxt(data / "tables/digits.csv", delimiter=",", skiprows=1)
    train, test = ((own[:, :-1], own[:, -1]) for own in (cells[::2], cells[1::2]))
    peer = MLPClassifier(max_iter=50, random_state=0).fit(*train)
    assert NetworkClassifier().fit(*train).score(*test) > peer.score(*test) - 0.01


@pytest.mark.parametrize("activation", ["relu", "logistic"])
@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_a_hidden_layer_separates_a_ring_from_its_centre(activation, solver):
    X = np.random.default_rng(0).normal(size=(1000, 2))
    y, rate = np.hypot(*X.T) > 1.2, {"adam": 0.01, "sgd": 0.1}[solver]
    assert NetworkClassifier((16,), activation, solver, learning_rate_init=rate).fit(X, y).score(X, y) > 0.95
    assert NetworkClassifier((), activation, solver, learning_rate_init=rate).fit(X, y).score(X, y) < 0.7


def test_early_stopping_keeps_the_pass_that_validated_best():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 30)), random.integers(0, 2, 400)
    model, (_, held_out) = NetworkClassifier().fit(X, y), stratified_split(y, 0.1)
    curve = model.validation_loss_curve_
    assert model.n_iter_ == curve.argmin() + 11
    assert log_loss(y[held_out], model.predict_proba(X[held_out])) == pytest.approx(curve.min(), rel=1e-5)


def test_the_units_of_columns_and_targets_do_not_matter():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y, odd, model = X.prod(axis=1), X * [1e-6, 1e3] + [0, 1e8], NetworkRegressor(max_iter=5)
    expected = model.fit(X, y).predict(X)
    assert_allclose((model.fit(odd, 1e6 * y + 1e12).predict(odd) - 1e12) / 1e6, expected, atol=1e-3)


def test_several_labels_are_learned_from_an_untidy_sparse_matrix(problem, untidy):
    X, y = problem()
    labels = np.column_stack([y < 1, y < 2, y < 0])
    model = NetworkClassifier().fit(untidy(X), labels)
    assert model.score(X, labels) > 0.95
    assert_allclose(model.logits(X), model.logits(X.toarray()), atol=1e-4)


def test_samples_of_no_weight_are_not_learned():
    X, y = np.tile([[0], [1]], (20, 1)), [0, 1] * 5 + [1, 0] * 15
    assert NetworkClassifier().fit(X, y, np.arange(40) < 10).predict([[0], [1]]).tolist() == [0, 1]


@pytest.mark.parametrize("kind", [NetworkClassifier, NetworkRegressor])
def test_a_loaded_copy_and_a_second_fit_answer_the_same(problem, layout, kind, tmp_path):
    X, y = problem(layout)
    model = kind((9, 4), max_iter=3).fit(X, y)
    model.save(tmp_path / "model")
    for other in kind.load(tmp_path / "model"), model.clone().fit(X, y):
        assert_array_equal(other._outputs(X), model._outputs(X))


def test_divergence_is_an_error(problem):
    with pytest.raises(DivergenceError, match="lower learning_rate_init"):
        NetworkRegressor((), solver="sgd", learning_rate_init=1e6).fit(*problem("dense"))


@pytest.mark.parametrize(
    "setting",
    [
        {"hidden_layer_sizes": (0,)},
        {"hidden_layer_sizes": 5},
        {"activation": "tanh"},
        {"batch_size": 0},
        {"momentum": 1},
        {"validation_fraction": 1},
    ],
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))} is"):
        NetworkClassifier(**setting).fit([[0], [1]], [0, 1])
