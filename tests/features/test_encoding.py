import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import preprocessing

from textgraph.core.arrays import dense
from textgraph.core.errors import InputError
from textgraph.features.one_hot import OneHotEncoder
from textgraph.features.ordinal import OrdinalEncoder


@pytest.mark.parametrize("sparse_output", [False, True])
def test_codes_and_indicators_agree_with_scikit_learns(data, sparse_output):
    cells = np.loadtxt(data / "tables/mushroom.csv", str, delimiter=",", skiprows=1)
    ordinal = OrdinalEncoder().fit(cells[:3000])
    theirs = preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    codes = ordinal.transform(cells)
    np.testing.assert_array_equal(codes, theirs.fit(cells[:3000]).transform(cells))
    ours = OneHotEncoder(sparse_output=sparse_output).fit(codes[:3000])
    theirs = preprocessing.OneHotEncoder(handle_unknown="ignore").fit(cells[:3000])
    np.testing.assert_array_equal(dense(ours.transform(codes)), theirs.transform(cells).toarray())
    assert list(ours.get_feature_names_out(None, ordinal.categories_)) == list(theirs.get_feature_names_out())


def test_a_given_order_is_kept_even_for_values_that_training_lacked():
    encoder = OrdinalEncoder([["poor", "satisfactory", "good", "excellent"]]).fit([["good"], ["poor"]])
    assert encoder.transform([["excellent"], ["poor"], ["good"]]).ravel().tolist() == [3, 0, 2]


def test_every_kind_of_missing_cell_is_a_gap_and_mixed_values_keep_their_types(tmp_path):
    cells = [["b"], [2], [None], [np.nan], [""], ["?"], ["2"]]
    OrdinalEncoder(missing_values=("", "?")).fit(cells).save(tmp_path / "model")
    encoder = OrdinalEncoder.load(tmp_path / "model")
    codes = encoder.transform(cells)
    np.testing.assert_array_equal(codes.ravel(), [2, 0, np.nan, np.nan, np.nan, np.nan, 1])
    assert encoder.inverse_transform(codes).ravel().tolist() == ["b", 2, None, None, None, None, "2"]


@pytest.mark.parametrize(
    ("encoder", "cells", "message"),
    [
        (OrdinalEncoder([["low", "high"]]), [["low"], ["High"]], "column 0 holds 'High'"),
        (OrdinalEncoder([["low", "low"]]), [["low"]], "repeats"),
        (OrdinalEncoder(["low"]), [["low"]], "must be a list"),
        (OrdinalEncoder([None]), [["a", "b"]], "1 entries, but X has 2"),
        (OrdinalEncoder(), [["a", "b"], ["c"]], "equal length"),
        (OrdinalEncoder(), [[b"a"]], "text or a number"),
        (OneHotEncoder(), [[0, 0.5]], "column 1 .* must hold codes"),
        (OneHotEncoder(), [[-1]], "must hold codes"),
        (OneHotEncoder(), [[1e18]], "must hold codes"),
    ],
)
def test_what_cannot_be_encoded_is_refused(encoder, cells, message):
    with pytest.raises(InputError, match=message):
        encoder.fit(cells)


def rows_of(values):
    return st.lists(st.tuples(*[st.sampled_from(values)] * 3), min_size=1, max_size=6).map(np.array)


@given(rows_of([0, 1, 5, np.nan]), rows_of([0, 1, 2, 5, 6, -1, -7, 0.5, 1e30, np.nan]), st.booleans())
def test_unknown_codes_give_zeros_and_other_columns_pass_through(train, later, sparse_output):
    first, last = (later[:, [column]] == np.intersect1d(train[:, column], range(6)) for column in (0, 2))
    encoder = OneHotEncoder((2, 0), sparse_output).fit(train)
    np.testing.assert_array_equal(dense(encoder.transform(later)), np.hstack([first, later[:, [1]], last]))
    assert encoder.sources_.tolist() == [0] * first.shape[1] + [1] + [2] * last.shape[1]


def test_the_result_is_sparse_only_when_encoding_makes_it_wide():
    codes = np.arange(300)[:, None]
    assert sparse.issparse(OneHotEncoder().fit_transform(codes))
    assert not sparse.issparse(OneHotEncoder().fit_transform(codes % 20))
    assert not sparse.issparse(OneHotEncoder(categorical=()).fit_transform(codes.T))
