import csv
import json
import os
import re
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from sklearn.metrics import f1_score


@pytest.fixture(scope="module")
def model(run, corpora, tmp_path_factory):
    path = tmp_path_factory.mktemp("topics") / "topics.model"
    said = run("topics", "train", corpora / "topics/train", "-o", path).stderr
    assert re.search(r"cross-validated accuracy \S+ \(95% interval \S+ to \S+\); .*baseline.* 25.0%", said)
    return path


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def table(result):
    return list(csv.DictReader(result.stdout.splitlines(keepends=True)))


@pytest.mark.parametrize(
    ("features", "algorithm"),
    [("counts", "naive-bayes"), ("tfidf", "svm"), ("word2vec", "logistic"), ("characters", "knn")],
)
def test_a_named_pairing_learns_and_opens_in_a_new_process(run, corpora, tmp_path, features, algorithm):
    options = ["--features", features, "--algorithm", algorithm]
    options += ["--epochs", 100] if features == "word2vec" else []
    trained = run("topics", "train", corpora / "topics/train", "-o", tmp_path / "m", *options)
    assert trained.stderr.endswith(f"48 documents; 4 classes; {features} ({algorithm})\n")
    [evaluation] = records(run("topics", "evaluate", tmp_path / "m", corpora / "topics/test", "--json"))
    assert evaluation["accuracy"] >= 0.75


def test_csv_and_json_give_the_same_predictions_in_input_order(run, model, corpora):
    files = sorted((corpora / "topics/test").glob("*/*"), reverse=True)
    lines = records(run("topics", "predict", model, *files, "--json"))
    assert [(own["id"], own["label"]) for own in lines] == [(str(file), file.parent.name) for file in files]
    assert list(lines[0]) == ["id", "label", "confidence"]
    rows = table(run("topics", "predict", model, *files))
    assert [row | {"confidence": float(row["confidence"])} for row in rows] == lines


@pytest.mark.parametrize(("top", "count"), [(2, 2), (10**30, 4)])
def test_top_ranks_the_classes_of_a_document_on_standard_input(run, model, top, count):
    [line] = records(run("topics", "predict", model, "-", "--top", top, "--json", input="a telescope"))
    assert (line["id"], line["label"], len(line["scores"])) == ("-", "astronomy", count)
    assert list(line["scores"].values()) == sorted(line["scores"].values(), reverse=True)
    assert line["scores"]["astronomy"] == line["confidence"]


def test_an_empty_document_has_a_null_label(run, model):
    assert records(run("topics", "predict", model, "-", "--json")) == [
        {"id": "-", "label": None, "confidence": 0}
    ]
    assert run("topics", "predict", model, "-").stdout == "id,label,confidence\n-,,0.0\n"


