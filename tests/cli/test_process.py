"""Commands on a terminal, among signals, and with streams that fail."""

import os
import pty
import select
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from textgraph.jobs.topics.model import TopicModel


@pytest.fixture
def model(tmp_path):
    TopicModel.train(["soup", "star"], ["food", "\x1b[2Jspace"]).save(tmp_path / "m")
    return tmp_path / "m"


@pytest.fixture
def on_terminal(program, tmp_path):
    """Starts a command. Gives it, and a function that reads its screen up to some text or to the end."""

    @contextmanager
    def start(*arguments):
        ours, theirs = pty.openpty()

        def read(until=None):
            screen = b""
            with suppress(OSError):
                while not (until and until in screen) and select.select([ours], [], [], 120)[0]:
                    screen += (chunk := os.read(ours, 4096))
                    if not chunk:
                        break
            return screen.decode(errors="replace")

        command, env = [program("textgraph"), *map(str, arguments)], os.environ | {"TERM": "xterm"}
        with subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path, env=env
        ) as job:
            os.close(theirs)
            try:
                yield job, read
            finally:
                job.kill()
                os.close(ours)

    return start


def test_a_terminal_gets_aligned_columns_that_cannot_steer_it(on_terminal, model, tmp_path):
    (tmp_path / "東京").write_text("star")
    (tmp_path / "empty").touch()
    with on_terminal("topics", "predict", model, "東京", "empty") as (_, read):
        header, first, second = read().splitlines()
    assert header == "id     label         confidence"
    assert first.startswith(r"東京   \x1b[2Jspace  0.")
    assert second == "empty  -             0.0000"


def test_a_terminal_gets_each_class_and_then_the_whole(on_terminal, model, tmp_path):
    (tmp_path / "a.csv").write_text("label,text\nfood,soup\nfood,star\n")
    with on_terminal("topics", "evaluate", model, "a.csv") as (_, read):
        lines = [line.split() for line in read().splitlines()]
    assert lines.index(["food", "1.0000", "0.5000", "0.6667", "2"]) < lines.index(["accuracy", "0.5000"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_long_work_and_leaves_the_old_file_and_the_cursor(on_terminal, model, corpora, number):
    old, graph = model.read_bytes(), corpora / "graph"
    arguments = graph / "edges.txt", graph / "train.txt", "-o", model, "--force", "--walks", 1_000_000
    with on_terminal("nodes", "train", *arguments) as (job, read):
        assert "Learning vectors" in read(until=b"%")
        job.send_signal(number)
        rest = read()
        assert job.wait(60) == -number
    assert "\x1b[?25h" in rest
    assert "Traceback" not in rest
    assert {path: path.read_bytes() for path in model.parent.iterdir()} == {model: old}


def test_a_closed_pipe_ends_the_command_quietly(program, model):
    reader, writer = os.pipe()
    os.close(reader)
    command = [program("textgraph"), "topics", "predict", model, "-"]
    result = subprocess.run(command, input=b"soup", stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "<&-"])
def test_a_stream_that_cannot_be_used_gives_one_line(program, model, redirection):
    command = ["sh", "-c", f'"$0" topics predict "$1" - {redirection}', program("textgraph"), model]
    result = subprocess.run(command, input="soup", capture_output=True, text=True, check=False)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr


def test_a_name_in_an_error_cannot_steer_the_terminal(run, model):
    result = run("topics", "predict", model, "a\n\x1b[2J", status=1)
    assert result.stderr == "textgraph: a\\n\\x1b[2J: No such file or directory\n"


@pytest.mark.parametrize(
    ("command", "header"),
    [
        ("explain m", "label word inside outside"),
        ("explain m star", "label side word weight"),
        ("audit a.csv", "id problem label suggested score other"),
        ("compare a.csv", "features algorithm accuracy micro_f1 low high macro_f1 seconds"),
    ],
)
def test_a_terminal_gets_a_table_of_each_kind_of_result(on_terminal, model, command, header):
    (model.parent / "star").write_text("star")
    (model.parent / "a.csv").write_text("label,text\na,soup\na,soup\nb,star\nb,a star\n")
    with on_terminal("topics", *command.split()) as (_, read):
        lines = read().splitlines()
    *_, first = (place for place, line in enumerate(lines) if " ".join(line.split()).endswith(header))
    assert len(lines[first + 1].split()) == len(header.split())
