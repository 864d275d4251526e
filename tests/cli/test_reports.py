import os
import shutil

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from textgraph.cli.app import app
from textgraph.core.errors import InputError

# Each with a heading of its page.
CALLS = {
    "spam evaluate mail/index": "Learning curve",
    "spam explain mail/new/prize.eml --db db": "Telling words",
    "topics evaluate topics.model topics/test": "Confusion matrix",
    "topics explain topics.model": "Training documents",
    "topics explain topics.model comet.txt": "Likeliest classes",
    "topics compare few.csv": "Micro-F1",
    "topics audit few.csv": "Near duplicates",
    "topics cluster topics/train --clusters 4": "Map",
    "nodes evaluate nodes.model graph/test.txt": "Graph",
    "nodes explain nodes.model ada": "Surroundings",
    "nodes compare edges.txt labels.txt --walks 2": "Micro-F1",
    "words evaluate words.txt pairs.tsv": "Map",
    "table evaluate rent.model tables/test.csv": "Residuals",
    "table explain rent.model": "Tree",
    "table compare tables/test.csv --target rent": "Error",
    "table cluster tables/train.csv --algorithm agglomerative": "Dendrogram",
    "table project tables/train.csv --target district": "Scree curve",
}
FILES = {
    "comet.txt": "The comet has left its orbit.",
    "few.csv": "label,text\n" + "".join(f"sky,comet star {k}\nfood,soup bread {k}\n" for k in range(2)),
    "edges.txt": "a b\nb c\na c\nd e\ne f\nd f\n",
    "labels.txt": "a left\nb left\nd right\ne right\n",
    "words.txt": "3 2\ncomet 1 0\nstar 1 0.2\nsoup 0 1\n",
    "pairs.tsv": "comet\tstar\t9\ncomet\tsoup\t1\n",
}


def call(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def folder(corpora, tmp_path_factory):
    folder = shutil.copytree(corpora, tmp_path_factory.mktemp("reports"), dirs_exist_ok=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        # Noted, so that they are put back after the reports have set them.
        patch.setenv("MPLCONFIGDIR", str(folder))
        patch.setenv("MPL_IGNORE_SYSTEM_FONTS", "1")
        call("spam learn --ham mail/train/ham.mbox --spam mail/train/spam.mbox --db db --threads 1")
        call("topics train topics/train -o topics.model --features counts --algorithm naive-bayes")
        call("nodes train graph/edges.txt graph/train.txt -o nodes.model --features propagation")
        call("table train tables/train.csv --target rent -o rent.model --algorithm tree")
        yield folder


def test_every_command_of_these_kinds_has_a_report():
    verbs = {"evaluate", "compare", "explain", "audit", "cluster", "project"}
    groups = get_command(app).commands.items()
    commands = {(job, verb) for job, group in groups for verb in verbs & set(getattr(group, "commands", []))}
    assert commands == {tuple(line.split()[:2]) for line in CALLS}


@pytest.mark.parametrize("line", CALLS)
def test_a_report_is_written_beside_the_usual_output(folder, line):
    printed = call(f"{line} --report page.html --no-excerpts")
    page = (folder / "page.html").read_text()
    assert f"<h2>{CALLS[line]}</h2>" in page
    assert not any(word in page.lower() for word in ("comet", "orbit", "congratulations"))
    # A comparison holds times, which differ from run to run.
    assert printed.startswith(("features,", "algorithm,")) if "compare" in line else printed == call(line)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("topics explain topics.model --report topics.model --force", "is an input"),
        ("topics cluster topics --report topics/train/astronomy/andromeda-galaxy.txt --force", "is an input"),
        ("words evaluate words.txt pairs.tsv --report pairs.tsv --force", "is an input"),
        ("spam evaluate mail/index --report mail/new/prize.eml --force", "is an input"),
        ("spam evaluate mail/index --report both --scores ./both", "a file each"),
        ("topics explain topics.model --report comet.txt", "another kind of file"),
        ("topics compare absent.csv --report absent/page.html", "there is no folder absent"),
    ],
)
def test_a_report_is_refused_before_the_work_starts(folder, line, complaint):
    with pytest.raises(InputError, match=complaint):
        call(line)


def test_a_report_needs_no_home_and_leaves_nothing_behind(run, folder, tmp_path):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "page.html").write_text("my own page")
    (tmp_path / "words.txt").write_text("3 2\ncomet 1 0\n彗星 1 0.2\nsoup 0 1\n")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    environment |= {"HOME": str(folder / "comet.txt"), "TMPDIR": str(tmp_path / "temporary")}
    arguments = "words", "evaluate", "words.txt", folder / "pairs.tsv"
    result = run(*arguments, "--report", "page.html", "--force", env=environment, cwd=tmp_path)
    assert result.stderr.splitlines()[1:] == ["wrote page.html"]
    assert ">彗星</text>" in (tmp_path / "page.html").read_text()
    assert list((tmp_path / "temporary").iterdir()) == []
