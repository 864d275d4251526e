import base64
import email
import encodings
import pkgutil
from email.message import EmailMessage
from itertools import product

import chardet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.readers.mime import EXCERPT_CHARACTERS, excerpt_of, identify

MESSAGE = b"From: a@example.com\nSubject: Lunch\nMessage-ID: <1@example.com>\n\nHello\nFrom here on\n"
CHINESE = "恭喜您获得本公司的大奖，请尽快与我们联系领取奖金。我们提供各种发票，价格优惠，欢迎来电咨询。"
JAPANESE = "明日の会議は午後三時からです。資料を準備しておいてください。よろしくお願いします。"
RUSSIAN = "Поздравляем, вы выиграли главный приз нашей компании. Свяжитесь с нами как можно скорее."
PIECES = [
    *(b"\n", b"\r\n", b"\n\n", b" ", b"--b", b"--b--", b"From ", b"=", b"\x1b$B", b"Subject: "),
    *(b"=?utf-8?b?", b"=?x?q?=E9", b"?=", b"; charset=utf-16", b"Content-Type: message/rfc822\n"),
    *(b"Content-Type: multipart/mixed; boundary=b\n", b"Content-Type: text/html"),
    *(b"Content-Transfer-Encoding: base64\n", b"Content-Transfer-Encoding: quoted-printable\n"),
]
words = st.lists(
    st.text(st.characters(categories=["L", "Nd"]), min_size=1, max_size=5), min_size=1, max_size=4
)


def letters(text):
    """Without white space, or the marks that quote `From ` lines."""
    return "".join(text.replace(">", "").split())


def text_by_the_standard_library(data):
    parts = [part for part in email.message_from_bytes(data).walk() if part.get_content_maintype() == "text"]
    return [part.get_payload(decode=True).decode(part.get_content_charset() or "utf-8") for part in parts]


def test_real_mail_reads_as_in_the_standard_library(data):
    agreed = []
    for path in [*(data / "mail/spamassassin").glob("*/*"), *(data / "mail/mime").glob("*/*")]:
        message = path.read_bytes()
        try:
            expected = letters("".join(text_by_the_standard_library(message)))
        except LookupError, ValueError:
            continue
        agreed.append(expected[:400] in letters(excerpt_of(message).body))
    assert len(agreed) > 5000
    # The rest are malformed, or are bounces, whose delivery report the standard library takes for headers.
    assert sum(agreed) > 0.999 * len(agreed)


@given(words, words, words, st.sampled_from(["base64", "quoted-printable", "8bit"]), st.binary())
def test_what_the_standard_library_writes_is_read_back(subject, plain, html, transfer, attached):
    subject, plain, html = (" ".join(text) for text in (subject, plain, html))
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(plain, cte=transfer)
    message.add_alternative(html, subtype="html", cte=transfer)
    message.add_attachment(attached, "application", "pdf", filename="invoice.pdf")
    excerpt = excerpt_of(message.as_bytes())
    assert excerpt.body == f"{plain}\n{html}"
    assert "".join(subject.split()) in "".join(excerpt.headers.split())
    assert "invoice.pdf" in excerpt.headers


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=20), max_size=60).map(b"".join))
def test_any_bytes_give_the_same_excerpt_for_judging_and_for_learning(message):
    assert identify(message)[1] == excerpt_of(message)


def test_naming_any_of_pythons_codecs_as_the_charset_is_harmless():
    for codec, body in product(
        pkgutil.iter_modules(encodings.__path__), [b"a" * 400 + b"\xff", rb"\q \ud800 +2AA-"]
    ):
        assert excerpt_of(b"Content-Type: text/plain; charset=%b\n\n%b" % (codec.name.encode(), body)).body


@pytest.mark.parametrize(
    ("text", "actual", "label"),
    [
        (CHINESE, "gb2312", "gb2312"),
        (CHINESE + "喆镕", "gbk", "gb2312"),
        (CHINESE, "gbk", None),
        (JAPANESE, "iso-2022-jp", "ISO-2022-JP"),
        (JAPANESE, "iso-2022-jp", None),
        (RUSSIAN, "cp1251", "x-unknown"),
        (RUSSIAN, "utf-8", "us-ascii"),
    ],
)
def test_text_is_decoded_whatever_its_label(text, actual, label):
    header = f"Content-Type: text/plain; charset={label}" if label else "Subject: x"
    assert excerpt_of(f"{header}\n\n{text}\n".encode(actual)).body == text


