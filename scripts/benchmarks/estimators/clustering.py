"""Clustering, reduction and discriminant analysis. Both sides get the same number of restarts."""

from functools import cache, partial

import numpy as np
from benchmarks.estimators import Case, Side, predicting
from benchmarks.measuring import DATA
from benchmarks.tables import accuracy, classes, table
from scipy.cluster import hierarchy
from sklearn import cluster, decomposition, discriminant_analysis, metrics, mixture

import textgraph
from textgraph.clustering.agglomerative import AgglomerativeClustering
from textgraph.clustering.gaussian_mixture import GaussianMixture
from textgraph.clustering.kmeans import KMeans
from textgraph.evaluation.clusters import count_pairs
from textgraph.reduction.pca import PCA
from textgraph.reduction.svd import TruncatedSVD
from textgraph.supervised.discriminant import LinearDiscriminantAnalysis


def cases():
    small, large = ("digits", *table("digits")), ("100,000 × 30", *classes())
    text = "20 Newsgroups", *news()
    for inputs, count in (small, 10), (large, 10), (large, 100), (text, 20):
        yield kmeans(*inputs, count)
    for name, train, test in ("wine", *table("wine")), large:
        for kind in "full", "diag", "spherical":
            settings = {"n_components": len(set(train[1])), "n_init": 3, "covariance_type": kind}
            pair = GaussianMixture(**settings), mixture.GaussianMixture(**settings, random_state=0)
            title = f"Gaussian mixture, {kind}, {name}"
            yield predicting(title, *pair, train, test, likelihood, "score_samples")
    for name, train in small[:2], ("10,000 × 30", classes(10_000)[0]):
        for linkage in "single", "complete", "average", "centroid", "ward":
            yield agglomerative(name, train[0], linkage)
    for (name, train, test), count in (small, 10), (large, 10), (text, 50):
        pair = PCA(count), decomposition.PCA(count, random_state=0)
        yield predicting(f"PCA, {name}", *pair, train, test, variance, "transform")
        pair = TruncatedSVD(count), decomposition.TruncatedSVD(count, random_state=0)
        yield predicting(f"Truncated SVD, {name}", *pair, train, test, variance, "transform")
    for name, train, test in small, large:
        pair = LinearDiscriminantAnalysis(), discriminant_analysis.LinearDiscriminantAnalysis()
        yield predicting(f"Linear discriminant analysis, {name}", *pair, train, test, accuracy)
        yield pairs(name, train[1], (train[0][:, 20] * 2).astype(int))


@cache
def news():
    train, test = (textgraph.read_labelled(DATA / "text" / "20news" / part) for part in ("train", "test"))
    bag = textgraph.BagOfWords().fit([one.text for one in train])
    return [(bag.transform([one.text for one in part]), None) for part in (train, test)]


def kmeans(name, train, test, count):
    def side(model):
        return Side(
            partial(model.fit, train[0]),
            lambda fitted: fitted.predict(test[0]),
            lambda _: f"inertia {model.inertia_:.4g}",
        )

    ours, theirs = KMeans(count, n_init=3), cluster.KMeans(count, n_init=3, random_state=0)
    return Case(f"K-means, {count} clusters, {name}", side(ours), side(theirs))


def agglomerative(name, X, linkage):
    def theirs():
        tree = hierarchy.linkage(X, linkage)
        hierarchy.fcluster(tree, 10, "maxclust")
        return tree

    def heights(tree):
        return f"mean height {tree[:, 2].mean():.4f}"

    ours = Side(lambda: AgglomerativeClustering(10, linkage).fit(X).linkage_matrix_, None, heights)
    return Case(f"Agglomerative, {linkage}, {name}", ours, Side(theirs, None, heights))


def pairs(name, truth, clusters):
    ours = Side(lambda: count_pairs(truth, clusters).adjusted_rand, None, "{:.4f}".format)
    theirs = Side(partial(metrics.adjusted_rand_score, truth, clusters), None, "{:.4f}".format)
    return Case(f"Adjusted Rand index, {name}", ours, theirs)


def likelihood(truth, scores):
    return f"log-likelihood {scores.mean():.2f}"


def variance(truth, coordinates):
    return f"variance {np.var(coordinates, axis=0).sum():.4g}"
