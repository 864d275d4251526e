"""Notices and progress bars, on standard error."""

import logging
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import progress as bars
lazy from rich.console import Console

from textgraph.cli.results import printable
from textgraph.core import progress

_SECONDS_BEFORE_A_BAR = 0.5


def say(message: object) -> None:
    print(printable(str(message)), file=sys.stderr, flush=True)


def report_to_terminal() -> None:
    logger = logging.getLogger("textgraph")
    logger.setLevel(logging.INFO)
    logging.getLogger().handlers = [_Notices()]
    warnings.showwarning = lambda message, *details: say(f"warning: {message}")
    if sys.stderr.isatty():
        progress.display.set(_Bars().stage)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name == "textgraph":
            say(record.getMessage())


class _Bars:
    """One bar, for the outermost stage, and only once that has lasted long enough to be worth watching."""

    def __init__(self) -> None:
        self._busy = False

    @contextmanager
    def stage(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        if self._busy:
            yield lambda amount: None
            return
        start, done = time.monotonic(), 0.0
        shown: bars.Progress | None = None

        def advance(amount: float) -> None:
            nonlocal done, shown
            done += amount
            if (elapsed := time.monotonic() - start) < _SECONDS_BEFORE_A_BAR:
                return
            if shown is None:
                columns = (
                    bars.BarColumn(),
                    bars.TaskProgressColumn(),
                    "{task.fields[rate]}",
                    bars.TimeRemainingColumn(),
                )
                shown = bars.Progress(
                    description, *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
                )
                shown.add_task(description, total=total, completed=int(done), rate="")
                shown.start()
            rate = done / elapsed
            shown.update(shown.task_ids[0], completed=done, rate=f"{rate:,.{0 if rate > 10 else 1}f}/s")

        self._busy = True
        try:
            yield advance
        finally:
            self._busy = False
            if shown is not None:
                shown.stop()
