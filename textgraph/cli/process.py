"""The process around a command: its streams, its signals, and how its failures are told."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from textgraph.cli.terminal import report_to_terminal, say
from textgraph.core.errors import TextgraphError, explanation
from textgraph.core.files import discard_drafts

_SHOW_CURSOR = b"\x1b[?25h\n"


def run(command: Callable[[], int | None], failure: int = 1) -> NoReturn:
    """End the process with the command's status, or with `failure` if it raises."""
    if sys.stdout is None:
        # Opened for reading, so that only a command with something to print fails.
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull), write_through=True)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _stop)
    report_to_terminal()
    # Imports make many objects and next to no garbage.
    gc.set_threshold(100_000)
    status = failure
    try:
        try:
            outcome = command() or 0
        except SystemExit as ending:
            outcome = ending.code if isinstance(ending.code, int) else 0
        sys.stdout.flush()
        status = outcome
    except (TextgraphError, OSError, MemoryError) as error:
        say(f"textgraph: {explanation(error)}")
    except Exception as bug:
        sys.excepthook(type(bug), bug, bug.__traceback__)
    finally:
        with suppress(Exception):
            sys.stdout.flush()
        # Taking numba and scipy apart, object by object, would add a tenth of a second.
        os._exit(status)


def prepare_for_mail() -> None:
    """Mail needs no threads for linear algebra. Without them numpy loads sooner, and forking is safe."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def _stop(number: int, frame: object) -> None:
    # An exception would wait for threads to finish, and is lost if it strikes inside numba's compiler.
    discard_drafts()
    with suppress(OSError):
        if sys.stderr.isatty():
            os.write(sys.stderr.fileno(), _SHOW_CURSOR)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
