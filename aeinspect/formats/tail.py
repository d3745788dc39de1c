"""Reading a file that another program may be writing, without getting in its way."""

import io
import os
import sys
from pathlib import Path

from aeinspect.survey.errors import InputError

_WITNESS_BYTES = 4096


class Replaced(InputError):
    """A followed file no longer holds what was read from it."""


def open_shared(path: Path) -> io.FileIO:
    """Open for reading, leaving others free to write, rename and delete."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # Python's own open() leaves out FILE_SHARE_DELETE, and so stops the writer renaming its file.
        share_all = 0x7
        try:
            handle = _winapi.CreateFile(
                str(path), _winapi.GENERIC_READ, share_all, 0, _winapi.OPEN_EXISTING, 0, 0
            )
        except OSError as error:
            error.filename = str(path)
            raise
        return io.FileIO(msvcrt.open_osfhandle(handle, os.O_RDONLY))
    return io.FileIO(path)


def read_head(path: Path, length: int) -> bytes:
    with open_shared(path) as file:
        return file.read(length)


class Tail:
    """A position in a file. `peek` at what follows, then `advance` over the whole records in it.

    The file is open only during a `peek`, so a share that drops out and returns needs no repair.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.size = 0
        self._first = self._last = self._peeked = b""

    def peek(self, length: int) -> bytes:
        """Up to `length` bytes from `offset`. Raises `Replaced` if what lies before them has changed."""
        with open_shared(self.path) as raw, io.BufferedReader(raw) as file:
            self.size = os.fstat(file.fileno()).st_size
            if self.size < self.offset:
                raise Replaced(f"it has shrunk from {self.offset:,} to {self.size:,} bytes.", self.path)
            first = file.read(len(self._first))
            file.seek(self.offset - len(self._last))
            if (first, file.read(len(self._last))) != (self._first, self._last):
                raise Replaced("it has been replaced by a different file.", self.path)
            self._peeked = file.read(min(length, self.size - self.offset))
        return self._peeked

    def advance(self, length: int) -> None:
        """Move past the first `length` bytes of the last `peek`."""
        taken = memoryview(self._peeked)[:length]
        self._first += taken[: _WITNESS_BYTES - len(self._first)]
        self._last = (self._last + taken[-_WITNESS_BYTES:])[-_WITNESS_BYTES:]
        self._peeked = b""
        self.offset += length
