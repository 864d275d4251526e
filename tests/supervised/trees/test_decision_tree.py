from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import entropy
from sklearn import tree as peer

from textgraph.core.errors import InputError
from textgraph.supervised.trees.decision_tree import DecisionTreeClassifier, DecisionTreeRegressor

# Quinlan's days: outlook, temperature, humidity and wind.
DAYS = [
    [int(code) for code in day]
    for day in "0000 0001 1000 2100 2210 2211 1211 0100 0210 2110 0111 1101 1010 2101".split()  # noqa: SIM905
]
PLAY = ["yes" if answer == "y" else "no" for answer in "nnyyynynyyyyyn"]
SETTINGS = [{}, {"multiway": False}, {"oblique": 3}, {"max_bins": 8, "min_samples_leaf": 4}]


def lines(tree, *names):
    return [str(rule) for rule in tree.rules(*names)]


def impurity(targets, weights, groups, criterion):
    """The groups' total, straight from the definition. `targets` has a column for each class or label."""
    total = 0
    for group in np.unique(groups):
        own, weight = targets[groups == group], weights[groups == group]
        mean = np.average(own, axis=0, weights=weight)
        if criterion == "gini":
            total += (weight @ (own - mean) ** 2).sum()
        else:
            shares = mean if criterion == "entropy" else [mean, np.maximum(1 - mean, 0)]
            total += weight.sum() * np.sum(entropy(shares))
    return total


def test_trees_pass_scikit_learns_checks(conforms, exceptions_of_classifiers):
    conforms(DecisionTreeClassifier(), exceptions_of_classifiers)
    conforms(DecisionTreeRegressor())


@pytest.mark.parametrize("criterion", ["entropy", "gain-ratio"])
def test_id3_grows_quinlans_tree(criterion):
    tree = DecisionTreeClassifier(criterion=criterion, categorical=(0, 1, 2, 3)).fit(DAYS, PLAY)
    categories = {0: ["sunny", "overcast", "rain"], 2: ["high", "normal"], 3: ["weak", "strong"]}
    assert lines(tree, ["outlook", "temperature", "humidity", "wind"], categories) == [
        "if outlook = sunny and humidity = high then no (100% of 3 samples)",
        "if outlook = sunny and humidity = normal then yes (100% of 2 samples)",
        "if outlook = overcast then yes (100% of 4 samples)",
        "if outlook = rain and wind = weak then yes (100% of 3 samples)",
        "if outlook = rain and wind = strong then no (100% of 2 samples)",
    ]
    assert tree.gains_[0] / 14 / np.log(2) == pytest.approx(0.247, abs=1e-3)
    assert (tree.get_depth(), tree.get_n_leaves()) == (2, 5)


