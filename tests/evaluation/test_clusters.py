from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from textgraph.core.errors import InputError
from textgraph.evaluation.clusters import align, count_judged_pairs, count_pairs

SAMPLES = st.lists(st.tuples(st.sampled_from("abcd"), st.integers(-1, 4)), min_size=2, max_size=25)


@given(SAMPLES)
def test_pair_figures_equal_those_of_the_listed_pairs(samples):
    classes, clusters = map(np.array, zip(*samples, strict=True))
    pairs = np.array(list(combinations(range(len(samples)), 2)))
    together, clustered = (np.equal(*labels[pairs.T]) for labels in (classes, clusters))
    counts = count_pairs(classes, clusters)
    assert counts == count_judged_pairs(pairs, together, clusters)
    expected = metrics.precision_recall_fscore_support(together, clustered, average="binary", zero_division=0)
    assert (counts.precision, counts.recall, counts.f1) == pytest.approx(expected[:3])
    assert counts.accuracy == pytest.approx(np.mean(together == clustered))
    assert counts.adjusted_rand == pytest.approx(metrics.adjusted_rand_score(classes, clusters))


@given(SAMPLES)
def test_alignment_is_the_best_one_to_one_map(samples):
    classes, clusters = zip(*samples, strict=True)
    table = metrics.cluster.contingency_matrix(clusters, classes)
    found = align(classes, clusters)
    assert found.accuracy == table[linear_sum_assignment(table, maximize=True)].sum() / len(samples)
    assert found.accuracy == np.mean([found.classes.get(cluster) == name for name, cluster in samples])
    assert found.purity == table.max(axis=1).sum() / len(samples)
    assert len(set(found.classes.values())) == len(found.classes)


def test_many_samples_and_clusters_neither_overflow_nor_fill_a_table():
    samples = np.arange(300_000)
    assert count_pairs(samples // 2, samples // 4).precision == 1 / 3
    assert count_pairs(samples % 2, samples % 4).adjusted_rand == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(("classes", "clusters"), [([], []), ([1, 2], [1]), ([[1]], [[1]])])
def test_refuses_labels_that_do_not_match(classes, clusters):
    with pytest.raises(InputError, match="a class and a cluster for each sample"):
        align(classes, clusters)


@pytest.mark.parametrize(("pairs", "together"), [([[0, 2]], [True]), ([[0, 1]], ["no"]), ([[0, 1]], [])])
def test_refuses_judgements_that_do_not_fit(pairs, together):
    with pytest.raises(InputError, match=r"pair|judgement"):
        count_judged_pairs(pairs, together, [0, 0])
