"""SpamAssassin's spamd protocol: one request in, one reply out."""

import math
import re
import threading
import zlib
from collections import OrderedDict
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from textgraph.core.errors import explanation
from textgraph.core.files import PathLike
from textgraph.core.progress import notice
from textgraph.jobs.spam.classifying import Judge
from textgraph.jobs.spam.database import default_folder
from textgraph.jobs.spam.filter import SpamFilter, missing
from textgraph.jobs.spam.stamping import stamp
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
from textgraph.readers.mail import is_mail

_THRESHOLD = 5.0
_REQUEST = re.compile(rb"([A-Z_]+) SPAMC/(\d)\.(\d+)\r?\n")
_CHECKS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS")
# A name that is safe as one part of a path.
_USER = re.compile(r"\w[\w.@+=-]{0,127}", re.ASCII)
_VERDICT_HEADERS = r"X-Spam-(?:Flag|Status|Level|Score|Report|Checker-Version)"
# After HEADERS, spamc appends its own copy of what follows this, so the reply must hold all that is before.
_SPAMC_BODY = re.compile(rb"\r\n\r\n|\n\n")
_LONGEST_LINE, _MOST_HEADERS = 1024, 64
_USERS_IN_MEMORY = 16
_CLUES_IN_A_REPORT = 10

_DATA_ERROR, _NO_USER, _UNAVAILABLE, _TRY_LATER, _PROTOCOL, _TIMEOUT = 65, 67, 69, 75, 76, 79


class _RefusalError(Exception):
    """Its arguments are a sysexits code and a reason."""


@dataclass(frozen=True)
class _Request:
    verb: str
    version: tuple[int, int]
    headers: dict[str, str]
    message: bytes


