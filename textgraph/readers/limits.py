"""How large an input may be. Each limit is far above real use, and is checked before the memory is spent."""

from textgraph.core.errors import InputError

MIB = 1 << 20
# The bytes of a file that is one document, and of a message.
DOCUMENT = MESSAGE = 256 * MIB
# The characters of a line, or of a row that has several.
LINE = 64 * MIB
# The bytes of a file that is not streamed, such as a workbook.
WHOLE_FILE = 4096 * MIB
# A sheet is held as a full grid, out to its farthest cell.
SHEET_CELLS = 100_000_000
MIME_DEPTH = 100
MIME_PARTS = 10_000
# Text packs to a third and markup to a twentieth, while the best that deflate can do is a thousandth.
EXPANSION = 200
# Up to these sizes any expansion is harmless. XML takes many times its size once it is parsed.
FREELY_GUNZIPPED = 256 * MIB
FREELY_UNZIPPED = 32 * MIB


def too_large(place: object, what: str, limit: int) -> InputError:
    return InputError(f"{place}: {what} is larger than the limit of {limit / MIB:,g} MiB")


def check_expansion(path: object, packed: int, unpacked: int, free: int) -> None:
    if unpacked > max(free, EXPANSION * packed):
        raise InputError(
            f"{path}: it unpacks to more than {free / MIB:,g} MiB and {EXPANSION} times its own size, "
            "which is the limit"
        )
