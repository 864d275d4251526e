"""Options that mean the same in every command."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from textgraph.selection.candidates import Algorithm as AlgorithmName


def _limit_threads(threads: int | None) -> int | None:
    if threads is not None:
        # Read by numpy's linear algebra when it loads, and by textgraph wherever it is not told a number.
        os.environ.update(OPENBLAS_NUM_THREADS=str(threads), TEXTGRAPH_THREADS=str(threads))
    return threads


def _embedding(text: str) -> Any:
    return typer.Option(min=1, help=text, rich_help_panel="Embedding", show_default=False)


def _above_zero(value: float | None) -> float | None:
    if value is not None and not 0 < value < float("inf"):
        raise typer.BadParameter("must be above 0")
    return value


Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `train` wrote.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace the output even if it is another kind of file.")
]
Algorithm = Annotated[AlgorithmName, typer.Option(help="`auto` picks by cross-validation.")]
Top = Annotated[
    int | None, typer.Option(min=1, metavar="K", help="Add the probabilities of the best K classes.")
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed and threads give the same result.")]
Threads = Annotated[
    int | None, typer.Option(min=1, max=1024, callback=_limit_threads, show_default="all cores")
]

Dimensions = Annotated[int | None, _embedding("The length of a vector: 100 for words, 128 for nodes.")]
Window = Annotated[int | None, _embedding("How far context reaches: 5 words or 10 nodes.")]
Epochs = Annotated[int | None, _embedding("Passes over the data: 5 for words, 1 for walks.")]
Negatives = Annotated[int | None, _embedding("Negative samples for each window: 5.")]
MinCount = Annotated[int | None, _embedding("Leave out words seen fewer times than this: 5.")]
Walks = Annotated[int | None, _embedding("Walks from each node: 80.")]
WalkLength = Annotated[int | None, _embedding("Nodes in a walk: 40.")]
LearningRate = Annotated[
    float | None,
    typer.Option(
        callback=_above_zero, help="At the start: 0.025, or 0.05 for CBOW.", rich_help_panel="Embedding"
    ),
]


def given(**settings: Any) -> dict[str, Any]:
    """The settings that the user chose, so that the rest keep the library's defaults."""
    return {name: value for name, value in settings.items() if value is not None}


def group(description: str) -> typer.Typer:
    return typer.Typer(help=description, no_args_is_help=True, pretty_exceptions_enable=False)
