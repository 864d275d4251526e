import shutil

import pytest

EDGES = "a b\nb c\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "edges").write_text(EDGES)
    return tmp_path


@pytest.mark.parametrize("output", ["edges", "symbolic", "hard"])
def test_not_even_force_replaces_an_input_under_any_name(run, folder, output):
    (folder / "symbolic").symlink_to("edges")
    (folder / "hard").hardlink_to(folder / "edges")
    result = run("nodes", "embed", "edges", "-o", output, "--force", cwd=folder, status=1)
    assert "is an input" in result.stderr
    assert (folder / output).read_text() == EDGES


def test_the_file_on_standard_input_is_an_input(run, folder):
    with (folder / "edges").open() as edges:
        run("nodes", "embed", "-", "-o", "edges", "--force", cwd=folder, stdin=edges, status=1)
    assert (folder / "edges").read_text() == EDGES


def test_a_document_in_the_source_folder_is_an_input(run, corpora, tmp_path):
    shutil.copytree(corpora / "topics/test", docs := tmp_path / "docs")
    result = run("topics", "train", docs, "-o", min(docs.glob("*/*")), "--force", status=1)
    assert "is an input" in result.stderr


def test_another_kind_of_file_needs_force_and_the_same_kind_does_not(run, folder):
    (notes := folder / "notes").write_text("1 2\n2 3\n")
    assert "--force" in run("nodes", "embed", "edges", "-o", notes, cwd=folder, status=1).stderr
    assert notes.read_text() == "1 2\n2 3\n"
    run("nodes", "embed", "edges", "-o", notes, "--force", cwd=folder)
    run("nodes", "embed", "edges", "-o", notes, "--dimensions", 5, cwd=folder)
    assert notes.read_text().startswith("3 5\n")


@pytest.mark.parametrize(
    ("output", "message"), [(".", "is a folder"), ("no/v", "there is no folder"), ("-", "name a file")]
)
def test_an_impossible_output_is_refused_before_any_work(run, folder, output, message):
    [line] = run("nodes", "embed", "edges", "-o", output, cwd=folder, status=1).stderr.splitlines()
    assert message in line


def test_vectors_can_go_down_a_pipe(run, folder):
    assert run("nodes", "embed", "edges", "-o", "/dev/stdout", cwd=folder).stdout.startswith("3 128\na ")