class Spamd:
    """With `per_user`, users teach their own databases, and the shared one serves until those know enough."""

    def __init__(
        self, folder: PathLike | None, cutoffs: Cutoffs, per_user: bool, allow_tell: bool, max_bytes: int
    ) -> None:
        self._folder = default_folder() if folder is None else Path(folder)
        self._cutoffs, self._per_user, self._allow_tell, self._max_bytes = (
            cutoffs,
            per_user,
            allow_tell,
            max_bytes,
        )
        self._shared = SpamFilter(self._folder, cutoffs)
        self._users = OrderedDict[Path, SpamFilter]()
        # Judging holds the GIL anyway. Teaching, which may wait for the database, goes on beside it.
        self._judging, self._teaching = threading.Lock(), threading.Lock()
        self._shared.check(b"")

    def answer(self, client: BufferedIOBase) -> bytes:
        try:
            request = self._read(client)
            if request.verb == "PING":
                return b"SPAMD/1.5 0 PONG\r\n"
            if request.verb == "SKIP":
                return b""
            return self._tell(request) if request.verb == "TELL" else self._check(request)
        except _RefusalError as refusal:
            code, reason = refusal.args
        except TimeoutError:
            code, reason = _TIMEOUT, "the request took too long to arrive"
        except ConnectionError:
            return b""
        except Exception as error:
            notice(explanation(error))
            code, reason = _TRY_LATER, "the filter failed; its log says why"
        return f"SPAMD/1.0 {code} {reason}\r\n".encode()

    def _read(self, client: BufferedIOBase) -> _Request:
        first = _REQUEST.fullmatch(client.readline(_LONGEST_LINE))
        if not first or (verb := first[1].decode()) not in (*_CHECKS, "TELL", "PING", "SKIP"):
            raise _RefusalError(_PROTOCOL, "the first line is not a known request")
        headers = {}
        for count in range(_MOST_HEADERS + 1):
            if not (line := client.readline(_LONGEST_LINE)).strip():
                break
            name, colon, value = line.decode("latin-1").partition(":")
            if not colon or not line.endswith(b"\n") or count == _MOST_HEADERS:
                raise _RefusalError(_PROTOCOL, "a header is malformed or too long")
            headers[name.strip().lower()] = value.strip()
        message = b"" if verb in ("PING", "SKIP") else self._read_message(client, headers)
        return _Request(verb, (int(first[2]), int(first[3])), headers, message)

    def _read_message(self, client: BufferedIOBase, headers: dict[str, str]) -> bytes:
        too_large = _RefusalError(_DATA_ERROR, f"the message is larger than {self._max_bytes} bytes")
        if (length := headers.get("content-length")) is None:
            message = client.read(self._max_bytes + 1)
        elif not re.fullmatch(r"[0-9]+", length):
            raise _RefusalError(_PROTOCOL, "Content-length is not a number")
        elif int(length) > self._max_bytes:
            raise too_large
        elif len(message := client.read(int(length))) < int(length):
            raise _RefusalError(_PROTOCOL, "the message is shorter than its Content-length")
        if "compress" in headers and len(message) <= self._max_bytes:
            unpacker = zlib.decompressobj()
            try:
                message = unpacker.decompress(message, self._max_bytes + 1)
            except zlib.error:
                message = b""
            if not unpacker.eof and len(message) <= self._max_bytes:
                raise _RefusalError(_PROTOCOL, "the message is not whole zlib data")
        if len(message) > self._max_bytes:
            raise too_large
        return message

    def _own_folder(self, request: _Request) -> Path | None:
        user = request.headers.get("user", "")
        return self._folder / "users" / user.lower() if self._per_user and _USER.fullmatch(user) else None

    def _judge_for(self, request: _Request) -> Judge:
        if (folder := self._own_folder(request)) and folder.is_dir():
            own = self._users.setdefault(folder, SpamFilter(folder, self._cutoffs))
            self._users.move_to_end(folder)
            if len(self._users) > _USERS_IN_MEMORY:
                self._users.popitem(last=False)[1].database.close()
            if not missing((judge := own.judge()).messages):
                return judge
        return self._shared.judge()

    def _check(self, request: _Request) -> bytes:
        with self._judging:
            judge = self._judge_for(request)
            verdict = judge.check(request.message)
            reported = request.verb == "REPORT" or (
                request.verb == "REPORT_IFSPAM" and verdict.label == "spam"
            )
            clues = judge.explain(request.message)[:_CLUES_IN_A_REPORT] if reported else []
        spam, points, symbol = (
            verdict.label == "spam",
            self._points(verdict),
            f"TEXTGRAPH_{verdict.label.upper()}",
        )
        headers = [f"Spam: {spam} ; {points:.1f} / {_THRESHOLD}"]
        if request.verb == "CHECK":
            return _reply(headers)
        body = b""
        if request.verb == "SYMBOLS":
            body = symbol.encode()
        elif reported:
            # Exim copies a report into a header, so the sender's words go in as printable ASCII.
            lines = [
                f"{clue.weight:+6.2f} {ascii(f'{clue.where}: {clue.text}'[:60])[1:-1]}\n" for clue in clues
            ]
            body = "".join([f"textgraph: {verdict.label}, score {verdict.score:.6f}\n", *lines]).encode()
        elif request.verb in ("PROCESS", "HEADERS"):
            status = f"{'Yes' if spam else 'No'}, score={points:.1f} required={_THRESHOLD} tests={symbol}"
            body = stamp(
                request.message,
                ({"X-Spam-Flag": "YES"} if spam else {}) | {"X-Spam-Status": status},
                _VERDICT_HEADERS,
            )
            if request.verb == "HEADERS":
                rest = _SPAMC_BODY.search(request.message)
                body = body[: len(body) - len(request.message) + rest.end()] if rest else body
        # Exim asks as version 1.2, and wants the verdict straight after the status line.
        if request.version >= (1, 3) or request.verb in ("PROCESS", "HEADERS"):
            headers.insert(0, f"Content-length: {len(body)}")
        return _reply(headers, body)

    def _points(self, verdict: Verdict) -> float:
        """The log-odds, shifted so that the spam cut-off is the threshold, with which clients compare it."""
        points = _THRESHOLD + _log_odds(verdict.score) - _log_odds(self._cutoffs.spam)
        return max(points, _THRESHOLD) if verdict.label == "spam" else min(points, _THRESHOLD - 0.1)

    def _tell(self, request: _Request) -> bytes:
        if not self._allow_tell:
            raise _RefusalError(_UNAVAILABLE, "TELL over TCP is off; start the server with --allow-tell")
        if (folder := self._own_folder(request)) is None and self._per_user:
            raise _RefusalError(_NO_USER, "TELL needs a User made of letters, digits and . _ @ + = -")
        teach, remove = ("local" in request.headers.get(name, "").lower() for name in ("set", "remove"))
        label = request.headers.get("message-class", "").lower()
        if teach and (remove or label not in ("ham", "spam")):
            raise _RefusalError(_PROTOCOL, "Set needs a Message-class of ham or spam, and no Remove")
        if teach and not is_mail(request.message):
            raise _RefusalError(_DATA_ERROR, "the message does not start with a mail header")
        with self._teaching, SpamFilter(folder or self._folder) as pupil:
            if teach:
                lessons = (
                    pupil.learn(spam=[request.message])
                    if label == "spam"
                    else pupil.learn(ham=[request.message])
                )
                return _reply(
                    ["DidSet: local"] if any(lesson.new or lesson.corrected for lesson in lessons) else []
                )
            return _reply(["DidRemove: local"] if remove and pupil.forget([request.message]) else [])


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-16) / (1 - probability + 1e-16))


def _reply(headers: list[str], body: bytes = b"") -> bytes:
    return "".join(f"{line}\r\n" for line in ["SPAMD/1.1 0 EX_OK", *headers, ""]).encode() + body
