"""A message as a document: its subject and all of its text, where `mime` gives a filter only an excerpt."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from itertools import count
from typing import Any

from textgraph.core.errors import InputError, require
from textgraph.readers import limits
from textgraph.readers.files import decode, visible_text
from textgraph.readers.mail import is_mail


def letter_text(path: str, data: bytes) -> str:
    require(is_mail(data), f"{path}: not a message, since it does not start with a mail header")
    try:
        message = message_from_bytes(data.removeprefix(BOM_UTF8).lstrip(), _Limited, policy=policy.default)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return _text(message)


class _Limited(EmailMessage):
    """The parser attaches each part before it reads it, so a refusal comes early."""

    depth = 0
    numbers: Iterator[int] | None = None

    def attach(self, payload: Any) -> None:
        self.numbers = self.numbers or count(1)
        if self.depth == limits.MIME_DEPTH:
            raise InputError(f"its MIME parts are nested deeper than the limit of {limits.MIME_DEPTH}")
        if next(self.numbers) > limits.MIME_PARTS:
            raise InputError(f"it has more MIME parts than the limit of {limits.MIME_PARTS:,}")
        vars(payload).update(depth=self.depth + 1, numbers=self.numbers)
        super().attach(payload)


def _text(part: Message) -> str:
    return "\n".join(filter(None, [str(part.get("subject", "")), _body(part).strip()]))


def _body(part: Message) -> str:
    if part.is_multipart():
        texts = [_text(inner) for inner in part.get_payload() if isinstance(inner, Message)]
        if part.get_content_subtype() != "alternative":
            return "\n".join(filter(None, texts))
        # The plain version is often only a line that points to the other.
        return max(texts, key=lambda text: len(text.split()), default="")
    payload = part.get_payload(decode=True)
    # A multipart whose boundary is wrong has no parts, but its text is still there.
    if part.get_content_maintype() not in ("text", "multipart") or not isinstance(payload, bytes):
        return ""
    text = _decoded(payload, part.get_content_charset("utf-8"))
    return visible_text(text) if part.get_content_subtype() == "html" else text


def _decoded(payload: bytes, charset: str) -> str:
    with suppress(LookupError, ValueError):
        return payload.decode(charset)
    return decode(payload)
