"""spamd requests, from streams in memory. A refusal is a clear error, unless it blames the filter."""

import re
import zlib
from io import BufferedReader, BytesIO
from pathlib import Path
from random import Random

from mutation import CORPORA, MAIL, mutated

from textgraph import Cutoffs, SpamFilter, read_messages
from textgraph.core.progress import listener
from textgraph.jobs.spam.spamd import Spamd

_VERBS = b"CHECK SYMBOLS REPORT REPORT_IFSPAM PROCESS HEADERS TELL PING SKIP".split()
_HEADERS = [
    b"User: ann\r\n",
    b"User: ../ann\r\n",
    b"Message-class: spam\r\nSet: local\r\n",
    b"Message-class: ham\r\nSet: local, remote\r\n",
    b"Remove: local\r\n",
    b"Compress: zlib\r\n",
]
_WORDS = [*_VERBS, *_HEADERS, b"Content-length: ", b"9", b"0", b"-", b":", b"\r\n\r\n", b"X-Spam-Flag: NO\n"]
_MIME = [b"=?utf-8?b?", b"?=", b"--", b'"', b";", b"charset=", b"Content-Type: multipart/mixed; boundary=a\n"]
_REPLY = re.compile(rb"SPAMD/1\.\d (\d+) [ -~]+\r\n(?:((?:[ -~]+\r\n)*)\r\n(.*))?", re.DOTALL)


def _request(verb: bytes, headers: list[bytes], message: bytes, version: bytes = b"1.5") -> bytes:
    message = zlib.compress(message) if _HEADERS[-1] in headers else message
    top = b"%b SPAMC/%b\r\n%bContent-length: %d\r\n\r\n" % (verb, version, b"".join(headers), len(message))
    return top + message


class Target:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "database"
        self.samples = [_request(verb, _HEADERS[:1], MAIL[0]) for verb in _VERBS]
        self.servers: list[Spamd] = []

    def make(self, random: Random) -> bytes:
        headers = random.sample(_HEADERS, random.randint(0, 3))
        message = mutated(random, random.choice(MAIL), _WORDS + _MIME)
        request = _request(random.choice(_VERBS), headers, message, random.choice([b"1.2", b"1.5"]))
        return mutated(random, request, _WORDS) if random.random() < 0.6 else request

    def run(self, data: bytes) -> str | None:
        if not self.servers:
            with SpamFilter(self.folder) as pupil:
                pupil.learn(*(read_messages(CORPORA / f"mail/train/{kind}.mbox") for kind in ("ham", "spam")))
            self.servers = [
                Spamd(self.folder, Cutoffs(), per_user, True, 20_000) for per_user in (False, True)
            ]
        listener.set((log := []).append)
        if not (answer := self.servers[len(data) % 2].answer(BufferedReader(BytesIO(data)))):
            assert data.startswith(b"SKIP ")
            return None
        reply = _REPLY.fullmatch(answer)
        assert reply, answer[:100]
        assert reply[1] != b"75", log
        if length := re.match(rb"Content-length: (\d+)", reply[2] or b""):
            assert int(length[1]) == len(reply[3])
        return None if reply[1] == b"0" else "a clear error"
