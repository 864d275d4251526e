"""`textgraph spam`"""

import signal
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from textgraph import reports
from textgraph.cli import options
from textgraph.cli.delivery import filter_standard_input
from textgraph.cli.outputs import check_output
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import as_json, show, show_one
from textgraph.core.errors import InputError, require
from textgraph.core.files import replacing
from textgraph.core.progress import counted, notice, track
from textgraph.core.threads import thread_count
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
from textgraph.selection.candidates import QuickAlgorithm as AlgorithmName
lazy from textgraph.jobs.spam.classifying import Clue
lazy from textgraph.jobs.spam.evaluating import judge_then_learn, summarise
lazy from textgraph.jobs.spam.filter import SpamFilter, missing
lazy from textgraph.jobs.spam.plain import PlainJudge
lazy from textgraph.jobs.spam.server import listen
lazy from textgraph.jobs.spam.spamd import Spamd
lazy from textgraph.readers.mail import Message, only_mail, read_index, read_messages

app = options.group("Filter spam.")

_MAIL = "A message, an mbox, a Maildir or a folder of them; - is standard input."

Db = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The database.", show_default="$TEXTGRAPH_DB, else your data folder"),
]
Paths = Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help=_MAIL, show_default=False)]
SpamCutoff = Annotated[float, typer.Option(min=0, max=1, help="Spam from this score up.")]
HamCutoff = Annotated[float, typer.Option(min=0, max=1, help="Ham up to this score; 0 leaves no unsure.")]
Algorithm = Annotated[
    AlgorithmName,
    typer.Option(help="`auto` is the filter; the others are plain classifiers, fitted each time."),
]


def _mail(paths: list[str] | None) -> Iterator[Message]:
    return chain.from_iterable(map(read_messages, paths or []))


@app.command()
def learn(
    ham: Annotated[list[str] | None, typer.Option(metavar="PATH", help=f"Wanted mail. {_MAIL}")] = None,
    spam: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Spam, likewise. Both can be repeated.")
    ] = None,
    db: Db = None,
    threads: options.Threads = None,
    json: options.Json = False,
) -> None:
    """Learn from mail. A message learned before with the other label is corrected.

    Example: textgraph spam learn --ham ~/Maildir --spam ~/Maildir/.Junk
    """
    if not ham and not spam:
        raise typer.BadParameter("give --ham PATH, --spam PATH or both")
    with SpamFilter(db, processes=thread_count(threads)) as spam_filter:
        lessons = spam_filter.learn(only_mail(_mail(ham)), only_mail(_mail(spam)))
        require(lessons, f"{', '.join([*(ham or []), *(spam or [])])}: there is no mail to learn")
        show(lessons, json)
        held = spam_filter.status()
    notice(f"wrote {held.database}: it holds {held.ham:,} ham and {held.spam:,} spam")
    if held.missing:
        notice(held.missing)


@app.command()
def forget(
    paths: Paths = None,
    older_than: Annotated[
        float | None, typer.Option(min=0, metavar="DAYS", help="Forget all that was learned before then.")
    ] = None,
    db: Db = None,
    threads: options.Threads = None,
) -> None:
    """Remove messages from the database, leaving none of their text.

    Example: textgraph spam forget private.eml
    """
    if not paths and older_than is None:
        raise typer.BadParameter("give a PATH, or --older-than DAYS")
    with SpamFilter(db, processes=thread_count(threads)) as spam_filter:
        spam_filter.require_database()
        notice(f"forgot {counted(spam_filter.forget(_mail(paths), older_than), 'message')}")


