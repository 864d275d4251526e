import csv
import json

import numpy as np
import pytest


@pytest.fixture(scope="module")
def folder(corpora):
    return corpora / "graph"


@pytest.fixture(scope="module")
def model(run, folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("nodes") / "nodes.model"
    run("nodes", "train", "edges.txt", "train.txt", "-o", path, cwd=folder)
    return path


def test_evaluation_scores_the_predictions_for_the_unlabelled_nodes(run, folder, model):
    truth = dict(map(str.split, (folder / "test.txt").read_text().splitlines()))
    rows = list(csv.DictReader(run("nodes", "predict", model, "--top", 2).stdout.splitlines()))
    assert sorted(row["id"] for row in rows) == sorted(truth)
    assert {len(json.loads(row["scores"])) for row in rows} == {2}
    figures = json.loads(run("nodes", "evaluate", model, folder / "test.txt", "--json").stdout)
    assert figures["accuracy"] == np.mean([row["label"] == truth[row["id"]] for row in rows]) > 0.8


def test_the_same_seed_gives_the_same_model_from_standard_input(run, folder, model, tmp_path):
    edges = (folder / "edges.txt").read_text()
    run("nodes", "train", "-", folder / "train.txt", "-o", tmp_path / "m", input=edges)
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_with_every_node_labelled_only_the_header_is_printed(run, folder, tmp_path):
    labels = (folder / "train.txt").read_text() + (folder / "test.txt").read_text()
    run("nodes", "train", folder / "edges.txt", "-", "-o", tmp_path / "m", "--algorithm", "svm", input=labels)
    assert run("nodes", "predict", tmp_path / "m").stdout == "id,label,confidence\n"


def test_embed_writes_a_vector_for_each_node_and_says_what_it_read(run, folder, tmp_path):
    result = run(
        "nodes", "embed", folder / "edges.txt", "-o", tmp_path / "v", "--dimensions", 7, "--directed"
    )
    assert "60 nodes and 200 edges from 200 rows; directed; separated by spaces; no header" in result.stderr
    shape, *rows = map(str.split, (tmp_path / "v").read_text().splitlines())
    assert shape == ["60", "7"]
    assert {row[0]: len(row) for row in rows} == dict.fromkeys((folder / "edges.txt").read_text().split(), 8)


def test_a_node_model_is_not_taken_for_a_topic_model(run, corpora, model):
    assert "holds a NodeModel" in run("topics", "predict", model, "-", status=1).stderr
    assert "--force" in run("topics", "train", corpora / "topics/train", "-o", model, status=1).stderr


def test_diverging_training_ends_in_one_line_and_writes_nothing(run, folder, tmp_path):
    result = run(
        "nodes", "embed", folder / "edges.txt", "-o", tmp_path / "v", "--learning-rate", 50, status=1
    )
    assert result.stderr.splitlines()[1:] == ["textgraph: training diverged; use a learning rate below 50"]
    assert not list(tmp_path.iterdir())
