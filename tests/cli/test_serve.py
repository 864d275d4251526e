import grp
import os
import re
import socket
import stat
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from textgraph.jobs.spam.database import FILE_NAME
from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers.mail import read_messages

ADDED = re.compile(rb"^X-Spam-(?:Flag|Status): .*\n", re.MULTILINE)


@dataclass
class Running:
    process: subprocess.Popen
    address: str
    spamc_path: str

    def spamc(self, *flags, message=b""):
        host, _, port = self.address.partition(":")
        where = ["-d", host, "-p", port] if port else ["-U", self.address]
        command = [self.spamc_path, "-F", os.devnull, "-x", *where, *flags]
        return subprocess.run(command, input=message, capture_output=True, timeout=120, check=False)

    def connect(self):
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(60)
        client.connect(self.address)
        return client

    def ask(self, data):
        with self.connect() as client:
            client.sendall(data)
            client.shutdown(socket.SHUT_WR)
            return reply(client)


def reply(client):
    return b"".join(iter(lambda: client.recv(1 << 16), b""))


def request(verb, message, *headers, version="1.5"):
    lines = [f"{verb} SPAMC/{version}", f"Content-length: {len(message)}", *headers, "", ""]
    return "\r\n".join(lines).encode() + message


def train(folder, corpora):
    with SpamFilter(folder) as spam_filter:
        spam_filter.learn(*(read_messages(corpora / f"mail/train/{side}.mbox") for side in ("ham", "spam")))
    return folder


@contextmanager
def serving(program, db, *options):
    where = [] if "--port" in options else ["--socket", db.parent / "socket"]
    command, spamc = [program("textgraph"), "spam", "serve", "--db", db, *where, *options], program("spamc")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("listening on "), line
            yield Running(process, line.removeprefix("listening on ").strip(), spamc)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(program, corpora, tmp_path_factory):
    """For the tests that teach it nothing."""
    with serving(program, train(tmp_path_factory.mktemp("s") / "db", corpora), "--max-size", "1") as running:
        yield running


@pytest.fixture
def db(corpora, tmp_path_factory):
    # A socket's path must be short, and `tmp_path` has the test's name in it.
    return train(tmp_path_factory.mktemp("s") / "db", corpora)


@pytest.fixture
def serve(program, db):
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(serving(program, db, *options))


@pytest.fixture
def prize(corpora):
    return (corpora / "mail/new/prize.eml").read_bytes()


@pytest.fixture
def lunch(corpora):
    return (corpora / "mail/new/lunch.eml").read_bytes()


def test_ping_is_answered(server):
    assert server.spamc("-K").returncode == 0
    assert server.ask(b"PING SPAMC/1.5\r\n\r\n") == b"SPAMD/1.5 0 PONG\r\n"


def test_check_gives_points_on_the_right_side_of_the_threshold(server, prize, lunch):
    for message, status in (prize, 1), (lunch, 0):
        result = server.spamc("-c", message=message)
        points, threshold = map(float, result.stdout.split(b"/"))
        assert (result.returncode, points >= threshold, threshold) == (status, status, 5)


def test_check_has_no_body_or_length_and_ignores_unknown_headers(server, prize):
    answer = server.ask(request("CHECK", prize, "Novel: 1"))
    assert re.fullmatch(rb"SPAMD/1.1 0 EX_OK\r\nSpam: True ; \d+\.\d / 5.0\r\n\r\n", answer)


def test_a_compressed_message_gets_the_same_answer(server, prize):
    packed = request("PROCESS", zlib.compress(prize), "Compress: zlib")
    assert server.ask(packed) == server.ask(request("PROCESS", prize))


def test_spamc_can_compress(server, prize):
    result = server.spamc("-l", "-z", "-y", message=prize)
    if b"-z support not available" in result.stderr:
        pytest.skip("this spamc was built without zlib")
    assert result.stdout == b"TEXTGRAPH_SPAM"


