"""A message on its way through the mail path, which must come out whole whatever happens."""

import os
import sys
from collections.abc import Callable
from typing import BinaryIO

from textgraph.cli.terminal import say
from textgraph.core.errors import explanation
from textgraph.core.files import PathLike
from textgraph.jobs.spam.verdicts import Cutoffs
lazy from textgraph.jobs.spam.filter import SpamFilter
lazy from textgraph.jobs.spam.stamping import stamp

# EX_TEMPFAIL, at which a mail server keeps the message and tries again.
_DEFER = 75


def filter_standard_input(folder: PathLike | None, cutoffs: Cutoffs) -> int:
    def stamped(message: bytes) -> bytes:
        with SpamFilter(folder, cutoffs) as spam_filter:
            spam_filter.require_database()
            verdict = spam_filter.check(message)
        return stamp(message, {"X-Textgraph": f"{verdict.label.title()}, score={verdict.score:.6f}"})

    try:
        pass_through(sys.stdin.buffer.read(), stamped, sys.stdout.buffer)
    except Exception as error:
        say(f"textgraph: {explanation(error)}")
        return _DEFER
    return 0


def pass_through(message: bytes, rewrite: Callable[[bytes], bytes], output: BinaryIO) -> bool:
    """Write the message as rewritten or, if that fails for any reason, as it came. Say which."""
    try:
        message, rewritten = rewrite(message), True
    except Exception as error:
        say(f"textgraph: {explanation(error)}; the message is passed on unchanged")
        rewritten = False
    # With Python's buffering off, one write may take only a part.
    unwritten = memoryview(message)
    while unwritten:
        unwritten = unwritten[os.write(output.fileno(), unwritten) :]
    return rewritten
