import os
import subprocess

import pytest
from typer.main import get_command

import textgraph
from textgraph.cli.app import app

COMMANDS = [
    f"{job} {verb}".strip()
    for job, group in get_command(app).commands.items()
    for verb in getattr(group, "commands", [""])
]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_80_columns_and_imports_neither_numpy_nor_numba(run, command):
    result = run(
        *command.split(), "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "COLUMNS": "80"}
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba"}
    assert (f"Example: textgraph {command}" if command else "topics") in result.stdout
    assert "…" not in result.stdout


@pytest.mark.parametrize("group", [[], ["nodes"]])
def test_a_group_without_a_command_shows_its_help(run, group):
    result = run(*group, status=2)
    assert (result.stdout + result.stderr).count("Usage:") == 1


@pytest.mark.parametrize(("typed", "offered"), [("topics pre", "predict"), ("table train --tar", "--target")])
def test_bash_completes_commands_and_options(program, typed, offered):
    script = f"""
        eval "$("$0" --show-completion)"
        COMP_WORDS=(textgraph {typed}) COMP_CWORD={len(typed.split())}
        _textgraph_completion "$0"
        echo "${{COMPREPLY[@]}}"
    """
    result = subprocess.run(["bash", "-c", script, program("textgraph")], capture_output=True, text=True)
    assert result.stdout.split() == [offered], result.stderr


def test_the_version_is_printed(run):
    assert run("--version").stdout == f"textgraph {textgraph.__version__}\n"


@pytest.mark.parametrize(
    "call",
    [
        "topics train docs",
        "topics train docs -o m --algorithm oracle",
        "topics predict m docs --top 0",
        "topics predict m docs --min-confidence 80",
        "nodes embed e -o v --walk-length 1",
        "nodes embed e -o v --learning-rate nan",
        "nodes embed e -o v --threads 0",
        *(
            f"nodes embed e -o v --{name} {10**30}"
            for name in ("dimensions", "window", "walks", "walk-length")
        ),
        *(f"words train c -o v --{name} {10**30}" for name in ("negatives", "epochs")),
    ],
)
def test_a_wrong_call_has_status_2_and_one_line(run, tmp_path, call):
    [line] = run(*call.split(), status=2, cwd=tmp_path).stderr.splitlines()
    assert "--help" in line
