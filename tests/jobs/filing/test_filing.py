import errno
import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.jobs.filing import acts as filing_acts
from textgraph.jobs.filing.acts import undo_filing
from textgraph.jobs.filing.cabinet import Labelled, file_away, files_to_sort
from textgraph.jobs.filing.names import class_folders

ODD_LABELS = [
    *("..", "../up", "a/../../up", "/abs", "a\\..\\b", "C:x", "nul\0", "NUL", "com1.txt", ".hidden", "", " "),
    *("x" * 300, "é" * 200, "a/" * 500, "_unsure", "_UNSURE/x", "Sport", "sport", "sport.", "\udc80", "é"),
    *("e\u0301", "~$a", "a:b", "a?b", "a_b"),
]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["links", "no links"])
def _on_any_file_system(request, monkeypatch):
    def refuse(*paths):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    if request.param == "no links":
        monkeypatch.setattr(Path, "hardlink_to", refuse)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def tree(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.as_posix(): path.read_text() for path in files if not path.name.startswith(".sorted-")}


def sort(source="in", into="out", **settings):
    """A file's label is its first word."""
    files = [Labelled(path, Path(path).read_text().split()[0]) for path in files_to_sort([source], into)]
    return [(file.action, file.destination) for file in file_away(files, into, **settings)]


def undo(into="out"):
    [acts] = Path(into).glob(".sorted-*")
    return [file.action for file in undo_filing(acts)]


@pytest.mark.usefixtures("_on_any_file_system")
@pytest.mark.parametrize("move", [False, True])
def test_files_are_filed_with_their_times_and_undoing_restores_everything(move):
    before = {"in/a.txt": "soup 1", "in/deep/b.txt": "science/space 2"}
    write(before)
    os.utime("in/a.txt", (1e9, 1e9))
    Path("in/a.txt").chmod(0o600)
    sort(move=move)
    assert tree("out") == {"out/soup/a.txt": "soup 1", "out/science/space/b.txt": "science/space 2"}
    assert tree("in") == ({} if move else before)
    filed = Path("out/soup/a.txt").stat()
    assert (filed.st_mtime, filed.st_mode & 0o777) == (1e9, 0o600)
    assert undo() == ["moved back" if move else "removed"] * 2
    assert (tree(), Path("in/a.txt").stat().st_mtime) == (before, 1e9)
    assert len(list(Path("out").iterdir())) == 1
    assert undo() == ["nothing to undo"] * 2


def test_a_move_to_another_real_file_system_is_undone():
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == Path().stat().st_dev:
        pytest.skip("there is no second file system")
    write({"in/a": "soup"})
    with tempfile.TemporaryDirectory(dir="/dev/shm") as into:
        assert sort(into=into, move=True) == [("moved", f"{into}/soup/a")]
        assert (undo(into), tree()) == (["moved back"], {"in/a": "soup"})


def test_doubtful_and_unlabelled_files_are_put_aside():
    write({"a": "", "b": "", "c": ""})
    filed = file_away([Labelled("a", "x", 0.49), Labelled("b", None), Labelled("c", "x", 0.5)], "out")
    assert [file.destination for file in filed] == ["out/_unsure/a", "out/_unsure/b", "out/x/c"]


def test_colliding_names_are_numbered_and_a_dry_run_foretells_it_without_writing():
    write({"in/1/a.txt": "x 1", "in/2/A.TXT": "x 2", "in/3/a.txt": "x 1", "out/x/A.txt": "x 0"})
    before = sorted(Path().rglob("*"))
    places = ["out/x/a (2).txt", "out/x/A (3).TXT", "out/x/a (2).txt"]
    assert sort(dry_run=True) == list(zip(["would copy", "would copy", "already there"], places, strict=True))
    assert sorted(Path().rglob("*")) == before
    assert sort() == list(zip(["copied", "copied", "already there"], places, strict=True))
    assert sorted(tree("out").values()) == ["x 0", "x 1", "x 2"]


@pytest.mark.parametrize("name", ["a.txt", "a (2).txt", "n" * 251 + ".txt"])
@pytest.mark.parametrize("move", [False, True])
def test_a_second_run_changes_nothing_even_after_a_correction(name, move):
    write({f"in/1/{name}": "x 1", f"in/2/{name}": "x 2"})
    corrected = Path(sort()[1][1])
    Path("out/y").mkdir()
    corrected.rename(Path("out/y") / corrected.name)
    before = sorted(Path().rglob("*"))
    assert [action for action, _ in sort(move=move)] == ["already there"] * 2
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize(("source", "into"), [("in", "in"), ("in", "in/sorted"), ("in", ".")])
@pytest.mark.parametrize("move", [False, True])
def test_source_and_target_may_overlap(source, into, move):
    write({"in/a": "x 1", f"{into}/mine/b": "x 2"})
    assert [destination for _, destination in sort(source, into, move=move)] == [str(Path(into, "x/a"))]
    before = tree()
    assert [action for action, _ in sort(source, into, move=move)] == ([] if move else ["already there"])
    assert tree() == before


