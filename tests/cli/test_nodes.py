import csv
import json

import networkx as nx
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
    assert (
        "60 nodes and 200 edges; 0 repeats merged; 0 isolated nodes; directed; separated by" in result.stderr
    )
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


def test_new_nodes_reach_the_export_and_no_input_is_replaced(run, folder, model, tmp_path):
    node, label = (folder / "train.txt").read_text().split()[:2]
    (new := tmp_path / "new.graphml").write_text(f"source,target,time\n007,{node},1700000000\n")
    arguments = "nodes", "predict", model, "--edges", new, "--format", "edgelist", "-o"
    assert "is an input" in run(*arguments, new, status=1).stderr
    assert "1 new node; 1 new edge" in run(*arguments, tmp_path / "out.gexf").stderr
    exported = nx.read_gexf(tmp_path / "out.gexf")
    assert (exported.nodes["007"]["class"], exported["007"][node]["weight"]) == (label, 1)


def test_one_table_gives_labels_text_and_attributes_without_leaking_the_labels(run, folder, tmp_path):
    rows = list(map(str.split, (folder / "train.txt").read_text().splitlines()))
    cells = "".join(f"{node},{label},plain words,{row % 5}\n" for row, (node, label) in enumerate(rows))
    (table := tmp_path / "nodes.csv").write_text(f"id,label,text,floor\n{cells}")
    content = "--text", table, "--attributes", table
    run(
        "nodes", "train", folder / "edges.txt", table, *content, "--features=attributes", "-o", tmp_path / "m"
    )
    lines = run("nodes", "explain", tmp_path / "m", rows[0][0], "--json").stdout.splitlines()
    grounds = [(own["kind"], own["name"]) for own in map(json.loads, lines)]
    assert {kind for kind, _ in grounds} == {"signal", "neighbour", "attribute"}
    assert {name for kind, name in grounds if kind == "attribute"} <= {"floor", "text = plain words"}


def test_compare_lists_every_method_with_the_best_first(run, folder):
    result = run("nodes", "compare", "edges.txt", "train.txt", "--dimensions=8", cwd=folder)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert {"auto", "deepwalk", "propagation", "role"} < {row["features"] for row in rows}
    assert float(rows[0]["accuracy"]) > 0.9
    assert rows[-1]["features"] == "role"
