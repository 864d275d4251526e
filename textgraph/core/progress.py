"""Progress and notices. The library only reports them; whoever calls it decides what is shown."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import SupportsIndex
lazy import logging

type Advance = Callable[[float], None]
type Display = Callable[[str, float | None], AbstractContextManager[Advance]]


def _silent(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


display = ContextVar[Display]("display", default=_silent)


def _log(message: str) -> None:
    logging.getLogger("textgraph").info(message)


listener = ContextVar[Callable[[str], None]]("listener", default=_log)


def notice(message: str) -> None:
    """Say what was guessed, skipped or done. By default it goes to the `textgraph` logger, as INFO."""
    listener.get()(message)


def stage(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A stretch of work, as a context whose value is called with each amount done."""
    return display.get()(description, total)


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with stage(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)


def counted(count: SupportsIndex, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
