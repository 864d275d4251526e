"""Choosing and fitting a table's predictor, for classes or for amounts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from textgraph.core.arrays import Floats, Integers, Matrix, probabilities
from textgraph.core.labels import Labels
from textgraph.evaluation.calibration import Blend
from textgraph.jobs.table.algorithms import features_for
from textgraph.jobs.table.examples import Examples, in_form
from textgraph.jobs.table.importance import Losses, permutation_importances
from textgraph.selection.estimates import ValuePredictor
from textgraph.selection.predictor import Predictor
from textgraph.selection.search import Choice, Search, View, fit_one
from textgraph.selection.value_search import ValueChoice, ValueSearch


class Classification:
    def __init__(self, examples: Examples, labels: Labels, seed: int, threads: int | None) -> None:
        self.examples, self.labels, self.menu = examples, labels, examples.menu(seed)
        self.search = Search(labels, seed, threads, [examples.copies])
        self.views = {name: _view(name, matrix) for name, matrix in examples.matrices.items()}

    def choose(self, algorithm: str) -> Choice:
        menu, classes = self.menu, len(self.labels.names)
        candidates = menu.classifiers(classes) if algorithm == "auto" else [menu.classifier(algorithm)]
        trials = self.search.run(*((self.views[features_for(own.algorithm)], [own]) for own in candidates))
        choice = self.search.choose(trials)
        if algorithm != "tree":
            return choice
        # A bias for each class would make the tree's answers differ from its rules.
        blend = Blend(choice.blend.weights, np.zeros(classes), choice.blend.loss)
        return Choice(trials, blend, blend.logits(trials[0].logits[None]))

    def train(self, algorithm: str) -> tuple[Predictor, Floats | None]:
        """The predictor, and its columns' importances."""
        choice, examples = self.choose(algorithm), self.examples

        def fit(train: Integers) -> Losses:
            labels, members = Labels(self.labels.names, self.labels.members[train]), []
            for trial, weight in zip(choice.trials, choice.blend.weights.tolist(), strict=True):
                view = _view(trial.view.name, examples.matrices[trial.view.name][train])
                (member,) = fit_one(view, trial.candidate, labels, self.menu.seed, 1).members
                members.append(replace(member, weight=weight))
            predictor = Predictor(members, labels.names, False, choice.blend.bias)

            def losses(coded: Floats, rows: Integers) -> Floats:
                # Brier's score: under log loss, one column's impossible rows would dwarf every other's.
                chances = probabilities(predictor.logits(_forms(examples, coded)), multi_label=False)
                return np.asarray(np.square(chances - self.labels.members[rows]).sum(axis=1))

            return losses

        search = self.search
        return search.conclude(choice), permutation_importances(
            fit, examples.coded, search.splits, search.seed, search.threads
        )


class Regression:
    def __init__(self, examples: Examples, values: Floats, seed: int, threads: int | None) -> None:
        self.examples, self.menu = examples, examples.menu(seed)
        self.search = ValueSearch(examples.matrices, values, examples.copies, seed, threads)

    def choose(self, algorithm: str) -> ValueChoice:
        menu = self.menu
        return self.search.choose(menu.regressors() if algorithm == "auto" else [menu.regressor(algorithm)])

    def train(self, algorithm: str) -> tuple[ValuePredictor, Floats | None]:
        """The predictor, and its columns' importances."""
        choice, examples, search = self.choose(algorithm), self.examples, self.search

        def fit(train: Integers) -> Losses:
            predictor = ValuePredictor([search.fitted(term, train) for term in choice.terms], 0.0)
            return lambda coded, rows: (predictor.values(_forms(examples, coded)) - search.values[rows]) ** 2

        return search.conclude(choice), permutation_importances(
            fit, examples.coded, search.splits, self.menu.seed, search.threads
        )


def start(examples: Examples, seed: int, threads: int | None) -> Classification | Regression:
    if isinstance(examples.truth, Labels):
        return Classification(examples, examples.truth, seed, threads)
    return Regression(examples, examples.truth, seed, threads)


def _view(name: str, matrix: Matrix) -> View:
    return View(name, lambda rows: matrix, "dense")


def _forms(examples: Examples, coded: Floats) -> Callable[[str], Matrix]:
    return lambda features: in_form(features, coded, examples.standardiser)
