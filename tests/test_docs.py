import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "corpora" / "README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def checkout(tmp_path, corpora, monkeypatch):
    shutil.copytree(corpora, tmp_path / "corpora")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXTGRAPH_DB", str(tmp_path / "db"))


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("example", blocks(ROOT / "docs" / "library.md", "python"), ids=lambda _: "example")
def test_the_library_examples_run(example):
    exec(example, {})


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", ["README.md", "docs/classifying.md"])
def test_the_commands_on_the_samples_run(page, program):
    script = "".join(block for block in blocks(ROOT / page, "sh") if " corpora/" in block)
    assert script
    subprocess.run(["sh", "-ec", f'textgraph() {{ "$0" "$@"; }}\n{script}', program("textgraph")], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
