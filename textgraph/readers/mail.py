"""Messages from files, mboxes, Maildirs and trees of them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase, BytesIO
from pathlib import Path

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice
from textgraph.readers import limits
from textgraph.readers.files import opened, read_rest, read_text, visible_entries
from textgraph.readers.mime import ENVELOPE

# A line in a body may start with "From " too, but it has no time of day and year, and no header under it.
_NEXT_MESSAGE = re.compile(
    rb"\nFrom (?:[^\n]{0,300}(?:\d:\d\d[^\n]{0,40}\d{4}|\d{4} \d\d?:\d\d)[^\n]{0,80}"
    rb"|(?:-|\S{1,200}@\S{1,200}) ?\r?)\n(?=[!-9;-~]{1,80}:)"
)
_LONGEST_SEPARATOR = 1024
_BLOCK = 1 << 20
_BATCH = 100


@dataclass(frozen=True)
class Message:
    """`folder` is the folder or mbox that held it. `number` counts from 1 in an mbox of several."""

    path: str
    folder: str
    data: bytes
    number: int = 0

    @property
    def id(self) -> str:
        return f"{self.path}:{self.number}" if self.number else self.path


def read_messages(source: PathLike, split: bool = True) -> Iterator[Message]:
    """Without `split`, any file is one message. In a folder, files that are not mail are skipped."""
    source = os.fspath(source)
    if not Path(source).is_dir():
        yield from _read_file(source, source, split)
        return
    skipped, example, unread = 0, "", 0
    for folder, path, may_be_mbox in _files(source, frozenset()):
        try:
            for message in _read_file(path, folder, split and may_be_mbox):
                if not is_mail(message.data):
                    skipped, example = skipped + 1, example or path
                    break
                yield message
        except FileNotFoundError:  # A mail client has moved it since the folder was listed.
            skipped, example = skipped + 1, example or path
        except InputError as error:
            notice(explanation(error))
            unread += 1
    if skipped:
        notice(f"{source}: skipped {counted(skipped, 'file')} holding no mail, such as {example}")
    if unread:
        notice(f"{source}: could not read {counted(unread, 'file')} to the end")


def in_batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """Enough at a time to be worth sending to another process."""
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message.data)
        if len(batch) == _BATCH or size >= _BLOCK:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def only_mail(messages: Iterable[Message]) -> Iterator[Message]:
    """Anything can be given a verdict, but an empty file or a picture must not be learned."""
    for message in messages:
        if is_mail(message.data):
            yield message
        else:
            notice(f"{message.id}: skipped, since it does not start with a mail header")


def is_mail(data: bytes) -> bool:
    start = _unpadded(data[:2048])
    return bool(ENVELOPE.match(start) or re.match(rb"[A-Za-z][\w.-]*[ \t]*:", start))


def read_index(path: PathLike) -> list[tuple[bool, Path]]:
    """Whether each message is spam, and its file, from lines of `ham PATH` or `spam PATH`."""
    entries = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        if not (entry := re.fullmatch(r'\s*"?(ham|spam)"?[\s,;]+"?(.+?)"?\s*', line, re.IGNORECASE)):
            raise InputError(f'{path}:{number}: expected "ham PATH" or "spam PATH"')
        file = Path(path).parent / entry[2]
        require(
            file.is_file(), f"{path}:{number}: there is no file {file}; paths start from the index's folder"
        )
        entries.append((entry[1].lower() == "spam", file))
    require(entries, f"{path}: lists no messages")
    return entries


def _unpadded(start: bytes) -> bytes:
    return start.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")


def _files(folder: str, above: frozenset[Path]) -> Iterator[tuple[str, str, bool]]:
    """Each file, between its folder and whether it may be an mbox. A Maildir is only its cur/ and new/."""
    if (real := Path(folder).resolve()) in above:
        return
    entries = visible_entries(folder)
    inner = [entry for entry in entries if entry.name in ("cur", "new") and entry.is_dir()]
    if any(entry.name == "cur" for entry in inner) or (inner and Path(folder, "tmp").is_dir()):
        yield from (
            (folder, entry.path, False) for box in inner for entry in visible_entries(box) if entry.is_file()
        )
        return
    yield from ((folder, entry.path, True) for entry in entries if entry.is_file())
    for entry in entries:
        if entry.is_dir():
            yield from _files(entry.path, above | {real})


def _read_file(path: str, folder: str, split: bool) -> Iterator[Message]:
    with opened(path) as file:
        if not split:
            yield Message(path, folder, read_rest(path, b"", file, limits.MESSAGE, "the message"))
            return
        for data, number in _split(path, file, limits.MESSAGE):
            yield Message(path, path if number else folder, data, number)


def split_mbox(data: bytes) -> list[bytes]:
    """No limit applies: the memory is already spent, and mail that is passing through must go on."""
    return [message for message, _ in _split("", BytesIO(data), len(data))]


def _split(path: str, file: BufferedIOBase, most: int) -> Iterator[tuple[bytes, int]]:
    """The messages of an mbox, each with its envelope line and `number`. Any other file is one message."""
    head = file.read(_LONGEST_SEPARATOR)
    if not ENVELOPE.match(_unpadded(head)):
        yield read_rest(path, head, file, most, "the message"), 0
        return
    unread, searched, number = bytearray(head), len(head) - len(_unpadded(head)), 0
    while True:
        block = file.read1(_BLOCK)
        unread += block
        start = 0
        for end in [found.start() + 1 for found in _NEXT_MESSAGE.finditer(unread, searched)]:
            number += 1
            yield bytes(unread[start:end]), number
            start = end
        del unread[:start]
        if len(unread) > most:
            raise limits.too_large(f"{path}:{number + 1}" if number else path, "the message", most)
        searched = max(len(unread) - _LONGEST_SEPARATOR, 0 if start else searched)
        if not block:
            yield bytes(unread), number + 1 if number else 0
            return
