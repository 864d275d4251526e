import gzip
import io
import mailbox
import zipfile
from email.message import EmailMessage

import pytest

from textgraph.readers.documents import read_document, read_documents, read_labelled


def pdf(*pages, trailer=""):
    """Each page is a list of lines. PDFium rebuilds the table of offsets that is left out."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{3 + 2 * n} 0 R' for n in range(len(pages)))}]>>",
    ]
    for lines in pages:
        drawn = f"BT /F 12 Tf 14 TL 50 700 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def docx(**parts):
    schemas = "http://schemas.openxmlformats.org"
    kinds = f"{schemas}/officeDocument/2006/relationships"

    def links(targets):
        items = (f'<Relationship Id="{k}" Type="{kinds}/{k}" Target="{to}"/>' for k, to in targets.items())
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{"".join(items)}</Relationships>'

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("_rels/.rels", links({"officeDocument": "word/document.xml"}))
        others = {name: f"{name}.xml" for name in parts if name != "document"}
        archive.writestr("word/_rels/document.xml.rels", links(others | {"hyperlink": "https://example.org"}))
        for name, xml in parts.items():
            tag = {"header": "hdr"}.get(name, name)
            spaces = f'xmlns:w="{schemas}/wordprocessingml/2006/main" xmlns:r="{kinds}"'
            archive.writestr(f"word/{name}.xml", f"<w:{tag} {spaces}>{xml}</w:{tag}>")
    return file.getvalue()


def paragraph(text, more=""):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r>{more}</w:p>"


def letter(subject="Café", text="red planet", html=None, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", subject
    message.set_content(text, **options)
    if html:
        message.add_alternative(html, subtype="html")
    return message


SAVED_AS = {
    "a.txt": "Café red planet".encode("utf-16"),
    "a.HTML": "<style>p {}</style><p>Caf&eacute;</p><p>red planet<script>x</script>",
    "a.htm": '<meta charset="macintosh">Café red planet'.encode("mac-roman"),
    "a.md": "# Café\n\n*red* [planet](https://example.org/page)\n",
    "a.md.gz": gzip.compress("Café _red_ planet".encode()),
    "a.docx": docx(document=f"<w:body>{paragraph('Café')}{paragraph('red planet')}</w:body>"),
    "plain.eml": bytes(letter()),
    "base64.eml": bytes(letter(cte="base64")),
    "both.eml": bytes(letter(html="<p>red</p><p>planet</p>")),
    "stub.eml": bytes(letter(text="HTML", html="<p>red</p><p>planet</p>")),
    "unknown-charset.eml": "Content-Type: text/plain; charset=what\n\nCafé red planet",
    "raw.eml": "\N{BYTE ORDER MARK}Subject: Café\r\n\r\nred planet",
    "no-boundary.eml": "Content-Type: multipart/mixed; boundary=x\n\nCafé red planet",
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_document_gives_its_words_whatever_saved_it(write, name):
    path = write(name, SAVED_AS[name])
    assert read_document(path).split() == ["Café", "red", "planet"]
    assert [document.text for document in read_documents(path)] == [read_document(path)]


@pytest.mark.parametrize("name", ["a.pdf", "download"])
def test_a_pdf_gives_every_page_with_broken_words_joined(write, name):
    path = write(name, pdf(["the red pla-", "net turns"], *[["again"]] * 50))
    assert read_document(path).split() == ["the", "red", "planet", "turns", *["again"] * 50]


def test_a_docx_gives_its_tables_headers_and_footnotes_without_markup(write):
    link = '<w:hyperlink r:id="hyperlink"><w:r><w:t> link</w:t></w:r></w:hyperlink>'
    body = paragraph("body", f'<w:r><w:footnoteReference w:id="2"/></w:r>{link}')
    content = docx(
        document=f"<w:body>{body}<w:tbl><w:tr><w:tc>{paragraph('cell')}</w:tc></w:tr></w:tbl></w:body>",
        header=paragraph("top"),
        footnotes=f'<w:footnote w:id="2">{paragraph("note")}</w:footnote>',
    )
    assert read_document(write("a.docx", content)).split() == ["top", "body", "link", "cell", "note"]


def test_a_long_message_is_whole_with_what_it_forwards_but_no_picture(write):
    message = letter(text="word " * 50_000)
    message.add_attachment(b"\x89PNG", maintype="image", subtype="png")
    message.add_attachment(letter("Inner", "end"))
    assert read_document(write("a.eml", bytes(message))).split() == [
        "Café",
        *["word"] * 50_000,
        "Inner",
        "end",
    ]


def test_a_mailbox_is_a_document_for_each_message(write, tmp_path):
    path = write("food/a.mbox", "")
    box = mailbox.mbox(path)
    for subject in "One", "Two":
        box.add(letter(subject))
    box.close()
    expected = [(f"{path}:1", "One\nred planet"), (f"{path}:2", "Two\nred planet")]
    for documents in read_documents(path), read_labelled(tmp_path):
        assert [(document.id, document.text) for document in documents] == expected
    assert read_document(path) == "One\nred planet\n\nTwo\nred planet"


def test_a_message_without_a_suffix_keeps_its_headers(write):
    assert read_document(write("1234", bytes(letter()))) == bytes(letter()).decode()


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"
UNREADABLE = {
    "scan.pdf": (pdf([]), "holds no text"),
    "locked.pdf": (pdf(["secret"], trailer=LOCK), "is encrypted"),
    "cut.pdf": (b"%PDF-1.7", "is damaged"),
    "empty.pdf": (b"", "is damaged"),
    "cut.docx": (SAVED_AS["a.docx"][:300], "damaged"),
    "xml.docx": (docx(document="<w:body>"), "damaged"),
    "cut.xlsx": (b"PK\3\4", "damaged"),
    "picture.eml": (b"\x89PNG\0", "not a message"),
    "picture.mbox": (b"\x89PNG\0", "not a message"),
    "cut.txt.gz": (gzip.compress(b"words")[:-5], "cut off"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_cannot_be_read_is_named_with_its_cause_and_has_no_text(write, tmp_path, caplog, name):
    content, cause = UNREADABLE[name]
    path = write(f"x/{name}", content)
    assert [(document.text, document.labels) for document in read_labelled(tmp_path)] == [("", ["x"])]
    assert caplog.messages[0].startswith(f"{path}: ")
    assert cause in caplog.messages[0]
    assert "could not read 1 of 1" in caplog.messages[1]
    assert read_document(path) == ""


@pytest.mark.parametrize("name", ["scan.pdf", "cut.docx", "cut.txt.gz"])
def test_an_unreadable_file_given_alone_is_an_empty_document(write, caplog, name):
    assert [document.text for document in read_documents(write(name, UNREADABLE[name][0]))] == [""]
    assert name in caplog.text
