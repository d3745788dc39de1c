"""Reading one of Vallen's SQLite files without writing beside it or making its writer wait.

vallenae's own classes would do both: they take locks, and leave -wal and -shm files behind.
"""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from aeinspect.formats.tail import read_head

SIGNATURE = b"SQLite format 3\0"
# No query here takes this many of SQLite's steps, but a view in a damaged file might never end.
_MOST_STEPS = 500_000_000

Row = tuple[Any, ...]


class Busy(OSError):
    """The writer is in the middle of a change."""


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.log = path.with_name(f"{path.name}-wal")
        self.is_truncated = False
        self._index = path.with_name(f"{path.name}-shm")
        self._journal = path.with_name(f"{path.name}-journal")
        self._scratch: TemporaryDirectory[str] | None = None
        self._copied: object = None

    @property
    def files(self) -> list[Path]:
        """Those that hold its data."""
        return [self.path, self.log] if _size(self.log) else [self.path]

    def _version(self) -> tuple[bytes, list[int], int, bool]:
        has_journal = bool(_size(self._journal)) and read_head(self._journal, 1) != b"\0"
        return (
            read_head(self.path, 100),
            [path.stat().st_mtime_ns for path in self.files],
            _size(self.log),
            has_journal,
        )

    @contextlib.contextmanager
    def connected(self, growing: bool = False) -> Iterator[sqlite3.Connection]:
        """Raises `Busy` on leaving if what was read may be a mixture of two states of the file."""
        version = self._version()
        header, _, log_bytes, has_journal = version
        is_shared = self.log.exists() and self._index.exists()
        page = int.from_bytes(header[16:18]) if header[16:18] != b"\0\1" else 1 << 16
        size = _size(self.path)
        self.is_truncated = not log_bytes and size < page * int.from_bytes(header[28:32])
        if growing and not is_shared and (has_journal or self.is_truncated):
            raise Busy(f"{self.path.name} is in the middle of a change, or has shrunk")
        if is_shared:
            # With a write-ahead log in use, readers and the writer do not wait for each other.
            path, flags = self.path, "mode=ro&readonly_shm=1"
        elif log_bytes or has_journal or self.is_truncated:
            path, flags = self._copy(version, size - size % page if self.is_truncated else size), "mode=rw"
        else:
            path, flags = self.path, "mode=ro&immutable=1"
        # The empty host keeps the server of a Windows share in the path, where SQLite wants it.
        uri = f"file:///{quote(os.fsencode(path.absolute().as_posix())).removeprefix('/')}?{flags}"
        try:
            with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=0.2)) as connection:
                connection.text_factory = lambda text: text.decode(errors="replace")
                connection.set_progress_handler(lambda: True, _MOST_STEPS)
                # Lets SQLite read the pages that a truncated file still has.
                connection.execute("PRAGMA writable_schema = ON")
                yield connection
        finally:
            if not is_shared and self._version() != version:
                raise Busy(f"{self.path} changed while it was being read; a file in use can be followed")

    def _copy(self, version: object, size: int) -> Path:
        """A file that a crash left unfinished needs repair, which is done on a copy."""
        if self._scratch is None or self._copied != version:
            self._scratch, self._copied = TemporaryDirectory(ignore_cleanup_errors=True), None
            for path in (self.path, self.log, self._journal):
                if _size(path):
                    shutil.copyfile(path, Path(self._scratch.name, path.name))
            with Path(self._scratch.name, self.path.name).open("r+b") as copy:
                copy.truncate(size)
            self._copied = version
        return Path(self._scratch.name, self.path.name)

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
            self._scratch = None


def tables(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}


def global_info(connection: sqlite3.Connection, prefix: str) -> dict[str, Any]:
    return dict(connection.execute(f"SELECT Key, Value FROM {prefix}_globalinfo"))


def rows_until_damage(connection: sqlite3.Connection, query: str, *values: Any) -> tuple[list[Row], bool]:
    """The rows that can be read, and whether damage ended them."""
    rows: list[Row] = []
    try:
        rows.extend(connection.execute(query, values))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise
        # Python steps one row ahead, and drops the last sound row when that step fails.
        with contextlib.suppress(sqlite3.DatabaseError):
            rows = connection.execute(f"SELECT * FROM ({query}) LIMIT {len(rows) + 1}", values).fetchall()
        return rows, True
    return rows, False
