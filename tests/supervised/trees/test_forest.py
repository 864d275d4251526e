import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets, ensemble

from textgraph.core.errors import InputError
from textgraph.supervised.trees.forest import RandomForestClassifier, RandomForestRegressor


def test_forests_pass_scikit_learns_checks(conforms, exceptions_of_classifiers):
    reason = "a repeated sample is drawn more often, while a weighted one counts for more when drawn"
    checks = [f"check_sample_weight_equivalence_on_{layout}_data" for layout in ("dense", "sparse")]
    conforms(RandomForestRegressor(n_estimators=5), dict.fromkeys(checks, reason))
    conforms(
        RandomForestClassifier(n_estimators=5), dict.fromkeys(checks, reason) | exceptions_of_classifiers
    )


@pytest.mark.parametrize("name", ["breast_cancer", "digits", "diabetes"])
def test_the_out_of_bag_score_is_that_of_scikit_learn(mixed_table, name):
    X, y, _ = mixed_table(name)
    kind, y = (RandomForestRegressor, y.astype(float)) if name == "diabetes" else (RandomForestClassifier, y)
    theirs = getattr(ensemble, kind.__name__)(oob_score=True, random_state=0).fit(X, y)
    ours = kind(oob_score=True).fit(X, y)
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.025 if name == "diabetes" else 0.01)
    assert np.corrcoef(ours.feature_importances_, theirs.feature_importances_)[0, 1] > 0.85


def test_out_of_bag_error_foretells_test_error_on_a_mixed_table_with_gaps(mixed_table):
    X, y, categorical = mixed_table("adult_test")
    forest = RandomForestClassifier(n_estimators=40, categorical=categorical, oob_score=True)
    accuracy = forest.fit(X[:8000], y[:8000]).score(X[8000:], y[8000:])
    assert accuracy > 0.845
    assert forest.oob_error_ == pytest.approx(1 - accuracy, abs=0.015)


def test_shuffling_gives_no_importance_to_noise_that_impurity_flatters():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(2, size=1000), random.random((1000, 2))])
    y = X[:, 0] + random.normal(0, 0.5, 1000)
    forest = RandomForestRegressor(n_estimators=40, oob_importances=True).fit(X, y)
    assert forest.feature_importances_[1:].min() > 0.15
    assert forest.oob_importances_ == pytest.approx([0.5, 0, 0], abs=0.07)


def test_bins_grow_fine_enough_to_fit_every_sample():
    X = np.random.default_rng(0).lognormal(0, 3, (5000, 1))
    forest = RandomForestRegressor(n_estimators=1, bootstrap=False, max_bins=4).fit(X, np.sin(X[:, 0]))
    np.testing.assert_array_equal(forest.predict(X), np.sin(X[:, 0]))


def test_wide_sparse_rows_with_several_labels_are_learned_as_well_as_by_scikit_learn():
    X, y = datasets.make_multilabel_classification(
        900, 2000, n_classes=4, length=400, sparse=True, random_state=0
    )
    ours, theirs = (
        np.mean(forest.fit(X[:600], y[:600]).predict(X[600:]) == y[600:])
        for forest in (
            RandomForestClassifier(n_estimators=30),
            ensemble.RandomForestClassifier(30, random_state=0),
        )
    )
    assert ours == pytest.approx(theirs, abs=0.03)


def test_the_seed_decides_the_forest_and_threads_and_layout_do_not(messy):
    X, values = messy
    forest = RandomForestRegressor(n_estimators=30, categorical=(0, 1), threads=1, oob_score=True).fit(
        X, values
    )
    again, other = (replace(forest, **change).fit(X, values) for change in ({"threads": 3}, {"seed": 1}))
    np.testing.assert_array_equal(again.predict(X), forest.predict(X))
    np.testing.assert_allclose(again.predict(sparse.csr_array(X)), forest.predict(X))
    assert again.oob_error_ == forest.oob_error_ != other.oob_error_


def test_samples_without_weight_change_nothing(messy):
    X, values = messy
    forest = RandomForestClassifier(n_estimators=10, max_bins=None, max_samples=0.5)
    alone = forest.fit(X[:300], values[:300] > 0).predict_proba(X)
    np.testing.assert_array_equal(forest.fit(X, values > 0, np.arange(600) < 300).predict_proba(X), alone)


def test_a_saved_forest_is_small_and_answers_the_same(tmp_path):
    X, y = datasets.make_classification(2000, n_informative=8, n_classes=4, random_state=0)
    forest = RandomForestClassifier(n_estimators=10).fit(X, y)
    logits = forest.logits(X)
    forest.save(tmp_path / "model")
    np.testing.assert_array_equal(RandomForestClassifier.load(tmp_path / "model").logits(X), logits)
    theirs = pickle.dumps(ensemble.RandomForestClassifier(10, random_state=0).fit(X, y))
    assert (tmp_path / "model").stat().st_size < len(theirs) / 10


@pytest.mark.parametrize("name", ["sizes", "fans", "lengths", "features", "fallbacks", "targets", "values"])
def test_inconsistent_trees_are_refused(messy, name):
    X, values = messy
    forest = RandomForestClassifier(n_estimators=2, categorical=(0, 1), oblique=2).fit(X, values > 0)
    trees, array = forest.trees_, getattr(forest.trees_, name)
    for damaged in [array[:-1]] + ([] if name == "values" else [array + 100, -1 - array.astype(int)]):
        forest.trees_ = replace(trees, **{name: damaged})
        with pytest.raises(InputError, match="damaged"):
            forest.predict(X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_estimators": 0}, "n_estimators is 0"),
        ({"oob_score": True, "bootstrap": False}, "no sample is out of bag"),
        ({"max_samples": 5, "bootstrap": False}, "there are 2 samples"),
        ({"oob_importances": True}, "needs a dense matrix"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        RandomForestClassifier(**settings).fit(sparse.eye_array(2), [0, 1])
