"""What each format version stored still opens, and gives the answers that it gave then.

To keep a new version's files, run this file as a script: `python tests/stored/test_stored.py NUMBER`.
"""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from textgraph import SpamFilter
from textgraph.core.model_file import VERSIONS

HERE = Path(__file__).parent
CORPORA = HERE.parent.parent / "corpora"
FOLDERS = sorted(HERE.glob("version-*"))
DATABASE = "textgraph.sqlite3"

TRAINING = {
    f"topics-{features}-{algorithm}": [
        "topics/train",
        f"--features={features}",
        f"--algorithm={algorithm}",
        "--dimensions=8",
        "--epochs=200",
    ]
    for features, algorithm in [
        ("counts", "naive-bayes"),
        ("tfidf", "auto"),
        ("tfidf", "logistic"),
        ("word2vec", "naive-bayes"),
        ("hashed", "svm"),
        ("auto", "auto"),
    ]
} | {
    "nodes": ["graph/edges.txt", "graph/train.txt", "--dimensions=8"],
    "table-classes": ["tables/train.csv", "--target=district", "--algorithm=naive-bayes"],
    "table-values": ["tables/train.csv", "--target=rent", "--algorithm=tree"],
}
SOURCES = {"topics": ["topics/test"], "nodes": [], "table": ["tables/test.csv"]}


def textgraph(*arguments):
    command = [sys.executable, "-m", "textgraph", *map(str, arguments)]
    output = subprocess.run(command, cwd=CORPORA, check=True, stdout=subprocess.PIPE).stdout
    return output.splitlines()


def predictions(model):
    job = model.stem.split("-")[0]
    return [json.loads(line) for line in textgraph(job, "predict", model, *SOURCES[job], "--json")]


def verdicts(database):
    return [json.loads(line) for line in textgraph("spam", "check", "mail/new", "--db", database, "--json")]


def assert_same(answers, stored):
    then = json.loads(stored.read_text(), parse_float=lambda number: pytest.approx(float(number), rel=1e-3))
    assert answers == then


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    (tmp_path / DATABASE).write_bytes(gzip.decompress((tmp_path / f"{DATABASE}.gz").read_bytes()))
    return tmp_path


def test_the_present_format_has_its_files():
    assert HERE / f"version-{max(VERSIONS.values())}" in FOLDERS


@pytest.mark.parametrize(
    "model", sorted(HERE.glob("version-*/*.model")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_model_gives_the_same_predictions(model):
    assert_same(predictions(model), model.with_suffix(".json"))


def test_a_stored_spam_database_gives_the_same_verdicts(stored):
    assert_same(verdicts(stored), stored / "spam.json")


def test_a_stored_spam_database_keeps_its_mail_when_its_weights_are_out_of_date(stored):
    with closing(sqlite3.connect(stored / DATABASE)) as connection, connection:
        connection.execute("UPDATE weights SET version = 0")
    with SpamFilter(stored) as spam_filter:
        assert (spam_filter.status().ham, spam_filter.status().spam) == (21, 20)
    then = json.loads((stored / "spam.json").read_text())
    assert [verdict["label"] for verdict in verdicts(stored)] == [verdict["label"] for verdict in then]


def test_a_stored_spam_database_recognises_what_it_learned(stored):
    (lesson,) = textgraph("spam", "learn", "--spam", "mail/train/spam.mbox", "--db", stored, "--json")
    assert json.loads(lesson)["known"] == 20


if __name__ == "__main__":
    folder = HERE.resolve() / f"version-{sys.argv[1]}"
    folder.mkdir()
    for name, arguments in TRAINING.items():
        textgraph(name.split("-")[0], "train", *arguments, "-o", model := folder / f"{name}.model")
        model.with_suffix(".json").write_text(json.dumps(predictions(model)) + "\n")
    with tempfile.TemporaryDirectory() as scratch:
        textgraph(
            "spam", "learn", "--ham", "mail/train/ham.mbox", "--spam", "mail/train/spam.mbox", "--db", scratch
        )
        # One more, which the stored weights do not hold yet.
        textgraph("spam", "learn", "--ham", "mail/new/lunch.eml", "--db", scratch)
        (folder / "spam.json").write_text(json.dumps(verdicts(scratch)) + "\n")
        (folder / f"{DATABASE}.gz").write_bytes(gzip.compress(Path(scratch, DATABASE).read_bytes()))
