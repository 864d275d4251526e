"""`textgraph-bogofilter`: bogofilter's flags, output and exit statuses, on textgraph's database."""

import getopt
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import textgraph
from textgraph.cli.delivery import pass_through
from textgraph.cli.process import prepare_for_mail, run
from textgraph.cli.terminal import say
from textgraph.core.errors import InputError, require
from textgraph.core.progress import counted
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
lazy from textgraph.jobs.spam.filter import SpamFilter
lazy from textgraph.jobs.spam.stamping import stamp
lazy from textgraph.readers.mail import Message, only_mail, read_messages, split_mbox

# The release whose behaviour is followed. Mail clients read this number.
_VERSION = "1.2.5"
_STATUS = {"spam": 0, "ham": 1, "unsure": 2}
_ERROR = 3

_SHORT = "hVQpeuMbBRsnSNc:Cd:Hk:lL:I:O:m:o:tTqUvy:Dx:"
_LONG = {
    **{
        "help": "h",
        "version": "V",
        "query": "Q",
        "passthrough": "p",
        "ham-true": "e",
        "update-as-scored": "u",
    },
    **{"classify-mbox": "M", "classify-stdin": "b", "classify-files": "B", "register-spam": "s"},
    **{"register-ham": "n", "unregister-spam": "S", "unregister-nonspam": "N", "bogofilter-dir=": "d"},
    **{"input-file=": "I", "output-file=": "O", "terse": "t", "fixed-terse-format": "T", "verbosity": "v"},
    **{"spam-cutoff=": "spam-cutoff", "ham-cutoff=": "ham-cutoff", "spam-header-name=": "spam-header-name"},
}
# These tune bogofilter's own word list, arithmetic or logging, and change nothing here.
_WITHOUT_EFFECT = (
    *(
        "no-config-file",
        "no-header-tags",
        "use-syslog",
        "quiet",
        "report-unsure",
        "debug-to-stdout",
        "dataframe",
    ),
    *(
        "config-file=",
        "user-config-file=",
        "db-cachesize=",
        "db-log-autoremove=",
        "db-transaction=",
        "wordlist=",
    ),
    *(
        "syslog-tag=",
        "log-header-format=",
        "log-update-format=",
        "debug-flags=",
        "timestamp=",
        "timestamp-date=",
    ),
    *("min-dev=", "robs=", "robx=", "ns-esf=", "sp-esf=", "thresh-update=", "stats-in-header=", "unicode="),
    *("block-on-subnets=", "charset-default=", "replace-nonascii-characters=", "multi-token-count="),
    *("min-token-len=", "max-token-len=", "max-multi-token-len="),
    *("token-count=", "token-count-min=", "token-count-max="),
)

_HELP = """\
Usage: textgraph-bogofilter [options] < message

Judge:  exit status 0 is spam, 1 ham, 2 unsure and 3 an error
  -p  copy the message, with an X-Bogosity header     -e  exit 0 whatever the verdict
  -u  learn the verdict, unless it is unsure          -M  the input is an mbox
  -B PATH...  judge these files or folders            -b  the same, with paths on standard input
  -v  print the header    -t, -T  print a letter and the score    -TT  print the score
  -o SPAM[,HAM]  set the cut-offs
Learn:
  -s  as spam    -n  as ham    -S, -N  forget spam, or ham    -Sn, -Ns  correct
Other:
  -d DIR  the database    -I FILE  the input    -O FILE  the output of -p
  -Q  print the settings    -V  print the version"""


@dataclass(frozen=True)
class _Call:
    """`flags` has the values of each flag, once for each time that it was given."""

    flags: dict[str, list[str]]
    paths: list[str]

    def has(self, letters: str) -> bool:
        return any(letter in self.flags for letter in letters)

    def value(self, flag: str) -> str:
        return self.flags.get(flag, [""])[-1]

    @property
    def header(self) -> str:
        return self.value("spam-header-name") or "X-Bogosity"


def main() -> NoReturn:
    prepare_for_mail()
    run(lambda: _carry_out(_parse(sys.argv[1:])), failure=_ERROR)


def _parse(arguments: list[str]) -> _Call:
    try:
        pairs, paths = getopt.gnu_getopt(arguments, _SHORT, [*_LONG, *_WITHOUT_EFFECT])
    except getopt.GetoptError as error:
        raise InputError(f"{error}; -h lists the options") from error
    names = {name.rstrip("="): flag for name, flag in _LONG.items()}
    flags: dict[str, list[str]] = {}
    for option, value in pairs:
        flags.setdefault(names.get(option[2:], option[1:]), []).append(value)
    call = _Call(flags, paths)
    for pair in "sn", "SN", "sS", "nN", "us", "un", "uS", "uN":
        require(not all(map(call.has, pair)), f"-{pair[0]} and -{pair[1]} cannot be used together")
    require(call.has("B") or not paths, f"extra arguments, such as {''.join(paths[:1])}; put -B before paths")
    require(len(flags.get("T", [])) <= 2, "-T can be given once or twice")
    require(re.fullmatch(r"[!-9;-~]+", call.header), f'"{call.header}" cannot be the name of a header')
    return call


