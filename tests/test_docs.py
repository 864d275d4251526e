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


def samples_script(page):
    """The commands that work on the samples, or on what those made of them."""
    return "".join(
        block for block in blocks(page, "sh") if re.search(r"(?m)^textgraph .* corpora/|grown", block)
    )


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", [own for own in PAGES if blocks(own, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page):
    for example in blocks(page, "python"):
        exec(example, {})


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", list(filter(samples_script, PAGES)), ids=lambda page: page.name)
def test_the_commands_on_the_samples_run(page, program):
    script = f'textgraph() {{ "$0" "$@"; }}\n{samples_script(page)}'
    subprocess.run(["sh", "-ec", script, program("textgraph")], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", own).replace(" ", "-") for own in headings], name
