"""The spam database: an excerpt of each message learned, and the weights derived from them.

docs/formats.md describes the tables. SQLite's rollback journal is used, not its write-ahead log, because
the journal is gone once a change is complete, and so keeps nothing of a forgotten message.
"""

import enum
import os
import sqlite3
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy from platformdirs import user_data_path

from textgraph.core.errors import TextgraphError, require
from textgraph.core.files import PathLike
from textgraph.jobs.spam import learner
from textgraph.jobs.spam.learner import Learner
from textgraph.readers.mime import Excerpt

FILE_NAME = "textgraph.sqlite3"
_APPLICATION = int.from_bytes(b"txgr")
_FORMAT = 1
_SECONDS_TO_WAIT = 120
_STEP = np.dtype([("number", "<i8"), ("size", "<f8")])
_compressor = zstd.ZstdCompressor(level=-1)

_SCHEMA = (
    """CREATE TABLE messages (
        number INTEGER PRIMARY KEY AUTOINCREMENT, identity BLOB NOT NULL UNIQUE, spam INTEGER NOT NULL,
        source INTEGER NOT NULL, learned REAL NOT NULL, excerpt BLOB NOT NULL)""",
    "CREATE INDEX by_age ON messages (learned, spam, source)",
    """CREATE TABLE weights (
        version INTEGER NOT NULL, through INTEGER NOT NULL, stamp BLOB NOT NULL,
        totals BLOB NOT NULL, steps BLOB NOT NULL)""",
    "CREATE TABLE slots (data BLOB NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {_FORMAT}",
)


class Source(enum.IntEnum):
    """Where a message's label came from."""

    VERDICT = 0
    USER = 1
    CORRECTION = 2


@dataclass(frozen=True, slots=True)
class Entry:
    number: int
    identity: bytes
    spam: bool
    source: Source
    excerpt: bytes


@dataclass(frozen=True)
class Coverage:
    """The stored weights hold the messages up to number `through`. `stamp` changes whenever they do."""

    through: int = 0
    stamp: bytes = b""


class DatabaseError(TextgraphError):
    """The spam database cannot be read or written."""


def default_folder() -> Path:
    return Path(os.environ.get("TEXTGRAPH_DB") or user_data_path("textgraph", appauthor=False))


def pack(excerpt: Excerpt) -> bytes:
    text = f"{excerpt.headers.replace('\0', ' ')}\0{excerpt.body}"
    return _compressor.compress(text.encode(errors="replace"), zstd.ZstdCompressor.FLUSH_FRAME)


def unpack(packed: bytes) -> Excerpt:
    return Excerpt(*zstd.decompress(packed).decode().split("\0", 1))


