"""The socket that `Spamd` answers on: a few threads, each taking one connection at a time."""

import io
import os
import select
import shutil
import socket
import time
from collections.abc import Buffer, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path

from textgraph.core.errors import InputError, require
from textgraph.jobs.spam.spamd import Spamd

_BACKLOG = 1024
_SECONDS_TO_DRAIN = 1.0
_SECONDS_BETWEEN_LOOKS = 0.01


class Server:
    def __init__(self, listener: socket.socket, spamd: Spamd, connections: int, timeout: float) -> None:
        self._listener, self._spamd, self._connections, self._timeout = listener, spamd, connections, timeout
        self._stopped, self._stopper = socket.socketpair()
        self._closing = False

    @property
    def address(self) -> str:
        name = self._listener.getsockname()
        return name if isinstance(name, str) else f"{name[0]}:{name[1]}"

    def stop(self) -> None:
        """Make `serve` finish the requests that have reached it, and return. Safe in a signal handler."""
        self._stopper.close()

    def serve(self) -> None:
        """While every thread is busy, later clients wait in the kernel's queue."""
        with self._stopped, ThreadPoolExecutor(self._connections) as pool:
            # Each thread accepts for itself, since handing a client over takes as long as judging its mail.
            workers = [pool.submit(copy_context().run, self._work) for _ in range(self._connections)]
            try:
                self._stopped.recv(1)
                deadline = time.monotonic() + self._timeout
                while select.select([self._listener], [], [], 0)[0] and time.monotonic() < deadline:
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
            finally:
                self._closing = True
                # Linux wakes the threads in `accept` on the first of these, and the BSDs on the second.
                with suppress(OSError):
                    self._listener.shutdown(socket.SHUT_RDWR)
                self._listener.close()
        for worker in workers:
            worker.result()

    def _work(self) -> None:
        while not self._closing:
            try:
                client = self._listener.accept()[0]
            except OSError:  # The server is closing, the client has gone, or descriptors are short for now.
                time.sleep(_SECONDS_BETWEEN_LOOKS)
            else:
                self._attend(client)

    def _attend(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            reply = self._spamd.answer(io.BufferedReader(_Impatient(client, self._timeout)))
            client.settimeout(self._timeout)
            client.sendall(reply)
            client.shutdown(socket.SHUT_WR)
            if reply.startswith(b"SPAMD/1.0"):
                # Closing on an unread request would reset the connection before the refusal is read.
                rest = _Impatient(client, _SECONDS_TO_DRAIN)
                while rest.read(1 << 16):
                    pass


class _Impatient(io.RawIOBase):
    """A socket with one deadline for all that is read, which a byte now and then does not put off."""

    def __init__(self, client: socket.socket, seconds: float) -> None:
        self._client, self._deadline = client, time.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._client.settimeout(left)
        return self._client.recv_into(buffer)


@contextmanager
def listen(
    where: Path | tuple[str, int], spamd: Spamd, group: str | None, connections: int, timeout: float
) -> Iterator[Server]:
    """On a Unix socket, which only its owner and any `group` can use, or on an address and port."""
    if not isinstance(where, Path):
        family = socket.AF_INET6 if ":" in where[0] else socket.AF_INET
        with socket.create_server(where, family=family, backlog=_BACKLOG) as listener:
            yield Server(listener, spamd, connections, timeout)
        return
    _remove_if_stale(where)
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(os.fspath(where))
        except OSError as error:
            raise InputError(f"{where}: {error.strerror or error}") from error
        try:
            # No one can connect before `listen`, so there is no moment at which the socket is open to all.
            where.chmod(0o660 if group else 0o600)
            if group:
                _give_to(where, group)
            listener.listen(_BACKLOG)
            yield Server(listener, spamd, connections, timeout)
        finally:
            where.unlink(missing_ok=True)


def _give_to(path: Path, group: str) -> None:
    try:
        shutil.chown(path, group=int(group) if group.isdecimal() else group)
    except LookupError as error:
        raise InputError(f'there is no group "{group}"') from error


def _remove_if_stale(path: Path) -> None:
    if not path.exists():
        return
    require(path.is_socket(), f"{path}: is there already, and is not a socket; choose another path")
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(os.fspath(path))
        except ConnectionRefusedError:
            path.unlink()
            return
    raise InputError(f"{path}: another server is listening there")
