"""The process around a command: its streams, its signals, and how its failures are told."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from textgraph.cli.terminal import report_to_terminal, say
from textgraph.core.errors import TextgraphError, explanation
from textgraph.core.files import discard_drafts
lazy from textgraph.cli.app import app

_SHOW_CURSOR = b"\x1b[?25h\n"


def main() -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _stop)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    report_to_terminal()
    try:
        try:
            app(prog_name="textgraph")
        finally:
            sys.stdout.flush()
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else 0
    except (TextgraphError, OSError, MemoryError) as error:
        say(f"textgraph: {explanation(error)}")
        status = 1
    # Taking numba and scipy apart, object by object, would add a tenth of a second.
    os._exit(status)


def _stop(number: int, frame: object) -> None:
    # An exception would wait for threads to finish, and is lost if it strikes inside numba's compiler.
    discard_drafts()
    with suppress(OSError):
        if sys.stderr.isatty():
            os.write(sys.stderr.fileno(), _SHOW_CURSOR)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
