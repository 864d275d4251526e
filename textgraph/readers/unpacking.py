"""Compressed files, unpacked no further than the limits allow."""

import sys
import zlib
from collections.abc import Buffer, Iterator
from io import BufferedIOBase, BytesIO, RawIOBase
lazy import gzip
lazy import zipfile

from textgraph.core.errors import InputError
from textgraph.core.files import PathLike
from textgraph.readers import limits


class Gunzipped(RawIOBase):
    def __init__(self, path: PathLike, packed: BufferedIOBase) -> None:
        self._path, self._packed, self._size = path, _Metered(packed), 0
        self._file = gzip.GzipFile(fileobj=self._packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        try:
            size = self._file.readinto1(memoryview(buffer)[: limits.MIB])
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self._path}: the gzip file is cut off or damaged") from error
        self._size += size
        limits.check_expansion(self._path, self._packed.size, self._size, limits.FREELY_GUNZIPPED)
        return size


class _Metered(BufferedIOBase):
    """Counts what is read, which a pipe cannot tell."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self.size = file, 0

    def read(self, size: int | None = -1) -> bytes:
        data = self._file.read(size)
        self.size += len(data)
        return data


def check_archive(path: PathLike, data: bytes, most: int) -> None:
    for _ in unzipped(path, data, most):
        pass


def unzipped(path: PathLike, data: bytes, most: int) -> Iterator[tuple[str, bytes]]:
    """The blocks of an Office file's members, with their names. Damage is left for its parser to name."""
    size = 0
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            for member in archive.infolist():
                # The stated size may be false, and the parsers would unpack past it.
                member.file_size = sys.maxsize
                with archive.open(member) as file:
                    while block := file.read(limits.MIB):
                        size += len(block)
                        limits.check_expansion(path, len(data), size, limits.FREELY_UNZIPPED)
                        if size > most:
                            raise limits.too_large(path, "unpacked, the file", most)
                        yield member.filename, block
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
        return
