import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets, discriminant_analysis

from textgraph.core.errors import InputError
from textgraph.reduction.pca import PCA
from textgraph.supervised.discriminant import LinearDiscriminantAnalysis

X, y = datasets.make_classification(200, 6, n_informative=4, n_redundant=0, n_classes=3, random_state=0)


def test_conforms(conforms):
    conforms(LinearDiscriminantAnalysis())


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_agrees_with_scikit_learn_on_real_tables(data, name, layout):
    cells = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)
    X, y = cells[:, :-1].astype(float), cells[:, -1]
    ours = LinearDiscriminantAnalysis(shrinkage=0).fit(layout(X), y)
    X_varying = X[:, X.std(axis=0) > 0]
    theirs = discriminant_analysis.LinearDiscriminantAnalysis("eigen").fit(X_varying, y)
    np.testing.assert_allclose(ours.predict_proba(layout(X)), theirs.predict_proba(X_varying), atol=1e-6)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    expected = theirs.transform(X_varying)
    np.testing.assert_allclose(
        abs(ours.transform(layout(X))), abs(expected - expected.mean(axis=0)), atol=1e-6
    )


def test_keeps_apart_classes_that_the_first_principal_component_mixes():
    labels = np.arange(200) % 2
    rows = np.random.default_rng(0).normal(size=(200, 2)) * [10, 0.1] + np.outer(labels, [0, 1])
    assert ((LinearDiscriminantAnalysis().fit_transform(rows, labels)[:, 0] > 0) == labels).all()
    assert 0.4 < ((PCA(1).fit_transform(rows)[:, 0] > 0) == labels).mean() < 0.6


def test_each_of_several_labels_gets_the_log_odds_of_its_own_model():
    labels = np.column_stack([y == 0, X[:, 0] + X[:, 1] > 1, np.zeros(200), np.ones(200)])
    logits = LinearDiscriminantAnalysis(shrinkage=0).fit(X, labels).logits(X)
    for label in range(2):
        theirs = discriminant_analysis.LinearDiscriminantAnalysis("lsqr").fit(X, labels[:, label])
        np.testing.assert_allclose(logits[:, label], theirs.decision_function(X), atol=1e-8)
    assert np.isfinite(logits).all()
    assert logits[:, 2].max() < -20 < 20 < logits[:, 3].min()


def test_units_offsets_constants_and_copies_of_columns_change_nothing():
    changed = np.column_stack([X * 10.0 ** np.arange(-3, 3) + 1e4, np.full(200, 0.1), X[:, 0] - X[:, 1]])
    model = LinearDiscriminantAnalysis(shrinkage=0)
    np.testing.assert_allclose(
        model.fit(changed, y).predict_proba(changed), model.fit(X, y).predict_proba(X), atol=1e-5
    )


def test_a_column_that_is_constant_within_classes_decides():
    rows = np.column_stack([X, y / 10])
    assert LinearDiscriminantAnalysis().fit(rows, y).score(rows, y) == 1


def test_shrinkage_rescues_more_columns_than_rows():
    labels = np.arange(600) % 2
    rows = np.random.default_rng(0).normal(size=(600, 70)) + 0.5 * labels[:, None]
    plain, shrunk = (
        LinearDiscriminantAnalysis(shrinkage=share).fit(rows[:60], labels[:60]).score(rows[60:], labels[60:])
        for share in (0, "auto")
    )
    assert plain < 0.85 < 0.95 < shrunk


def test_a_very_wide_sparse_matrix_goes_through_a_reduction():
    random, labels = np.random.default_rng(0), np.arange(900) % 3
    words = np.hstack(
        [random.integers(130_000, size=(900, 30)), random.integers(50, size=(900, 5)) + 50 * labels[:, None]]
    )
    rows = sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(901) * 35), shape=(900, 130_000))
    model = LinearDiscriminantAnalysis(n_reduced=20).fit(rows[:600], labels[:600])
    assert model.score(rows[600:], labels[600:]) > 0.98
    assert model.transform(rows).shape == (900, 2)
    with pytest.raises(InputError, match="lower max_columns"):
        LinearDiscriminantAnalysis(max_columns=10**6).fit(rows, labels)


def test_a_reduction_that_loses_nothing_changes_nothing():
    whole, reduced = (LinearDiscriminantAnalysis(shrinkage=0, max_columns=most).fit(X, y) for most in (6, 5))
    np.testing.assert_allclose(reduced.predict_proba(X), whole.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(reduced.transform(X), whole.transform(X), atol=1e-9)


@pytest.mark.parametrize("most", [2000, 1])
def test_rows_that_say_nothing_give_the_priors(most):
    model = LinearDiscriminantAnalysis(max_columns=most).fit(np.zeros((4, 3)), [0, 1, 1, 1])
    np.testing.assert_allclose(model.predict_proba(np.ones((1, 3))), [[0.25, 0.75]])


def test_a_loaded_copy_answers_the_same(tmp_path):
    model = LinearDiscriminantAnalysis(1).fit(X, y)
    model.save(tmp_path / "model")
    loaded = LinearDiscriminantAnalysis.load(tmp_path / "model")
    assert (loaded.logits(X) == model.logits(X)).all()
    assert (loaded.transform(X) == model.transform(X)).all()


@pytest.mark.parametrize("settings", [{"shrinkage": 2}, {"shrinkage": "yes"}, {"n_components": 0.5}])
def test_refuses_bad_settings(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        LinearDiscriminantAnalysis(**settings).fit(X, y)
