"""Encoders, scalers, imputers and bases. Where the outputs should be equal, quality is a digest of them."""

from functools import partial

import numpy as np
from benchmarks.estimators import Case, Side, predicting
from benchmarks.measuring import DATA
from benchmarks.tables import classes, halves, table
from scipy import sparse
from sklearn import cluster, impute, preprocessing
from sklearn.metrics.pairwise import rbf_kernel

from textgraph.core.arrays import entries
from textgraph.features.bell_shaping import PowerTransformer
from textgraph.features.imputation import SimpleImputer
from textgraph.features.landmarks import LandmarkDistances, RBFBasis
from textgraph.features.neighbor_imputation import KNNImputer
from textgraph.features.one_hot import OneHotEncoder
from textgraph.features.ordinal import OrdinalEncoder
from textgraph.features.polynomial import PolynomialFeatures
from textgraph.features.regression_imputation import IterativeImputer
from textgraph.features.scaling import MinMaxScaler, StandardScaler


def digest(_, output):
    return f"norm {np.sqrt(np.nansum(entries(output) ** 2)):.5g}"


def error(truth, filled):
    return f"RMSE {np.sqrt(np.mean((truth - filled) ** 2)):.4f}"


def nearest(_, distances):
    return f"to the nearest {distances.min(axis=1).mean():.3g}"


def row(ours, theirs, train, test, quality=digest, truth=None, note=""):
    name = f"{type(ours).__name__}{note}, {train.shape[0]:,} × {train.shape[1]:,}"
    return predicting(name, ours, theirs, (train,), (test, truth), quality, "transform")


def with_gaps(values):
    return np.where(np.random.default_rng(0).random(values.shape) < 0.1, np.nan, values)


def numbers(rows):
    (train, _), (test, _) = classes(rows) if rows else table("breast_cancer")
    return (train - train.mean(axis=0)) / train.std(axis=0), (test - train.mean(axis=0)) / train.std(axis=0)


def words(rows):
    cells = np.loadtxt(DATA / "tables/adult_train.csv", str, delimiter=",", skiprows=1)
    cells = cells[np.random.default_rng(0).integers(len(cells), size=rows * 6 // 5)]
    (train, _), (test, _) = halves(
        cells[:, [1, 3, 5, 6, 7, 8, 9, 13]].astype(object), cells[:, -1], rows // 5
    )
    return train, test


def gaussians(landmarks, test):
    ours = RBFBasis(landmarks=landmarks, gamma=0.02).fit(landmarks)
    uses = lambda _: ours.transform(test), lambda _: rbf_kernel(test, landmarks, 0.02)
    name = f"RBFBasis, {len(test):,} × {test.shape[1]} to {len(landmarks)} landmarks"
    return Case(name, *(Side(None, use, partial(digest, None)) for use in uses))


def cases():
    for rows in 500, 100_000:
        cells = words(rows)
        theirs = preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
        yield row(OrdinalEncoder(), theirs, *cells)
        codes = list(map(OrdinalEncoder().fit(cells[0]).transform, cells))
        for is_sparse, note in (False, ""), (True, " (sparse)"):
            theirs = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=is_sparse)
            yield row(OneHotEncoder(sparse_output=is_sparse), theirs, *codes, note=note)
    for rows in None, 100_000:
        train, test = numbers(rows)
        yield row(StandardScaler(), preprocessing.StandardScaler(), train, test)
        yield row(MinMaxScaler(), preprocessing.MinMaxScaler(), train, test)
        yield row(PowerTransformer(), preprocessing.PowerTransformer(), np.exp(train), np.exp(test))
        yield row(PolynomialFeatures(), preprocessing.PolynomialFeatures(), train, test)
        yield row(LandmarkDistances(50), cluster.KMeans(50, random_state=0), train, test, nearest)
        yield gaussians(test[:100], train)
        for strategy in "mean", "median":
            imputers = SimpleImputer(strategy), impute.SimpleImputer(strategy=strategy)
            yield row(*imputers, with_gaps(train), with_gaps(test), error, test, f" ({strategy})")
    for rows in None, 10_000:
        train, test = numbers(rows)
        gapped = with_gaps(train), with_gaps(test)
        yield row(KNNImputer(standardize=False), impute.KNNImputer(), *gapped, error, test)
        yield row(IterativeImputer(), impute.IterativeImputer(), *gapped, error, test)
    wide = sparse.random_array((100_000, 10_000), density=2e-3, format="csr", rng=0)
    scalers = StandardScaler(with_mean=False), preprocessing.StandardScaler(with_mean=False)
    yield row(*scalers, wide, wide[:20_000], note=" (sparse)")
    yield row(PolynomialFeatures(), preprocessing.PolynomialFeatures(), wide, wide[:20_000], note=" (sparse)")
