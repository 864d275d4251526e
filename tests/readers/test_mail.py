import gzip
import logging
import mailbox
import shutil
from contextlib import closing

import pytest

from textgraph.core.errors import InputError
from textgraph.readers.mail import only_mail, read_index, read_messages, split_mbox

ENVELOPE = b"From a@example.com Mon Feb 24 13:53:42 2025\n"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def contents(source):
    return [message.data for message in read_messages(source)]


@pytest.mark.parametrize(
    "saved",
    [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n")],
)
def test_an_mbox_gives_numbered_messages_however_it_was_saved(saved, corpora, tmp_path):
    write(tmp_path, {"box": saved((corpora / "mail/train/ham.mbox").read_bytes())})
    assert [message.id for message in read_messages(tmp_path / "box")] == [
        f"{tmp_path}/box:{number}" for number in range(1, 21)
    ]


def test_real_mboxes_hold_as_many_messages_as_the_standard_library_finds(data, tmp_path):
    paths = sorted((data / "mail/mbox").iterdir())
    assert paths
    for path in paths:
        with closing(mailbox.mbox(shutil.copy(path, tmp_path))) as box:
            assert len(contents(path)) == len(box), path
        assert b"".join(contents(path)) == path.read_bytes()


def test_a_separator_is_found_wherever_it_falls_between_two_reads():
    for size in range(900, 1030):
        messages = [ENVELOPE + b"Subject: a\n\n" + b"x" * size + b"\n", ENVELOPE + b"Subject: b\n\n"]
        assert split_mbox(b"".join(messages)) == messages


def test_a_body_line_that_starts_with_from_does_not_start_a_message():
    message = (
        ENVELOPE + b"Subject: a\n\nFrom what I hear\nNote: it is fine\n\nFrom 9:30 in 2025 on\nwe meet\n"
    )
    assert split_mbox(message) == [message]


def test_a_file_in_a_maildir_is_one_message_even_if_it_quotes_an_mbox(tmp_path):
    message = ENVELOPE + b"Subject: a patch\n\n" + ENVELOPE + b"Subject: quoted\n\nx\n"
    write(tmp_path, {"cur/1": message})
    assert contents(tmp_path) == [message]


def test_a_maildir_is_only_its_own_cur_and_new(tmp_path):
    names = "cur/1:2,S", "new/2", "tmp/3", ".Junk/cur/4", "Trash/cur/5", "dovecot-uidlist"
    write(tmp_path, {name: f"Subject: {name}\n".encode() for name in names})
    assert contents(tmp_path) == [b"Subject: cur/1:2,S\n", b"Subject: new/2\n"]


def test_a_tree_gives_its_mail_by_folder_and_reports_other_files(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    one = ENVELOPE + b"Subject: a\n\nx\n"
    write(tmp_path, {"a.eml": one, "b/box": one * 2, "c/cur/1": one, "logo.png": b"\x89PNG", "empty": b""})
    (tmp_path / "b/loop").symlink_to(tmp_path)
    folders = [message.folder.removeprefix(str(tmp_path)) for message in read_messages(tmp_path)]
    assert folders == ["", "/b/box", "/b/box", "/c"]
    assert "skipped 2 files" in caplog.text


def test_a_message_moved_while_its_folder_is_read_is_skipped(tmp_path):
    write(tmp_path, {f"cur/{name}": b"Subject: a\n" for name in "123"})
    messages = read_messages(tmp_path)
    next(messages)
    (tmp_path / "cur/2").unlink()
    assert [message.path for message in messages] == [f"{tmp_path}/cur/3"]


@pytest.mark.parametrize("content", [b"", b"\n\n", b"%PDF-1.7\n", b"just some words\n"])
def test_a_named_file_that_is_not_mail_is_reported_and_kept_from_learning(content, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    write(tmp_path, {"file": content})
    assert not list(only_mail(read_messages(tmp_path / "file")))
    assert f"{tmp_path}/file: skipped" in caplog.text


def test_a_cut_off_gzip_file_is_an_error(corpora, tmp_path):
    write(tmp_path, {"box.gz": gzip.compress((corpora / "mail/train/ham.mbox").read_bytes())[:-50]})
    with pytest.raises(InputError, match="cut off"):
        contents(tmp_path / "box.gz")


def test_an_index_gives_labels_and_paths_from_its_own_folder(tmp_path):
    write(tmp_path, {"a b": b"", "c": b"", "index": b"\xef\xbb\xbfham a b\r\n\r\nSPAM\tc \r\n"})
    assert read_index(tmp_path / "index") == [(False, tmp_path / "a b"), (True, tmp_path / "c")]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", "lists no messages"),
        (b"\njunk index", "index:2: expected"),
        (b"ham x", "index:1: there is no file"),
    ],
)
def test_a_wrong_index_is_named_with_its_line(content, error, tmp_path):
    write(tmp_path, {"index": content})
    with pytest.raises(InputError, match=error):
        read_index(tmp_path / "index")
