"""A corpus as token numbers: in memory while it is small, and then in a temporary file without a name."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
lazy import tempfile

import numpy as np
from numpy.typing import NDArray

from textgraph.core.arrays import Integers

_MOST_BYTES_IN_MEMORY = 1 << 25
_TOKENS_AT_ONCE = 1 << 20
_TOKEN_BYTES = 4


class Tape:
    """Several threads may read at once. The file is not mapped, as mapped pages count as memory in use."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        for start in range(0, len(self), _TOKENS_AT_ONCE):
            yield self.read(start, min(start + _TOKENS_AT_ONCE, len(self)))

    def read(self, start: int, stop: int) -> NDArray[np.int32]:
        """After its end, the tape begins again."""
        tokens = rest = np.empty(stop - start, np.int32)
        with self._lock:
            while len(rest):
                at = (stop - len(rest)) % len(self)
                part, rest = np.split(rest, [len(self) - at])
                self._file.seek(at * _TOKEN_BYTES)
                self._file.readinto(part.data)
        return tokens

    def append(self, tokens: Integers) -> None:
        self._length = self._write(self._length, tokens)

    def rewrite(self, parts: Iterable[Integers]) -> None:
        """Replace the contents in place. `parts` may come from this tape, if none is longer than it was."""
        end = 0
        for tokens in parts:
            end = self._write(end, tokens)
        self._length = end

    def close(self) -> None:
        # Closing tries again to write what a full disk refused, and would hide the first error.
        with suppress(OSError):
            self._file.close()

    def _write(self, at: int, tokens: Integers) -> int:
        try:
            self._file.seek(at * _TOKEN_BYTES)
            self._file.write(tokens.astype(np.int32, copy=False).data)
            self._file.flush()
        except OSError as error:
            reason = f"{error.strerror}; set TMPDIR to a folder with room for {_TOKEN_BYTES} bytes a word"
            raise OSError(error.errno, reason, tempfile.gettempdir()) from error
        return at + len(tokens)
