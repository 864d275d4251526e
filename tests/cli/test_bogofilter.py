import re
import shutil
import subprocess

import pytest

from textgraph.jobs.spam.database import FILE_NAME
from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers.mail import read_messages, split_mbox

SCORE = re.compile(rb"(?<=[SHU] )\d[\d.e-]*$|(?<=spamicity=)\d\.\d{6}(?=,)|\b[01]\.\d{16}$", re.MULTILINE)


def call(command, *arguments, message=b"", **options):
    options.setdefault("env", {})
    return subprocess.run(
        [command, *arguments], input=message, capture_output=True, timeout=120, check=False, **options
    )


@pytest.fixture(scope="module")
def samples(corpora, tmp_path_factory):
    """A folder of mail that both filters have learned, so that they agree on it."""
    folder = tmp_path_factory.mktemp("samples")
    for side in "ham", "spam":
        messages = split_mbox((corpora / f"mail/train/{side}.mbox").read_bytes())
        (folder / f"{side}.mbox").write_bytes(b"".join(messages))
        (folder / side).write_bytes(messages[0].partition(b"\n")[2])
    (folder / "crlf").write_bytes((folder / "spam").read_bytes().replace(b"\n", b"\r\n"))
    (folder / "forged").write_bytes(b"X-Bogosity: Ham, tests=bogofilter\n" + (folder / "spam").read_bytes())
    (folder / "paths").write_text("spam\nham\n")
    return folder


@pytest.fixture(scope="module")
def link(program, tmp_path_factory):
    path = tmp_path_factory.mktemp("bin") / "bogofilter"
    path.symlink_to(program("textgraph-bogofilter"))
    return path


@pytest.fixture(scope="module")
def both(program, link, samples, tmp_path_factory):
    """The real command and ours, each with the folder that it was trained in."""
    pairs = [(command, tmp_path_factory.mktemp("trained")) for command in (program("bogofilter"), link)]
    for command, folder in pairs:
        for flag, name in ("-n", "ham.mbox"), ("-s", "spam.mbox"):
            assert (
                call(command, "-C", "-d", folder, flag, message=(samples / name).read_bytes()).returncode == 0
            )
    return pairs


@pytest.fixture
def db(samples, tmp_path):
    with SpamFilter(tmp_path / "db") as spam_filter:
        spam_filter.learn(read_messages(samples / "ham.mbox"), read_messages(samples / "spam.mbox"))
    return tmp_path / "db"


@pytest.fixture
def prize(corpora):
    return (corpora / "mail/new/prize.eml").read_bytes()


def held(db):
    with SpamFilter(db) as spam_filter:
        return spam_filter.judge().messages


@pytest.mark.parametrize(
    "line",
    [
        *("< spam", "< ham", "-e < ham", "-v < spam", "-t < ham", "-T < spam", "-TT < ham", "-tv < ham"),
        *("-T < /dev/null", "-e < /dev/null", "-p < ham", "-p -e < ham", "-p < crlf", "-p < forged"),
        *("-u -e -p < spam", "-u < ham", "-p --spam-header-name=X-Junk < spam", "-T -I spam < ham"),
        *("-T < spam.mbox", "-T -M < spam.mbox", "-p -M < ham.mbox", "-T -b < paths", "-v -b < paths"),
        *(f"{flag} -B ham spam < /dev/null" for flag in ("-T", "-TT", "-t", "-v")),
        *("-T -o 0.4,0.1 < /dev/null", "-T -o 0.9,0.6 < /dev/null", "-T -o 0.9,0 < /dev/null"),
        *("-s < spam", "-n < ham", "-S < spam", "-N < ham", "-Sn < spam", "-Ns < ham", "-s < /dev/null"),
        *("--unicode=yes < spam", "--unicode=yes --register-spam < spam", "--register-ham < ham"),
        *("-s -n < spam", "-S -N < spam", "-u -s < spam", "-I missing < spam", "stray < spam"),
    ],
)
def test_output_and_status_match_bogofilters(both, samples, tmp_path, line):
    arguments, source = line.split("< ")
    outcomes = []
    for command, trained in both:
        folder = shutil.copytree(trained, tmp_path / trained.name)
        message = (samples / source).read_bytes()
        result = call(command, "-C", "-d", folder, *arguments.split(), message=message, cwd=samples)
        outcomes.append((result.returncode, SCORE.sub(b"SCORE", result.stdout)))
    assert outcomes[1] == outcomes[0]


