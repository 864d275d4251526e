import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneOut

from textgraph.core.errors import InputError
from textgraph.evaluation.holdout import leave_one_out, plain_folds, train_validation_test_split


def test_three_parts_share_out_every_class():
    y = np.repeat([0, 1], [100, 20])
    parts = train_validation_test_split(y, 0.1, 0.25)
    assert [np.bincount(y[rows]).tolist() for rows in parts] == [[65, 13], [10, 2], [25, 5]]
    assert sorted(np.concatenate(parts)) == list(range(120))


def test_numbers_are_split_only_without_stratifying():
    y = np.linspace(0, 1, 50)
    assert list(map(len, train_validation_test_split(y, stratify=False))) == [30, 10, 10]
    with pytest.raises(InputError, match="stratify=False"):
        train_validation_test_split(y)


@given(st.integers(2, 60), st.integers(2, 12), st.integers(0, 9))
def test_plain_folds_test_each_row_once_and_train_on_the_rest(samples, folds, seed):
    splits = plain_folds(samples, folds, seed)
    assert len(splits) == min(folds, samples)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(samples))
    assert all(sorted([*train, *test]) == list(range(samples)) for train, test in splits)
    assert np.ptp([len(test) for _, test in splits]) <= 1


def test_leaving_one_out_is_scikit_learns():
    np.testing.assert_equal(list(leave_one_out(5)), list(LeaveOneOut().split(range(5))))


@pytest.mark.parametrize(
    ("split", "arguments", "complaint"),
    [
        (leave_one_out, [1], "2 samples or more"),
        (train_validation_test_split, [[0, 1] * 9, 0.5, 0.5], "sum below 1"),
        (train_validation_test_split, [[0, 1, 2]], "too few"),
    ],
)
def test_an_impossible_split_is_refused(split, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        split(*arguments)
