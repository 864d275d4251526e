"""Trying classifiers on views of the labelled samples, by cross-validation, and blending the useful ones."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from textgraph.core.arrays import Array, Flags, Floats, Integers, Matrix
from textgraph.core.errors import ConvergenceWarning, require
from textgraph.core.executor import spread
from textgraph.core.labels import Labels
from textgraph.core.progress import notice, stage
from textgraph.evaluation.calibration import Blend, fit_blend
from textgraph.evaluation.splits import Split, stratified_folds
from textgraph.selection.candidates import Candidate
from textgraph.selection.decisions import decide, tune_thresholds
from textgraph.selection.members import Member, bounded, merged
from textgraph.selection.predictor import Predictor
from textgraph.selection.validation import Validation, validation_of
from textgraph.supervised.classifier import Classifier
from textgraph.supervised.linear import LinearClassifier
from textgraph.supervised.naive_bayes import MultinomialNaiveBayes

# With few samples, a fit to four fifths of them is clearly worse than the fit that it stands for.
_FEW_SAMPLES = 500
# So many held-out samples pin accuracy down to half a point, and further folds would only take time.
_ENOUGH_HELD_OUT, _FEWEST_FOLDS = 20_000, 2
_MOST_CELLS_BLENDED = 1_000_000
_PRIOR_WEIGHT = 1.0

type Matrices = Callable[[Integers], Matrix]


@dataclass(frozen=True, eq=False)
class View:
    """One way to describe the samples, in `values` that are "counts", "tfidf" or "dense".

    `matrix(rows)` has a row for every sample, but draws on the labels of only those rows.
    """

    name: str
    matrix: Matrices
    values: str


@dataclass(frozen=True, eq=False)
class Trial:
    """`logits` are for the search's `held` rows, each from the fit that did not see it."""

    view: View
    candidate: Candidate
    logits: Floats


@dataclass(frozen=True)
class Choice:
    """The trials worth keeping, and their `blend`. `logits` are held out from the blend's fit too."""

    trials: list[Trial]
    blend: Blend
    logits: Floats

    @property
    def views(self) -> list[View]:
        return list(dict.fromkeys(trial.view for trial in self.trials))


def require_classes(labels: Labels) -> None:
    require(labels.names, "there are no labels to learn from")
    require(len(labels.names) > 1, f'there is only one class, "{labels.names[0]}"; at least two are needed')


def fit_one(view: View, candidate: Candidate, labels: Labels, seed: int, threads: int | None) -> Predictor:
    """One fit, with no search and so no calibration."""
    matrix = view.matrix(np.arange(len(labels.members)))
    member = Member(view.name, candidate.algorithm, _fresh(candidate, seed, threads).fit(matrix, labels.y))
    return Predictor([member], labels.names, labels.multi_label)


