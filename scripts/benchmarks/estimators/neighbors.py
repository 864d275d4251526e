"""Nearest neighbours.

Brute force and inverted lists arrange their rows at the first query, which a repeated `predict` does not pay
for. So each index has a row that times a fit and a search together.
"""

import numpy as np
from benchmarks.estimators import Case, Side, predicting
from benchmarks.tables import accuracy, classes, explained, table, values
from scipy import sparse
from sklearn import datasets, neighbors, preprocessing

from textgraph.supervised.neighbors.classifier import KNeighborsClassifier
from textgraph.supervised.neighbors.index import NearestNeighbors
from textgraph.supervised.neighbors.regressor import KNeighborsRegressor


def searching(name, points, queries, algorithm="auto", **settings):
    theirs = neighbors.NearestNeighbors(n_neighbors=10, n_jobs=2, **settings)
    exact = theirs.fit(points).kneighbors(queries)[0]

    def side(index):
        return Side(
            lambda: index.fit(points).kneighbors(queries)[0],
            None,
            lambda distances: f"recall {np.mean(distances <= exact[:, -1:] + 1e-9):.1%}",
        )

    return Case(name, side(NearestNeighbors(10, algorithm=algorithm, threads=2, **settings)), side(theirs))


def documents(rows, words=100_000, length=100):
    """Words drawn by Zipf's law."""
    random = np.random.default_rng(0)
    drawn = (words ** random.random(rows * length)).astype(np.int32)
    places = np.arange(rows, dtype=np.int32).repeat(length), drawn
    return preprocessing.normalize(sparse.csr_array((np.log1p(drawn), places), shape=(rows, words)))


def cases():
    for name, inputs in [("iris", table("iris")), ("digits", table("digits")), ("100,000 × 30", classes())]:
        # scikit-learn gives a tie to the first class, so accuracy can differ a little.
        ours, theirs = KNeighborsClassifier(threads=2), neighbors.KNeighborsClassifier(n_jobs=2)
        yield predicting(f"KNN classifier, {name}", ours, theirs, *inputs, accuracy)
    for name, inputs in [("diabetes", table("diabetes")), ("100,000 × 5", values(columns=5))]:
        ours, theirs = KNeighborsRegressor(threads=2), neighbors.KNeighborsRegressor(n_jobs=2)
        yield predicting(f"KNN regressor, {name}", ours, theirs, *inputs, explained)
    (points, _), (queries, _) = classes()
    yield searching("Brute force, Manhattan, 100,000 × 30", points, queries[:1000], metric="manhattan")
    yield searching("K-D tree, 100,000 × 3", points[:, :3].copy(), queries[:, :3].copy())
    texts = documents(22_000)
    yield searching("Inverted lists, cosine, 20,000 × 100,000", texts[2000:], texts[:2000], metric="cosine")
    clumps, _ = datasets.make_blobs(110_000, 128, centers=2000, cluster_std=3, random_state=0)
    yield searching("Brute force, 100,000 × 128", clumps[10_000:], clumps[:2000])
    yield searching("LSH, 100,000 × 128, beside an exact search", clumps[10_000:], clumps[:10_000], "lsh")
