"""Values that are put by for later, so that together they need not fit in memory."""

import weakref
from dataclasses import dataclass
from typing import IO, Protocol
lazy import mmap
lazy import pickle
lazy import tempfile

_BYTES_HELD = 32 << 20
_ALIGNMENT = 64


class Kept[T](Protocol):
    def get(self) -> T: ...


@dataclass(frozen=True)
class Held[T]:
    value: T

    def get(self) -> T:
        return self.value


class Spool:
    """Holds its first values, and writes the rest to a nameless file, which goes when they all have."""

    def __init__(self) -> None:
        self._total = 0
        self._file: IO[bytes] | None = None

    def put[T](self, value: T) -> Kept[T]:
        arrays: list[pickle.PickleBuffer] = []
        segments = [memoryview(pickle.dumps(value, buffer_callback=arrays.append))]
        segments += [array.raw() for array in arrays]
        self._total += sum(map(len, segments))
        if self._total <= _BYTES_HELD:
            return Held(value)
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        start, spans = self._skip_to(self._file, mmap.ALLOCATIONGRANULARITY), []
        for segment in segments:
            offset = self._skip_to(self._file, _ALIGNMENT) - start
            spans.append(slice(offset, offset + self._file.write(segment)))
        self._file.flush()
        return _Spooled[T](self, self._file, start, spans)

    @staticmethod
    def _skip_to(file: IO[bytes], multiple: int) -> int:
        file.write(bytes(-file.tell() % multiple))
        return file.tell()


@dataclass(frozen=True)
class _Spooled[T]:
    """Arrays come back read-only, and are read from the disk only where they are used."""

    spool: Spool
    file: IO[bytes]
    start: int
    spans: list[slice]

    def get(self) -> T:
        mapped = mmap.mmap(
            self.file.fileno(), self.spans[-1].stop, access=mmap.ACCESS_READ, offset=self.start
        )
        pickled, *arrays = (memoryview(mapped)[span] for span in self.spans)
        value: T = pickle.loads(pickled, buffers=arrays)
        return value

    def __reduce__(self) -> tuple[type[Held[T]], tuple[T]]:
        return Held, (self.get(),)
