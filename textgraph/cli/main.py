"""Where the `textgraph` command starts."""

import signal
import sys
from typing import NoReturn

from textgraph.cli.process import prepare_for_mail, run
lazy from textgraph.cli.app import invoke
lazy from textgraph.cli.delivery import filter_standard_input
lazy from textgraph.jobs.spam.verdicts import Cutoffs


def main() -> NoReturn:
    arguments = sys.argv[1:]
    if arguments[:1] == ["spam"]:
        prepare_for_mail()
    # Every delivery comes this way, and typer would add a third to its time.
    match arguments:
        case ["spam", "filter"]:
            run(lambda: filter_standard_input(None, Cutoffs()))
        case ["spam", "filter", "--db", folder]:
            run(lambda: filter_standard_input(folder, Cutoffs()))
    if hasattr(signal, "SIGPIPE") and arguments[:2] not in (["spam", "serve"], ["spam", "filter"]):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    run(invoke)
