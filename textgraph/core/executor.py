"""Work that may run on this machine or, inside `cluster`, on others.

A task and its items must be picklable, and a task may depend on nothing but them and the files.
"""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import partial

from textgraph.core.kept import Kept, Spool
from textgraph.core.progress import listener, notice
from textgraph.core.threads import stream, thread_count

type Noted[R] = tuple[R, list[str]]
type Streamer[T, R] = Callable[[Callable[[T], R], Iterable[T], int], Iterator[R]]


class Executor:
    """This machine."""

    def width(self, threads: int | None) -> int:
        """How many tasks can run at once."""
        return thread_count(threads)

    def stream[T, R](
        self, task: Callable[[T], R], items: Iterable[T], threads: int | None, locally: Streamer[T, R]
    ) -> Iterator[R]:
        return locally(task, items, thread_count(threads))

    def keep[T, R, B](
        self, task: Callable[[T], tuple[R, B]], items: Iterable[T], threads: int | None
    ) -> Iterator[tuple[R, Kept[B]]]:
        spool = Spool()
        return ((result, spool.put(bulk)) for result, bulk in stream(task, items, threads))


executor = ContextVar[Executor]("executor", default=Executor())  # noqa: B039


def spread[T, R](
    task: Callable[[T], R], items: Iterable[T], threads: int | None, locally: Streamer[T, Noted[R]] = stream
) -> Iterator[R]:
    """Yield `task(item)` in order. `locally` is how to run the tasks if there is no cluster."""
    return map(_told, executor.get().stream(partial(_noting, task), items, threads, locally))


def spread_and_keep[T, R, B](
    task: Callable[[T], tuple[R, B]], items: Iterable[T], threads: int | None
) -> Iterator[tuple[R, Kept[B]]]:
    """A task gives a small result, and a bulky one that stays where it was made, for a later task's item."""
    results = executor.get().keep(partial(_noting_first, task), items, threads)
    return ((_told(noted), kept) for noted, kept in results)


def _noting[T, R](task: Callable[[T], R], item: T) -> Noted[R]:
    notices: list[str] = []
    with listener.set(notices.append):
        return task(item), notices


def _noting_first[T, R, B](task: Callable[[T], tuple[R, B]], item: T) -> tuple[Noted[R], B]:
    (result, bulk), notices = _noting(task, item)
    return (result, notices), bulk


def _told[R](noted: Noted[R]) -> R:
    result, notices = noted
    for message in notices:
        notice(message)
    return result
