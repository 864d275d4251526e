"""Which class each file is in, from the folders that hold it."""

import os
import re

from textgraph.core.errors import InputError
from textgraph.core.progress import counted, notice

_TRAINING = re.compile(r"(?:.*[\W_])?train(?:ing)?(?:[\W_]?(?:set|data))?", re.IGNORECASE)
_TESTING = re.compile(r"(?:.*[\W_])?(?:test(?:ing)?|val|valid|validation|dev)(?:[\W_]?(?:set|data))?", re.I)

# The files that lie directly in each folder, by the names that lead down to it.
type _Tree = dict[tuple[str, ...], list[str]]


def classes_of(source: str, files: list[str], depth: int) -> list[tuple[str, str]]:
    """Each file with its class, in order. `files` start with `source`; those in no class are left out."""
    by_folder: dict[str, list[str]] = {}
    for file in files:
        by_folder.setdefault(file.rpartition(os.sep)[0], []).append(file)
    tree = {
        tuple(filter(None, folder[len(source) :].split(os.sep))): held  # noqa: PTH206
        for folder, held in by_folder.items()
    }
    wrapper = _wrapper(tree)
    top, start = os.path.join(source, *wrapper), len(wrapper)  # noqa: PTH118
    if wrapper:
        notice(f"{source}: it holds only one folder, so the classes are the folders in {top}")
    loose = [file for names, held in tree.items() if len(names) <= start for file in held]
    tree = {names[start:]: held for names, held in tree.items() if len(names) > start}
    _refuse_splits(top, tree, depth)
    if loose and tree:
        notice(f"{source}: left out {counted(len(loose), 'file')} in no class folder, such as {loose[0]}")
    if deeper := next((names for names in tree if len(names) > depth), None):
        notice(
            f'{source}: folders inside a class folder belong to it, as "{"/".join(deeper[: depth + 1])}" '
            f'does to "{"/".join(deeper[:depth])}"; --depth {depth + 1} makes them classes'
        )
    classes: dict[str, str] = {}
    for names, held in tree.items():
        classes |= dict.fromkeys(held, "/".join(names[:depth]))
    return [(file, classes[file]) for file in files if file in classes]


def _wrapper(tree: _Tree) -> tuple[str, ...]:
    """The lone folders that lead down to the first choice between folders, if there is any."""
    for level in range(max(map(len, tree), default=0)):
        below = [names for names in tree if len(names) > level]
        if len({names[level] for names in below}) > 1:
            return below[0][:level]
    return ()


def _refuse_splits(top: str, tree: _Tree, depth: int) -> None:
    trained = {names[1]: names[0] for names in tree if len(names) > 1 and _TRAINING.fullmatch(names[0])}
    for names in tree:
        if len(names) > 1 and names[1] in trained and _TESTING.fullmatch(names[0]):
            message = (
                f'{top}: "{trained[names[1]]}" and "{names[0]}" are parts of a data set, each with its own '
                f"class folders; give one of them, such as {os.path.join(top, trained[names[1]])}"  # noqa: PTH118
            )
            if depth == 1:
                raise InputError(message)
            notice(message)
            return