class Search:
    """`groupings` number the samples that belong in one fold; the first that leaves enough folds is used.

    `evidence` says which of a split's test rows a model of some views would answer. The rest are mistakes.
    Of a large input only some folds are used, unless `every_fold` is asked for. A trial's fit sees only
    about `most_trained` samples, though the final one sees them all.
    """

    def __init__(
        self,
        labels: Labels,
        seed: int,
        threads: int | None,
        groupings: Iterable[Integers] = (),
        evidence: Callable[[list[View], Split], Flags] | None = None,
        every_fold: bool = False,
        most_trained: int | None = None,
    ):
        self.labels, self.seed, self.threads, self._evidence = labels, seed, threads, evidence
        self._y, self._several = labels.y, labels.multi_label
        self._groups, self.splits = self._divide(groupings)
        if not every_fold:
            held = np.cumsum([len(test) for _, test in self.splits])
            del self.splits[max(int(np.searchsorted(held, _ENOUGH_HELD_OUT)) + 1, _FEWEST_FOLDS) :]
        if most_trained:
            most_tested = len(self._y) if every_fold else _ENOUGH_HELD_OUT
            self.splits = [
                (self._some_of(train, most_trained), self._some_of(test, most_tested))
                for train, test in self.splits
            ]
        self.held: Integers = np.concatenate([np.empty(0, int), *(test for _, test in self.splits)])
        self._truth = labels.members[self.held]
        self._folds = np.repeat(np.arange(len(self.splits)), [len(test) for _, test in self.splits])
        self._blended = np.arange(0, len(self.held), 1 + self._truth.size // _MOST_CELLS_BLENDED)

    def run(self, *entries: tuple[View, Sequence[Candidate]]) -> list[Trial]:
        """Cross-validate each view's candidates."""
        entries = tuple(entry for entry in entries if entry[1])
        methods = [(view.matrix, candidates) for view, candidates in entries]
        tasks = [(place, split) for place in range(len(entries)) for split in self.splits]
        results = iter(
            self._spread(partial(_try_fold, methods, self._y, self.seed), tasks, "Cross-validating")
        )
        trials, nothing = [], self._truth[:0].astype(np.float32)
        for view, candidates in entries:
            folds = [next(results) for _ in self.splits]
            for place, candidate in enumerate(candidates):
                trials.append(
                    Trial(view, candidate, np.concatenate([nothing, *(own[place] for own in folds)]))
                )
        return trials

    def best(self, trials: Sequence[Trial]) -> Trial:
        """By likelihood, which needs fewer samples than accuracy does to tell two apart."""
        return (
            trials[0]
            if len(trials) == 1
            else min(trials, key=lambda trial: self._blend([trial], self._blended).loss)
        )

    def choose(self, trials: Sequence[Trial], least_gain: float = 0.0) -> Choice:
        """Blend the trials, of which the first is trusted until labels say more.

        Another view is kept only if it lowers the loss by the share `least_gain`.
        """
        trials = list(trials)
        blend = self._blend(trials, self._blended)
        optional = list(dict.fromkeys(trial.view.name for trial in trials))[1:] if least_gain else []
        for view in reversed(optional):
            kept = np.array([trial.view.name != view for trial in trials])
            start = Blend(blend.weights[kept], blend.bias, 0)
            without = self._blend(list(compress(trials, kept)), self._blended, start)
            if without.loss <= blend.loss * (1 + least_gain):
                trials, blend = list(compress(trials, kept)), without
        trials = list(compress(trials, blend.weights))
        blend = Blend(blend.weights[blend.weights > 0], blend.bias, blend.loss)
        stack, logits = np.stack([trial.logits for trial in trials]), np.empty(self._truth.shape)
        for fold in range(len(self.splits)):
            others = self._blended[self._folds[self._blended] != fold]
            own = self._folds == fold
            logits[own] = self._blend(trials, others, blend).logits(stack[:, own])
        return Choice(trials, blend, logits)

    def validate(self, choice: Choice) -> tuple[Floats | None, Validation | None]:
        """The thresholds, where samples have several labels, and how well the choice does with them."""
        if not self.splits:
            return None, None
        sizes = self.labels.members.sum(axis=0)
        thresholds = tune_thresholds(choice.logits, self._truth, sizes) if self._several else None
        decided = decide(choice.logits, self._several, thresholds) & self.answered(choice)[:, None]
        return thresholds, validation_of(self.labels, self.held, decided, self._groups, len(self.splits))

    def answered(self, choice: Choice) -> Flags:
        """Which of the `held` rows get a label at all."""
        if self._evidence is None or not self.splits:
            return np.ones(len(self.held), np.bool_)
        return np.concatenate([self._evidence(choice.views, split) for split in self.splits])

    def conclude(self, choice: Choice) -> Predictor:
        """Fit what was chosen to all the samples."""
        views, weights = choice.views, dict(zip(choice.trials, choice.blend.weights.tolist(), strict=True))
        tasks = [
            (
                view.name,
                view.matrix,
                [(own.candidate, weights[own]) for own in choice.trials if own.view is view],
            )
            for view in views
        ]
        fitted = self._spread(partial(_fit_view, self._y, self.seed, self.threads), tasks, "Fitting")
        members = [member for own in fitted for member in own]
        thresholds, validation = self.validate(choice)
        says = {
            view.name: _spread_of(sum(weights[t] * t.logits for t in choice.trials if t.view is view))
            for view in views
        }
        shares = {name: say / sum(says.values()) for name, say in sorted(says.items(), key=lambda s: -s[1])}
        return Predictor(
            members, self.labels.names, self._several, choice.blend.bias, thresholds, validation, shares
        )

    def _divide(self, groupings: Iterable[Integers]) -> tuple[Integers, list[Split]]:
        samples = len(self._y)
        folds = 10 if samples < _FEW_SAMPLES else 5
        plain, tried = stratified_folds(self._y, folds, self.seed), False
        for groups in groupings:
            splits, tried = stratified_folds(self._y, folds, self.seed, groups), True
            sizes = [len(test) for _, test in splits]
            enough = len(splits) >= min(len(plain), 3) and 2 * sum(sizes) >= sum(len(t) for _, t in plain)
            if enough and max(sizes, default=0) <= samples / 2:
                return groups, splits
        if tried:
            notice("too few distinct samples to keep copies in one fold, so the validated figure is too high")
        return np.arange(samples), plain

    def _some_of(self, rows: Integers, most: int) -> Integers:
        """At random, and one of each class besides."""
        if len(rows) <= most:
            return rows
        rows = np.random.default_rng(self.seed).permutation(rows)
        return np.union1d(rows[:most], rows[self.labels.members[rows].argmax(axis=0)])

    def _blend(self, trials: Sequence[Trial], rows: Integers, start: Blend | None = None) -> Blend:
        prior = _PRIOR_WEIGHT * np.eye(len(trials))[0]
        if not len(rows):
            return Blend(prior, np.zeros(len(self.labels.names)), 0)
        stack = np.stack([trial.logits[rows] for trial in trials])
        return fit_blend(stack, self._truth[rows], self._several, prior, start)

    def _spread[T, R](self, task: Callable[[T], R], items: list[T], description: str) -> list[R]:
        results = []
        with (
            stage(description, len(items)) as advance,
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            for result in spread(task, items, self.threads if len(items) > 1 else 1):
                results.append(result)
                advance(1)
        return results


def _try_fold(
    methods: list[tuple[Matrices, Sequence[Candidate]]], y: Array, seed: int, task: tuple[int, Split]
) -> list[Floats]:
    place, (train, test) = task
    matrices, candidates = methods[place]
    matrix = matrices(train)
    known, unknown = matrix[train], matrix[test]
    del matrix
    fits = (_fresh(candidate, seed, 1).fit(known, y[train]) for candidate in candidates)
    return [bounded(fit.logits(unknown), y.ndim > 1) for fit in fits]


def _fit_view(
    y: Array, seed: int, threads: int | None, task: tuple[str, Matrices, list[tuple[Candidate, float]]]
) -> list[Member]:
    name, matrices, chosen = task
    matrix = matrices(np.arange(len(y)))
    members = [
        Member(name, own.algorithm, _fresh(own, seed, threads).fit(matrix, y), weight)
        for own, weight in chosen
    ]
    # Naive Bayes alone stays as it is, since it can then be updated.
    linear = [isinstance(own.classifier, LinearClassifier) for own in members]
    others = (own.classifier for own, is_linear in zip(members, linear, strict=True) if not is_linear)
    mergeable = any(linear) and all(isinstance(own, MultinomialNaiveBayes) for own in others)
    return merged(members, y.ndim > 1) if mergeable and not isinstance(matrix, np.ndarray) else members


def _fresh(candidate: Candidate, seed: int, threads: int | None) -> Classifier:
    classifier, settings = candidate.classifier.clone(), {"seed": seed, "threads": threads}
    return classifier.set_params(
        **{name: settings[name] for name in settings.keys() & classifier.get_params()}
    )


def _spread_of(logits: Floats | int) -> float:
    """How far the logits move from one sample to the next."""
    logits = np.asarray(logits)
    return float(np.sqrt(logits.var(axis=0).mean())) + 1e-9 if logits.size else 1.0