@app.command()
def check(
    paths: Paths = None,
    db: Db = None,
    algorithm: Algorithm = "auto",
    spam_cutoff: SpamCutoff = Cutoffs.spam,
    ham_cutoff: HamCutoff = Cutoffs.ham,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Give each message a verdict, and its probability of being spam.

    Example: textgraph spam check ~/Maildir
    """
    cutoffs, processes = Cutoffs(spam_cutoff, ham_cutoff), thread_count(threads)
    with SpamFilter(db, cutoffs, processes) as spam_filter:
        judge = (
            spam_filter.judge()
            if algorithm == "auto"
            else PlainJudge(algorithm, spam_filter.excerpts(), cutoffs)
        )
    if lacking := missing(judge.messages):
        notice(f"{spam_filter.database.folder}: {lacking}")
    with options.workplace(scheduler):
        show(track(judge.check_all(_mail(paths or ["-"]), processes), "Checking"), json, Verdict)


@app.command("filter")
def filter_(
    db: Db = None, spam_cutoff: SpamCutoff = Cutoffs.spam, ham_cutoff: HamCutoff = Cutoffs.ham
) -> None:
    """Copy a message from standard input, adding an X-Textgraph header. On failure it is copied unchanged.

    Example: textgraph spam filter < message.eml
    """
    raise typer.Exit(filter_standard_input(db, Cutoffs(spam_cutoff, ham_cutoff)))


@app.command()
@reported
def explain(
    path: Annotated[str, typer.Argument(metavar="PATH", help="One message; - is standard input.")],
    db: Db = None,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many words to show.")] = 20,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Show the words that moved a verdict: toward spam above 0, toward ham below.

    Example: textgraph spam explain message.eml
    """
    match list(islice(read_messages(path), 2)):
        case [message]:
            with SpamFilter(db) as spam_filter:
                report.spare(filter(None, [spam_filter.database.folder]))
                judge = spam_filter.judge()
        case _:
            raise InputError(f"{path}: explain takes exactly one message")
    if lacking := missing(judge.messages):
        notice(f"{spam_filter.database.folder}: {lacking}")
    verdict = judge.check(message.data, message.id)
    notice(f"{verdict.id}: {verdict.label}, score {verdict.score:.6f}")
    report.write(lambda: reports.message_report(judge, message, top, report.excerpts))
    show(judge.explain(message.data)[:top], json, Clue)


@app.command()
def status(db: Db = None, json: options.Json = False) -> None:
    """Show what has been learned, and what is missing.

    Example: textgraph spam status
    """
    with SpamFilter(db) as spam_filter:
        show_one(spam_filter.status(), json)


@app.command()
@reported
def evaluate(
    index: Annotated[
        Path, typer.Argument(metavar="INDEX", help="Lines of `ham PATH` or `spam PATH`, in order of arrival.")
    ],
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the verdicts here, as JSON Lines.")
    ] = None,
    algorithm: Algorithm = "auto",
    spam_cutoff: SpamCutoff = Cutoffs.spam,
    ham_cutoff: HamCutoff = Cutoffs.ham,
    db: Annotated[Path | None, typer.Option(hidden=True)] = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Start from nothing, and judge each message before learning it. No database is read or changed.

    Example: textgraph spam evaluate corpus/index --scores verdicts.jsonl
    """
    entries, cutoffs = read_index(index), Cutoffs(spam_cutoff, ham_cutoff)
    truth, inputs = [spam for spam, _ in entries], [index, *(path for _, path in entries)]
    report.spare(inputs)
    if scores is not None:
        check_output(scores, inputs, _holds_verdicts, report.force)
        require(
            report.path is None or report.path.resolve() != scores.resolve(),
            f"{scores}: give --scores and --report a file each",
        )
    stream = ((spam, next(read_messages(path, split=False))) for spam, path in track(entries, "Evaluating"))
    verdicts = list(judge_then_learn(stream, algorithm, cutoffs))
    if scores is not None:
        with replacing(scores) as file:
            file.writelines(
                as_json(verdict).encode(errors="backslashreplace") + b"\n" for verdict in verdicts
            )
    report.write(lambda: reports.spam_report(truth, verdicts, cutoffs))
    show_one(summarise(truth, verdicts), json)


def _holds_verdicts(path: Path) -> bool:
    with path.open("rb") as file:
        line = file.readline(1 << 16)
    return line.startswith(b'{"id": ') and b', "score": ' in line


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder with no database in it.")],
    db: Db = None,
) -> None:
    """Copy the database while it is in use. The copy works as it is, with --db.

    Example: textgraph spam backup ~/backups/spam-june
    """
    with SpamFilter(db) as spam_filter:
        spam_filter.back_up(folder)
    notice(f"wrote {folder}")


@app.command()
def rebuild(db: Db = None, threads: options.Threads = None) -> None:
    """Derive the weights afresh from the stored messages, so that nothing forgotten has any effect.

    Example: textgraph spam rebuild
    """
    with SpamFilter(db, processes=thread_count(threads)) as spam_filter:
        spam_filter.rebuild()
    notice(f"wrote {spam_filter.database.folder}")


@app.command()
def serve(
    socket: Annotated[Path | None, typer.Option(metavar="PATH", help="Listen on this Unix socket.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Listen on this TCP port.")] = None,
    address: Annotated[
        str, typer.Option(help="With --port. Anyone who can reach it can use the filter.")
    ] = "127.0.0.1",
    group: Annotated[str | None, typer.Option(help="With --socket: let this group connect too.")] = None,
    allow_tell: Annotated[
        bool, typer.Option("--allow-tell", help="With --port: let clients teach the filter.")
    ] = False,
    per_user: Annotated[bool, typer.Option("--per-user", help="Keep what each user teaches apart.")] = False,
    max_size: Annotated[int, typer.Option(min=1, metavar="MIB", help="The largest message.")] = 64,
    max_connections: Annotated[int, typer.Option(min=1, help="More than this wait their turn.")] = 32,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=86400, metavar="SECONDS", help="For a request to arrive.")
    ] = 30,
    db: Db = None,
    spam_cutoff: SpamCutoff = Cutoffs.spam,
    ham_cutoff: HamCutoff = Cutoffs.ham,
) -> None:
    """Answer spamc, Exim and other clients of SpamAssassin's spamd.

    Example: textgraph spam serve --socket /run/textgraph/spamd.sock
    """
    if (socket is None) == (port is None) or (group and socket is None):
        raise typer.BadParameter("give either --socket PATH, with any --group, or --port N")
    spamd = Spamd(
        db, Cutoffs(spam_cutoff, ham_cutoff), per_user, allow_tell or socket is not None, max_size << 20
    )
    with listen(socket or (address, port or 0), spamd, group, max_connections, timeout) as server:
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *details: server.stop())
        notice(f"listening on {server.address}")
        server.serve()
