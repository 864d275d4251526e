"""What a filter reads of a message: its headers and the start of its text, decoded.

The standard library's parser goes through every line of every attachment in Python, and finds no body after
a wrong boundary. This one does bounded work, and takes whatever can be read.
"""

import binascii
import codecs
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
lazy from hashlib import sha256

lazy import chardet

EXCERPT_CHARACTERS = 6000
# Signatures and lists of recipients would otherwise crowd out every other header.
_FIELD_BYTES = 300
_MOST_HEADER_BYTES = 1 << 17
_MOST_PART_HEADER_BYTES = 1 << 13
_MOST_PARTS = 100
# Each level of nesting searches its whole body again for boundaries.
_MOST_BYTES_SEARCHED = 1 << 28
# One in the wrong character set takes as long as a whole message.
_MOST_ENCODED_WORDS = 100

ENVELOPE = re.compile(rb"From (?![ \t]*:)[^\n]*\n")
# Whole fields, each with its line end, up to an empty line or one that cannot be a header.
FIELDS = re.compile(rb"(?:[ \t][^\n]*+\n)*+(?:[!-9;-~]++[ \t]*+:[^\n]*+\n(?:[ \t][^\n]*+\n)*+(?![ \t]))*+")
_FIELD = re.compile(rb"^([!-9;-~]++)[ \t]*+:[ \t]*+([^\n]*+(?:\n[ \t][^\n]*+)*+)", re.MULTILINE)
# Other filters' verdicts, and what mail clients and servers note on a stored message.
_NOT_THE_SENDERS = re.compile(
    rb"(?:status|lines|content-length)$|x-(?:spam|bogosity|textgraph|rspamd|dspam|crm114|bayes|virus|amavis"
    rb"|status|uid|imap|keywords|label|mozilla|evolution|kmail|claws|sylpheed|gmail-labels|gm-thrid"
    rb"|(?:microsoft|forefront)-antispam|ms-exchange-organization)"
)
_IDENTIFYING = b"subject", b"from", b"to", b"date", b"message-id"
_ENCODED_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]*)?\?([BbQq])\?([!->@-~ ]*)\?=(?:\s+(?==\?))?")
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
# Python's own codecs, which a sender could name too.
_NOT_CHARSETS = "idna", "punycode", "unicode-escape", "raw-unicode-escape"
_BOUNDARY = re.compile(rb"""boundary\s*=\s*(?:"([^"]+)"|([^\s;]+))""", re.IGNORECASE)
_BASE64_LINES = re.compile(rb"\s*+(?:[A-Za-z0-9+/]++[ \t\r]*+\n\s*+)*+(?:[A-Za-z0-9+/]++(?==|\s*+\Z))?")

type _Fields = list[tuple[bytes, bytes]]


@dataclass(frozen=True, slots=True)
class Excerpt:
    """`headers` has a line for each field. Attachments' types and names are among them."""

    headers: str
    body: str


def excerpt_of(message: bytes) -> Excerpt:
    return _excerpt(*_parse(message))


def identify(message: bytes) -> tuple[bytes, Excerpt]:
    """An identity, which is the same for every copy of a message wherever it was stored, and the excerpt."""
    message, fields, start = _parse(message)
    named = dict(fields)
    digest = sha256(b"\n".join(b" ".join(named.get(name, b"").split()) for name in _IDENTIFYING) + b"\n")
    digest.update(message[start:].strip())
    return digest.digest()[:16], _excerpt(message, fields, start)


def _parse(message: bytes) -> tuple[bytes, _Fields, int]:
    message = _plain(message)
    return message, *_read_fields(message, 0, _MOST_HEADER_BYTES)


def _excerpt(message: bytes, fields: _Fields, start: int) -> Excerpt:
    # The fields that a person would look at come first, so that they are never cut off.
    shown = sorted(fields, key=lambda field: field[0] not in _IDENTIFYING)
    texts: list[str] = []
    room = EXCERPT_CHARACTERS
    for own, begin, end in _leaves(message, fields, start):
        named = dict(own)
        kind = named.get(b"content-type", b"text/plain")
        if own is not fields:
            shown[len(_IDENTIFYING) : len(_IDENTIFYING)] = [
                field for field in own if field[0].startswith(b"content-")
            ]
        if room > 0 and kind.lower().startswith((b"text", b"multipart", b"message")):
            data = _untransfer(
                message[begin : min(end, begin + 6 * room)], named.get(b"content-transfer-encoding", b"")
            )
            texts.append(_text(data, kind).strip()[:room])
            room -= len(texts[-1])
    lines = [name + b": " + value[:_FIELD_BYTES] for name, value in shown if _is_the_senders(name)]
    block = b"\n".join(lines).replace(b"\n\t", b" ").replace(b"\n ", b" ")
    headers = _text(block, dict(fields).get(b"content-type", b"") if not block.isascii() else b"")
    headers = _ENCODED_WORD.sub(_decode_word, headers, _MOST_ENCODED_WORDS)
    return Excerpt(headers[:EXCERPT_CHARACTERS], "\n".join(texts))


