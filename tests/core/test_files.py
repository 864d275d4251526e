import os
import stat

import pytest

from textgraph.core.files import discard_drafts, replacing


@pytest.fixture
def old(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    return tmp_path / "model"


def test_the_old_file_stays_until_the_new_one_is_whole(old):
    with replacing(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert {path: path.read_bytes() for path in old.parent.iterdir()} == {old: b"new"}


def test_an_interruption_leaves_only_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), replacing(old):
        raise KeyboardInterrupt
    assert {path: path.read_bytes() for path in old.parent.iterdir()} == {old: b"old"}


def test_a_discarded_draft_never_takes_the_files_place(old):
    with pytest.raises(FileNotFoundError), replacing(old):
        discard_drafts()
    assert {path: path.read_bytes() for path in old.parent.iterdir()} == {old: b"old"}


def test_a_link_and_its_targets_permissions_are_kept(old):
    old.chmod(0o640)
    (link := old.with_name("link")).symlink_to(old)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (True, b"new", 0o640)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe) as file:
            file.write(b"new")
        assert reader.read() == b"new"


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing/model'"), replacing(tmp_path / "missing/model"):
        pass
