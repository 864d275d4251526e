"""The estimators behind each `--algorithm` for a table, and those that `auto` blends."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from textgraph.core.errors import require, require_choice
from textgraph.jobs.table.overrides import Task
from textgraph.selection.candidates import ALGORITHMS, Algorithm, Candidate, named
lazy from textgraph.selection.estimates import Term
lazy from textgraph.supervised.linear_regression import LinearRegression
lazy from textgraph.supervised.mixed_bayes import MixedNaiveBayes
lazy from textgraph.supervised.neighbors.regressor import KNeighborsRegressor
lazy from textgraph.supervised.network import NetworkRegressor
lazy from textgraph.supervised.regressor import Regressor
lazy from textgraph.supervised.trees.decision_tree import DecisionTreeRegressor
lazy from textgraph.supervised.trees.forest import RandomForestRegressor

TableAlgorithm = Literal[Algorithm, "linear"]
CODED, STANDARDISED = "coded", "standardised"
SUITED = {"classification": ALGORITHMS, "regression": ("linear", "knn", "tree", "forest", "network")}

_FEWEST_ROWS_TO_PRUNE = 200
# The kernel SVM's time grows with the square of the rows, and with the square of the classes.
_MOST_ROWS_FOR_KERNEL = 10_000
_MOST_CLASSES_FOR_KERNEL = 30
_MOST_CELLS_FOR_NETWORK = 10_000_000
# In a larger table, leaves grow with the rows, which evens out noise and keeps the model small.
_ROWS_FOR_EACH_IN_A_LEAF = 10_000
_MOST_DRAWS_FOR_A_TREE = 50_000


def require_suited(algorithm: str, task: Task, target: str) -> None:
    require_choice("algorithm", algorithm, get_args(TableAlgorithm))
    require(
        algorithm in ("auto", *SUITED[task]),
        f'`{algorithm}` is for {other(task)}, but predicting "{target}" is {task}; choose one of '
        f"{', '.join(SUITED[task])}, or give --task {other(task)}",
    )


def other(task: Task) -> Task:
    return "regression" if task == "classification" else "classification"


def features_for(algorithm: str) -> str:
    return CODED if algorithm in ("naive-bayes", "tree", "forest") else STANDARDISED


@dataclass(frozen=True)
class Menu:
    """For a table of this shape. `width` counts its standardised columns."""

    rows: int
    width: int
    categorical: tuple[int, ...]
    seed: int

    def classifier(self, algorithm: str) -> Candidate:
        if algorithm == "naive-bayes":
            return Candidate(algorithm, MixedNaiveBayes(categorical=self.categorical))
        candidate = named(algorithm, "dense")
        settings: dict[str, dict[str, object]] = {
            "tree": {"criterion": "gain-ratio", **self._tree()},
            "forest": self._forest(1),
            "kernel-svm": {"C": 3.0},
        }
        candidate.classifier.set_params(**settings.get(algorithm, {}))
        return candidate

    def regressor(self, algorithm: str) -> Term:
        makers: dict[str, Callable[[], Regressor]] = {
            # Plain least squares follows the noise unless the rows far outnumber the columns.
            "linear": lambda: LinearRegression(alpha=float(self.rows < 3 * self.width), threads=1),
            "ridge": lambda: LinearRegression(alpha=self.width, threads=1),
            "knn": lambda: KNeighborsRegressor(n_neighbors="auto", seed=self.seed, threads=1),
            "tree": lambda: DecisionTreeRegressor(seed=self.seed, threads=1).set_params(**self._tree()),
            "forest": lambda: RandomForestRegressor(max_features=0.5, seed=self.seed, threads=1).set_params(
                **self._forest(2)
            ),
            "network": lambda: NetworkRegressor(seed=self.seed, threads=1),
        }
        return Term(features_for(algorithm), algorithm, makers[algorithm](), 1.0)

    def suits_kernel(self, classes: int) -> bool:
        return self.rows <= _MOST_ROWS_FOR_KERNEL and classes <= _MOST_CLASSES_FOR_KERNEL

    def classifiers(self, classes: int) -> list[Candidate]:
        """For `auto`, which trusts the first until the labels say more."""
        names = ["logistic", "forest"]
        if self.suits_kernel(classes):
            names.append("kernel-svm")
        elif self._suits_network:
            names.append("network")
        return list(map(self.classifier, names))

    def regressors(self) -> list[Term]:
        """For `auto`."""
        return list(map(self.regressor, ["forest", "linear", "ridge", *["network"] * self._suits_network]))

    @property
    def _suits_network(self) -> bool:
        return self.rows * self.width <= _MOST_CELLS_FOR_NETWORK

    def _tree(self) -> dict[str, object]:
        prunes = self.rows >= _FEWEST_ROWS_TO_PRUNE
        return {"categorical": self.categorical, "validation_fraction": 0.25 * prunes}

    def _forest(self, least_leaf: int) -> dict[str, object]:
        draws = min(self.rows, _MOST_DRAWS_FOR_A_TREE)
        return {
            "categorical": self.categorical,
            "min_samples_leaf": max(
                least_leaf if self.rows >= _FEWEST_ROWS_TO_PRUNE else 1, draws // _ROWS_FOR_EACH_IN_A_LEAF
            ),
            "max_samples": None if draws == self.rows else draws / self.rows,
        }
