"""Work spread over processes, for tasks that hold the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any
lazy import multiprocessing
lazy import threading
lazy from concurrent.futures import ProcessPoolExecutor

from textgraph.core.threads import in_order

_ITEMS_WORTH_A_FORK = 6

_task: Callable[[Any], Any]


def stream_in_processes[T, R](task: Callable[[T], R], items: Iterable[T], processes: int) -> Iterator[R]:
    """Yield `task(item)` in order. Workers are forked, so the caller must have no other threads running."""
    items = iter(items)
    first = list(islice(items, _ITEMS_WORTH_A_FORK if processes > 1 else 0))
    if len(first) < _ITEMS_WORTH_A_FORK or not hasattr(os, "fork"):
        yield from map(task, chain(first, items))
        return
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _adopt, (task,)) as pool:
        yield from in_order(lambda item: pool.submit(_run, item), chain(first, items), 4 * processes)


def _adopt(task: Callable[[Any], Any]) -> None:
    global _task
    _task = task
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _task(item)