def test_symbols_and_reports_name_the_verdict(server, prize, lunch):
    assert server.spamc("-y", message=prize).stdout == b"TEXTGRAPH_SPAM"
    assert b"textgraph: ham" in server.spamc("-R", message=lunch).stdout
    assert b"textgraph: spam" in server.spamc("-r", message=prize).stdout
    assert server.spamc("-r", message=lunch).stdout == b""


@pytest.mark.parametrize("flags", [[], ["--headers"]])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_processing_replaces_verdict_headers_and_changes_nothing_else(server, prize, lunch, flags, newline):
    for message, expected in (
        (prize, [b"X-Spam-Flag: YES", b"X-Spam-Status: Yes"]),
        (lunch, [b"X-Spam-Status: No"]),
    ):
        message = (message + b"\xff\n").replace(b"\n", newline)
        output = server.spamc(*flags, message=b"x-spam-flag: YES" + newline + message).stdout
        assert [line.split(b",")[0].strip() for line in ADDED.findall(output)] == expected
        assert ADDED.sub(b"", output) == message


@pytest.mark.parametrize(
    "message", [b"Subject: a\n\r\nfirst\n\nsecond\n", b"Subject: a\r\n\nfirst\r\n\r\nsecond\n"]
)
def test_headers_cuts_nothing_from_a_message_with_mixed_line_ends(server, message):
    assert ADDED.sub(b"", server.spamc("--headers", message=message).stdout) == message


def test_exim_gets_the_verdict_straight_after_the_status_line_and_an_ascii_report(server, prize):
    message = b"From a@example.com Mon Mar 17 17:25:33 2025\n" + prize + "приз \x1b".encode()
    answer = server.ask(request("REPORT", message, "User: nobody", version="1.2"))
    assert re.fullmatch(rb"SPAMD/1.1 0 EX_OK\r\nSpam: True ; [\d.]+ / 5.0\r\n\r\n[ -~\n]+", answer)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        pytest.param(b"GET / HTTP/1.1\r\n\r\n", 76, id="another protocol"),
        pytest.param(request("DANCE", b""), 76, id="unknown verb"),
        pytest.param(request("CHECK", b"abc")[:-1], 76, id="cut off"),
        pytest.param(request("CHECK", b"", "Content-length: -1"), 76, id="negative length"),
        pytest.param(request("CHECK", b"", "A: " + "a" * 2000), 76, id="long header"),
        pytest.param(request("CHECK", b"", *["A: a"] * 100), 76, id="many headers"),
        pytest.param(request("CHECK", zlib.compress(b"abc")[:-2], "Compress: zlib"), 76, id="broken zlib"),
        pytest.param(request("TELL", b"A: a\n", "Set: local"), 76, id="no class"),
        pytest.param(request("TELL", b"", "Set: local", "Message-class: spam"), 65, id="not mail"),
        pytest.param(request("CHECK", bytes(2**20 + 1)), 65, id="large"),
        pytest.param(
            request("CHECK", zlib.compress(bytes(2**24)), "Compress: zlib"), 65, id="large unpacked"
        ),
    ],
)
def test_a_bad_request_gets_one_line_with_its_code(server, data, code):
    assert re.fullmatch(rb"SPAMD/1.0 %d [ -~]+\r\n" % code, server.ask(data))


def test_many_clients_at_once_each_get_their_own_answer(server, prize, lunch):
    requests = [request("PROCESS", message + b"%d" % n) for n, message in enumerate([prize, lunch] * 50)]
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(server.ask, requests)) == list(map(server.ask, requests))


def test_tell_learns_corrects_and_forgets_and_says_when_nothing_changed(serve, prize):
    server = serve()
    for kind, changed, spam in (
        ("ham", True, 0),
        ("ham", False, 0),
        ("spam", True, 1),
        ("forget", True, 1),
        ("forget", False, 1),
    ):
        told = server.spamc("-L", kind, message=prize).stdout
        assert (b"successfully" if changed else b"already") in told
        assert server.spamc("-c", message=prize).returncode == spam


