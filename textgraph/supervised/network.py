"""Neural networks: layers of units Φ(bias + Σ weight × input), trained by mini-batch gradient descent."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers, Matrix, entries, with_entries
from textgraph.core.errors import (
    DivergenceError,
    require,
    require_choice,
    require_not_negative,
    require_positive,
)
from textgraph.core.estimator import MatrixEstimator
from textgraph.core.progress import stage
from textgraph.core.row_blocks import dense_blocks, product, row_slices
from textgraph.evaluation.splits import stratified_split
from textgraph.supervised.classifier import Classifier, Targets
from textgraph.supervised.regressor import Regressor
from textgraph.supervised.solution import require_finite
lazy from textgraph.supervised.backpropagation import Backpropagation, Recipe

# The loss of fewer held-out samples is too noisy to stop by.
_LEAST_HELD_OUT = 20
_RATES = {"adam": 0.001, "sgd": 0.01}
# Otherwise a column that is nearly always the same would swamp the others when it is not.
_MOST_DEVIATIONS = 8


@dataclass(eq=False)
class _Network(MatrixEstimator):
    hidden_layer_sizes: tuple[int, ...] = (100,)
    activation: Literal["relu", "logistic"] = "relu"
    solver: Literal["adam", "sgd"] = "adam"
    alpha: float = 1e-4
    batch_size: int | None = None
    learning_rate_init: float | None = None
    momentum: float = 0.9
    max_iter: int = 200
    tol: float = 1e-4
    n_iter_no_change: int = 10
    early_stopping: bool = True
    validation_fraction: float = 0.1
    standardise: bool = True
    seed: int = 0
    threads: int | None = None

    def _train(
        self, matrix: Matrix, targets: Floats, weights: Floats, strata: Array, loss: str, biases: Floats
    ) -> None:
        """`biases` are the outputs that are best when nothing is known, and training starts from them."""
        self._check_settings()
        train, held_out = self._split(strata, weights)
        batch = min(self.batch_size or int(np.clip(len(train) // 32, 16, 200)), len(train))
        rate = self.learning_rate_init or _RATES[self.solver]
        relu, adam = self.activation == "relu", self.solver == "adam"
        recipe = Recipe(loss, relu, adam, int(batch), rate, self.momentum, self.alpha)
        inputs, centre, scale = _standardised(matrix) if self.standardise else (matrix, None, None)
        weights = weights / weights[train].mean()
        with np.errstate(over="ignore"):
            network = Backpropagation(
                inputs, targets, weights, list(map(int, self.hidden_layer_sizes)), recipe
            )
        random = np.random.default_rng(self.seed)
        for layer in network.layers:
            # Glorot and Bengio 2010.
            reach = np.sqrt(6 / sum(layer.shape)) * (1 if relu else 2)
            for rows in row_slices(*layer.shape):
                layer[rows] = (random.random(layer[rows].shape, np.float32) - 0.5) * float(2 * reach)
        network.layers[-1][-1] = biases

        layers = self._descend(network, train, held_out, weights, random)
        self.coefs_: list[Floats] = [layer[:-1] for layer in layers]
        self.intercepts_: list[Floats] = [layer[-1].astype(np.float64) for layer in layers]
        if scale is not None:
            # Folded into the first layer, so that the fitted weights apply to the columns as they are given.
            self.coefs_[0] = self.coefs_[0] / scale[:, None]
        if centre is not None:
            self.intercepts_[0] -= centre @ self.coefs_[0]

    def _descend(
        self,
        network: Backpropagation,
        train: Integers,
        held_out: Integers,
        weights: Floats,
        random: np.random.Generator,
    ) -> list[Floats]:
        """Pass over the samples until the loss stops falling. Return the best layers that were seen."""
        losses, held_out_losses = list[float](), list[float]()
        watched = held_out_losses if len(held_out) else losses
        best, stale, layers = np.inf, 0, [np.empty(layer.shape, np.float32) for layer in network.layers]
        with stage("Training", self.max_iter) as advance:
            while len(losses) < self.max_iter and stale < self.n_iter_no_change:
                losses.append(network.run(random.permutation(train), learn=True) / len(train))
                if len(held_out):
                    held_out_losses.append(
                        network.run(held_out, learn=False) / float(weights[held_out].sum())
                    )
                _require_bounded([losses[-1], watched[-1]])
                stale = 0 if watched[-1] < best - self.tol else stale + 1
                if len(held_out) and watched[-1] < best:
                    for kept, layer in zip(layers, network.layers, strict=True):
                        kept[:] = layer
                best = min(best, watched[-1])
                advance(1)
        if not len(held_out):
            layers = [layer.copy() for layer in network.layers]
        for layer in layers:
            _require_bounded(layer)
        self.n_iter_: int = len(losses)
        self.loss_curve_: Floats = np.array(losses)
        self.validation_loss_curve_: Floats = np.array(held_out_losses)
        return layers

    def _split(self, strata: Array, weights: Floats) -> tuple[Integers, Integers]:
        rows = np.flatnonzero(weights)
        if self.early_stopping and len(rows) * self.validation_fraction >= _LEAST_HELD_OUT:
            train, held_out = stratified_split(strata[rows], self.validation_fraction, self.seed)
            if len(train):
                return rows[train], rows[held_out]
        return rows, rows[:0]

    def _check_settings(self) -> None:
        sizes = self.hidden_layer_sizes
        require(
            isinstance(sizes, tuple | list)
            and all(isinstance(size, Integral) and size > 0 for size in sizes),
            f"hidden_layer_sizes is {sizes!r}; it must list whole numbers above 0, such as (100, 50)",
        )
        require_choice("activation", self.activation, ("relu", "logistic"))
        require_choice("solver", self.solver, tuple(_RATES))
        require_positive(max_iter=self.max_iter, n_iter_no_change=self.n_iter_no_change)
        require_not_negative(alpha=self.alpha, tol=self.tol, seed=self.seed)
        if self.learning_rate_init is not None:
            require_positive(learning_rate_init=self.learning_rate_init)
        batch, share = self.batch_size, self.validation_fraction
        require(batch is None or batch >= 1, f"batch_size is {batch}; it must be 1 or more")
        require(0 <= self.momentum < 1, f"momentum is {self.momentum}; it must be from 0 to below 1")
        require(0 < share < 1, f"validation_fraction is {share}; it must be between 0 and 1")

    def _outputs(self, matrix: Matrix) -> Floats:
        """In numpy, so that using a trained network does not wait for numba."""
        first, *later = self.coefs_
        later = [own.astype(matrix.dtype, copy=False) for own in later]
        biases = [own.astype(matrix.dtype) for own in self.intercepts_]
        slices = row_slices(matrix.shape[0], max(map(len, biases)), least=256)
        if isinstance(matrix, np.ndarray):
            first = first.astype(matrix.dtype, copy=False)
            sums = (matrix[rows] @ first for rows in slices)
        else:
            # In the weights' type, or scipy would convert all of them.
            whole = product(
                with_entries(matrix, matrix.data.astype(first.dtype, copy=False)), first, self.threads
            )
            sums = (whole[rows].astype(matrix.dtype, copy=False) for rows in slices)
        return np.concatenate([self._forward(own, later, biases) for own in sums], dtype=np.float64)

    def _forward(self, sums: Floats, weights: list[Floats], biases: list[Floats]) -> Floats:
        sums += biases[0]
        for weight, bias in zip(weights, biases[1:], strict=True):
            if self.activation == "relu":
                np.maximum(sums, np.zeros(len(weight), sums.dtype), out=sums)
            else:
                sums = np.tanh(sums / 2) / 2 + 0.5
            sums = sums @ weight
            sums += bias
        return sums


@dataclass(eq=False)
class NetworkClassifier(_Network, Classifier):
    """A softmax over the classes, or a logistic output for each of several labels, on hidden layers.

    `solver` is Adam or plain descent, each with `momentum`. By default `learning_rate_init` is 0.001 for the
    one and 0.01 for the other, and `batch_size` is from 16 to 200, to suit the number of samples. `alpha`
    penalises the squares of the weights. Training ends after `max_iter` passes, or `n_iter_no_change` that
    lower the loss by less than `tol`. With `early_stopping` that is the loss of `validation_fraction` of the
    samples, if they number 20 or more, and the best pass is kept. `standardise` evens the columns' scales.

    From a sparse matrix, a batch changes only the weights of its own features. `threads` serve to predict.

    >>> corners, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> NetworkClassifier().fit(corners, xor).predict(corners).tolist()
    [0, 1, 1, 0]
    """

    def _fit(self, matrix: Matrix, targets: Targets) -> None:
        members, weights = targets.members.astype(np.float32), targets.sample_weight
        prior = (weights / weights.mean() @ members + 0.5) / (len(weights) + 1)
        if targets.multi_label:
            self._train(matrix, members, weights, members, "logistic", np.log(prior / (1 - prior)))
        else:
            self._train(matrix, members, weights, members.argmax(axis=1), "softmax", np.log(prior))

    def _scores(self, matrix: Matrix) -> Floats:
        return self._outputs(matrix)


@dataclass(eq=False)
class NetworkRegressor(_Network, Regressor):
    """One linear output on hidden layers, with the settings of `NetworkClassifier`.

    It learns the targets' z-scores, so `tol` and the loss curves are in those units, and predictions are not.

    >>> x = np.linspace(-3, 3, 200)[:, None]
    >>> NetworkRegressor().fit(x, 1000 * x**2).score(x, 1000 * x**2) > 0.99
    True
    """

    def _fit(self, matrix: Matrix, values: Floats, sample_weight: Floats) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            mean = np.average(values, weights=sample_weight)
            spread = np.sqrt(np.average((values - mean) ** 2, weights=sample_weight))
        require_finite(spread)
        scores = (values - mean) / (spread or 1)
        self._train(matrix, scores[:, None], sample_weight, np.zeros(len(values)), "squared", np.zeros(1))
        self.coefs_[-1] = self.coefs_[-1] * np.float64(spread)
        self.intercepts_[-1] = self.intercepts_[-1] * spread + mean

    def _predict(self, matrix: Matrix) -> Floats:
        return self._outputs(matrix)[:, 0]


def _standardised(matrix: Matrix) -> tuple[Matrix, Floats | None, Floats | None]:
    """Z-scores, with their centre and scale. Sparse columns are only shrunk, where they reach beyond ±1."""
    if not isinstance(matrix, np.ndarray):
        if (sizes := np.abs(entries(matrix))).max(initial=0) <= 1:
            return matrix, None, None
        scale = np.ones(matrix.shape[1], matrix.dtype)
        np.maximum.at(scale, matrix.indices, sizes)
        return with_entries(matrix, matrix.data / scale[matrix.indices]), None, scale
    squares, reach = np.zeros((2, matrix.shape[1]))
    with np.errstate(over="ignore", invalid="ignore"):
        centre = matrix.mean(axis=0, dtype=np.float64)
        for _, block in dense_blocks(matrix):
            deviations = np.square(block - centre)
            squares += deviations.sum(axis=0)
            reach = np.maximum(reach, deviations.max(axis=0))
    require_finite(squares)
    scale = np.sqrt(np.maximum(squares / len(matrix), reach / _MOST_DEVIATIONS**2))
    # Training says nothing of a constant column, so its weights must come out as 0, not as they began.
    scale[scale <= 1e-10 * np.abs(centre)] = np.inf
    scores = np.empty(matrix.shape, np.float32)
    for rows, block in dense_blocks(matrix):
        scores[rows] = (block - centre) / scale
    return scores, centre, scale


def _require_bounded(values: Floats | list[float]) -> None:
    if not np.isfinite(values).all():
        raise DivergenceError("training diverged; lower learning_rate_init, or scale the features")
