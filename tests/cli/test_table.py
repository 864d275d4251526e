import csv
import json

import pytest
from typer.testing import CliRunner

from textgraph.cli.app import app


def table(*arguments, **options):
    """What the command prints, without the cost of a process."""
    result = CliRunner().invoke(app, ["table", *map(str, arguments)], catch_exceptions=False, **options)
    assert result.exit_code == 0, result.stderr
    if "--json" in arguments:
        return list(map(json.loads, result.stdout.splitlines()))
    return list(csv.DictReader(result.stdout.splitlines()))


@pytest.fixture(scope="module")
def flats(corpora):
    return corpora / "tables/train.csv"


@pytest.fixture(scope="module")
def new_flats(corpora):
    return corpora / "tables/test.csv"


@pytest.fixture(scope="module")
def model(run, flats, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "rent.model"
    trained = run("table", "train", flats, "--target", "rent", "-o", path)
    assert trained.stdout == ""
    for told in ('regression: "rent"', "numbers: rooms, area", "id-like", "cross-validated R² 0.9"):
        assert told in trained.stderr
    return path


def test_a_regression_is_evaluated_in_a_new_process(run, model, new_flats):
    found = json.loads(run("table", "evaluate", model, new_flats, "--json").stdout)
    assert found["samples"] == 20
    assert found["mae"] ** 2 < found["mse"] < found["baseline_mse"] / 5
    assert not found.keys() & {"truth", "predicted"}


def test_a_european_export_in_another_order_gets_the_same_predictions(run, model, new_flats):
    rows = [line.split(",")[-2::-1] for line in new_flats.read_text().splitlines()]
    for row in rows[1:]:
        row[0] = "/".join(reversed(row[0].split("-")))
    export = "Mieten\r\n" + "".join(";".join(row).replace(".", ",") + "\r\n" for row in rows)
    expected = table("predict", model, new_flats)
    assert list(expected[0]) == ["id", "value"]
    assert list(csv.DictReader(run("table", "predict", model, "-", input=export).stdout.split())) == expected


def test_a_file_without_a_header_has_the_columns_of_training(model, new_flats, tmp_path):
    (tmp_path / "bare.csv").write_text(new_flats.read_text().partition("\n")[2])
    assert table("predict", model, tmp_path / "bare.csv") == table("predict", model, new_flats)


def test_a_classifier_is_trained_with_stated_kinds_and_gives_scores(flats, new_flats, tmp_path, caplog):
    caplog.set_level("INFO", "textgraph")
    kinds = "--ignore", "listed,balcony", "--ordinal", "condition=excellent,good,fair,poor"
    table("train", flats, "--target", "district", "--algorithm", "lda", "-o", tmp_path / "m", *kinds)
    assert {"ignored: balcony, listed", "ordinal: condition (excellent < good < fair < poor)"} <= {
        *caplog.messages
    }
    first = table("predict", tmp_path / "m", new_flats, "--top", 5, "--json")[0]
    assert (first["id"], first["label"]) == ("F181", "Hills")
    assert sum(first["scores"].values()) == pytest.approx(1)
    assert table("evaluate", tmp_path / "m", new_flats, "--json")[0]["accuracy"] >= 0.8


def test_explain_and_compare_list_the_best_first(model, flats):
    assert {row["name"] for row in table("explain", model, "--top", 2)} == {"district", "area"}
    ranking = [row["algorithm"] for row in table("compare", flats, "--target", "rent")]
    assert ranking[0] in ("auto", "linear")
    assert ranking[-1] == "mean"


def test_cluster_project_and_outliers_answer_for_every_row(flats):
    ids = [line.partition(",")[0] for line in flats.read_text().splitlines()[1:]]
    clustered = table("cluster", flats, "--clusters", 3, "--algorithm", "mixture", "--target", "district")
    assert [row["id"] for row in clustered] == ids
    assert {row["label"] for row in clustered} == {"1", "2", "3"}
    projected = table("project", flats, "--dimensions", 3, "--target", "district", "--json")
    assert [row["id"] for row in projected] == ids
    assert list(projected[0]) == ["id", "label", "x1", "x2", "x3"]
    ranked = table("outliers", flats, "--json")
    assert sorted(row["id"] for row in ranked) == ids
    assert ranked[0]["cells"] == ["area = 124.7", "rent = 1515"]


def test_a_bad_cell_is_one_line_with_its_place(run, model, new_flats, tmp_path):
    (tmp_path / "bad.csv").write_text(new_flats.read_text().replace("73.9", "big"))
    failed = run("table", "predict", model, tmp_path / "bad.csv", status=1)
    assert failed.stdout == ""
    assert 'bad.csv:3: in "area", "big" is not a number' in failed.stderr.splitlines()[-1]


def test_the_model_may_not_replace_its_data(run, flats, tmp_path):
    path = flats.copy_into(tmp_path)
    assert run("table", "train", path, "--target", "rent", "-o", path, "--force", status=None).returncode
    assert path.read_bytes() == flats.read_bytes()


def test_an_order_without_a_column_is_a_wrong_call(run, flats):
    assert "size=small" in run("table", "outliers", flats, "--ordinal", "poor,good", status=2).stderr
