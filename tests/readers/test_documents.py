import os
import subprocess
import sys

import pytest

from textgraph.core.errors import InputError
from textgraph.readers.documents import Layout, read_documents, read_labelled


@pytest.fixture
def tree(write, tmp_path):
    def write_files(*names):
        for name in names:
            write(name, name)
        return tmp_path

    return write_files


def pairs(documents):
    return [(document.text, *document.labels) for document in documents]


def test_class_folders_are_read_to_any_depth_without_clutter(tree, caplog):
    tree("README", ".git/config", "food/.DS_Store", "food/Thumbs.db", "__MACOSX/a")
    tree("food/~$a.docx", "food/.~lock.a.odt#")
    folder = tree("food/a.txt", "food/more/b.txt", "space/c.txt")
    os.mkfifo(folder / "food/pipe")
    expected = [("food/a.txt", "food"), ("food/more/b.txt", "food"), ("space/c.txt", "space")]
    assert pairs(read_labelled(folder)) == pairs(read_labelled(f"{folder}/")) == expected
    assert "left out 1 file in no class folder" in caplog.text
    assert '"food/more" does to "food"; --depth 2' in caplog.text


def test_links_are_followed_but_never_round_in_a_loop(tree):
    folder = tree("docs/food/a", "docs/space/b", "elsewhere/c", "private/d")
    links = {"docs/food/up": "docs", "docs/food/far": "", "docs/food/across": "docs/space"}
    for link, target in (links | {"docs/x": "elsewhere", "elsewhere/again": "elsewhere"}).items():
        (folder / link).symlink_to(folder / target)
    expected = [("docs/food/a", "food"), ("docs/space/b", "space"), ("elsewhere/c", "x")]
    assert pairs(read_labelled(folder / "docs")) == expected


def test_depth_makes_inner_folders_classes(tree):
    folder = tree("art/a", "science/b", "science/space/c", "science/space/mars/d")
    labels = [document.labels for document in read_labelled(folder, Layout(depth=2))]
    assert labels == [["art"], ["science"], ["science/space"], ["science/space"]]


def test_lone_wrapper_folders_are_descended_into(tree, caplog):
    folder = tree("README", "zip/docs/LICENSE", "zip/docs/food/a", "zip/docs/space/b")
    assert pairs(read_labelled(folder)) == [("zip/docs/food/a", "food"), ("zip/docs/space/b", "space")]
    assert f"the classes are the folders in {folder}/zip/docs" in caplog.text
    assert "left out 2 files" in caplog.text


@pytest.mark.parametrize("parts", [("train", "test"), ("news-Train", "news-val")])
def test_the_parts_of_a_data_set_are_not_taken_for_classes(tree, parts):
    folder = tree(*(f"{part}/{name}/a" for part in parts for name in ("food", "space")))
    with pytest.raises(InputError, match=f"parts of a data set.*such as .*{parts[0]}$"):
        read_labelled(folder)


def test_classes_may_be_called_train_and_test(tree):
    assert pairs(read_labelled(tree("test/a", "train/b"))) == [("test/a", "test"), ("train/b", "train")]


def test_a_folder_without_class_folders_is_refused(tree):
    with pytest.raises(InputError, match="a folder for each class"):
        read_labelled(tree("a", "b"))


@pytest.mark.parametrize(
    ("unlabelled", "expected"),
    [
        (["docs/new"], ["docs/new/c"]),
        (["docs/food/../new/", "docs/new", "docs/new/c"], ["docs/new/c"]),
        (["link", "more.csv"], ["docs/new/c", "a row"]),
    ],
)
def test_unlabelled_documents_come_once_and_make_no_class(tree, write, monkeypatch, unlabelled, expected):
    folder = tree("docs/food/a", "docs/space/b", "docs/new/c")
    write("more.csv", "label,text\nx,a row")
    (folder / "link").symlink_to("docs/new")
    monkeypatch.chdir(folder)
    documents = pairs(read_labelled(folder / "docs", unlabelled=unlabelled))
    assert documents == [("docs/food/a", "food"), ("docs/space/b", "space"), *((text,) for text in expected)]


def test_an_unlabelled_folder_may_hold_the_source(tree):
    folder = tree("new", "done/x/a", "done/y/b")
    documents = read_labelled(folder / "done", unlabelled=[folder])
    assert pairs(documents) == [("done/x/a", "x"), ("done/y/b", "y"), ("new",)]


def test_an_unreadable_file_keeps_its_place_and_is_named(write, tmp_path, caplog):
    write("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (tmp_path / "b.txt").symlink_to("nowhere")
    write("c.txt", "soup")
    assert pairs(read_documents(tmp_path)) == [("",), ("",), ("soup",)]
    assert "a.png: not a text file" in caplog.text
    assert "b.txt: No such file" in caplog.text
    assert "could not read 2 of 3 documents" in caplog.text


def test_a_source_that_is_not_there_is_an_error(tree):
    folder = tree("x/a")
    with pytest.raises(FileNotFoundError):
        read_documents(folder / "slip.txt")
    with pytest.raises(FileNotFoundError):
        read_labelled(folder, unlabelled=[folder / "slip"])


def test_plain_text_needs_no_parser(tree):
    script = (
        "import sys; from textgraph.readers.documents import read_labelled; read_labelled(sys.argv[1]);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, tree("x/é.txt", "y/b")], text=True
    ).split()
    parsers = {"bs4", "chardet", "docx2python", "email", "markdown_it", "pypdfium2", "python_calamine"}
    assert parsers.isdisjoint(loaded)