BASE64 = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(b"cheap watches for sale, today only")


@pytest.mark.parametrize(
    "message",
    [
        BASE64 + b"\n-- \nThe list's footer\n",
        *(BASE64[:-cut] for cut in range(5, 9)),
        b"Content-Type: multipart/mixed; boundary=a\n\n--b\n\ncheap watches\n--b--\n",
        b"Content-Type: multipart/mixed; boundary=a\n\n--a\n\ncheap watches",
        b"Content-Type: text/html; charset=utf-8\n\n" + bytes(range(256)) + b" cheap watches",
        b"Content-Type: message/rfc822\n\n" + BASE64,
        b"Content-Type: message/rfc822\n\nFrom a Mon\n" + BASE64,
        b"cheap watches",
    ],
)
def test_broken_mime_gives_whatever_can_be_read(message):
    assert "cheap watches" in excerpt_of(message).body


def test_text_after_a_huge_attachment_and_the_attachments_name_both_count():
    excerpt = excerpt_of(
        b"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: application/pdf; name=bill.pdf\n\n"
        + b"AAAA\n" * 6_000_000
        + b"--b\n\npay now\n--b--\n"
    )
    assert excerpt.body == "pay now"
    assert "bill.pdf" in excerpt.headers


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        (b"", b"a"),
        (b"", b"a: b\n"),
        (b"Subject: ", b"=?a?q?"),
        (b"\n", b">"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n", b"--b\n"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n", b"--bb\n"),
        (b"", b"Content-Type: multipart/mixed; boundary=b\n\n--b\n"),
        (b"", b"Content-Type: message/rfc822\n\n"),
        (b"Content-Transfer-Encoding: base64\n\n", b"A \n"),
    ],
)
def test_an_endless_message_gives_a_bounded_excerpt(start, unit):
    excerpt = excerpt_of(start + unit * (4_000_000 // len(unit)))
    assert len(excerpt.headers) <= EXCERPT_CHARACTERS
    assert len(excerpt.body) <= EXCERPT_CHARACTERS + 100


def test_a_continuation_line_with_no_field_above_it_is_not_searched_for_fields():
    assert excerpt_of(b" " + b"a" * 100_000 + b" b: c\nSubject: x\n\n").headers == "subject: x"


def test_thousands_of_mislabelled_words_are_not_each_detected(monkeypatch):
    detect, calls = chardet.detect, []
    monkeypatch.setattr(
        chardet, "detect", lambda data, **options: calls.append(data) or detect(data, **options)
    )
    excerpt_of(b"Comments: =?x?q?=E9?=\n" * 3000)
    assert 0 < len(calls) <= 100


@pytest.mark.parametrize(
    "copy",
    [
        MESSAGE.replace(b"\n", b"\r\n"),
        MESSAGE.rstrip(),
        b"From a@example.com Mon Feb 24 13:53:42 2025\n" + MESSAGE.replace(b"\nFrom h", b"\n>From h") + b"\n",
        b"\xef\xbb\xbfFrom a@example.com Mon Feb 24 13:53:42 2025\n" + MESSAGE,
        *(
            MESSAGE.replace(b"\n\n", b"\n%b: Yes,\n\tfolded\n\n" % name)
            for name in (b"X-Spam-Status", b"x-bogosity", b"X-Textgraph", b"Status", b"X-UID", b"X-Keywords")
        ),
    ],
)
def test_how_a_message_was_stored_changes_neither_identity_nor_excerpt(copy):
    assert identify(copy) == identify(MESSAGE)


@pytest.mark.parametrize("word", [b"Lunch", b"<1@", b"Hello"])
def test_another_subject_id_or_body_is_another_message(word):
    assert identify(MESSAGE.replace(word, b"x"))[0] != identify(MESSAGE)[0]
