"""Putting verdict headers into a message, and changing no other byte."""

import re

from textgraph.readers.mime import ENVELOPE, FIELDS

_EMPTY_LINE = re.compile(rb"^\r?\n", re.MULTILINE)


def stamp(message: bytes, headers: dict[str, str], replacing: str = "") -> bytes:
    """Add `headers` after the message's own. Those of the same names, or matching `replacing`, go."""
    start = envelope.end() if (envelope := ENVELOPE.match(message)) else 0
    end = empty.start() if (empty := _EMPTY_LINE.search(message, start)) else len(message)
    names = "|".join([*map(re.escape, headers), *filter(None, [replacing])]).encode()
    forged = re.compile(rb"^(?:%b)[ \t]*:.*\n?(?:[ \t].*\n?)*" % names, re.IGNORECASE | re.MULTILINE)
    head = forged.sub(b"", message[start:end])
    first_line = message[start : message.find(b"\n", start) + 1] or message[:start]
    newline = "\r\n" if first_line.endswith(b"\r\n") else "\n"
    added = "".join(f"{name}: {value}{newline}" for name, value in headers.items()).encode()
    # Before any line that is not a whole header, where some programs take the body to begin.
    place = fields.end() if (fields := FIELDS.match(head)) else 0
    return b"".join((message[:start], head[:place], added, head[place:], memoryview(message)[end:]))
