import json
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from textgraph.cli import sorting
from textgraph.jobs.topics.model import TopicModel

app = typer.Typer()
app.command()(sorting.sort)
app.command()(sorting.undo)


def invoke(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.fixture(autouse=True)
def _inbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [
        f"{words} {number}" for words in ("stars and planets", "soup with bread") for number in range(10)
    ]
    TopicModel.train(texts, ["science/space"] * 10 + ["cooking"] * 10).save("model")
    for name, text in {"a.txt": "soup", "b.html": "<p>stars", "c.pdf": "%PDF- cut", "d.txt": "zzz"}.items():
        Path(name).write_text(text)


def test_documents_are_moved_by_topic_and_back_and_the_model_stays():
    rows = invoke("sort", "model", ".", "--into", "out", "--move")
    assert list(rows[0]) == ["id", "label", "confidence", "action", "destination"]
    places = ["out/cooking/a.txt", "out/science/space/b.html", "out/_unsure/c.pdf", "out/_unsure/d.txt"]
    assert [(row["action"], row["destination"]) for row in rows] == [("moved", place) for place in places]
    assert sorted(path.name for path in Path().iterdir()) == ["model", "out"]
    assert [row["action"] for row in invoke("undo", *Path("out").glob(".sorted-*"))] == ["moved back"] * 4
    assert Path("c.pdf").read_text() == "%PDF- cut"


def test_a_dry_run_does_not_even_make_the_folder():
    [row] = invoke("sort", "model", "a.txt", "--into", "out", "--dry-run")
    assert (row["label"], row["action"], Path("out").exists()) == ("cooking", "would copy", False)
