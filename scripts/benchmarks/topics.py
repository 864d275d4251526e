"""Speed on 20 Newsgroups, beside scikit-learn and fastText."""

import warnings
from functools import partial

import numpy as np
from benchmarks.measuring import DATA, peer, race, result_of, seconds, speed, textgraph
from scipy.special import logsumexp
from sklearn import linear_model
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import textgraph as library

NEWS = DATA / "text" / "20news"
# An objective this close to the best that any solver found, as a share, counts as the same.
SAME_OBJECTIVE = 1e-5


def rows(scratch):
    yield from commands(scratch)
    documents = library.read_labelled(NEWS / "train")
    texts, labels = [one.text for one in documents], np.array([one.labels[0] for one in documents])
    ours, theirs = race(
        lambda: library.LinearSVM().fit(library.BagOfWords().fit_transform(texts), labels),
        lambda: LinearSVC().fit(TfidfVectorizer(sublinear_tf=True).fit_transform(texts), labels),
    )
    yield "The same, texts in memory", f"{ours:.2f} s", f"scikit-learn: {theirs:.2f} s", speed(ours, theirs)
    yield logistic(library.BagOfWords().fit_transform(texts), labels)


def commands(scratch):
    model, theirs_model = scratch / "ours", scratch / "theirs"
    train = partial(
        textgraph, "topics", "train", NEWS / "train", "-o", model, "--features=tfidf", "--algorithm=svm"
    )
    for script, name, rounds in ("fasttext_topics", "fastText", 1), ("sklearn_topics", "scikit-learn", 5):
        ours, theirs = race(
            train, partial(peer, script, "train", NEWS / "train", theirs_model), rounds=rounds
        )
        accuracy = result_of("topics", "evaluate", model, NEWS / "test")["accuracy"]
        their_accuracy = float(peer(script, "score", NEWS / "test", theirs_model))
        figures = f"{ours:.2f} s, {accuracy:.1%}", f"{name}: {theirs:.2f} s, {their_accuracy:.1%}"
        yield "20 Newsgroups, files to model, tf-idf + SVM", *figures, speed(ours, theirs)
    auto = partial(textgraph, "topics", "train", NEWS / "train", "-o", model)
    ours, plain = race(auto, partial(peer, "sklearn_topics", "train", NEWS / "train", theirs_model), rounds=3)
    grid = seconds(partial(peer, "sklearn_topics", "search", NEWS / "train", scratch / "searched"))
    yield "`auto`", f"{ours:.1f} s", f"one scikit-learn fit: {plain:.1f} s", speed(ours, plain)
    yield "`auto`", f"{ours:.1f} s", f"`GridSearchCV`: {grid:.0f} s", speed(ours, grid)
    sizes = (f"{path.stat().st_size / 1e6:.1f} MB" for path in (model, theirs_model))
    yield "Its model", next(sizes), f"scikit-learn: {next(sizes)}", ""
    for source in NEWS / "test", min((NEWS / "test").glob("*/*")):
        ours, theirs = race(
            partial(textgraph, "topics", "predict", model, source),
            partial(peer, "sklearn_topics", "predict", source, theirs_model),
        )
        work = "`predict` on the test files" if source.is_dir() else "`predict` on one file"
        yield work, f"{ours:.2f} s", f"scikit-learn: {theirs:.2f} s", speed(ours, theirs)


def logistic(matrix, labels):
    """Beside the quickest of scikit-learn's solvers, at either precision, that reaches the same objective."""

    def objective(model):
        weights = model.coef_.astype(np.float64)
        scores = matrix @ weights.T + model.intercept_
        return (weights**2).sum() / 2 + (
            logsumexp(scores, axis=1) - scores[labels[:, None] == model.classes_]
        ).sum()

    ours = library.LogisticRegression().fit(matrix, labels)
    trials = []
    for data in matrix, matrix.astype(np.float64):
        for solver, tol in (
            ("lbfgs", 1e-4),
            ("newton-cg", 1e-4),
            *((s, t) for s in ("sag", "saga") for t in (1e-2, 1e-3, 1e-4)),
        ):
            model = linear_model.LogisticRegression(solver=solver, tol=tol)
            with warnings.catch_warnings(action="ignore"):
                trials.append((seconds(partial(model.fit, data, labels)), objective(model), model, data))
    best = min(objective(ours), *(trial[1] for trial in trials))
    assert objective(ours) <= best * (1 + SAME_OBJECTIVE)
    _, reached, model, data = min(
        (t for t in trials if t[1] <= best * (1 + SAME_OBJECTIVE)), key=lambda t: t[0]
    )
    our_time, their_time = race(partial(ours.fit, matrix, labels), partial(model.fit, data, labels))
    figures = (
        f"{our_time:.2f} s, {objective(ours):.3f}",
        f"scikit-learn `{model.solver}`: {their_time:.2f} s, {reached:.3f}",
    )
    return "Logistic regression on that matrix: time, objective", *figures, speed(our_time, their_time)
