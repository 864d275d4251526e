"""`--report`, which is the same on every command that has it."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
lazy from tempfile import TemporaryDirectory

import typer

from textgraph.cli import options
from textgraph.cli.outputs import check_output
from textgraph.core.files import PathLike
from textgraph.core.progress import listener, notice
lazy from textgraph.reports.page import Report


@dataclass(frozen=True)
class Reporting:
    """`path` is None if no report is wanted."""

    path: Path | None = None
    excerpts: bool = True
    force: bool = False

    def spare(self, inputs: Iterable[PathLike]) -> None:
        """Fail now if the report could not be written, or would replace one of these."""
        if self.path is not None:
            check_output(self.path, inputs, _is_report, self.force)

    def write(self, make: Callable[[], Report]) -> None:
        """To be called before results are printed, since a closed pipe ends the command."""
        if self.path is None:
            return
        # Matplotlib wants a folder for its list of fonts. With only its own, that list is quick to make
        # afresh, so no home folder is needed, and the page is the same on every machine.
        # The command itself gives every notice, and a report must not repeat them.
        with TemporaryDirectory(prefix="textgraph-") as folder, listener.set(lambda message: None):
            os.environ.update(MPLCONFIGDIR=folder, MPL_IGNORE_SYSTEM_FONTS="1")
            make().save(self.path)
        notice(f"wrote {self.path}")


NO_REPORT = Reporting()


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<meta name="generator" content="textgraph">' in file.read(200)


def _options(
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page of plots and tables.")
    ] = None,
    no_excerpts: Annotated[
        bool, typer.Option("--no-excerpts", help="Keep every word of the documents out of the report.")
    ] = False,
    force: options.Force = False,
) -> Reporting:
    return Reporting(report, not no_excerpts, force)


def reported(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter `report` into options. Whatever its other arguments name is spared."""
    own, added = (dict(inspect.signature(function).parameters) for function in (command, _options))
    del own["report"]

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        report = _options(**{name: arguments.pop(name) for name in added})
        values = (
            each for value in arguments.values() for each in (value if isinstance(value, list) else [value])
        )
        report.spare(value for value in values if value and isinstance(value, str | Path))
        command(**arguments, report=report)

    parameters = own | added
    with_options.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    with_options.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return with_options