@functools.lru_cache(1024)
def _is_the_senders(name: bytes) -> bool:
    return not _NOT_THE_SENDERS.match(name)


def _plain(message: bytes) -> bytes:
    """Without the marks of how it was stored: an envelope line, CRLF, and quoted `From ` lines."""
    message = message.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    if envelope := ENVELOPE.match(message):
        message = message[envelope.end() :]
    if b"\r" in message:
        message = message.replace(b"\r\n", b"\n")
    if b">From " in message:
        message = re.sub(rb"\n>+From ", b"\nFrom ", message)
    return message.lstrip(b"\n").rstrip() + b"\n"


def _read_fields(message: bytes, start: int, end: int) -> tuple[_Fields, int]:
    """The fields that begin at `start`, with their names in lower case, and where they end."""
    block = FIELDS.match(message, start, end)
    stop = block.end() if block else start
    return [(name.lower(), value) for name, value in _FIELD.findall(message, start, stop)], stop


def _leaves(message: bytes, fields: _Fields, start: int) -> Iterator[tuple[_Fields, int, int]]:
    """The parts that hold no others, in order, each as its fields and the span of its body."""
    waiting = [(fields, start, len(message))]
    budget, searched = _MOST_PARTS, 0
    while waiting:
        fields, start, end = waiting.pop()
        kind = dict(fields).get(b"content-type", b"")
        spans = []
        if kind.lower().startswith(b"message/rfc822") and budget:
            envelope = ENVELOPE.match(message, start + 1, end)
            spans = [(envelope.end() if envelope else start + 1, end)]
        elif (
            kind.lower().startswith(b"multipart")
            and searched < _MOST_BYTES_SEARCHED
            and (boundary := _BOUNDARY.search(kind))
        ):
            searched += end - start
            mark = b"\n--" + (boundary[1] or boundary[2])
            place = _find_delimiter(message, mark, max(start - 1, 0), end)
            while place < end and len(spans) < budget and not message.startswith(b"--", place + len(mark)):
                begin = message.find(b"\n", place + len(mark), end) + 1 or end
                place = _find_delimiter(message, mark, begin - 1, end)
                spans.append((begin, min(place + 1, end)))
        budget -= len(spans)
        for begin, stop in reversed(spans):
            waiting.append((*_read_fields(message, begin, min(stop, begin + _MOST_PART_HEADER_BYTES)), stop))
        if not spans:
            yield fields, start, end


def _find_delimiter(message: bytes, mark: bytes, start: int, end: int) -> int:
    """Where the next line that is this boundary starts, or else `end`. A boundary may start with another."""
    for _ in range(_MOST_PARTS):
        if (start := message.find(mark, start, end)) < 0:
            break
        after = message[start + len(mark) : start + len(mark) + 3].removeprefix(b"--")
        if not after[:1].strip():
            return start
        start += 1
    return end


def _untransfer(data: bytes, encoding: bytes) -> bytes:
    match encoding.strip().lower():
        case b"quoted-printable":
            return binascii.a2b_qp(data)
        case b"base64":
            # What follows the last line of base64, such as a mailing list's footer, is plain text.
            end = lines.end() if (lines := _BASE64_LINES.match(data)) else 0
            digits = b"".join(data[:end].split())
            return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==") + data[
                end:
            ].lstrip(b"=")
    return data


def _text(data: bytes, content_type: bytes) -> str:
    charset = _CHARSET.search(content_type)
    # ISO-2022-JP would pass for UTF-8, so only its escapes tell it apart.
    return _labelled_text(
        data, charset[1].decode() if charset else "iso-2022-jp" if b"\x1b$" in data else "utf-8"
    )


def _labelled_text(data: bytes, charset: str) -> str:
    """In the character set that the message names or, where that is wrong or unknown, as detected."""
    try:
        if codecs.lookup(charset).name not in _NOT_CHARSETS:
            return data.decode(charset)
    except (LookupError, ValueError) as error:
        if (
            isinstance(error, UnicodeDecodeError)
            and len(data) > _FIELD_BYTES
            and error.start >= len(data) - 3
        ):
            return data.decode(charset, "replace")  # It was cut in the middle of a character.
    detected = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return data.decode(detected["encoding"] or "utf-8", "replace")


def _decode_word(word: re.Match[str]) -> str:
    text = word[3].encode()
    data = _untransfer(text, b"base64") if word[2] in "Bb" else binascii.a2b_qp(text, header=True)
    return " ".join(_labelled_text(data, word[1]).splitlines())
