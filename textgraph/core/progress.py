"""Progress and notices. The library only reports them; whoever calls it decides what is shown."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

type Advance = Callable[[float], None]
type Display = Callable[[str, float | None], AbstractContextManager[Advance]]


def _silent(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


display = ContextVar[Display]("display", default=_silent)
notice = logging.getLogger("textgraph").info


def stage(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A stretch of work, as a context whose value is called with each amount done."""
    return display.get()(description, total)


def track[T](items: Iterable[T], description: str) -> Iterator[T]:
    with stage(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
