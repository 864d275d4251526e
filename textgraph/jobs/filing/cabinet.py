"""Putting labelled files into class folders."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from textgraph.core.errors import InputError, explanation, require
from textgraph.core.files import PathLike
from textgraph.core.progress import notice, track
from textgraph.jobs.filing.acts import Act, UndoList, copy_file, digest, is_inside, move_file
from textgraph.jobs.filing.names import class_folders, families, family, folded, numbered
from textgraph.readers.files import files_under, visible_entries
from textgraph.readers.layout import UNSURE

_FOLDERS_NAMED = 5


@dataclass(frozen=True)
class Labelled:
    """`id` is a file's path."""

    id: str
    label: str | None
    confidence: float = 1.0


@dataclass(frozen=True)
class Filed:
    """`action` is "copied", "moved", "would copy", "would move", "already there" or "failed"."""

    id: str
    label: str | None
    confidence: float
    action: str
    destination: str | None


def files_to_sort(sources: Iterable[PathLike], into: PathLike, classes: Iterable[str] = ()) -> list[str]:
    """Each file once. The folders in `into` count as sorted, unless a source is or lies in one."""
    target, found = Path(into).resolve(), dict[Path, str]()
    for source in sources:
        if not Path(source).is_dir():
            require(Path(source).is_file(), f"{source}: there is no such file or folder")
            found.setdefault(_place(source), os.fspath(source))
            continue
        root = Path(source).resolve()
        for path in files_under(source):
            place = _place(path)
            if target not in place.parent.parents or (target in root.parents and root in place.parents):
                found.setdefault(place, path)
        if target.is_relative_to(root) and target.is_dir():
            _tell_of_other_folders(into, classes)
    return list(found.values())


def file_away(
    files: Iterable[Labelled],
    into: PathLike,
    classes: Iterable[str] = (),
    *,
    min_confidence: float = 0.5,
    move: bool = False,
    dry_run: bool = False,
) -> list[Filed]:
    """Copy or move each file into its label's folder, or into `_unsure`. One that fails stays where it is.

    `classes` are all the labels there can be, so that a label's folder does not depend on which others occur.
    """
    require(0 <= min_confidence <= 1, f"min_confidence is {min_confidence}; it must be from 0 to 1")
    files = list(files)
    cabinet = _Cabinet(Path(into), {_place(file.id) for file in files}, dry_run)
    names = class_folders([*classes, *(f.label for f in files if f.label is not None)], cabinet.folders)
    folders = [
        UNSURE if f.label is None or not f.confidence >= min_confidence else names[f.label] for f in files
    ]
    cabinet.reserve([UNSURE, *names.values()])
    for folder in dict.fromkeys(folders):
        cabinet.check(folder)
    for label, folder in names.items():
        if folder != label and folder in folders:
            notice(f'"{label[:80]}" cannot be the name of a folder of its own, so it is filed under {folder}')
    results = []
    for file, folder in zip(track(files, "Sorting"), folders, strict=True):
        try:
            action, destination = cabinet.file(Path(file.id), folder, move)
        except (InputError, OSError) as error:
            notice(f"{file.id} stays where it is: {explanation(error)}")
            results.append(Filed(file.id, file.label, file.confidence, "failed", None))
        else:
            results.append(Filed(file.id, file.label, file.confidence, action, str(destination)))
    return results


class _Cabinet:
    """The target folder and what it holds, which in a dry run includes what it would hold."""

    def __init__(self, root: Path, sources: set[Path], dry_run: bool) -> None:
        require(root.is_dir() or not root.exists(), f"{root}: is a file; name a folder to sort into")
        self._root, self._dry_run, self._list = root, dry_run, UndoList(root)
        self.folders = set[str]()
        self._taken = set[str]()
        self._numbers = Counter[tuple[str, str]]()
        # A filed file is read only when another of its name comes.
        self._unread = defaultdict[str, list[Path]](list)
        self._filed = dict[tuple[str, str], Path]()
        for folder, inner, names in root.walk():
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            if folder == root:
                continue
            relative, real = folder.relative_to(root).as_posix(), folder.resolve()
            self.folders.add(relative)
            self._taken.update(folded(f"{relative}/{name}") for name in inner + names)
            for name in sorted(names):
                if real / name not in sources and not (folder / name).is_symlink():
                    for key in families(name):
                        self._unread[key].append(folder / name)

    def reserve(self, folders: Iterable[str]) -> None:
        """Keep files from taking names that folders will need."""
        self._taken.update(folded(step) for folder in folders for step in _steps(folder))

    def check(self, folder: str) -> None:
        for path in (self._root / step for step in _steps(folder)):
            require(
                is_inside(path, self._root), f"{path}: is a link that leads outside {self._root}; remove it"
            )
            require(
                path.is_dir() or not path.exists(follow_symlinks=False),
                f"{path}: is in the way of a class's folder; rename it",
            )

    def file(self, source: Path, folder: str, move: bool) -> tuple[str, Path]:
        content, key = digest(source), family(source.name)
        for path in self._unread.pop(key, []):
            with suppress(InputError, OSError):
                self._filed.setdefault((key, digest(path)), path)
        if _place(source).parent == (self._root / folder).resolve():
            return "already there", source
        if (key, content) in self._filed:
            return "already there", self._filed[key, content]
        if move and source.is_symlink():
            notice(f"{source}: is a link, so it is copied and stays")
            move = False
        if not self._dry_run:
            self._make(folder)
        while True:
            # Another program may take the name between the look and the act.
            with suppress(FileExistsError):
                name = self._free_name(folder, source.name)
                action = self._put(source, folder, name, content, move)
                break
        for own in {key, *families(name)}:
            self._filed.setdefault((own, content), self._root / folder / name)
        return action, self._root / folder / name

    def _make(self, folder: str) -> None:
        self._root.mkdir(parents=True, exist_ok=True)
        self.check(folder)
        for step in _steps(folder):
            if not (self._root / step).is_dir():
                self._list.add(Act("folder", step))
                (self._root / step).mkdir(exist_ok=True)

    def _free_name(self, folder: str, name: str) -> str:
        key = folder, folded(name)
        while True:
            self._numbers[key] += 1
            free = numbered(name, self._numbers[key])
            path = f"{folder}/{free}"
            if folded(path) not in self._taken and not os.path.lexists(self._root / path):
                self._taken.add(folded(path))
                return free

    def _put(self, source: Path, folder: str, name: str, content: str, move: bool) -> str:
        if self._dry_run:
            return "would move" if move else "would copy"
        self._list.add(Act("move" if move else "copy", f"{folder}/{name}", str(_place(source)), content))
        if move:
            return "moved" if move_file(source, self._root / folder / name) else "copied"
        copy_file(source, self._root / folder / name)
        return "copied"


def _place(path: PathLike) -> Path:
    """Where a file's name really is, even if the file is a link."""
    return Path(path).parent.resolve() / Path(path).name


def _steps(folder: str) -> Iterator[str]:
    parts = folder.split("/")
    return ("/".join(parts[:end]) for end in range(1, len(parts) + 1))


def _tell_of_other_folders(into: PathLike, classes: Iterable[str]) -> None:
    known = {UNSURE, *(name.partition("/")[0] for pair in class_folders(classes).items() for name in pair)}
    if others := [
        entry.name for entry in visible_entries(into) if entry.is_dir() and entry.name not in known
    ]:
        named = ", ".join(others[:_FOLDERS_NAMED]) + ", ..." * (len(others) > _FOLDERS_NAMED)
        notice(f"{into}: left alone as class folders: {named}; to sort one, name it as a source")
