"""Header rewriting: one verdict goes in, forged ones go out, and no other byte changes."""

import re
from pathlib import Path
from random import Random

from mutation import MAIL, mutated

from textgraph.jobs.spam.stamping import stamp

_WORDS = [
    b"From ",
    b"From a Mon\n",
    b":",
    b"\n ",
    b"\n\n",
    b"X-Verdict",
    b"x-verdict : old\n",
    b"X-Verdict: old",
]
_NEW = re.compile(rb"(?m)^X-Verdict: new\r?\n")


def _parts(message: bytes) -> tuple[list[bytes], bytes]:
    """The lines above the first empty one, and the rest."""
    lines = re.findall(rb"[^\n]*\n|[^\n]+", message)
    end = next((number for number, line in enumerate(lines) if line in (b"\n", b"\r\n")), len(lines))
    return lines[:end], b"".join(lines[end:])


def _without_verdicts(lines: list[bytes]) -> list[bytes]:
    kept, dropping = [], False
    for line in lines:
        if not line.startswith((b" ", b"\t")):
            name, colon, _ = line.partition(b":")
            dropping = bool(colon) and name.rstrip(b" \t").lower() == b"x-verdict"
        if not dropping:
            kept.append(line)
    return kept


class Target:
    def __init__(self, folder: Path) -> None:
        self.samples = [
            *MAIL,
            MAIL[0].replace(b"\n", b"\r\n"),
            b"From a Mon\nA: 1\n 2\nX-Verdict: old\n\nbody",
        ]

    def make(self, random: Random) -> bytes:
        return mutated(random, random.choice(self.samples), _WORDS)

    def run(self, data: bytes) -> None:
        (head, body), (new_head, new_body) = _parts(data), _parts(stamp(data, {"X-Verdict": "new"}))
        assert new_body == body
        assert [line for line in new_head if not _NEW.match(line)] == _without_verdicts(head)
        (place,) = (number for number, line in enumerate(new_head) if _NEW.match(line))
        # A message that is only indented lines, and ends inside one, has no other place for it.
        following = b"".join(new_head[place + 1 : place + 2])
        assert not (following.startswith((b" ", b"\t")) and following.endswith(b"\n")), "the verdict runs on"