def test_what_was_put_aside_can_be_sorted_again():
    write({"out/_unsure/a": "", "out/_unsure/b": "1"})
    a, b = files_to_sort(["out/_unsure", "out/_unsure/a"], "out")
    filed = file_away([Labelled(a, "x"), Labelled(b, None)], "out", move=True)
    assert [file.action for file in filed] == ["moved", "already there"]
    assert tree() == {"out/x/a": "", "out/_unsure/b": "1"}


def test_every_label_gets_its_own_visible_folder_inside_the_target():
    write({f"in/{number}": "" for number in range(len(ODD_LABELS))})
    filed = file_away([Labelled(f"in/{n}", label) for n, label in enumerate(ODD_LABELS)], "deep/out")
    folders = {Path(file.destination).parent for file in filed}
    assert len({folder.name.casefold() for folder in folders}) == len(ODD_LABELS)
    assert {folder.resolve().parent for folder in folders} == {Path("deep/out").resolve()}
    assert not any(folder.name.startswith((".", "~$", "_unsure")) for folder in folders)
    assert len(tree("deep/out")) == len(tree()) / 2 == len(ODD_LABELS)


@given(st.lists(st.text("aA./\\ :\0", max_size=4), unique=True))
def test_distinct_labels_get_distinct_plain_folders(labels):
    folders = class_folders(labels)
    assert len({folder.lower() for folder in folders.values()}) == len(labels)
    assert all(part[0] != "." for folder in folders.values() for part in folder.split("/"))
    assert not set("".join(folders.values())) & set("\\:\0")


def test_a_class_keeps_the_folder_that_it_already_has():
    write({"in/a": "why?", "out/why?/b": ""})
    assert sort() == [("copied", "out/why?/a")]


@pytest.mark.parametrize("label", ["x", "x/inner"])
def test_a_class_folder_that_leads_outside_stops_the_run_before_it_starts(label):
    write({"in/a": "fine", "in/b": label, "elsewhere/c": "", "out/d": ""})
    Path("out/x").symlink_to("../elsewhere")
    before = sorted(Path().rglob("*"))
    with pytest.raises(InputError, match="leads outside"):
        sort(move=True)
    assert sorted(Path().rglob("*")) == before


def test_a_link_is_never_moved_and_a_broken_one_stops_no_other_file():
    write({"real": "x"})
    Path("link").symlink_to("real")
    Path("broken").symlink_to("nothing")
    filed = file_away([Labelled("broken", None), Labelled("link", "x")], "out", move=True)
    assert [file.action for file in filed] == ["failed", "copied"]
    assert tree() == {"real": "x", "link": "x", "out/x/link": "x"}


@pytest.mark.usefixtures("_on_any_file_system")
@pytest.mark.parametrize("move", [False, True])
def test_a_name_taken_at_the_last_moment_is_not_overwritten(monkeypatch, move):
    add = filing_acts.UndoList.add

    def add_and_lose_the_race(self, act):
        add(self, act)
        if act.destination == "x/a":
            write({"out/x/a": "theirs"})

    monkeypatch.setattr(filing_acts.UndoList, "add", add_and_lose_the_race)
    write({"in/a": "x"})
    assert sort(move=move)[0][1] == "out/x/a (2)"
    assert "refused" not in undo()
    assert tree() == {"in/a": "x", "out/x/a": "theirs"}


@pytest.mark.usefixtures("_on_any_file_system")
@pytest.mark.parametrize("flushes", range(2, 7))
def test_a_move_that_is_interrupted_loses_nothing_and_is_undone(monkeypatch, flushes):
    before, left = {"in/a": "x 1", "in/b": "x 2"}, iter(range(flushes, -1, -1))

    def interrupt(handle):
        if not next(left):
            raise KeyboardInterrupt

    write(before)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", interrupt)
        with pytest.raises(KeyboardInterrupt):
            sort(move=True)
    assert set(tree().values()) == set(before.values())
    assert "refused" not in undo()
    assert tree() == before


@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize("changed", ["out/x/a", "in/a"])
def test_undoing_spares_what_has_changed_and_undoes_the_rest(move, changed):
    write({"in/a": "x 1", "in/b": "x 2"})
    sort(move=move)
    write({changed: "edited"})
    expected = {name: content for name, content in tree().items() if name.endswith("a")} | {"in/b": "x 2"}
    assert undo()[0] == "refused"
    assert tree() == expected


def test_undoing_never_removes_the_last_copy():
    write({"in/a": "x"})
    sort()
    Path("in/a").unlink()
    Path("in/a").symlink_to("../out/x/a")
    assert (undo(), tree("out")) == (["refused"], {"out/x/a": "x"})


def test_a_list_may_be_cut_off_but_cannot_reach_outside_its_folder():
    write({"in/a": "x", "other": "x"})
    sort()
    [acts] = Path("out").glob(".sorted-*")
    lines = acts.read_text().splitlines()
    act = json.loads(lines[-1]) | {"destination": "../other"}
    acts.write_text("\n".join([lines[0], json.dumps(act), lines[-1][:20]]))
    assert (undo(), Path("other").exists()) == (["refused"], True)
    with pytest.raises(InputError, match="not a list that"):
        undo_filing("other")
