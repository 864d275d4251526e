"""The words of one document, whatever program saved it."""

import functools
import re
import threading
from collections.abc import Callable
from contextlib import closing
from io import BytesIO
lazy import warnings

lazy import pypdfium2
lazy from docx2python import docx2python
lazy from markdown_it import MarkdownIt

from textgraph.core.errors import InputError, require
from textgraph.readers import limits
from textgraph.readers.files import plain_text, visible_text
from textgraph.readers.sheets import SHEET_SUFFIXES, sheets_in
lazy from textgraph.readers.letters import letter_text
lazy from textgraph.readers.mail import split_mbox
lazy from textgraph.readers.unpacking import check_archive

# What docx2python writes for pictures, notes, links and formulas. None of it is the author's words.
_DOCX_MARKS = re.compile(
    r"----(?:Image alt text---->[^<]*<|(?:foot|end)note-?\d+----|[\w/.]*media/\S*?----|checkbox failed----)"
    r'|^(?:foot|end)note-?\d+\)\t|<a href="[^"]*">|</a>|</?latex>',
    re.MULTILINE,
)
# PDFium serves one thread at a time, and the filters of warnings belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def text_in(path: str, data: bytes, suffix: str) -> str:
    """Raises an `InputError` that names the file if it cannot be read."""
    if (read := FORMATS.get(".pdf" if data.startswith(b"%PDF-") else suffix)) is None:
        return plain_text(path, data)
    try:
        return read(path, data)
    except InputError, MemoryError:
        raise
    # The parsers do not list what they raise for a damaged file, and one such file must not end a run.
    except Exception as error:
        raise InputError(f"{path}: damaged, locked with a password, or not a {suffix} file") from error


def _html(path: str, data: bytes) -> str:
    return visible_text(plain_text(path, data, html=True))


def _markdown(path: str, data: bytes) -> str:
    return visible_text(_markdown_parser().render(plain_text(path, data)))


@functools.cache
def _markdown_parser() -> MarkdownIt:
    parser = MarkdownIt()
    # It compiles its rules at their first use, which two threads must not share.
    parser.render("*a*")
    return parser


def _pdf(path: str, data: bytes) -> str:
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(data)) as document:
            text = "\n".join(map(_page_text, document))
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        fault = "is encrypted; save it without a password" if locked else "is damaged"
        raise InputError(f"{path}: the PDF {fault}") from error
    require(text.strip(), f"{path}: the PDF holds no text; if it is a scan, run OCR on it")
    # PDFium joins a word that was hyphenated at the end of a line, but leaves a mark inside it.
    return re.sub("[\x02\ufffe]", "", text).replace("\r\n", "\n")


def _page_text(page: pypdfium2.PdfPage) -> str:
    with closing(page):
        return str(page.get_textpage().get_text_bounded())


def _docx(path: str, data: bytes) -> str:
    check_archive(path, data, limits.DOCUMENT)
    # Its warnings are about numbering and styles, which have no bearing on the words.
    with (
        _ONE_AT_A_TIME,
        warnings.catch_warnings(action="ignore"),
        docx2python(BytesIO(data), duplicate_merged_cells=False) as document,
    ):
        text = _DOCX_MARKS.sub("", document.text).strip()
    require(text, f"{path}: the document holds no text")
    return text


def _workbook(path: str, data: bytes) -> str:
    return "\n".join("\t".join(row) for sheet in sheets_in(path, data).values() for row in sheet.cells)


def _mail(path: str, data: bytes) -> str:
    return letter_text(path, data)


def _mailbox(path: str, data: bytes) -> str:
    return "\n\n".join(letter_text(path, message) for message in split_mbox(data))


FORMATS: dict[str, Callable[[str, bytes], str]] = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    **dict.fromkeys([".md", ".markdown"], _markdown),
    **dict.fromkeys(SHEET_SUFFIXES, _workbook),
    ".pdf": _pdf,
    ".docx": _docx,
    ".eml": _mail,
    ".mbox": _mailbox,
}
