import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_equal

from textgraph.core.errors import InputError
from textgraph.evaluation.splits import stratified_folds, stratified_split

labellings = st.lists(st.sampled_from("aaaabbcd"), min_size=1, max_size=60).map(np.array)


@given(labellings, st.integers(2, 7))
def test_folds_test_each_sample_once_and_share_out_each_class_evenly(y, folds):
    splits = stratified_folds(y, folds)
    with_company = [row for row, label in enumerate(y) if (y == label).sum() > 1]
    assert sorted(row for _, test in splits for row in test) == with_company
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert set(y[train]) == set(y)
        assert all(abs((y[test] == label).sum() - (y == label).sum() / folds) < 1 for label in set(y))


@given(labellings, st.floats(0.05, 0.95))
def test_a_split_holds_out_each_classs_share(y, share):
    train, test = stratified_split(y, share)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert all(abs((y[test] == label).sum() - share * (y == label).sum()) <= 1 for label in set(y))


def test_a_rare_label_among_several_reaches_every_fold():
    labels = np.column_stack([np.ones(100, bool), np.arange(100) < 5])
    assert [labels[test, 1].sum() for _, test in stratified_folds(labels)] == [1] * 5


def test_a_column_of_labels_is_split_as_a_list_is():
    y = np.arange(30) % 3
    assert_equal(stratified_folds(y[:, None]), stratified_folds(y))


def test_the_seed_decides_the_split():
    first, again, other = (stratified_split([0, 1] * 50, seed=seed)[1].tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("split", "size"), [(stratified_split, 0), (stratified_split, 1), (stratified_folds, 1)]
)
def test_a_size_that_leaves_one_side_empty_is_refused(split, size):
    with pytest.raises(InputError, match="must be"):
        split([0, 0, 1, 1], size)


@given(
    arrays(int, 30, elements=st.integers(0, 3), fill=st.nothing()) | arrays(bool, (30, 3), fill=st.nothing()),
    arrays(int, 30, elements=st.integers(0, 15), fill=st.nothing()),
    st.integers(2, 6),
)
def test_grouped_folds_part_no_group_and_train_on_every_class(y, groups, folds):
    members = y if y.ndim == 2 else y[:, None] == np.arange(4)
    splits = stratified_folds(y, folds, groups=groups)
    tested = [row for _, test in splits for row in test]
    assert len(tested) == len(set(tested))
    for train, test in splits:
        assert len(test)
        assert sorted([*train, *test]) == list(range(30))
        assert not set(groups[train]) & set(groups[test])
        assert_equal(members[train].any(axis=0), members.any(axis=0))


def test_groups_within_classes_are_all_tested_and_shared_out_evenly():
    groups = np.arange(60) // 3
    splits = stratified_folds(groups % 2, 5, groups=groups)
    assert [np.bincount(groups[test] % 2).tolist() for _, test in splits] == [[6, 6]] * 5
