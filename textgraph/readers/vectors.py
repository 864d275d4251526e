"""Vectors in word2vec's binary and text formats, and in GloVe's, which is text without the first line."""

import codecs
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, takewhile

import numpy as np

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.progress import counted, notice, stage
from textgraph.embeddings.vector_files import name_from
from textgraph.embeddings.vectors import Vectors
from textgraph.readers.files import opened

type _Rows = Iterator[tuple[bytes, bytes]]

_BLOCK = 1 << 20
_SAMPLE_LINES = 20
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_SHAPE = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,9})[ \t\r]*(?:\n|\Z)")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
# "Apollo 11" and "Web 2.0" are names, but "word 0.0312" is a name and a number too many.
_ENDS_IN_A_VALUE = re.compile(rb"\s-?\d*\.\d{3}\S*\Z")
_AGAIN = "the file is cut off or damaged; copy or write it again"


def read_vectors(path: PathLike) -> Vectors:
    """The format is told from the content. Of two vectors with one name, the first is kept."""
    with opened(path) as file:
        start = (file.read(_BLOCK) + file.readline(_BLOCK)).removeprefix(codecs.BOM_UTF8)
        require(not start.startswith(_FASTTEXT_MODEL), f"{path}: is a fastText model; give its .vec file")
        require(
            b"\n" in start or b"\r" not in start,
            f"{path}: its lines end in carriage returns alone; save it with line feeds",
        )
        shape = _SHAPE.match(start)
        body = start[shape.end() :] if shape else start
        sample = [_numbers_ending(line) for line in body.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line]
        is_text = 2 * sample.count(0) <= len(sample) and any(sample)
        require(
            shape or is_text,
            f"{path}: not a file of vectors; give one in word2vec's or GloVe's format, with names in UTF-8",
        )
        count = int(shape[1]) if shape else None
        dimensions = int(shape[2]) if shape else Counter(filter(None, sample)).most_common(1)[0][0]
        require(dimensions and count != 0, f"{path}:1: the first line says that there are no vectors")
        if is_text:
            lines = chain(body.removesuffix(b"\n").split(b"\n"), file)
            rows = _text_rows(path, enumerate(lines, 2 if shape else 1), dimensions)
        else:
            rows = _binary_rows(path, chain([body], iter(partial(file.read, _BLOCK), b"")), dimensions)
        return _collect(path, rows, count, dimensions)


def _numbers_ending(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _text_rows(path: PathLike, lines: Iterable[tuple[int, bytes]], dimensions: int) -> _Rows:
    for number, line in lines:
        if not (cells := line.rsplit(None, dimensions)):
            continue
        # gensim writes an empty name as nothing before the first space.
        name = b"" if len(cells) == dimensions and line.startswith(b" ") else cells.pop(0).strip()
        try:
            vector = array("f", list(map(float, cells)))
        except ValueError, OverflowError:
            vector = array("f")
        if len(vector) != dimensions or _ENDS_IN_A_VALUE.search(name):
            raise InputError(
                f"{path}:{number}: expected a name and {counted(dimensions, 'number')}; {_AGAIN}"
            )
        yield name, vector.tobytes()


def _binary_rows(path: PathLike, blocks: Iterable[bytes], dimensions: int) -> _Rows:
    rest, size = b"", 4 * dimensions
    for block in blocks:
        data, at = rest + block, 0
        while 0 <= (space := data.find(b" ", at)) < len(data) - size:
            # word2vec ends each vector with a newline, and gensim does not.
            name, at = data[at:space].lstrip(b"\n"), space + 1 + size
            yield name, data[space + 1 : at]
        rest = data[at:]
        require(len(rest) < size + _BLOCK, f"{path}: {_AGAIN}")
    require(not rest.strip(), f"{path}: {_AGAIN}")


def _collect(path: PathLike, rows: _Rows, count: int | None, dimensions: int) -> Vectors:
    # The first line may be wrong, so no memory is set aside on its word.
    names, data, repeats = dict[str, None](), bytearray(), 0
    with stage("Reading vectors", count) as advance:
        for written, vector in rows:
            if (name := name_from(written)) in names:
                repeats += 1
            else:
                names[name] = None
                data += vector
            if len(names) % 1000 == 0:
                advance(1000)
    if count is not None:
        found = counted(len(names) + repeats, "vector")
        require(count == len(names) + repeats, f"{path}: has {found}, but line 1 says {count:,}; {_AGAIN}")
    vectors = Vectors(list(names), np.frombuffer(data, "<f4").reshape(-1, dimensions))
    with np.errstate(all="ignore"):
        usable = np.isfinite(np.vecdot(vectors.values, vectors.values))
    require(
        usable.all(),
        f'{path}: the vector of "{vectors.names[usable.argmin()][:50]}" is infinite or not a number; '
        "copy or train the vectors again",
    )
    if repeats:
        notice(f"{path}: left out {counted(repeats, 'vector')} whose name had one already")
    return vectors
