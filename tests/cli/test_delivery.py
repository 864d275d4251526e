import os
import re
import subprocess
from pathlib import Path

import pytest

from textgraph.cli.delivery import pass_through
from textgraph.jobs.spam.database import FILE_NAME
from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers.mail import read_messages

GUIDE = Path(__file__).parents[2] / "docs/spam.md"
# The first is answered before typer is loaded, and the second by typer.
FILTERS = ["textgraph spam filter", "textgraph spam filter --spam-cutoff 0.9", "textgraph-bogofilter -e -p"]
HEADER = re.compile(rb"^X-(?:Textgraph|Bogosity): (\w+), .*\n", re.MULTILINE)


@pytest.fixture
def db(corpora, tmp_path):
    with SpamFilter(tmp_path / "db") as spam_filter:
        spam_filter.learn(*(read_messages(corpora / f"mail/train/{side}.mbox") for side in ("ham", "spam")))
    return tmp_path / "db"


@pytest.fixture
def prize(corpora):
    return (corpora / "mail/new/prize.eml").read_bytes()


@pytest.fixture
def settings(program, db, tmp_path):
    path = f"{Path(program('textgraph')).parent}:{os.defpath}"
    return {"HOME": str(tmp_path), "PATH": path, "TEXTGRAPH_DB": str(db)}


@pytest.fixture
def shell(settings):
    def run_in_shell(command, message):
        return subprocess.run(
            command, shell=True, input=message, capture_output=True, env=settings, timeout=120, check=False
        )

    return run_in_shell


@pytest.mark.parametrize("command", FILTERS)
def test_a_large_message_of_any_bytes_gains_only_the_verdict(shell, prize, command):
    message = prize.replace(b"\n", b"\r\n") + b" " * 40_000 + bytes(range(256)) * 120_000
    result = shell(command, message)
    assert (result.returncode, result.stderr) == (0, b"")
    assert HEADER.findall(result.stdout[:2000]) == [b"Spam"]
    assert HEADER.sub(b"", result.stdout, 1) == message


def test_a_forged_verdict_is_replaced(shell, prize):
    forged = b"x-textgraph: Ham,\n score=0.000000\n" + prize
    assert shell(FILTERS[0], forged).stdout == shell(FILTERS[0], prize).stdout != prize


@pytest.mark.parametrize("command", FILTERS)
@pytest.mark.parametrize("errors", ["", "2>&-", "2>/dev/full"])
def test_with_no_database_mail_passes_unchanged_whatever_standard_error_is(shell, db, prize, command, errors):
    (db / FILE_NAME).unlink()
    result = shell(f"{command} {errors}", prize)
    assert (result.returncode, result.stdout) == (0, prize)
    assert errors or str(db).encode() in result.stderr


@pytest.mark.parametrize(("command", "status"), list(zip(FILTERS, [0, 0, 3], strict=True)))
def test_with_a_corrupt_database_mail_passes_unchanged(shell, db, prize, command, status):
    os.truncate(db / FILE_NAME, 100_000)
    result = shell(command, prize)
    assert (result.returncode, result.stdout) == (status, prize)


@pytest.mark.parametrize(("command", "status"), list(zip(FILTERS, [75, 75, 3], strict=True)))
@pytest.mark.parametrize("output", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written_defers_the_mail(shell, prize, command, status, output):
    assert shell(f"{command} {output}", prize).returncode == status


def test_a_full_disk_under_u_leaves_the_mail_and_the_database_whole(shell, db, prize):
    before = (db / FILE_NAME).read_bytes()
    result = shell("ulimit -f 1; textgraph-bogofilter -u -e -p", prize)
    assert (result.returncode, result.stdout) == (3, prize)
    assert (db / FILE_NAME).read_bytes() == before


def test_a_bug_passes_the_mail_on_unchanged(prize, tmp_path):
    with (tmp_path / "out").open("wb") as output:
        assert not pass_through(prize, lambda message: 1 / 0, output)
    assert (tmp_path / "out").read_bytes() == prize


@pytest.mark.parametrize("command", [FILTERS[0], FILTERS[2]])
def test_a_delivery_loads_no_heavy_library(shell, prize, command):
    imported = set(re.findall(rb"\| +(\w+)", shell(f"PYTHONPROFILEIMPORTTIME=1 {command}", prize).stderr))
    assert b"numpy" in imported
    assert imported.isdisjoint({b"typer", b"numba", b"scipy", b"rich"})


@pytest.fixture
def deliver(program, shell, settings, tmp_path):
    """Runs the guide's recipe for an agent. Gives its exit status, and the mail in each folder."""

    def run_recipe(agent, message, flags="-e -p"):
        recipe = re.search(f"```{agent}\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1].replace("-e -p", flags)
        rules = tmp_path / "rules"
        rules.write_text("".join(f'{name}="{value}"\n' for name, value in settings.items()) + recipe)
        rules.chmod(0o600)
        for folder in "Maildir", "Maildir/.Junk":
            for part in "cur", "new", "tmp":
                (tmp_path / folder / part).mkdir(parents=True, exist_ok=True)
        result = shell(f"{program(agent)} {'-m' if agent == 'procmail' else ''} {rules}", message)
        return result.returncode, {path.parts[-3]: path.read_bytes() for path in tmp_path.rglob("new/*")}

    return run_recipe


@pytest.mark.parametrize("agent", ["procmail", "maildrop"])
@pytest.mark.parametrize(
    ("name", "folder", "label"), [("prize", ".Junk", b"Spam"), ("lunch", "Maildir", b"Ham")]
)
def test_the_guides_recipes_file_mail_by_its_verdict(deliver, corpora, agent, name, folder, label):
    message = (corpora / f"mail/new/{name}.eml").read_bytes()
    status, delivered = deliver(agent, message)
    assert (status, list(delivered)) == (0, [folder])
    assert HEADER.findall(delivered[folder]) == [label]
    assert HEADER.sub(b"", delivered[folder]).rstrip() == message.rstrip()


def test_bogofilters_usual_procmail_recipe_learns_its_verdict(deliver, db, prize):
    assert list(deliver("procmail", prize, "-u -e -p")[1]) == [".Junk"]
    with SpamFilter(db) as spam_filter:
        assert spam_filter.status().own_verdicts == 1


def test_with_a_corrupt_database_the_recipes_defer_or_deliver_to_the_inbox(deliver, db, prize):
    (db / FILE_NAME).write_bytes(b"garbage" * 999)
    assert deliver("procmail", prize) == (75, {})
    assert deliver("maildrop", prize) == (0, {"Maildir": prize})