class Database:
    """A folder of None is a scratch database in memory. Queries are made inside `transaction`."""

    def __init__(self, folder: PathLike | None) -> None:
        self.folder = folder
        self.path = None if folder is None else Path(folder, FILE_NAME)
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    @property
    def exists(self) -> bool:
        return self.path is None or self._current_inode() is not None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """All or nothing. Reading a database that is not there gives an empty one; writing creates it."""
        if write and self.path is not None:
            _create_private(self.path)
            # Or else a link to nowhere would be taken for no database, and the change be made in memory.
            self.path.stat()
        with self._named_errors():
            try:
                self._begin(write)
                yield
                self._open().commit()
            finally:
                if self._connection is not None:
                    self._connection.rollback()

    def scrub(self) -> None:
        """Rewrite the file. SQLite wipes a deleted row, but not copies left by moving it between pages."""
        with self._named_errors():
            self._run("VACUUM")

    def edition(self) -> object:
        """Equal values mean that nothing has changed in between. It is cheaper than a transaction."""
        if self._connection is None:
            return object()
        try:
            others = self._one("PRAGMA data_version")
        except sqlite3.Error:
            return object()  # The transaction that follows will tell why.
        return self._current_inode(), self._connection, self._connection.total_changes, others

    def find(self, identity: bytes) -> Entry | None:
        return next(self._entries("identity = ?", identity), None)

    def after(self, number: int) -> list[Entry]:
        return list(self._entries("number > ? ORDER BY number", number))

    def oldest(self, count: int) -> list[Entry]:
        """Of whichever class has more, so that a flood of one cannot push out the other."""
        rank = "row_number() OVER (PARTITION BY spam ORDER BY learned DESC)"
        return list(
            self._entries(f"number IN (SELECT number FROM messages ORDER BY {rank} DESC LIMIT ?)", count)
        )

    def before(self, time: float) -> list[Entry]:
        return list(self._entries("learned < ?", time))

    def sample(self, spam: bool, count: int, through: int, start: bytes) -> list[Entry]:
        """Messages of one class, as good as random: those whose identities, being hashes, follow `start`."""
        found: list[Entry] = []
        for side in ">=", "<":
            condition = f"identity {side} ? AND spam = ? AND +number <= ? ORDER BY identity LIMIT ?"
            found += self._entries(condition, start, spam, through, count - len(found))
        return found

    def count(self, after: int = 0) -> int:
        query = (
            ("SELECT count(*) FROM messages WHERE number > ?", after)
            if after
            else ("SELECT count(*) FROM messages",)
        )
        return int(self._one(*query)[0])

    def census(self) -> list[tuple[bool, Source, int, float, float]]:
        """For each label and source: how many messages, and when the first and the last were learned."""
        rows = self._run(
            "SELECT spam, source, count(*), min(learned), max(learned) FROM messages GROUP BY 1, 2"
        )
        return [(bool(spam), Source(source), count, first, last) for spam, source, count, first, last in rows]

    def add(self, identity: bytes, spam: bool, source: Source, time: float, excerpt: bytes) -> None:
        self._run("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", identity, spam, source, time, excerpt)

    def remove(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._run("DELETE FROM messages WHERE number = ?", entry.number)

    def coverage(self) -> Coverage:
        row = self._run("SELECT through, stamp FROM weights WHERE version = ?", learner.VERSION).fetchone()
        return Coverage(*row or ())

    def load_weights(self) -> Learner:
        if not self.coverage().through:
            return Learner()
        totals, steps = self._one("SELECT totals, steps FROM weights")
        pairs: list[Any] = np.frombuffer(steps, _STEP).tolist()
        loaded = Learner(steps=dict(pairs))
        loaded.totals.flat = np.frombuffer(totals, loaded.totals.dtype)
        memory = loaded.table.view(np.uint8).data
        with self._open().blobopen("slots", "data", 1, readonly=True) as blob:
            require(
                len(blob) == len(memory),
                f"{self.path}: the weights are damaged; run `textgraph spam rebuild`",
            )
            # In pieces that stay in the cache, since a blob cannot be read into an array.
            for start in range(0, len(memory), piece := 1 << 16):
                memory[start : start + piece] = blob.read(piece)
        return loaded

    def store_weights(self, weights: Learner, stamp: bytes) -> None:
        """They must hold every message that is stored now."""
        steps = np.fromiter(weights.steps.items(), _STEP, len(weights.steps)).tobytes()
        (through,) = self._one("SELECT coalesce(max(number), 0) FROM messages")
        self._run("DELETE FROM weights")
        self._run(
            "INSERT INTO weights VALUES (?, ?, ?, ?, ?)",
            learner.VERSION,
            through,
            stamp,
            weights.totals.tobytes(),
            steps,
        )
        size = weights.table.nbytes
        self._run("DELETE FROM slots WHERE length(data) != ?", size)
        self._run(
            "INSERT INTO slots (rowid, data) SELECT 1, zeroblob(?) WHERE NOT EXISTS (SELECT 1 FROM slots)",
            size,
        )
        with self._open().blobopen("slots", "data", 1) as blob:
            blob.write(weights.table.view(np.uint8).data)

    def copy_to(self, other: Database) -> None:
        assert other.path is not None
        require(not other.exists, f"{other.path}: there is a database here already; choose another folder")
        draft = other.path.with_name(f".{FILE_NAME}.{os.getpid()}.part")
        _create_private(draft)
        try:
            with self.transaction(), closing(sqlite3.connect(draft)) as copy:
                self._open().backup(copy)
            draft.replace(other.path)
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zstd.ZstdError) as error:
            raise DatabaseError(f"{self.path}: {error}") from error

    def _current_inode(self) -> int | None:
        try:
            return self.path.stat().st_ino if self.path else None
        except FileNotFoundError:
            return None

    def _begin(self, write: bool) -> None:
        # The file may have been created, removed or replaced by a backup since the last transaction.
        if (inode := self._current_inode()) != self._inode or self._connection is None:
            self._connect(inode)
        self._run("BEGIN IMMEDIATE" if write else "BEGIN")
        if not self._has_tables():
            if not write and inode is not None:  # Its maker has not finished yet, or was killed first.
                self._connect(None)
            for statement in _SCHEMA:
                self._run(statement)

    def _connect(self, inode: int | None) -> None:
        self.close()
        name = self.path if self.path and inode is not None else ":memory:"
        self._connection = sqlite3.connect(
            name, timeout=_SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
        )
        self._inode = inode
        # Readers are locked out from the moment that a writer touches the file, so it must not do so early.
        for setting in "secure_delete = ON", "page_size = 16384", "cache_spill = OFF", "temp_store = MEMORY":
            self._run(f"PRAGMA {setting}")

    def _has_tables(self) -> bool:
        application, version = self._one("SELECT * FROM pragma_application_id, pragma_user_version")
        if not self._one("SELECT count(*) FROM sqlite_schema")[0]:
            return False
        if application != _APPLICATION:
            raise DatabaseError(f"{self.path}: not a textgraph spam database")
        if version > _FORMAT:
            raise DatabaseError(f"{self.path}: written by a later version of textgraph; upgrade to open it")
        return True

    def _open(self) -> sqlite3.Connection:
        assert self._connection is not None
        return self._connection

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._open().execute(statement, values)

    def _one(self, statement: str, *values: object) -> tuple[Any, ...]:
        return tuple(self._run(statement, *values).fetchone())

    def _entries(self, condition: str, *values: object) -> Iterator[Entry]:
        rows = self._run(
            f"SELECT number, identity, spam, source, excerpt FROM messages WHERE {condition}", *values
        )
        return (
            Entry(number, identity, bool(spam), Source(source), excerpt)
            for number, identity, spam, source, excerpt in rows
        )


def _create_private(path: Path, folder: bool = False) -> None:
    """For its owner alone. What root makes belongs to whoever owns the folder around it."""
    if path.exists():
        return
    _create_private(path.parent, folder=True)
    with suppress(FileExistsError):
        path.mkdir(0o700) if folder else path.touch(0o600, exist_ok=False)
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            around = path.parent.stat()
            os.chown(path, around.st_uid, around.st_gid, follow_symlinks=False)