def test_evaluation_gives_scikit_learns_figures_as_json_and_csv(run, model, corpora, tmp_path):
    shutil.copytree(corpora / "topics/test", folder := tmp_path / "test")
    min((folder / "cooking").iterdir()).rename(folder / "football/misfiled.txt")
    rows = table(run("topics", "predict", model, folder))
    truth, predicted = [Path(row["id"]).parent.name for row in rows], [row["label"] for row in rows]
    [figures] = records(run("topics", "evaluate", model, folder, "--json"))
    assert figures["accuracy"] == figures["micro_f1"] == pytest.approx(11 / 12)
    assert figures["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))
    whole, *classes = table(run("topics", "evaluate", model, folder))
    assert float(whole["macro_f1"]) == figures["macro_f1"]
    assert [float(row["f1"]) for row in classes] == pytest.approx(f1_score(truth, predicted, average=None))


def test_several_labels_are_listed(run, tmp_path):
    rows = [("soup", ["food"]), ("star", ["space"]), ("soup star", ["food", "space"])] * 5
    source = tmp_path / "a.jsonl"
    source.write_text("\n".join(json.dumps({"text": text, "labels": labels}) for text, labels in rows))
    run("topics", "train", source, "-o", tmp_path / "m")
    predictions = table(run("topics", "predict", tmp_path / "m", source))
    assert [sorted(json.loads(row["labels"])) for row in predictions] == [labels for _, labels in rows]


def test_formulas_stay_text_in_csv_and_control_characters_are_escaped_in_json(run, model, tmp_path):
    ids = ["=1+1", "@SUM(A1)", "\t+cmd", "-2+3", "-2", "a\x1b[2J\x9b\u2028\n", "\ud83d"]
    source = tmp_path / "a.jsonl"
    source.write_text("\n".join(json.dumps({"id": name, "text": f"oven {name}"}) for name in ids))
    cells = [row["id"] for row in table(run("topics", "predict", model, source))]
    assert cells[:5] == ["'=1+1", "'@SUM(A1)", "'\t+cmd", "'-2+3", "-2"]
    result = run("topics", "predict", model, source, "--json")
    assert [line["id"] for line in records(result)] == ids
    assert result.stdout.replace("\n", "").isprintable()


def test_a_file_name_that_is_not_utf_8_comes_back_whole(run, model, tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("oven")
    assert records(run("topics", "predict", model, tmp_path, "--json"))[0]["id"] == str(path)


def test_an_embedding_option_without_an_embedding_is_pointed_out(run, corpora, tmp_path):
    result = run("topics", "train", corpora / "topics/train", "-o", tmp_path / "m", "--learning-rate", 9)
    assert "--learning-rate has no effect" in result.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train missing -o m", "missing: No such file"),
        ("train empty -o m", "empty: no labelled documents"),
        ("train single -o m", 'only one class, "cooking"'),
        ("train docs -o m --features word2vec --learning-rate 1e6", "training diverged"),
        ("train docs -o m --ignore-pattern (", "not a regular expression"),
        ("train docs -o m --vectors missing", "missing: No such file"),
        ("explain m docs", "docs: is a folder"),
        ("explain m -", "-: it has no word that the model knows"),
        ("sort m missing --into out", "missing: there is no such file"),
        ("predict m empty", "empty: there are no documents"),
        ("predict m docs missing", "missing: No such file"),
        ("predict missing docs", "missing: No such file"),
        ("predict docs docs", "docs: Is a directory"),
        ("predict cut docs", "cut: the model is cut off"),
        ("evaluate foreign docs", "foreign: not a textgraph model"),
    ],
)
def test_bad_input_gives_one_line_and_leaves_the_model_whole(run, model, corpora, tmp_path, command, message):
    (tmp_path / "docs").symlink_to(corpora / "topics/train")
    (tmp_path / "empty").mkdir()
    shutil.copytree(corpora / "topics/test/cooking", tmp_path / "single/cooking")
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-100])
    (tmp_path / "foreign").write_bytes(b"\x80\x04K\x01.")
    shutil.copy(model, tmp_path / "m")
    result = run("topics", *command.split(), status=1, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert message in line
    assert not result.stdout
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_a_fresh_process_writes_the_same_bytes(run, model, corpora, tmp_path):
    run("topics", "train", corpora / "topics/train", "-o", tmp_path / "m", "--threads", 1)
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_a_folder_as_people_keep_it_trains_and_each_oddity_is_named(run, corpora, tmp_path):
    shutil.copytree(corpora / "topics/train", docs := tmp_path / "docs")
    for name, text in {
        "README.md": "About these",
        "cooking/.hidden": "x",
        "cooking/~$lock.docx": "x",
        "cooking/scan.pdf": "%PDF- cut",
        "rare/one.html": "<p>Knitting <b>wool",
        "inbox/new.txt": "The oven",
    }.items():
        (docs / name).parent.mkdir(exist_ok=True)
        (docs / name).write_text(text)
    (docs / "cooking/loop").symlink_to(docs)
    said = run("topics", "train", "docs", "-o", "m", "--unlabelled", "docs/inbox", cwd=tmp_path).stderr
    for part in "README.md", "scan.pdf: the PDF is damaged", "49 documents; 5 classes", "samples: rare\n":
        assert part in said


def test_vectors_from_the_words_command_and_a_pattern_reach_the_model(run, corpora, tmp_path):
    source = corpora / "topics/train"
    run("words", "train", source, "-o", "v.bin", "--min-count", 1, cwd=tmp_path)
    options = "--features", "vectors", "--vectors", "v.bin", "--ignore-pattern", "oven", "--epochs", 2
    said = run("topics", "train", source, "-o", "m", *options, cwd=tmp_path).stderr
    assert "--epochs has no effect with --vectors" in said
    assert "4 classes; vectors (" in said
    assert table(run("topics", "predict", "m", "-", input="OVEN", cwd=tmp_path))[0]["label"] == ""


def test_a_doubtful_document_is_none_of_these(run, model):
    [line] = records(run("topics", "predict", model, "-", "--min-confidence", 0.99, "--json", input="the"))
    assert line["label"] is None
    assert 0.25 < line["confidence"] < 0.99


def test_explain_lists_keywords_or_the_words_for_and_against(run, model, corpora):
    keywords = records(run("topics", "explain", model, "--top", 1, "--json"))
    assert [own["label"] for own in keywords] == sorted(
        own.name for own in (corpora / "topics/train").iterdir()
    )
    assert list(keywords[0]) == ["label", "word", "inside", "outside"]
    result = run("topics", "explain", model, "-", input="telescope orbit planet oven")
    assert result.stderr.startswith("-: astronomy, with a confidence of")
    assert [own["word"] for own in table(result) if own["side"] == "against"] == ["oven"]


def test_compare_can_add_the_slow_algorithms(run, tmp_path):
    (source := tmp_path / "a.txt").write_text(
        "".join(f"__label__{k} {k} {k}{n}\n" for k in "ab" for n in "12")
    )
    rows = table(run("topics", "compare", source, "--all"))
    assert len(rows) == 1 + 6 * 9
    assert float(rows[0]["accuracy"]) == 1


def test_audit_lists_a_misfiled_document_and_then_a_copy(run, corpora, tmp_path):
    shutil.copytree(corpora / "topics/train", tmp_path / "docs")
    (tmp_path / "docs/cooking/beef-stew.txt").rename(tmp_path / "docs/football/stew.txt")
    shutil.copy(tmp_path / "docs/gardening/clay-soil.txt", tmp_path / "docs/gardening/zz.txt")
    label, copy = records(run("topics", "audit", "docs", "--top", 1, "--json", cwd=tmp_path))
    assert (label["id"], label["suggested"], label["other"]) == ("docs/football/stew.txt", "cooking", None)
    assert (copy["problem"], copy["other"], copy["score"]) == ("duplicate", "docs/gardening/clay-soil.txt", 1)


def test_suggest_lists_only_the_rows_that_still_need_a_label(run, model, corpora, tmp_path):
    (source := tmp_path / "a.csv").write_text("id,label,text\nx,cooking,the oven\ny,,a telescope\n")
    [row] = table(run("topics", "suggest", model, source))
    assert (row["id"], row["label"]) == ("y", "astronomy")
    result = run("topics", "suggest", model, corpora / "topics/train")
    assert (result.stdout, result.stderr[:18]) == ("id,label,confidence\n", "nothing to suggest")


def test_sorting_twice_changes_nothing_and_the_list_that_it_names_undoes_it(run, model, corpora, tmp_path):
    shutil.copytree(corpora / "topics/test", tmp_path / "in")
    first, again = (run("topics", "sort", model, "in", "--into", "out", cwd=tmp_path) for _ in range(2))
    assert [row["destination"] for row in table(first)] == [f"out/{row['id'][3:]}" for row in table(again)]
    assert {row["action"] for row in table(again)} == {"already there"}
    [acts] = (tmp_path / "out").glob(".sorted-*")
    assert acts.name in first.stderr
    assert len(table(run("topics", "undo", acts))) == 12
    assert [len(list((tmp_path / side).glob("*/*"))) for side in ("in", "out")] == [12, 0]


def test_an_update_adds_a_class_in_place_and_refuses_other_settings(run, corpora, model, tmp_path):
    shutil.copytree(corpora / "topics/train", old := tmp_path / "old")
    (new := tmp_path / "new").mkdir()
    (old / "astronomy").rename(new / "astronomy")
    run("topics", "train", old, "-o", tmp_path / "m", "--algorithm", "naive-bayes", "--features", "counts")
    shutil.rmtree(old)
    refused = run("topics", "train", new, "--update", tmp_path / "m", "--algorithm", "svm", status=1)
    assert "drop --algorithm" in refused.stderr
    assert "48 documents; 4 classes" in run("topics", "train", new, "--update", tmp_path / "m").stderr
    assert (
        table(run("topics", "predict", tmp_path / "m", "-", input="a telescope"))[0]["label"] == "astronomy"
    )
    assert "cannot be updated" in run("topics", "train", new, "--update", model, status=1).stderr


def test_predictions_come_before_the_input_ends(program, model):
    command = [program("textgraph"), "topics", "predict", model, "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:

        def feed():
            with suppress(BrokenPipeError):
                while True:
                    process.stdin.write(b'{"text": "a telescope"}\n' * 100)

        (feeder := threading.Thread(target=feed)).start()
        first = json.loads(process.stdout.readline())
        process.kill()
        feeder.join()
    assert (first["id"], first["label"]) == ("-:1", "astronomy")