def test_training_by_another_process_is_seen_without_a_restart(serve, db, corpora, prize):
    (db / FILE_NAME).unlink()
    server = serve()
    assert server.spamc("-y", message=prize).stdout == b"TEXTGRAPH_UNSURE"
    train(db, corpora)
    assert server.spamc("-y", message=prize).stdout == b"TEXTGRAPH_SPAM"


def test_a_corrupt_database_defers_until_it_is_restored(serve, db, prize):
    server, whole = serve(), (db / FILE_NAME).read_bytes()
    (db / FILE_NAME).write_bytes(b"garbage" * 999)
    assert server.ask(request("PROCESS", prize)).startswith(b"SPAMD/1.0 75 ")
    (db / FILE_NAME).write_bytes(whole)
    assert server.spamc("-c", message=prize).returncode == 1


def test_one_users_teaching_changes_only_their_own_verdicts(serve, db, corpora, prize):
    server = serve("--per-user")
    server.spamc("-u", "Ann", "-L", "ham", message=prize)
    assert server.spamc("-u", "ann", "-c", message=prize).returncode == 1
    train(db / "users/ann", corpora)
    server.spamc("-u", "ann", "-L", "ham", message=prize)
    assert [server.spamc("-u", user, "-c", message=prize).returncode for user in ("ann", "bob")] == [0, 1]
    assert [path.name for path in (db / "users").iterdir()] == ["ann"]


def test_a_user_name_never_becomes_another_path(serve, db, prize):
    server, before = serve("--per-user"), set(db.parent.rglob("*"))
    for user in "..", "../x", "a/b", f"{db.parent}/x", ".hidden", "", "a" * 300:
        told = server.ask(request("TELL", prize, f"User: {user}", "Set: local", "Message-class: ham"))
        assert told.startswith(b"SPAMD/1.0 67 ")
        assert b"Spam: True" in server.ask(request("CHECK", prize, f"User: {user}"))
    assert set(db.parent.rglob("*")) == before


@pytest.mark.parametrize("options", [[], ["--allow-tell"]])
def test_a_port_is_on_loopback_and_takes_tell_only_if_allowed(serve, prize, options):
    server = serve("--port", "0", *options)
    assert server.address.startswith("127.0.0.1:")
    with socket.create_connection(server.address.split(":"), 60) as client:
        client.sendall(request("TELL", prize, "Set: local", "Message-class: ham"))
        assert reply(client).split()[1] == (b"0" if options else b"69")
    assert server.spamc("-c", message=prize).returncode == (0 if options else 1)


def test_the_socket_is_for_its_owner_alone_unless_a_group_is_named(server, serve, db):
    assert stat.S_IMODE(os.lstat(server.address).st_mode) == 0o600
    group = grp.getgrall()[-1] if os.geteuid() == 0 else grp.getgrgid(os.getgid())
    shared = os.lstat(serve("--group", group.gr_name).address)
    assert (stat.S_IMODE(shared.st_mode), shared.st_gid) == (0o660, group.gr_gid)


def test_only_a_dead_servers_socket_is_replaced(serve, run, db):
    first = serve()
    for path, error in (first.address, "another server"), (db / FILE_NAME, "not a socket"):
        assert error in run("spam", "serve", "--db", db, "--socket", path, status=1).stderr
    first.process.kill()
    first.process.wait()
    assert serve().spamc("-K").returncode == 0


def test_an_idle_client_is_timed_out_before_the_next_gets_its_turn(serve):
    server = serve("--max-connections", "1", "--timeout", "0.5")
    with server.connect() as idle:
        assert b"PONG" in server.ask(b"PING SPAMC/1.5\r\n\r\n")
        idle.setblocking(False)
        assert idle.recv(100).startswith(b"SPAMD/1.0 79 ")


def test_sigterm_finishes_a_request_and_removes_the_socket(serve, db, prize):
    server, data = serve(), request("CHECK", prize)
    with server.connect() as client:
        client.sendall(data[:100])
        server.process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(0.5)
        client.sendall(data[100:])
        assert b"Spam: True" in reply(client)
    assert server.process.wait(60) == 0
    assert not (db.parent / "socket").exists()
