"""Names for class folders and for the files in them, which are safe and distinct on any file system."""

import hashlib
import ntpath
import os
import re
import unicodedata
from collections.abc import Collection, Iterable

from textgraph.readers.layout import UNSURE

# File systems allow 255 bytes in a name; this leaves room for a number or a hash.
_LONGEST_NAME = 220
_LONGEST_LABEL = 400
_DEEPEST = 8
_UNWANTED = re.compile(r'[\0-\x1f\x7f-\x9f\ud800-\udfff<>:"/\\|?*]')
# Training passes over folders with these names.
_PASSED_OVER = re.compile(rf"\.|~\$|(?:{UNSURE}|__macosx|thumbs\.db|desktop\.ini)\Z")
_ENDING = re.compile(r"(?<=.)(?:\.\w{1,6})?(?:\.gz)?\Z", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r" \(\d+\)\Z")


def folded(name: str) -> str:
    """Names that some file system takes for the same are the same after this."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())


def class_folders(labels: Iterable[str], existing: Collection[str] = ()) -> dict[str, str]:
    """A relative path for each label: the label itself if that is safe or among the `existing` folders."""
    folders, taken = dict[str, str](), set[str]()
    for label in sorted(set(labels), key=lambda own: (own not in existing, _safe_path(own) != own, own)):
        folder = label
        if label not in existing or _PASSED_OVER.match(folded(label.partition("/")[0])):
            folder = _safe_path(label)
            while folded(folder) in taken:
                folder = _replacement(label, folder)
        folders[label] = folder
        taken.add(folded(folder))
    return folders


def numbered(name: str, number: int) -> str:
    """
    >>> numbered("notes.txt.gz", 1), numbered("notes.txt.gz", 2)
    ('notes.txt.gz', 'notes (2).txt.gz')
    """
    stem, ending = _split(name)
    return name if number == 1 else f"{_shortened(stem)} ({number}){ending}"


def family(name: str) -> str:
    """What a name has in common with its numbered forms."""
    stem, ending = _split(name)
    return folded(_shortened(stem) + ending)


def families(name: str) -> set[str]:
    """The families of the names under which a file could have been given this one."""
    stem, ending = _split(name)
    return {family(name), folded(_shortened(_NUMBER.sub("", stem)) + ending)}


def _split(name: str) -> tuple[str, str]:
    at = ending.start() if (ending := _ENDING.search(name)) else len(name)
    return name[:at], name[at:]


def _shortened(stem: str) -> str:
    while len(os.fsencode(stem)) > _LONGEST_NAME - 10:
        stem = stem[:-1]
    return stem


def _safe_path(label: str) -> str:
    parts = label.split("/")
    if len(parts) > _DEEPEST or _size(label) > _LONGEST_LABEL or not all(map(_is_safe, parts)):
        return _replacement(label, label)
    return label


def _is_safe(part: str) -> bool:
    unwanted = _UNWANTED.search(part) or _PASSED_OVER.match(folded(part)) or ntpath.isreserved(part)
    return not unwanted and 0 < _size(part) <= _LONGEST_NAME and part == part.strip()


def _replacement(label: str, salt: str) -> str:
    """One name that recalls the label. A hash, unlike a count, does not depend on the other labels."""
    readable = re.sub(r"\W+", "_", label)[:40].strip("_")
    return f"{readable}~{hashlib.sha256(salt.encode(errors='surrogatepass')).hexdigest()[:8]}"


def _size(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))
