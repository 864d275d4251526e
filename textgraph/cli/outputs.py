"""Checks on a file that is about to be written, made before the work that would fill it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from textgraph.core.errors import require
from textgraph.core.files import PathLike


def check_output(
    path: Path, inputs: Iterable[PathLike], is_same_kind: Callable[[Path], bool], force: bool
) -> None:
    require(str(path) != "-", "-: name a file to write, or /dev/stdout")
    require(not path.is_dir(), f"{path}: is a folder; name a file to write")
    if path.exists() and not path.is_file():
        return
    folder = path.resolve().parent
    require(folder.is_dir(), f"{path}: there is no folder {path.parent}; create it first")
    require(os.access(folder, os.W_OK), f"{path}: its folder cannot be written to")
    if not path.exists():
        return
    replaceable = is_same_kind(path)
    for source in filter(Path.exists, (Path("/dev/stdin" if name == "-" else name) for name in inputs)):
        inside = path.resolve().is_relative_to(source.resolve()) and not replaceable
        require(
            not path.samefile(source) and not inside,
            f"{path}: is an input of this command; write somewhere else",
        )
    require(
        replaceable or force or path.stat().st_size == 0,
        f"{path}: is another kind of file; write somewhere else, or replace it with --force",
    )