def test_gain_ratio_resists_an_id_column_that_information_gain_falls_for():
    ids = np.arange(200)
    X, y = np.column_stack([ids, ids % 2, ids // 2 % 2]), (ids % 2 == 0) ^ (ids < 10)
    for criterion, chosen in (("entropy", 0), ("gain-ratio", 1)):
        tree = DecisionTreeClassifier(criterion=criterion, categorical=(0, 1, 2), max_depth=1).fit(X, y)
        assert tree.feature_importances_[chosen] == 1


@given(
    st.integers(0, 2**32),
    st.sampled_from([7, 40, 130]),
    st.sampled_from([3, 30, 10_000]),
    st.sampled_from(["gini", "entropy", "labels"]),
    st.sampled_from([np.array, sparse.csr_array]),
)
def test_the_first_split_is_the_best_that_brute_force_finds(seed, size, levels, criterion, layout):
    random = np.random.default_rng(seed)
    column = (random.integers(levels, size=size) - levels // 3) * (random.random(size) < 0.8) * 1.0
    column[random.random(size) < seed % 2 * 0.2] = np.nan
    weights = random.integers(1, 4, size) + seed % 3 * random.random(size)
    y = random.random((size, 3)) < 0.4 if criterion == "labels" else random.permutation(size) % 3
    targets = y if criterion == "labels" else np.eye(3)[y]
    tree = DecisionTreeClassifier(criterion=criterion.replace("labels", "entropy"), max_depth=1)
    leaves = tree.fit(layout(column[:, None]), y, weights).apply(layout(column[:, None]))
    sides = [side for cut in np.unique(column) for side in (column <= cut, column > cut)]
    best = min(impurity(targets, weights, side, criterion) for side in sides)
    assert impurity(targets, weights, leaves, criterion) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_categories_are_divided_in_two_in_the_best_way(seed):
    random = np.random.default_rng(seed)
    codes, values, weights = random.integers(7, size=90), random.normal(size=(90, 1)), random.random(90)
    tree = DecisionTreeRegressor(categorical=(0,), multiway=False, max_depth=1)
    leaves = tree.fit(codes[:, None], values, weights).apply(codes[:, None])
    sides = [np.isin(codes, group) for size in (1, 2, 3) for group in combinations(range(7), size)]
    best = min(impurity(values, weights, side, "gini") for side in sides)
    assert impurity(values, weights, leaves, "gini") == pytest.approx(best)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("name", ["wine", "breast_cancer", "digits"])
def test_classification_agrees_with_scikit_learn(mixed_table, name, criterion):
    X, y, _ = mixed_table(name)
    # Uneven weights leave no ties, which the two break differently.
    weights = np.random.default_rng(0).uniform(1, 2, len(y))
    settings = {"criterion": criterion, "max_depth": 3, "min_samples_leaf": 5}
    theirs = peer.DecisionTreeClassifier(**settings, random_state=0).fit(X, y, weights)
    ours = DecisionTreeClassifier(**settings).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


def test_regression_agrees_with_scikit_learn(mixed_table):
    X, y, _ = mixed_table("diabetes")
    weights = np.random.default_rng(0).uniform(1, 2, len(y))
    theirs = peer.DecisionTreeRegressor(min_samples_leaf=15, random_state=0).fit(X, y.astype(float), weights)
    ours = DecisionTreeRegressor(min_samples_leaf=15).fit(X, y.astype(float), weights)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    # In one small node two columns make the same division, and either may get the credit.
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.003)


@pytest.mark.parametrize(
    ("name", "target", "floor"), [("mushroom", 0, 0.995), ("house_votes", 0, 0.93), ("adult_test", -1, 0.84)]
)
def test_a_pruned_tree_learns_tables_of_categories_and_gaps(mixed_table, name, target, floor):
    X, y, categorical = mixed_table(name, target)
    half = len(y) // 2
    tree = DecisionTreeClassifier(criterion="gain-ratio", categorical=categorical, validation_fraction=0.25)
    assert tree.fit(X[:half], y[:half]).score(X[half:], y[half:]) >= floor


@pytest.mark.parametrize("settings", SETTINGS)
def test_each_leaf_predicts_the_mean_of_the_training_rows_that_reach_it(messy, settings):
    X, values = messy
    tree = DecisionTreeRegressor(categorical=(0, 1), **settings).fit(X, values)
    leaves = tree.apply(X)
    for rule in tree.rules():
        assert rule.weight == (leaves == rule.leaf).sum() >= tree.min_samples_leaf
        assert rule.prediction == pytest.approx(values[leaves == rule.leaf].mean())


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_rule_covers_exactly_the_rows_of_its_leaf(messy, settings):
    X, values = messy
    tree = DecisionTreeRegressor(categorical=(0, 1), max_depth=5, **settings).fit(X, values)
    for rule in tree.rules("012345"):
        covered = np.ones(len(X), bool)
        for own in rule.conditions:
            if hasattr(own, "categories"):
                value = X[:, int(own.feature)]
                met = np.isin(value, list(map(int, own.categories)))
            else:
                value = X[:, list(map(int, own.features))] @ own.coefficients
                met = (own.low < value) & (value <= own.high)
            covered &= met | np.isnan(value) & own.missing
        np.testing.assert_array_equal(covered, tree.apply(X) == rule.leaf)


@pytest.mark.parametrize("settings", [{}, {"multiway": False}, {"oblique": 3, "max_depth": 3}])
def test_sparse_input_grows_the_same_tree(messy, settings):
    X, values = messy
    trees = [
        DecisionTreeClassifier(categorical=(0, 1), **settings).fit(own, values > 0.5)
        for own in (X, sparse.csr_array(X))
    ]
    assert lines(trees[0]) == lines(trees[1])
    np.testing.assert_array_equal(trees[0].apply(X), trees[1].apply(sparse.csr_array(X)))


def test_a_gap_can_be_the_evidence():
    tree = DecisionTreeClassifier().fit([[1], [2], [np.nan], [np.nan]], list("aabb"))
    assert lines(tree) == [
        "if x0 is known then a (100% of 2 samples)",
        "if x0 is missing then b (100% of 2 samples)",
    ]
    assert tree.predict([[1e300], [np.nan]]).tolist() == ["a", "b"]


def test_unseen_categories_go_with_the_gaps_or_else_with_most_samples():
    tree, strangers = DecisionTreeClassifier(categorical=(0,)), [[7], [1], [-1], [0.5], [np.nan]]
    assert set(tree.fit([[0], [2], [2], [3]], list("abbc")).predict(strangers)) == {"b"}
    assert set(tree.fit([[0], [2], [2], [np.nan]], list("abbc")).predict(strangers)) == {"c"}


@pytest.mark.parametrize("categories", [5, 53, 54, 700])
@pytest.mark.parametrize("multiway", [True, False])
def test_any_number_of_categories_is_told_apart(categories, multiway):
    codes = np.random.default_rng(0).permutation(categories)[:, None]
    values = np.sin(codes[:, 0])
    tree = DecisionTreeRegressor(categorical=(0,), multiway=multiway).fit(codes, values)
    np.testing.assert_array_equal(tree.predict(codes), values)
    assert len(set(tree.predict([[np.nan], [categories], [1e30], [-2]]))) == 1


def test_values_that_single_precision_cannot_tell_apart_are_split():
    X = np.array([1.7e9, 1.7e9 + 1, 1.0, np.nextafter(1, 2), -1e308, 1e308])[:, None]
    values = 1e12 + np.arange(6)
    tree = DecisionTreeRegressor().fit(X, values)
    np.testing.assert_array_equal(tree.predict(X), values)
    assert "1700000000.5" in "".join(lines(tree))


def test_a_split_with_no_gain_is_made_so_that_xor_is_learned():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    for settings in ({}, {"categorical": (0, 1)}, {"categorical": (0, 1), "multiway": False}):
        assert DecisionTreeClassifier(criterion="gain-ratio", **settings).fit(X, y).score(X, y) == 1


def test_one_oblique_split_does_what_a_staircase_cannot():
    X = np.random.default_rng(0).normal(size=(3000, 4)) * [1, 10, 1, 1]
    y = X[:, 0] - X[:, 1] / 10 > 0
    slanted = DecisionTreeClassifier(oblique=2, max_depth=1).fit(X[:2000], y[:2000])
    stairs = DecisionTreeClassifier(max_depth=4).fit(X[:2000], y[:2000])
    assert slanted.score(X[2000:], y[2000:]) > 0.98 > stairs.score(X[2000:], y[2000:])
    assert slanted.rules()[0].conditions[0].coefficients == pytest.approx((1, -0.1), abs=0.01)
    assert lines(slanted)[0].startswith("if x0 - 0.")
    assert slanted.feature_importances_.tolist() == [0.5, 0.5, 0, 0]


@pytest.mark.parametrize("task", ["values", "classes", "labels"])
def test_pruning_finds_the_subtree_with_the_least_held_out_error(messy, task):
    X, values = messy
    y = {"values": values, "classes": np.digitize(values, (0, 1)), "labels": values[:, None] > (0, 1)}[task]
    kind = DecisionTreeRegressor if task == "values" else DecisionTreeClassifier
    tree = kind(categorical=(0, 1), oblique=2).fit(X[:400], y[:400])
    nodes, fans, leaves, whole = (
        tree.trees_.routes.nodes,
        tree.trees_.fans,
        tree.apply(X),
        tree.get_n_leaves(),
    )

    def error(truth, guess):
        return ((truth - guess) ** 2).sum() if task == "values" else (truth != guess).sum()

    def least(node):
        below = [least(int(nodes[node]["child"]) + branch) for branch in range(fans[node])]
        rows = np.any([own for _, own in below], axis=0) if below else leaves == node
        known = y[:400][rows[:400]]
        guess = np.bincount(known).argmax() if task == "classes" else known.mean(axis=0)
        own = error(y[400:][rows[400:]], guess > 0.5 if task == "labels" else guess)
        return min(own, sum(errors for errors, _ in below) if below else own), rows

    assert error(y[400:], tree.prune(X[400:], y[400:]).predict(X[400:])) == pytest.approx(least(0)[0])
    assert 1 < tree.get_n_leaves() < whole / 2
    assert sum(rule.weight for rule in tree.rules()) == 400


def test_holding_out_a_share_prunes_noise_away():
    random = np.random.default_rng(0)
    X = random.random((2000, 3))
    y = (X[:, 0] > 0.5) ^ (random.random(2000) < 0.2)
    whole, small = (DecisionTreeClassifier(validation_fraction=share).fit(X, y) for share in (0, 0.3))
    fresh = random.random((2000, 3))
    assert small.score(fresh, fresh[:, 0] > 0.5) > 0.95 > whole.score(fresh, fresh[:, 0] > 0.5)
    assert small.get_n_leaves() < whole.get_n_leaves() / 5


def test_a_tree_with_nothing_to_split_has_one_rule():
    tree = DecisionTreeClassifier().fit([[1], [1], [1]], list("aab"))
    assert lines(tree) == ["always a (67% of 3 samples)"]
    assert tree.prune([[1]], ["b"]).feature_importances_.tolist() == [0]


def test_rules_name_several_labels():
    tree = DecisionTreeClassifier().fit([[0], [1], [2]], [[0, 0], [1, 0], [1, 1]])
    assert lines(tree, ["size"], None, ["big", "huge"]) == [
        "if size <= 0.5 then no label (1 sample)",
        "if 0.5 < size <= 1.5 then big (1 sample)",
        "if size > 1.5 then big, huge (1 sample)",
    ]


def test_a_loaded_tree_answers_explains_and_prunes_the_same(messy, tmp_path):
    X, values = messy
    tree = DecisionTreeClassifier(categorical=(0, 1), oblique=2).fit(X[:400], values[:400] > 0.5)
    logits = tree.logits(X)
    tree.save(tmp_path / "model")
    loaded = DecisionTreeClassifier.load(tmp_path / "model")
    assert np.isfinite(logits).all()
    np.testing.assert_array_equal(loaded.logits(X), logits)
    assert (
        loaded.prune(X[400:], values[400:] > 0.5).rules() == tree.prune(X[400:], values[400:] > 0.5).rules()
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"criterion": "luck"}, "one of gini"),
        ({"max_depth": 0}, "max_depth is 0"),
        ({"min_samples_leaf": 0.5}, "whole number"),
        ({"max_features": 1.5}, "at most 1"),
        ({"max_features": "half"}, "sqrt, log2"),
        ({"oblique": True}, "whole number"),
        ({"categorical": (2,)}, "from 0 to 1"),
        ({"categorical": (1,)}, "must hold codes"),
        ({"validation_fraction": 1}, "below 1"),
        ({"class_weight": {0: 0, 1: 0}}, "weight of zero"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        DecisionTreeClassifier(**settings).fit([[0, 0.5], [1, 1.5]], [0, 1])
