"""Writing word2vec's two file formats. docs/formats.md describes them."""

import gzip
import re
import zlib
from contextlib import nullcontext
from itertools import batched
from pathlib import Path

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.files import PathLike, replacing

_NUMBERS_AT_ONCE = 1 << 16
# A space ends a name in both formats. The joiner keeps every other name distinct from one with a space.
_JOINER = "\N{WORD JOINER}"
_ESCAPES = {
    " ": "\N{NO-BREAK SPACE}",
    **{own: _JOINER + own for own in ("\N{NO-BREAK SPACE}", _JOINER)},
    **{own: _JOINER + letter for own, letter in zip("\t\n\v\f\r", "tnvfr", strict=True)},
}
_MEANINGS = {written: own for own, written in _ESCAPES.items()}
_ESCAPING, _ESCAPED = str.maketrans(_ESCAPES), re.compile("|".join(_MEANINGS))
_THREE_DIGITS = np.array([b"%03d" % number for number in range(1000)])
_CELL = np.dtype([("sign", "S2"), ("units", "S2"), ("first", "S3"), ("last", "S3")])


def name_from(written: bytes) -> str:
    # The original word2vec cuts long words in mid-character.
    return _ESCAPED.sub(lambda found: _MEANINGS[found[0]], written.decode(errors="backslashreplace"))


def write_vectors(path: PathLike, names: list[str], values: Floats) -> None:
    binary, zipped = _format_of(path)
    rows = max(1, _NUMBERS_AT_ONCE // values.shape[1])
    with replacing(path) as raw, gzip.GzipFile("", "wb", 1, raw, 0) if zipped else nullcontext(raw) as file:
        file.write(b"%d %d\n" % values.shape)
        for number, some in enumerate(batched(names, rows, strict=False)):
            block = values[number * rows :][:rows].astype("<f4")
            rests = [b" " + vector.tobytes() for vector in block] if binary else _as_decimals(block)
            written = (name.translate(_ESCAPING).encode(errors="backslashreplace") for name in some)
            file.write(b"".join(b"%b%b\n" % line for line in zip(written, rests, strict=True)))


def is_vectors_file(path: PathLike) -> bool:
    binary, zipped = _format_of(path)
    try:
        with gzip.open(path) if zipped else Path(path).open("rb") as file:
            if not (shape := re.fullmatch(rb"\d+ ([1-9]\d*)\s*", file.readline(100))):
                return False
            return binary or len(file.readline(1 << 20).split()) == int(shape[1]) + 1 > 2
    except EOFError, zlib.error, gzip.BadGzipFile:
        return False


def _format_of(path: PathLike) -> tuple[bool, bool]:
    """Whether the name asks for the binary format, and whether for gzip."""
    name = Path(path).name.lower()
    return name.removesuffix(".gz").endswith(".bin"), name.endswith(".gz")


def _as_decimals(block: Floats) -> list[bytes]:
    """Each row to six places, from tables of digits: several times as quick as formatting each number."""
    sizes = np.abs(block, dtype=np.float64)
    largest = sizes.max(axis=1)
    ordinary = (largest >= 0.1) & (largest < 9.999)
    millionths = np.rint(np.where(ordinary[:, None], sizes, 0) * 1e6).astype(np.int32)
    cells = np.empty(block.shape, _CELL)
    cells["sign"] = np.array([b" ", b" -"]).take(block < 0)
    cells["units"] = np.array([b"%d." % digit for digit in range(10)]).take(millionths // 1_000_000)
    cells["first"] = _THREE_DIGITS.take(millionths // 1000 % 1000)
    cells["last"] = _THREE_DIGITS.take(millionths % 1000)
    general = b" %.6g" * block.shape[1]
    return [
        row.tobytes().replace(b"\0", b"") if fits else general % tuple(vector.tolist())
        for row, vector, fits in zip(cells, block, ordinary, strict=True)
    ]
