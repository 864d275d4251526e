import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model, metrics

from textgraph.core.errors import InputError
from textgraph.jobs.table.algorithms import SUITED
from textgraph.jobs.table.comparing import compare_table
from textgraph.jobs.table.model import TableModel
from textgraph.jobs.table.overrides import Overrides

CLASSIFIERS, REGRESSORS = (["auto", *SUITED[task]] for task in ("classification", "regression"))


def reloaded(model, folder):
    model.save(folder / "model")
    return TableModel.load(folder / "model")


def insights(model, kind):
    return {insight.name: insight.value for insight in model.explain() if insight.kind == kind}


@pytest.mark.parametrize("algorithm", CLASSIFIERS)
def test_every_classifier_learns_from_mixed_columns_and_is_the_same_once_saved(fruit, tmp_path, algorithm):
    model, new = TableModel.train(fruit(90), "kind", algorithm), fruit(60, seed=1)
    assert model.evaluate(new).accuracy > 0.9
    assert reloaded(model, tmp_path).predict(new, top=3) == model.predict(new, top=3)
    shares = insights(model, "importance")
    assert shares["shelf"] < 0.1 < min(shares["weight"], shares["colour"])


@pytest.mark.parametrize("algorithm", REGRESSORS)
def test_every_regressor_learns_and_is_the_same_once_saved(flats, new_flats, tmp_path, algorithm):
    model = TableModel.train(flats, "rent", algorithm)
    assert model.evaluate(new_flats).r2 > (0.85 if algorithm in ("auto", "linear") else 0.4)
    assert reloaded(model, tmp_path).predict(new_flats) == model.predict(new_flats)


