"""What every reader of edges is asked, and what it answers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.graph import Links
from textgraph.readers.cells import named_column
from textgraph.readers.rows import find_column

WEIGHT_NAMES = ("weight", "weights", "edgeweight", "w", "strength", "count", "value")


@dataclass(frozen=True)
class Weighting:
    """The user's word on weights. Where it is None, the reader guesses."""

    weighted: bool | None = None
    column: str | None = None

    def __post_init__(self) -> None:
        require(
            self.weighted is not False or self.column is None,
            "--weight-column and --unweighted contradict each other; give one",
        )


@dataclass(frozen=True)
class Listing:
    """A file's edges, whether it says that they are `directed`, and `notes` on how it was read."""

    links: Links
    directed: bool
    notes: Sequence[str]


def weight_attribute(path: PathLike, names: list[str], weighting: Weighting) -> str | None:
    """Which of the edges' named attributes is their weight."""
    if weighting.weighted is False:
        return None
    found = named_column(names, weighting.column) if weighting.column else find_column(names, WEIGHT_NAMES)
    if found is not None and found >= len(names):
        found = None
    require(
        found is not None or not (weighting.weighted or weighting.column),
        f"{path}: which of the edge attributes {names} is the weight? Name it with --weight-column",
    )
    return None if found is None else names[found]


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts the file's name before an error that was raised without it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@contextmanager
def parsing(path: PathLike, kind: str) -> Iterator[None]:
    """Around a library's parser. On a damaged file these raise errors of nearly any class."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: cannot be read as {kind}: {reason}") from error
