"""Work spread over threads. Tasks are short and release the GIL, so Ctrl-C is prompt."""

import functools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import islice, pairwise
lazy from concurrent.futures import Future, ThreadPoolExecutor

from textgraph.core.errors import require_positive

# The other cores are busy with tasks of their own, and a pool that waited for itself would never finish.
in_task = ContextVar("in_task", default=False)


def thread_count(threads: int | None) -> int:
    """`threads`, else $TEXTGRAPH_THREADS, else every core that this process may use."""
    if threads is None:
        setting = os.environ.get("TEXTGRAPH_THREADS", "")
        threads = int(setting) if setting.isdecimal() else os.process_cpu_count() or 1
    require_positive(threads=threads)
    return threads


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # The process id is part of the key because a forked child inherits a pool but not its threads.
    return ThreadPoolExecutor(threads, "textgraph", in_task.set, (True,))


def stream[T, R](task: Callable[[T], R], items: Iterable[T], threads: int | None) -> Iterator[R]:
    """Yield `task(item)` in order, reading only a few items ahead."""
    count = thread_count(threads)
    if count == 1 or in_task.get():
        yield from map(task, items)
    else:
        yield from in_order(lambda item: _pool(count, os.getpid()).submit(task, item), items, 2 * count)


def stream_promptly[T, R](task: Callable[[T], R], items: Iterable[T], threads: int | None) -> Iterator[R]:
    """The first result does not wait for later items, or for threads to start."""
    items = iter(items)
    yield from map(task, islice(items, 1))
    yield from stream(task, items, threads)


def in_order[T, R](submit: Callable[[T], Future[R]], items: Iterable[T], ahead: int) -> Iterator[R]:
    pending = deque[Future[R]]()
    try:
        for item in items:
            pending.append(submit(item))
            while len(pending) > ahead or (pending and pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def gather[T, R](task: Callable[[T], R], items: Iterable[T], threads: int | None) -> list[R]:
    """`task(item)` for every item."""
    items = list(items)
    return list(stream(task, items, threads if len(items) > 1 else 1))


def shares(total: int, parts: int) -> list[tuple[int, int]]:
    """Cut `range(total)` into nearly equal (start, stop) pairs."""
    return list(pairwise(total * part // parts for part in range(parts + 1)))
