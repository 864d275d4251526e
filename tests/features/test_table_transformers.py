"""What holds for every transformer of tables."""

import subprocess
import sys

import numpy as np
import pytest

from textgraph.core.errors import InputError
from textgraph.features.bell_shaping import LogTransformer, PowerTransformer, RootTransformer
from textgraph.features.imputation import SimpleImputer
from textgraph.features.landmarks import LandmarkDistances, RBFBasis
from textgraph.features.neighbor_imputation import KNNImputer
from textgraph.features.one_hot import OneHotEncoder
from textgraph.features.ordinal import OrdinalEncoder
from textgraph.features.polynomial import PolynomialFeatures
from textgraph.features.ratios import ProductsAndRatios
from textgraph.features.regression_imputation import IterativeImputer
from textgraph.features.scaling import MinMaxScaler, StandardScaler

MAPPINGS = [StandardScaler(), MinMaxScaler(), LogTransformer(), RootTransformer(), PowerTransformer()]
IMPUTERS = [SimpleImputer(), SimpleImputer("median"), KNNImputer(), IterativeImputer()]
BASES = [PolynomialFeatures(), LandmarkDistances(3, "random"), RBFBasis(3)]
THREADED = [
    *MAPPINGS,
    *IMPUTERS,
    *BASES,
    StandardScaler(with_mean=False),
    OneHotEncoder(),
    ProductsAndRatios(),
]


def each(transformers):
    return pytest.mark.parametrize("transformer", transformers, ids=lambda own: type(own).__name__)


def table(transformer, rows=60, columns=4):
    random = np.random.default_rng(0)
    values = random.poisson(3, (rows, columns)).astype(float)
    if transformer.__sklearn_tags__().input_tags.allow_nan:
        values[random.integers(rows, size=30), random.integers(columns, size=30)] = np.nan
    return values


@each([*THREADED, OrdinalEncoder()])
def test_passes_scikit_learns_checks(transformer, conforms):
    only_codes = {"check_positive_only_tag_during_fit": "it gives fractions where codes are needed"}
    conforms(transformer, only_codes if isinstance(transformer, OneHotEncoder) else ())


@each([*THREADED, OrdinalEncoder()])
def test_a_loaded_copy_answers_the_same_and_names_each_column(transformer, tmp_path):
    values = table(transformer)
    fitted = transformer.clone().fit(values[:40])
    fitted.save(tmp_path / "model")
    loaded = type(fitted).load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.transform(values), fitted.transform(values))
    assert len(set(loaded.get_feature_names_out())) == loaded.transform(values).shape[1]


@each([*THREADED, OrdinalEncoder()])
def test_input_is_left_alone_and_may_have_no_rows(transformer):
    values = table(transformer)
    fitted = transformer.clone().fit(values)
    assert fitted.transform(values[:0]).shape == (0, fitted.transform(values).shape[1])
    np.testing.assert_array_equal(values, table(transformer))


@each(THREADED)
def test_threads_and_layout_do_not_change_the_result(transformer):
    values = table(transformer, 40_000, 14)
    fitted = transformer.clone().set_params(threads=1).fit(values[:2000])
    expected = fitted.transform(values)
    np.testing.assert_allclose(fitted.set_params(threads=2).transform(np.asfortranarray(values)), expected)


@each(MAPPINGS)
def test_gaps_and_codes_pass_through(transformer):
    values = table(transformer)
    result = transformer.clone().set_params(categorical=(1,)).fit_transform(values)
    np.testing.assert_array_equal(np.isnan(result), np.isnan(values))
    np.testing.assert_array_equal(result[:, 1], values[:, 1])


@each([*MAPPINGS, *IMPUTERS])
def test_constant_and_empty_columns_do_no_harm_to_later_values(transformer):
    fitted = transformer.clone().fit([[0.1, np.nan, row] for row in range(7)])
    assert np.abs(fitted.transform([[0.1, 2, 3], [0.2, -1, 3]])).max() < 5


@each([*MAPPINGS, *IMPUTERS, OneHotEncoder()])
@pytest.mark.parametrize("columns", [(4,), (-1,), ("age",), (True, False, False, False)])
def test_categorical_must_number_columns(transformer, columns):
    with pytest.raises(InputError, match="numbers of columns, from 0 to 3"):
        transformer.clone().set_params(categorical=columns).fit(np.ones((3, 4)))


def test_preparing_a_dense_table_starts_neither_numba_nor_scipy():
    code = """
import sys
from textgraph.features import imputation, one_hot, scaling
for step in imputation.SimpleImputer(), one_hot.OneHotEncoder(), scaling.StandardScaler():
    step.fit_transform([[0], [1]])
print(*sys.modules)
"""
    assert not {"numba", "scipy"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