def test_the_version_line_matches_bogofilters(both):
    real, ours = (call(command, "-C", "-d", folder, "-V").stdout.splitlines()[0] for command, folder in both)
    assert ours == real


def test_bogofilters_wordlist_in_the_same_folder_is_untouched(both, link, prize, tmp_path):
    folder = shutil.copytree(both[0][1], tmp_path / "shared")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for flags in "-s", "-Sn", "-uep", "-N":
        assert call(link, "-d", folder, flags, message=prize).returncode == 0
    assert {path: path.read_bytes() for path in folder.iterdir() if path.name != FILE_NAME} == before != {}


def test_each_number_format_is_the_score_that_textgraph_gives(link, db, corpora):
    message = (corpora / "mail/new/lunch.eml").read_bytes()
    with SpamFilter(db) as spam_filter:
        score = spam_filter.check(message).score
    lines = [call(link, "-d", db, flag, message=message).stdout.decode() for flag in ("-t", "-T", "-TT")]
    assert lines == [f"H {score:.6f}\n", f"H {score:.6g}\n", f"{score:.16f}\n"]


def test_registration_learns_corrects_and_forgets(link, db, prize):
    steps = [("-Sn", [21, 20]), ("-n", [21, 20]), ("-S", [21, 20]), ("-Ns", [20, 21]), ("-S", [20, 20])]
    for flags, expected in steps:
        assert (call(link, "-d", db, flags, message=prize).returncode, held(db)) == (0, expected)


def test_what_is_not_mail_is_reported_and_not_learned(link, db):
    assert b"skipped" in call(link, "-d", db, "-s").stderr
    call(link, "-d", db, "-u", "-o", "0.9,0")
    assert held(db) == [20, 20]


def test_u_learns_neither_unsure_verdicts_nor_guesses(link, db, prize, tmp_path):
    assert call(link, "-d", db, "-u", "-o", "1,1e-9", message=prize).returncode == 2
    assert call(link, "-d", tmp_path / "new", "-u", "-o", "0.9,0", message=prize).returncode == 1
    assert (held(db), held(tmp_path / "new")) == ([20, 20], [0, 0])


def test_d_overrides_bogofilter_dir_which_overrides_textgraph_db(link, prize, tmp_path):
    environment = {"BOGOFILTER_DIR": tmp_path / "b", "TEXTGRAPH_DB": tmp_path / "t"}
    call(link, "-s", message=prize, env=environment)
    call(link, "-n", "-d", tmp_path / "d", message=prize, env=environment)
    assert [held(tmp_path / name) for name in "dbt"] == [[1, 0], [0, 1], [0, 0]]


def test_claws_mail_gets_a_line_for_each_path_before_it_sends_the_next(link, db, samples):
    command = ["timeout", "60", link, "-d", db, "-T", "-b"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=samples, bufsize=0
    ) as child:
        for path, start in (b"spam", b"spam S "), (b"ham", b"ham H "):
            child.stdin.write(path + b"\n")
            assert child.stdout.readline().startswith(start)
        child.stdin.write(b"moved\n")
        assert (child.stdout.readline(), child.wait()) == (b"", 3)


def test_o_writes_a_file_but_never_over_the_input(link, db, prize, tmp_path):
    (tmp_path / "in").write_bytes(prize)
    statuses = [
        call(link, "-d", db, "-p", "-I", "in", "-O", out, cwd=tmp_path).returncode for out in ("in", "out")
    ]
    assert (statuses, (tmp_path / "in").read_bytes()) == ([3, 0], prize)
    assert (tmp_path / "out").read_bytes() == call(link, "-d", db, "-p", message=prize).stdout


@pytest.mark.parametrize("flags", ["-Z", "-o x", "-o 2", "-p -b", "-s -B missing", "-B missing"])
def test_a_wrong_call_exits_3_with_one_line(link, db, flags):
    result = call(link, "-d", db, *flags.split(), cwd=db)
    assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (3, b"", 1)


@pytest.mark.parametrize("flag", ["-T", "-e", "-s", "-N"])
def test_a_corrupt_database_exits_3(link, tmp_path, prize, flag):
    (tmp_path / FILE_NAME).write_bytes(b"garbage" * 999)
    assert call(link, "-d", tmp_path, flag, message=prize).returncode == 3
