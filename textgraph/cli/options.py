"""Options that mean the same in every command."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, get_args
lazy import logging

import typer

from textgraph.selection.candidates import ALGORITHMS, QUICK_ALGORITHMS
from textgraph.selection.candidates import Algorithm as AlgorithmName
lazy from textgraph.core.cluster import cluster


def _limit_threads(threads: int | None) -> int | None:
    if threads is not None:
        # Read by numpy's linear algebra when it loads, and by textgraph wherever it is not told a number.
        os.environ.update(OPENBLAS_NUM_THREADS=str(threads), TEXTGRAPH_THREADS=str(threads))
    return threads


def _embedding(text: str, least: int = 1, most: int = 1_000_000) -> Any:
    return typer.Option(
        min=least, max=most, metavar="N", help=text, rich_help_panel="Embedding", show_default=False
    )


def choice(names: Any) -> Any:
    """Listed in the text, because a narrow column of the help would break them in mid-word."""
    return typer.Option(
        metavar="NAME", help=f"One of {', '.join(get_args(names))}. `auto` blends by cross-validation."
    )


def _above_zero(value: float | None) -> float | None:
    if value is not None and not 0 < value < float("inf"):
        raise typer.BadParameter("must be above 0")
    return value


Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `train` wrote.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace the output even if it is another kind of file.")
]
Algorithm = Annotated[AlgorithmName, choice(AlgorithmName)]
Everything = Annotated[
    bool,
    typer.Option("--all", help="Add the slower algorithms to Naive Bayes, logistic regression and the SVM."),
]
Top = Annotated[
    int | None, typer.Option(min=1, metavar="K", help="Add the probabilities of the best K classes.")
]
Reasons = Annotated[int, typer.Option(min=1, metavar="K", help="How many to list of each kind.")]
MinConfidence = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="Give no label where the confidence is below this.")
]
Json = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="The same seed and threads give the same result.")
]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=1024,
        metavar="N",
        callback=_limit_threads,
        help="How many threads to use.",
        show_default="all cores",
    ),
]

Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.")
]

Dimensions = Annotated[
    int | None, _embedding("The length of a vector: 100 for words, 128 for nodes.", most=10_000)
]
Window = Annotated[int | None, _embedding("How far context reaches: 5 words or 10 nodes.", most=1_000)]
Epochs = Annotated[int | None, _embedding("Passes over the data: 5 for words, 1 for walks.")]
Negatives = Annotated[int | None, _embedding("Negative samples for each window: 5.", most=1_000)]
MinCount = Annotated[int | None, _embedding("Leave out words seen fewer times than this: 5.")]
Walks = Annotated[
    int | None, _embedding("Walks from each node: 80, or under `auto` as few as 10 in a large graph.")
]
WalkLength = Annotated[int | None, _embedding("Nodes in a walk: 40.", least=2, most=10_000)]
LearningRate = Annotated[
    float | None,
    typer.Option(
        callback=_above_zero,
        help="At the start: 0.035 for skip-gram, 0.05 for CBOW, 0.025 for walks.",
        rich_help_panel="Embedding",
    ),
]


Return = Annotated[
    float | None,
    typer.Option(
        "--p",
        "-p",
        callback=_above_zero,
        help="node2vec's p: below 1, walks turn back more.",
        rich_help_panel="Embedding",
    ),
]
Outward = Annotated[
    float | None,
    typer.Option(
        "--q",
        "-q",
        callback=_above_zero,
        help="node2vec's q: below 1, walks go further.",
        rich_help_panel="Embedding",
    ),
]
_EMBEDDING_SETTINGS = (
    *("dimensions", "window", "epochs", "negatives", "min_count", "learning_rate"),
    *("walks", "walk_length", "p", "q"),
)


def embedding_settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that the user chose, so that the rest keep the library's defaults."""
    return {name: arguments[name] for name in _EMBEDDING_SETTINGS if arguments.get(name) is not None}


def workplace(scheduler: str | None) -> AbstractContextManager[None]:
    if scheduler is None:
        return nullcontext()
    # Dask would log a traceback beside the one line that tells of a failure.
    logging.disable()
    return cluster(scheduler)


def compared(everything: bool) -> tuple[str, ...]:
    return ALGORITHMS if everything else QUICK_ALGORITHMS


def group(description: str) -> typer.Typer:
    return typer.Typer(help=description, no_args_is_help=True, pretty_exceptions_enable=False)
