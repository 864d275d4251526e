"""Naive Bayes on tables: categories, presences, gaps and outliers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special, stats
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB

from textgraph.core.arrays import dense
from textgraph.core.errors import InputError
from textgraph.supervised.mixed_bayes import CategoricalNaiveBayes, MixedNaiveBayes
from textgraph.supervised.naive_bayes import BernoulliNaiveBayes, GaussianNaiveBayes, MultinomialNaiveBayes

WITH_GAPS = [
    CategoricalNaiveBayes(),
    BernoulliNaiveBayes(),
    GaussianNaiveBayes(),
    MixedNaiveBayes(categorical=(1,)),
]


@pytest.fixture(params=WITH_GAPS, ids=lambda model: type(model).__name__)
def model(request):
    return request.param.clone()


def codes(samples=300, gaps=0.0):
    random = np.random.default_rng(0)
    y = np.arange(samples) % 3
    X = random.binomial(3, (y[:, None] + [1, 2, 3]) / 7).astype(float)
    X[random.random(X.shape) < gaps] = np.nan
    return X, y


def coded(cells):
    return np.column_stack([np.unique_inverse(column).inverse_indices for column in cells.T])


@pytest.mark.parametrize("kind", [CategoricalNaiveBayes, BernoulliNaiveBayes, MixedNaiveBayes])
def test_scikit_learns_checks_pass(conforms, kind):
    expected = dict.fromkeys(
        ["check_classifiers_one_label_sample_weights", "check_sample_weight_equivalence_on_dense_data"],
        "it gives fractions as codes, which are refused rather than cut to whole numbers",
    )
    conforms(kind(), expected if kind is CategoricalNaiveBayes else ())


def test_a_sample_weight_counts_as_repetition(model):
    X, y = codes(gaps=0.1)
    times = np.random.default_rng(1).integers(0, 4, len(y))
    expected = model.clone().fit(X.repeat(times, axis=0), y.repeat(times)).logits(X)
    assert_allclose(model.fit(X, y, times).logits(X), expected, atol=1e-9)


def test_mushrooms_get_scikit_learns_probabilities(data):
    cells = np.loadtxt(data / "tables/mushroom.csv", str, delimiter=",", skiprows=1)
    X, y = coded(cells[:, 1:]), cells[:, 0]
    expected = CategoricalNB(alpha=0.5).fit(X, y).predict_proba(X)
    assert_allclose(CategoricalNaiveBayes(0.5).fit(X, y).predict_proba(X), expected, atol=1e-9)


def test_a_census_gets_the_product_of_scikit_learns_two_models(data):
    cells = np.loadtxt(data / "tables/adult_test.csv", str, delimiter=",", skiprows=1, max_rows=5000)
    numeric, categorical, y = [0, 2, 4, 10, 11, 12], [1, 3, 5, 6, 7, 8, 9, 13], cells[:, -1]
    X = coded(cells[:, :-1]).astype(float)
    X[:, numeric] = cells[:, numeric]
    scores = stats.zscore(X[:, numeric])
    normal = GaussianNB(var_smoothing=1e-3).fit(scores, y)
    joint = CategoricalNB().fit(X[:, categorical], y).predict_joint_log_proba(X[:, categorical])
    joint += normal.predict_joint_log_proba(scores) - np.log(normal.class_prior_)
    for matrix in X, sparse.csr_array(X):
        model = MixedNaiveBayes(categorical=tuple(categorical)).fit(matrix, y)
        assert_allclose(model.predict_proba(matrix), special.softmax(joint, axis=1), atol=1e-9)


@pytest.mark.parametrize("several", [False, True])
def test_presences_get_scikit_learns_probabilities(problem, untidy, layout, several):
    X, y = problem(layout, 4)
    y = np.column_stack([y < 1, y % 2]) if several else y
    peer = BernoulliNB(alpha=0.5, binarize=0.5)
    expected = (OneVsRestClassifier(peer) if several else peer).fit(X, y).predict_proba(X)
    X = X if layout == "dense" else untidy(X)
    assert_allclose(BernoulliNaiveBayes(0.5, 0.5).fit(X, y).predict_proba(X), expected, atol=1e-9)


def test_a_missing_value_is_left_out_of_the_product(model):
    X, y = codes()
    expected = model.clone().fit(X[:, :2], y)
    model.fit(X, y)
    X[:, 2] = np.nan
    assert_allclose(model.predict_proba(X), expected.predict_proba(X[:, :2]), atol=1e-6)
    assert_allclose(model.score_samples(X), expected.score_samples(X[:, :2]), atol=1e-6)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_each_column_is_learned_from_the_rows_that_have_it(layout):
    X, y = codes(20_000, gaps=0.2)
    normal, presences = GaussianNaiveBayes().fit(layout(X), y), BernoulliNaiveBayes().fit(layout(X), y)
    for k in range(3):
        own, known = X[y == k], (~np.isnan(X[y == k])).sum(axis=0)
        assert_allclose(normal.theta_[k], np.nanmean(own, axis=0))
        assert_allclose(normal.var_[k], np.nanvar(own, axis=0))
        assert_allclose(np.exp(presences.feature_log_prob_[k]), ((own > 0).sum(axis=0) + 1) / (known + 2))
    densities = stats.norm.logpdf(X[:, None], normal.theta_, np.sqrt(normal.var_))
    expected = special.logsumexp(np.nansum(densities, axis=2), axis=1, b=np.bincount(y) / len(y))
    assert_allclose(normal.score_samples(layout(X)), expected, atol=1e-9)


def test_an_unseen_code_is_missing():
    model = CategoricalNaiveBayes().fit([[0, 0], [2, 1], [2, 1], [np.nan, 0]], [0, 1, 1, 0])
    strangers = [[code, 1] for code in (np.nan, 1, 3, -1, 0.5, 1e30)]
    assert_allclose(model.predict_proba(strangers), [[0.25, 0.75]] * 6)


@pytest.mark.parametrize("kind", [CategoricalNaiveBayes, BernoulliNaiveBayes])
@pytest.mark.parametrize("several", [False, True])
def test_the_likelihoods_of_all_possible_rows_add_up_to_one(kind, several):
    X, y = codes(gaps=0.1)
    labels = np.column_stack([y < 1, y < 1]) if several else y
    rows = list(np.ndindex((4, 4, 4) if kind is CategoricalNaiveBayes else (2, 2, 2)))
    assert np.exp(kind().fit(X, labels).score_samples(rows)).sum() == pytest.approx(1)
    assert np.exp(kind().fit_unlabelled(X).score_samples(rows)).sum() == pytest.approx(1)


def test_without_labels_a_rare_category_and_a_far_value_are_the_outliers():
    X = np.column_stack([np.arange(500) % 2, np.random.default_rng(0).normal(1e6, 1, 500)])
    X[7, 0], X[9, 1] = 2, 1e6 + 8
    scores = MixedNaiveBayes(categorical=(0,)).fit_unlabelled(X).score_samples(X)
    assert {7, 9} <= set(scores.argsort()[:5])


def test_columns_that_are_constant_or_empty_say_nothing():
    X, y = codes()
    padded = np.column_stack([X, np.full(len(y), 0.1), np.full((len(y), 2), np.nan)])
    model = MixedNaiveBayes(categorical=(5,)).fit(padded, y)
    padded[:, 3:] = 2
    assert_allclose(model.predict_proba(padded), MixedNaiveBayes().fit(X, y).predict_proba(X), atol=1e-9)


def test_a_class_with_no_value_in_a_column_takes_the_whole_columns():
    model = MixedNaiveBayes().fit([[1], [3], [np.nan], [np.nan]], [0, 0, 1, 1])
    assert_allclose(model.predict_proba([[2], [9]]), 0.5)


def test_logits_are_finite_for_a_class_or_label_that_never_occurs(model):
    X, y = codes(gaps=0.05)
    assert np.isfinite(model.fit(X, y, y != 1).logits(X)).all()
    assert not model.predict_proba(X)[:, 1].any()
    assert np.isfinite(model.fit(X, np.column_stack([y < 0, y < 1, y < 3])).logits(X)).all()


def test_a_loaded_copy_answers_the_same(model, tmp_path):
    X, y = codes(gaps=0.1)
    expected = model.fit(X, y).logits(X)
    model.save(tmp_path / "model")
    assert_array_equal(type(model).load(tmp_path / "model").logits(X), expected)


def test_logits_follow_new_smoothing_and_new_data(problem):
    X, y = problem()
    model, identity = MultinomialNaiveBayes().fit(X, y), sparse.eye_array(X.shape[1])
    model.logits(X)
    for change in lambda: model.set_params(alpha=0.1), lambda: model.fit(X, y[::-1]):
        counts = change().feature_count_ + 0.1
        expected = np.log(counts / counts.sum(axis=1, keepdims=True) * 50).T
        assert_allclose(model.logits(identity), expected, atol=1e-12)


def test_a_model_of_dense_rows_takes_sparse_ones(problem):
    X, y = problem()
    model = GaussianNaiveBayes(0.01).fit(dense(X), y)
    assert_allclose(model.logits(X), model.logits(dense(X)))


@pytest.mark.parametrize(
    ("model", "X", "complaint"),
    [
        (CategoricalNaiveBayes(), [[0], [-1]], "Negative"),
        (CategoricalNaiveBayes(), [[0], [0.5]], "no fractions"),
        (CategoricalNaiveBayes(), [[0], [1e15]], "number each column's categories"),
        (MixedNaiveBayes(categorical=(1,)), [[0], [1]], "from 0 to 0"),
        (MixedNaiveBayes(), [[0], [1e200]], "too large"),
        (BernoulliNaiveBayes(binarize=-1), sparse.eye_array(2), "every zero"),
    ],
)
def test_what_cannot_be_used_is_named(model, X, complaint):
    with pytest.raises(InputError, match=complaint):
        model.fit(X, [0, 1])
