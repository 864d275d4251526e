"""A text file of any length, as pieces of text or as stretches of whole lines."""

import codecs
import re
from collections.abc import Iterable, Iterator
from io import BufferedIOBase

lazy from bs4.dammit import EncodingDetector

from textgraph.core.files import PathLike
from textgraph.core.progress import notice
from textgraph.readers import limits
from textgraph.readers.files import is_nearly_right, plain_text, report_replaced, require_text
from textgraph.readers.rows import Stretch, lines_of

BLOCK = 1 << 20
# The guesses about a file are made from this many characters, or from up to eight times as many if that is
# what it takes to see this many lines.
_SAMPLE = 4 << 20
_SAMPLE_LINES = 200
_CONTEXT = 200


def pieces_of(path: PathLike, start: bytes, file: BufferedIOBase) -> Iterator[str]:
    """The text of a file whose first `BLOCK` has been read. A piece may end anywhere."""
    if len(start) < BLOCK:
        yield plain_text(path, start)
        return
    pieces = _decoded(path, start, file)
    first = next(pieces).removeprefix("\N{BYTE ORDER MARK}")
    require_text(path, first)
    yield first
    yield from pieces


def stretches_of(path: PathLike, pieces: Iterable[str]) -> Iterator[Stretch]:
    """There is always a first, and it is the sample."""
    held: list[str] = []
    start, size = 1, 0
    for lines in _whole_lines(path, pieces):
        if held and (start > 1 or size >= (_SAMPLE if len(held) >= _SAMPLE_LINES else 8 * _SAMPLE)):
            yield Stretch(held, start, more=True)
            held, start = [], start + len(held)
        held += lines
        if start == 1:
            size += sum(map(len, lines))
    yield Stretch(held, start)


def _whole_lines(path: PathLike, pieces: Iterable[str]) -> Iterator[list[str]]:
    begun: list[str] = []
    number = 1
    for piece in pieces:
        # A carriage return at the very end may be half of a line's end.
        end = max(piece.rfind("\n"), piece.rfind("\r", 0, -1)) + 1
        if end:
            lines = lines_of("".join([*begun, piece[:end]]))
            begun, number = [], number + len(lines)
            yield lines
        begun.append(piece[end:])
        if sum(map(len, begun)) > limits.LINE:
            raise limits.too_large(f"{path}:{number}", "the line", limits.LINE)
    if lines := lines_of("".join(begun)):
        yield lines


def _decoded(path: PathLike, block: bytes, file: BufferedIOBase) -> Iterator[str]:
    """UTF-8 wherever it is that, since files are joined from several. The rest has one other encoding."""
    marked = _marked_encoding(block)
    other, line, spoiled = None, 1, False
    while block:
        following = file.read(BLOCK)
        text, rest = _decode(block, marked or "utf-8", final=not following)
        if not marked and not is_nearly_right(block, text):
            if other is None:
                first, other = _detect(block + following)
                where = line + block.count(b"\n", 0, first)
                notice(f"{path}:{where}: read as {other}; if that is wrong, save the file as UTF-8")
            text, rest = _decode(block, other, final=not following)
        if not spoiled:
            spoiled = report_replaced(path, block, text, line)
        line += text.count("\n")
        yield text
        block = rest + following


def _marked_encoding(start: bytes) -> str | None:
    if not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return None
    return EncodingDetector.strip_byte_order_mark(start)[1]


def _decode(block: bytes, encoding: str, final: bool) -> tuple[str, bytes]:
    """The text, and the bytes of a character that the block's end has cut."""
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    return decoder.decode(block, final), decoder.getstate()[0]


def _detect(data: bytes) -> tuple[int, str]:
    """Where the data first goes beyond ASCII, and its encoding as told from there."""
    first = beyond.start() if (beyond := re.search(rb"[\x80-\xff]", data)) else 0
    sample = data[max(first - _CONTEXT, 0) :]
    return first, next(
        (name for name in EncodingDetector(sample).encodings if _suits(sample, name)), "cp1252"
    )


def _suits(sample: bytes, encoding: str) -> bool:
    try:
        text, _ = _decode(sample, encoding, final=False)
    except UnicodeError, LookupError:
        return False
    return is_nearly_right(sample, text)
