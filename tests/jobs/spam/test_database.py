import os
import random
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from textgraph.core.errors import InputError
from textgraph.jobs.spam.database import DatabaseError, pack
from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers.mime import excerpt_of

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def crowd(scenario, folder):
    """The subjects of the messages whose learning was acknowledged."""
    command = [sys.executable, Path(__file__).with_name("crowd.py"), scenario, folder]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=600, check=False
    )
    assert (result.returncode, result.stderr) == (0, "")
    return set(result.stdout.splitlines())


def subjects(spam_filter):
    return {excerpt.headers.removeprefix("subject: ") for excerpt, _ in spam_filter.excerpts()}


def access(path):
    return path.stat().st_uid, path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)


def test_32_learners_and_checkers_at_once_lose_no_update(empty):
    acknowledged = crowd("together", empty.database.folder)
    assert len(acknowledged) == sum(empty.judge().messages) == 32 * 4
    assert subjects(empty) == acknowledged


def test_200_kills_lose_no_acknowledged_message(empty):
    acknowledged = crowd("killed", empty.database.folder)
    assert len(acknowledged) >= 100
    assert acknowledged <= subjects(empty)
    assert sum(empty.judge().messages) == len(subjects(empty))
    with closing(sqlite3.connect(empty.database.path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_forgetting_leaves_no_text_even_of_rows_that_moved_between_pages(empty, invented):
    messages = invented(2000, most_words=400)
    empty.learn(messages)
    random.Random(0).shuffle(messages)

    def traces(message):
        texts = message, pack(excerpt_of(message))
        return (text[start : start + 24] for text in texts for start in range(len(text) - 23))

    def on_disk():
        files = b"".join(path.read_bytes() for path in empty.database.folder.iterdir())
        return {files[start : start + 24] for start in range(0, len(files), 24)}

    before = on_disk()
    assert not any(before.isdisjoint(traces(message)) for message in messages)
    assert [empty.forget(messages[start : start + 400]) for start in (0, 400, 800)] == [400] * 3
    after = on_disk()
    assert [message[:20] for message in messages[:1200] if not after.isdisjoint(traces(message))] == []


def test_a_backup_holds_what_was_committed_while_another_is_writing(trained, ham, tmp_path):
    with SpamFilter(trained.database.folder) as other, other.database.transaction(write=True):
        other.database.remove(other.database.after(0))
        trained.back_up(tmp_path / "copy")
    with SpamFilter(tmp_path / "copy") as copy:
        assert copy.check(ham[0]).label == "ham"
        assert len(copy.excerpts()) == 40
        assert [access(path)[2] for path in copy.database.folder.iterdir()] == [0o600]


def test_a_backup_never_replaces_a_database(trained):
    with pytest.raises(InputError, match="already"):
        trained.back_up(trained.database.folder)


def test_a_running_filter_notices_a_restored_backup(trained, ham, tmp_path):
    trained.back_up(tmp_path / "copy")
    trained.forget(ham)
    assert trained.judge().messages == [0, 20]
    (tmp_path / "copy" / trained.database.path.name).replace(trained.database.path)
    assert trained.judge().messages == [20, 20]


@pytest.mark.parametrize("damage", [lambda data: b"garbage" * 999, lambda data: data[: len(data) // 2]])
def test_a_corrupt_database_is_named_and_left_as_it_is(trained, ham, damage):
    trained.database.path.write_bytes(damaged := damage(trained.database.path.read_bytes()))
    with SpamFilter(trained.database.folder) as other:
        for attempt in other.judge, other.status, lambda: other.learn(ham), lambda: other.forget(ham):
            with pytest.raises(DatabaseError, match=str(trained.database.path)):
                attempt()
    assert trained.database.path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("change", "error"), [("application_id = 1", "not a textgraph"), ("user_version = 99", "later version")]
)
def test_another_programs_or_releases_database_is_refused(trained, ham, change, error):
    with closing(sqlite3.connect(trained.database.path)) as connection:
        connection.execute(f"PRAGMA {change}")
    with pytest.raises(DatabaseError, match=error):
        trained.learn(ham)


def test_learning_through_a_link_to_nowhere_is_an_error(empty, ham, tmp_path):
    empty.database.folder.mkdir()
    empty.database.path.symlink_to(tmp_path / "unmounted/file")
    with pytest.raises(FileNotFoundError):
        empty.learn(ham)


def test_a_new_database_is_for_its_owner_alone(trained):
    assert [access(path)[2] for path in (trained.database.folder, trained.database.path)] == [0o700, 0o600]


@as_root
def test_what_root_creates_belongs_to_the_folders_owner(empty, ham, tmp_path):
    os.chown(tmp_path, 1234, 5678)
    empty.learn(ham)
    assert access(empty.database.folder) == (1234, 5678, 0o700)
    assert access(empty.database.path) == (1234, 5678, 0o600)


@as_root
def test_root_keeps_the_owner_and_mode_of_a_database(trained, ham):
    os.chown(trained.database.path, 1234, 5678)
    trained.database.path.chmod(0o660)
    trained.forget(ham)
    trained.learn(ham)
    assert [access(path) for path in trained.database.folder.iterdir()] == [(1234, 5678, 0o660)]
