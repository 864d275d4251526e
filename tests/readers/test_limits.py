import filecmp
import gzip
import io
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from textgraph.core.errors import InputError
from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers import limits
from textgraph.readers.documents import read_documents, read_labelled
from textgraph.readers.mail import read_messages

ENVELOPE = b"From a@b Thu Jan  1 00:00:00 1970\nSubject: a\n\n"
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (768 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from textgraph.core.errors import InputError
from textgraph.readers.documents import read_labelled
from textgraph.readers.mail import read_messages
try:
    list(globals()[sys.argv[1]](sys.argv[2]))
except InputError as error:
    sys.exit(str(error))
"""


def refusal(reader, path, feed=":"):
    """What a process with little memory says. `feed` is a shell command that writes its standard input."""
    command = ["sh", "-c", f'({feed}) 2>&- | "$@"', "sh", sys.executable, "-c", CAPPED, reader, path]
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(command, capture_output=True, text=True, env=settings, timeout=300, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    return result.stderr


def nested(depth):
    level = b"Content-Type: multipart/mixed; boundary=b%d-\n\n--b%d-\n"
    return b"Subject: a\n" + b"".join(level % (n, n) for n in range(depth)) + b"\nwords\n"


@pytest.fixture(scope="module")
def zip_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * (40 << 20))
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
class TestUnderACap:
    @pytest.mark.parametrize(
        ("reader", "feed", "message"),
        [
            ("read_labelled", "echo label,text; tr '\\0' a </dev/zero", "-:2: the line is larger"),
            ("read_labelled", "printf 'label,text\\nx,\"'; yes $(seq 300)", "-:2: a quotation mark .* limit"),
            ("read_labelled", "cat /dev/zero", "-: not a text file"),
            ("read_labelled", "printf %%PDF-; cat /dev/zero", "-: the file is larger"),
            ("read_messages", "cat /dev/zero", "-: the message is larger than the limit of 256 MiB"),
            ("read_messages", "echo From a; cat /dev/zero", "-: the message is larger"),
        ],
    )
    def test_an_endless_input_is_refused(self, reader, feed, message):
        assert re.match(message, refusal(reader, "-", feed))

    def test_a_gzip_bomb_is_refused(self, write):
        path = write("a.html.gz", gzip.compress(b" " * (1 << 20)) * 5000)
        assert "a.html.gz: it unpacks to more than 256 MiB and 200 times" in refusal("read_labelled", path)

    def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(self, tmp_path):
        book = openpyxl.Workbook()
        book.active["A1"], book.active["XFD1048576"] = "label", "stray"
        book.save(tmp_path / "a.xlsx")
        assert "row 1,048,576 and column 16,384" in refusal("read_labelled", tmp_path / "a.xlsx")


def test_a_far_cell_that_is_only_formatted_is_no_fault(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["label", "text"])
    book.active.append(["x", "words"])
    book.active["XFD1048576"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    assert [document.text for document in read_labelled(tmp_path / "a.xlsx")] == ["words"]


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.ods"])
@pytest.mark.parametrize("stated", [40 << 20, 100])
def test_a_zip_bomb_is_refused_whatever_size_it_states(write, tmp_path, caplog, zip_bomb, name, stated):
    write(name, zip_bomb.replace((40 << 20).to_bytes(4, "little"), stated.to_bytes(4, "little")))
    assert read_documents(tmp_path)[0].unreadable
    assert f"{name}: it unpacks to more than 32 MiB" in caplog.text


def test_a_streamed_gzip_file_may_be_long_unless_it_is_a_bomb(write, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_GUNZIPPED", 1000)
    rows = "".join(f"x,row number {number}\n" for number in range(5000))
    assert len(read_labelled(write("a.csv", gzip.compress(f"label,text\n{rows}".encode())))) == 5000
    with pytest.raises(InputError, match="200 times its own size"):
        read_labelled(write("a.csv", gzip.compress(b"label,text\n" + b"\n" * 1_000_000)))


def test_in_a_folder_a_file_past_a_limit_is_named_and_counted(write, tmp_path, caplog):
    os.truncate(write("a.txt", "long"), limits.DOCUMENT + 1)
    write("b.eml", nested(5000))
    write("c.eml", b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 10_001)
    write("d.eml", nested(100))
    assert [document.text for document in read_documents(tmp_path)] == ["", "", "", "a\nwords"]
    assert [message.removeprefix(str(tmp_path)) for message in caplog.messages] == [
        "/a.txt: the file is larger than the limit of 256 MiB",
        "/b.eml: its MIME parts are nested deeper than the limit of 100",
        "/c.eml: it has more MIME parts than the limit of 10,000",
        ": could not read 3 of 4 documents",
    ]


def test_a_lone_document_past_the_limit_keeps_its_place(write, monkeypatch, caplog):
    monkeypatch.setattr(limits, "DOCUMENT", 100)
    assert [document.unreadable for document in read_documents(write("a.txt", "word\n" * 21))] == [True]
    assert "a.txt: the document is larger than the limit" in caplog.text


def test_in_a_folder_of_mail_a_message_past_the_limit_stops_only_its_file(
    write, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(limits, "MESSAGE", 5000)
    write("a.mbox", ENVELOPE + ENVELOPE + b"x" * 5000)
    write("b.eml", b"Subject: b\n\n")
    assert [message.id for message in read_messages(tmp_path)] == [
        f"{tmp_path}/a.mbox:1",
        f"{tmp_path}/b.eml",
    ]
    assert "a.mbox:2: the message is larger" in caplog.text
    assert "could not read 1 file" in caplog.text


class TestMailPastEveryLimit:
    @pytest.fixture(scope="class")
    @classmethod
    def folder(cls, corpora, tmp_path_factory):
        folder = tmp_path_factory.mktemp("m")
        with SpamFilter(folder / "db") as spam_filter:
            spam_filter.learn(
                *(read_messages(corpora / f"mail/train/{side}.mbox") for side in ("ham", "spam"))
            )
        (folder / "in").write_bytes(ENVELOPE.partition(b"Subject")[0] + nested(20_000))
        yield folder
        (folder / "out").unlink(missing_ok=True)

    @staticmethod
    def deliver(folder, command, size):
        os.truncate(folder / "in", size)
        with (folder / "in").open("rb") as source, (folder / "out").open("wb") as sink:
            settings = os.environ | {"TEXTGRAPH_DB": str(folder / "db")}
            subprocess.run(command, stdin=source, stdout=sink, env=settings, timeout=300, check=True)

    @pytest.mark.parametrize("command", ["textgraph spam filter", "textgraph-bogofilter -e -p -M"])
    def test_a_filter_adds_only_its_verdict(self, program, folder, command):
        name, *arguments = command.split()
        self.deliver(folder, [program(name), *arguments], limits.MESSAGE + 1)
        with (folder / "in").open("rb") as sent, (folder / "out").open("rb") as delivered:
            assert [delivered.readline() for _ in range(3)] == [sent.readline() for _ in range(3)]
            assert delivered.readline().startswith((b"X-Textgraph: ", b"X-Bogosity: "))
            while block := sent.read(1 << 20):
                assert delivered.read(1 << 20) == block
            assert not delivered.read()

    def test_the_servers_refusal_lets_spamc_pass_it_on(self, program, folder):
        socket = folder / "socket"
        command = [program("textgraph"), "spam", "serve", "--db", folder / "db", "--socket", socket]
        client = [program("spamc"), "-F", os.devnull, "-U", socket, "-s", str(128 << 20)]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
            try:
                assert server.stderr.readline().startswith(b"listening on ")
                self.deliver(folder, client, 65 << 20)
            finally:
                server.kill()
        assert filecmp.cmp(folder / "in", folder / "out", shallow=False)
