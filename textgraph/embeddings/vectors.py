"""Named vectors, and word2vec's two file formats for them."""

import re
from dataclasses import dataclass
from pathlib import Path

from textgraph.core.arrays import Floats
from textgraph.core.errors import require
from textgraph.core.files import PathLike, replacing
from textgraph.core.progress import notice


@dataclass(frozen=True)
class Vectors:
    names: list[str]
    values: Floats

    def save(self, path: PathLike) -> None:
        """Binary if `path` ends in `.bin`, otherwise text. White space in a name becomes `_`."""
        names = [re.sub(r"\s", "_", name) for name in self.names]
        if names != self.names:
            require(
                len(set(names)) == len(names),
                f"{path}: two names differ only in spaces and underscores; rename one",
            )
            notice(f"{path}: spaces in names are written as underscores")
        line = " %.6g" * self.values.shape[1] + "\n"
        binary = _is_binary(path)
        with replacing(path) as file:
            file.write(b"%d %d\n" % self.values.shape)
            for name, vector in zip(names, self.values.astype("<f4", copy=False), strict=True):
                rest = b" %b\n" % vector.tobytes() if binary else (line % tuple(vector.tolist())).encode()
                file.write(name.encode(errors="backslashreplace") + rest)


def is_vectors_file(path: PathLike) -> bool:
    with Path(path).open("rb") as file:
        if not (shape := re.fullmatch(rb"\d+ ([1-9]\d*)\s*", file.readline(100))):
            return False
        return _is_binary(path) or len(file.readline(1 << 20).split()) == int(shape[1]) + 1 > 2


def _is_binary(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".bin"