AWKWARD = {
    "two rows": {"x": [1, 2], "y": [1, 2]},
    "a class of one": {"x": [1, 2, 3, 4, 5, 9], "y": [1, 1, 1, 2, 2, 3]},
    "columns that one row has": {
        "x": [1.5, 2.5, *[None] * 6],
        "hue": ["red", *[None] * 7],
        "z": [1, 2] * 4,
        "y": [1, 2] * 4,
    },
    "copies that disagree": {"x": [1, 1, 2, 2] * 3, "y": [1, 2] * 6},
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize(
    ("task", "algorithms"), [("classification", CLASSIFIERS), ("regression", REGRESSORS)]
)
@pytest.mark.filterwarnings("ignore::textgraph.core.errors.ConvergenceWarning")
def test_an_awkward_table_still_gives_finite_answers(case, task, algorithms):
    for algorithm in algorithms:
        model = TableModel.train(AWKWARD[case], "y", algorithm, task=task)
        rows = model.predict(AWKWARD[case])
        assert np.isfinite([row.value if task == "regression" else row.confidence for row in rows]).all()
        assert np.isfinite([insight.value for insight in model.explain()]).all()


def test_the_result_does_not_depend_on_the_threads(fruit):
    one, two = (TableModel.train(fruit(15), "kind", threads=threads) for threads in (1, 2))
    assert one.predict(fruit(9, seed=1)) == two.predict(fruit(9, seed=1))


def test_each_row_is_answered_in_order_and_an_empty_one_gets_no_label(fruit):
    model = TableModel.train(fruit(90), "kind", "logistic")
    new = {"shelf": [0.5, None, 0.5], "colour": ["mauve", None, "red"], "weight": [205, None, None]}
    assert [(row.id, row.label) for row in model.predict(new)] == [
        ("1", "melon"),
        ("2", None),
        ("3", "apple"),
    ]
    assert [row.id for row in model.predict(fruit(2, seed=5))] == ["r5-0", "r5-1"]


def test_rows_without_a_target_are_left_out_of_training_and_evaluation(fruit, caplog):
    table = fruit(30)
    table["kind"][:2] = ["", "?"]
    model = TableModel.train(table, "kind", "tree")
    assert model.predictor.classes == ["apple", "lime", "melon"]
    assert model.evaluate(table).samples == 28
    assert 'left out 2 rows whose "kind" is blank, "?"' in caplog.text
    assert "28 of these 28 rows match rows of training" in caplog.text


def test_copies_of_a_row_do_not_flatter_cross_validation():
    random = np.random.default_rng(0)
    table = {"x": random.random(60).tolist() * 4, "y": random.choice(["a", "b"], 60).tolist() * 4}
    assert TableModel.train(table, "y", "tree").predictor.validation.micro_f1 < 0.7


def test_only_the_final_fit_tells_what_it_chose(flats, caplog):
    TableModel.train(flats, "rent", "knn", threads=1)
    assert caplog.text.count("held-out samples") == 1


def test_a_regressions_figures_are_scikit_learns_and_its_file_holds_no_targets(flats, new_flats):
    model = TableModel.train(flats, "rent", "linear")
    found, truth = model.evaluate(new_flats), np.array(new_flats["rent"], float)
    predicted = [row.value for row in model.predict(new_flats)]
    assert_allclose([found.truth, found.predicted], [truth, predicted])
    peers = metrics.mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert_allclose([found.mse, found.mae, found.r2], [peer(truth, predicted) for peer in peers])
    assert found.baseline_mse == pytest.approx(np.mean((truth - np.array(flats["rent"], float).mean()) ** 2))
    assert model.predictor.validation.truth is None


def test_coefficients_are_in_the_tables_own_units_and_a_wild_row_is_named():
    random = np.random.default_rng(0)
    X = random.normal([50, 2000], [5, 300], (60, 2))
    y = X @ [3, -0.1] + random.normal(size=60) + 20 * (np.arange(60) == 7)
    model = TableModel.train({"a": X[:, 0], "b": X[:, 1], "y": y}, "y", "linear")
    peer = linear_model.LinearRegression().fit(X, y)
    expected = {"(intercept)": peer.intercept_, "a": peer.coef_[0], "b": peer.coef_[1]}
    assert insights(model, "coefficient") == pytest.approx(expected)
    assert list(insights(model, "outlier")) == ["8"]


def test_rules_name_the_tables_own_categories_steps_and_dates():
    def rules(cells):
        return list(insights(TableModel.train({"x": cells * 4, "y": list("aab") * 4}, "y", "tree"), "rule"))

    assert rules(["red", "red", "blue"])[0].startswith("if x = red then a")
    assert rules(["low", "medium", "high"])[0].startswith("if x in {low, medium} then a")
    assert "up to 2024-01-03 00:00 then a" in rules(["2024-01-01", "2024-01-02", "2024-01-04"])[0]


@pytest.mark.parametrize(
    ("target", "settings", "complaint"),
    [
        ("rent", {"algorithm": "svm"}, "`svm` is for classification"),
        ("district", {"algorithm": "linear"}, "`linear` is for regression"),
        ("district", {"task": "regression"}, '"Centre" is not a number'),
        ("listed", {}, "holds dates"),
        ("flat_id", {}, "too many classes"),
        ("price", {}, 'no column "price"'),
        ("rent", {"overrides": Overrides(ignore="rent")}, "is the target"),
    ],
)
def test_a_target_that_cannot_be_learned_is_explained(flats, target, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        TableModel.train(flats, target, **settings)


def test_classifiers_are_compared_best_first_with_the_figure_that_training_gives(fruit):
    table = fruit(18) | {"colour": ["red", "green"] * 9}
    accuracies = {result.algorithm: result.accuracy for result in compare_table(table, "kind")}
    assert accuracies.keys() >= set(CLASSIFIERS)
    assert list(accuracies.values()) == sorted(accuracies.values(), reverse=True)
    assert accuracies["auto"] == TableModel.train(table, "kind").predictor.validation.micro_f1


def test_regressors_are_compared_best_first_down_to_the_mean(flats):
    results = compare_table(flats, "rent")
    assert {result.algorithm for result in results} == {*REGRESSORS, "mean"}
    assert {result.algorithm for result in results[:2]} == {"auto", "linear"}
    assert results[-1].mse == pytest.approx(np.array(flats["rent"], float).var())