def _cutoffs(call: _Call) -> Cutoffs:
    spam, _, ham = call.value("o").partition(",")
    spam, ham = call.value("spam-cutoff") or spam, call.value("ham-cutoff") or ham
    try:
        spam_cutoff = float(spam or Cutoffs.spam)
        return Cutoffs(spam_cutoff, min(float(ham or Cutoffs.ham), spam_cutoff))
    except ValueError as error:
        raise InputError(f"the cut-offs {spam},{ham} must be numbers from 0 to 1") from error


def _carry_out(call: _Call) -> int:
    if call.has("hV"):
        print(
            _HELP
            if call.has("h")
            else f"bogofilter version {_VERSION}\n    textgraph {textgraph.__version__}"
        )
        return 0
    folder = call.value("d") or os.environ.get("BOGOFILTER_DIR")
    with SpamFilter(os.path.expanduser(folder) if folder else None, _cutoffs(call)) as spam_filter:  # noqa: PTH111
        if call.has("Q"):
            print(f"# bogofilter version {_VERSION}\n\nham_cutoff  = {spam_filter.cutoffs.ham:f}")
            print(f"spam_cutoff = {spam_filter.cutoffs.spam:f}\nspam_header_name  = {call.header}")
            print(f"bogofilter_dir    = {spam_filter.database.folder}")
            return 0
        if call.has("p"):
            return _pass(call, spam_filter)
        if call.has("snSN"):
            _register(call, spam_filter, _messages(call, split=True))
            return 0
        status = _STATUS["unsure"]
        for message in _messages(call, split=call.has("M")):
            verdict = spam_filter.check(message.data, learn=call.has("u"))
            status = _STATUS[verdict.label]
            if call.has("vtT"):
                # Claws Mail waits for each line before it sends the next path.
                name = os.fsencode(message.path) + b" " if call.has("bB") and call.has("vT") else b""
                sys.stdout.buffer.write(name + _line(call, verdict).encode() + b"\n")
                sys.stdout.buffer.flush()
        return 0 if call.has("e") else status


def _messages(call: _Call, split: bool) -> Iterator[Message]:
    if not call.has("bB"):
        yield from read_messages(call.value("I") or "-", split)
        return
    lines = (os.fsdecode(line.rstrip(b"\r\n")) for line in sys.stdin.buffer)
    for path in call.paths if call.has("B") else filter(None, lines):
        # A path that cannot be read ends the run, as in bogofilter: skipping it would leave a client waiting.
        yield from read_messages(path, split)


def _register(call: _Call, spam_filter: SpamFilter, messages: Iterator[Message]) -> None:
    if call.has("sn"):
        messages = only_mail(messages)
        lessons = spam_filter.learn(spam=messages) if call.has("s") else spam_filter.learn(ham=messages)
        count = sum(lesson.new + lesson.known + lesson.corrected for lesson in lessons)
    else:
        count = spam_filter.forget(messages, only="spam" if call.has("S") else "ham")
    if call.has("v"):
        say(f"# {counted(count, 'message')}")


def _pass(call: _Call, spam_filter: SpamFilter) -> int:
    require(not call.has("bB"), "-p takes its message from standard input or -I, not from -b or -B")
    data = Path(call.value("I")).read_bytes() if call.has("I") else sys.stdin.buffer.read()
    verdicts: list[Verdict] = []

    def stamped(data: bytes) -> bytes:
        messages = split_mbox(data) if call.has("M") else [data]
        if call.has("snSN"):
            _register(call, spam_filter, (Message("-", "-", message) for message in messages))
        if not spam_filter.database.exists:
            say(f"textgraph: nothing is learned in {spam_filter.database.folder}; mail is unchanged")
            return data
        verdicts.extend(spam_filter.check(message, learn=call.has("u")) for message in messages)
        return b"".join(
            stamp(one, {call.header: _value(verdict)})
            for one, verdict in zip(messages, verdicts, strict=True)
        )

    if call.has("O") and call.has("I") and Path(call.value("O")).exists():
        require(
            not Path(call.value("O")).samefile(call.value("I")),
            "-O would replace the input; write somewhere else",
        )
    with Path(call.value("O")).open("wb") if call.has("O") else nullcontext(sys.stdout.buffer) as output:
        if not pass_through(data, stamped, output):
            return _ERROR
    return 0 if call.has("esnSN") else _STATUS[verdicts[-1].label if verdicts else "unsure"]


def _value(verdict: Verdict) -> str:
    return f"{verdict.label.title()}, tests=bogofilter, spamicity={verdict.score:.6f}, version={_VERSION}"


def _line(call: _Call, verdict: Verdict) -> str:
    if len(call.flags.get("T", [])) == 2:
        return f"{verdict.score:.16f}"
    if call.has("tT"):
        return f"{verdict.label[0].upper()} {verdict.score:{'g' if call.has('T') else 'f'}}"
    return f"{call.header}: {_value(verdict)}"
