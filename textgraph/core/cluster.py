"""The executor for a Dask cluster.

Everything is sent as part of a task, never scattered, so that the scheduler can make again whatever a
worker takes with it when it dies.
"""

import io
import pickle
import types
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from operator import itemgetter
from typing import Any

lazy import cloudpickle
lazy import distributed

from textgraph.core.errors import InputError, TextgraphError, require
from textgraph.core.executor import Executor, Streamer, executor
from textgraph.core.kept import Held, Kept
from textgraph.core.progress import counted, notice
from textgraph.core.threads import in_order, in_task

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 60
_TASKS_AHEAD_A_THREAD = 4

# On a worker: the latest task, unpacked once for all its items.
_latest: tuple[str, Callable[[Any], Any]] | None = None


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Within this, work goes to the workers of the Dask scheduler at `address`."""
    require(find_spec("distributed"), 'a cluster needs Dask; in the checkout, run: pip install ".[cluster]"')
    require(address.strip(), "the scheduler's address is empty; give one such as tcp://10.0.0.1:8786")
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there; check the address") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            with executor.set(_Cluster(client, _count_threads(client, address))):
                yield
        except distributed.KilledWorker as error:
            raise TextgraphError(
                f"{address}: workers keep dying on one task; give them more memory"
            ) from error
        except (
            CancelledError,
            distributed.comm.CommClosedError,
            distributed.client.ClosedClientError,
        ) as error:
            raise TextgraphError(f"{address}: the connection to the scheduler was lost") from error


def _count_threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError as error:
        raise InputError(f"{address}: the scheduler has no workers; start one with `dask worker`") from error
    ours = version("textgraph")
    for worker, theirs in client.run(version, "textgraph", on_error="return").items():
        # A worker that cannot be asked has died, which the scheduler deals with.
        require(
            theirs == ours or isinstance(theirs, OSError),
            f"{worker}: install textgraph {ours} on this worker",
        )
    threads = client.nthreads()
    notice(f"{address}: {counted(len(threads), 'worker')}, {counted(sum(threads.values()), 'thread')}")
    return max(int(sum(threads.values())), 1)


@dataclass(frozen=True)
class _Remote:
    """The second of the two things that a task gave."""

    future: Any

    def get(self) -> Any:
        return self.future.result()[1]


@dataclass(frozen=True)
class _Cluster(Executor):
    client: Any
    threads: int

    def width(self, threads: int | None) -> int:
        return self.threads

    def stream[T, R](
        self, task: Callable[[T], R], items: Iterable[T], threads: int | None, locally: Streamer[T, R]
    ) -> Iterator[R]:
        return in_order(self._submitter(task), items, _TASKS_AHEAD_A_THREAD * self.threads)

    def keep[T, R, B](
        self, task: Callable[[T], tuple[R, B]], items: Iterable[T], threads: int | None
    ) -> Iterator[tuple[R, Kept[B]]]:
        submit, futures = self._submitter(task), []

        def submit_for_first(item: T) -> Any:
            futures.append(submit(item))
            return self.client.submit(itemgetter(0), futures[-1], pure=False, priority=1)

        results = in_order(submit_for_first, items, _TASKS_AHEAD_A_THREAD * self.threads)
        return ((result, _Remote(futures[place])) for place, result in enumerate(results))

    def _submitter(self, task: Callable[[Any], Any]) -> Callable[[Any], Any]:
        token = uuid.uuid4().hex
        packed = self.client.submit(bytes, _pack(task, []), key=f"textgraph-code-{token}")

        def submit(item: object) -> Any:
            needed: list[Any] = []
            packed_item = _pack(item, needed)
            # Dask learns how long tasks take by the start of their key.
            key = f"textgraph{token[:8]}", uuid.uuid4().hex
            return self.client.submit(_run, token, packed, packed_item, *needed, key=key)

        return submit


def _pack(value: object, needed: list[Any]) -> bytes:
    """What is kept on the cluster is left out, and added to `needed`."""

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: object) -> int | None:
            if not isinstance(part, _Remote):
                return None
            needed.append(part.future)
            return len(needed) - 1

        def reducer_override(self, part: object) -> Any:
            # A closure brings the globals that it names, and one of them may not have been imported yet.
            if isinstance(part, types.LazyImportType):
                return itemgetter(0), ([part.resolve()],)
            return super().reducer_override(part)

    file = io.BytesIO()
    Packer(file).dump(value)
    return file.getvalue()


def _run(token: str, packed: bytes, item: bytes, *needed: tuple[object, object]) -> Any:
    global _latest

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, place: int) -> Held[object]:
            return Held(needed[place][1])

    if (latest := _latest) is None or latest[0] != token:
        latest = _latest = token, pickle.loads(packed)
    with in_task.set(True):
        return latest[1](Unpacker(io.BytesIO(item)).load())
