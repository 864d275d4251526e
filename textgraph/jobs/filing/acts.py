"""Copying and moving files without ever replacing one, and the list from which that is undone.

At every moment a file is whole in at least one place, and an act is on the list before it is done.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike, replacing
from textgraph.core.progress import notice, track

_FIRST_LINE = b'{"textgraph": "sort", "version": 1}\n'


@dataclass(frozen=True)
class Act:
    """`action` is copy, move or folder. `source` is absolute, and `destination` relative to the list."""

    action: str
    destination: str
    source: str = ""
    sha256: str = ""


@dataclass(frozen=True)
class Undone:
    """`action` is "moved back", "removed", "nothing to undo" or "refused"."""

    id: str
    action: str
    source: str


class UndoList:
    """A hidden file in `folder`, which is made for the first act."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / f".sorted-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.jsonl"
        self._started = False

    def add(self, act: Act) -> None:
        if not self._started:
            self._append(_FIRST_LINE)
            _flush_folder(self.path.parent)
            self._started = True
            notice(f"`textgraph topics undo` undoes this run from the list {self.path}")
        self._append(json.dumps(vars(act)).encode() + b"\n")

    def _append(self, line: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())


def digest(path: Path) -> str:
    require(path.is_file() or not path.exists(), f"{path}: is not an ordinary file")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def copy_file(source: Path, destination: Path) -> None:
    """Keep the permissions and times. Raise FileExistsError if the name is taken."""
    draft = destination.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with source.open("rb") as original, replacing(draft) as file:
            # No other user may read the copy of a private file, even while it is written.
            with suppress(OSError):
                os.chmod(file.name, source.stat().st_mode & 0o777 | 0o600)  # noqa: PTH101
            shutil.copyfileobj(original, file)
        with suppress(PermissionError):
            shutil.copystat(source, draft)
        if not _link(draft, destination):
            # Without hard links, as on FAT, an empty file claims the name.
            destination.touch(exist_ok=False)
            draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)


def move_file(source: Path, destination: Path) -> bool:
    """Like `copy_file`, and then remove the source. Return whether that could be done too."""
    # Renaming would silently replace a file that has just appeared.
    if not _link(source, destination):
        copy_file(source, destination)
        if digest(source) != digest(destination):
            notice(f"{source}: changed while it was copied, so it stays too")
            return False
    _flush_folder(destination.parent)
    try:
        source.unlink()
    except OSError as error:
        notice(f"{explanation(error)}, so it stays too")
        return False
    return True


def undo_filing(path: PathLike) -> list[Undone]:
    """Undo a list's acts. Nothing is replaced, and no changed file or last copy is removed."""
    folder, acts = Path(path).parent, list(_read_acts(path))
    # A file is listed again if its new name was taken in the meantime.
    latest = {act.source: act for act in acts if act.action != "folder"}
    results = []
    for act in track(list(reversed(latest.values())), "Undoing"):
        try:
            action = _undo(act, folder)
        except (InputError, OSError) as error:
            notice(explanation(error))
            action = "refused"
        results.append(Undone(str(folder / act.destination), action, act.source))
    for act in reversed(acts):
        if act.action == "folder" and is_inside(folder / act.destination, folder):
            with suppress(OSError):
                (folder / act.destination).rmdir()
    return results[::-1]


def is_inside(path: Path, folder: Path) -> bool:
    return folder.resolve() in path.resolve().parents


def _undo(act: Act, folder: Path) -> str:
    filed, source = folder / act.destination, Path(act.source)
    require(is_inside(filed, folder) and not filed.is_symlink(), f"{filed}: leads elsewhere, so it stays")
    if not filed.exists():
        require(act.action == "copy" or source.exists(), f"{filed}: is no longer there; move it back by hand")
        return "nothing to undo"
    require(digest(filed) == act.sha256, f"{filed}: has changed since it was sorted, so it stays")
    if act.action == "move" and not source.exists(follow_symlinks=False):
        source.parent.mkdir(parents=True, exist_ok=True)
        return "moved back" if move_file(filed, source) else "refused"
    require(
        source.is_file() and source.resolve() != filed.resolve() and digest(source) == act.sha256,
        f"{filed}: stays, because {source} is gone or is now another file",
    )
    filed.unlink()
    return "removed"


def _read_acts(path: PathLike) -> Iterator[Act]:
    with Path(path).open("rb") as file:
        require(
            file.readline(len(_FIRST_LINE) + 1).strip() == _FIRST_LINE.strip(),
            f"{path}: not a list that `topics sort` wrote; give a .sorted-*.jsonl file from its folder",
        )
        for number, line in enumerate(file, 2):
            try:
                act = Act(**json.loads(line))
                if act.action not in ("copy", "move", "folder") or "\0" in "".join(vars(act).values()):
                    raise ValueError(act)
            except (ValueError, TypeError, RecursionError) as error:
                # A line that was cut off is of an act that was never begun.
                if line.strip() and line.endswith(b"\n"):
                    raise InputError(f"{path}:{number}: this line is damaged; mend or remove it") from error
            else:
                yield act


def _link(source: Path, destination: Path) -> bool:
    try:
        destination.hardlink_to(source)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True


def _flush_folder(folder: Path) -> None:
    # Windows and some network file systems cannot do this.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
