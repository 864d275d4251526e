"""Notices and progress bars, on standard error."""

import re
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

lazy from rich import progress as bars
lazy from rich.console import Console

from textgraph.core import progress

_SECONDS_BEFORE_A_BAR = 0.5
_CONTROL = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return re.sub(_CONTROL, lambda match: ascii(match[0])[1:-1], text)


def printable_json(text: str) -> str:
    """The same for JSON, whose own escapes stop at U+001F."""
    return re.sub(_CONTROL, lambda match: f"\\u{ord(match[0]):04x}", text)


def say(message: object) -> None:
    # A closed or full standard error must not turn a delivery into a failure.
    with suppress(OSError, AttributeError):
        sys.stderr.write(printable(str(message)) + "\n")
        sys.stderr.flush()


def report_to_terminal() -> None:
    progress.listener.set(say)
    warnings.showwarning = lambda message, *details: say(f"warning: {message}")
    if sys.stderr and sys.stderr.isatty():
        progress.display.set(_Bars().stage)


class _Bars:
    """One bar, for the outermost stage, and only once that has lasted long enough to be worth watching."""

    def __init__(self) -> None:
        self._outer: progress.Advance | None = None

    @contextmanager
    def stage(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        if outer := self._outer:
            # The outer bar must appear even if its first step is a long one.
            yield lambda amount: outer(0)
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

        self._outer = advance
        try:
            yield advance
        finally:
            self._outer = None
            if shown is not None:
                shown.stop()
