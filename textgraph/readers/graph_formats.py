"""Which format a graph's file is in. The command line imports this, so it needs no heavy library."""

import re
from pathlib import Path
from typing import Literal

from textgraph.core.files import PathLike
from textgraph.readers.files import STANDARD_INPUT, decode, opened, suffix_of
from textgraph.readers.sheets import SHEET_SUFFIXES

GraphFormat = Literal["edgelist", "adjlist", "matrix", "graphml", "gexf", "gml", "mtx", "mat"]

_SUFFIXES: dict[str, GraphFormat] = {
    ".adjlist": "adjlist",
    ".adj": "adjlist",
    ".graphml": "graphml",
    ".gexf": "gexf",
    ".gml": "gml",
    ".mtx": "mtx",
    ".mat": "mat",
}
_SIGNATURES: dict[GraphFormat, str] = {
    "mtx": r"%%?MatrixMarket",
    "graphml": r"(?s)\s*(<[?!].*)?<graphml\b",
    "gexf": r"(?s)\s*(<[?!].*)?<gexf\b",
    "gml": r"((Creator|Version|#).*\n)*\s*graph\s*\[",
}
_OPENING_BYTES = 1 << 13
_NOT_ASCII = bytes(range(128, 256))


def format_of(path: PathLike) -> GraphFormat | None:
    """By its suffix, or else by how it starts. None leaves a table of some kind."""
    if known := _SUFFIXES.get(suffix_of(path)):
        return known
    start = opening(path)
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), None)


def opening(path: PathLike) -> str:
    """A text file's first lines. A pipe gives none, since it can be read only once."""
    if path == STANDARD_INPUT or suffix_of(path) in SHEET_SUFFIXES or not Path(path).is_file():
        return ""
    with opened(path) as file:
        data = file.read(_OPENING_BYTES)
    # Half a character at the end would make UTF-8 look like another encoding.
    return decode(data.rstrip(_NOT_ASCII) if len(data) == _OPENING_BYTES and b"\0" not in data else data)
