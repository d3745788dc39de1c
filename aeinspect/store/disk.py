"""The only code that touches the project file, so that tests can put a failing disk in its place."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _where_supported() -> Iterator[None]:
    """Network shares and some removable drives lack the stronger kinds of sync."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY):
            raise


class Disk:
    def __init__(self, path: Path, mode: str) -> None:
        self._file = io.FileIO(path, mode)

    def size(self) -> int:
        return self._file.seek(0, os.SEEK_END)

    def read_into(self, offset: int, buffer: memoryview) -> int:
        self._file.seek(offset)
        done = 0
        while done < len(buffer) and (count := self._file.readinto(buffer[done:])):
            done += count
        return done

    def read(self, offset: int, length: int) -> bytearray:
        """Zeros stand for what lies past the end."""
        data = bytearray(length)
        self.read_into(offset, memoryview(data))
        return data

    def write(self, offset: int, data: bytes | bytearray | memoryview) -> None:
        self._file.seek(offset)
        left = memoryview(data)
        while left:
            left = left[self._file.write(left) :]

    def truncate(self, size: int) -> None:
        self._file.truncate(size)

    def sync(self) -> None:
        if sys.platform == "darwin":
            import fcntl

            # A plain fsync on macOS leaves the data in the drive's cache.
            with _where_supported():
                fcntl.fcntl(self._file, fcntl.F_FULLFSYNC)
                return
        os.fsync(self._file.fileno())

    def start_sync(self) -> None:
        """Ask for write-back without waiting for it, so that a long import ends with a short sync."""
        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(self._file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def try_lock(self) -> bool:
        """Become the file's one writer until it is closed or the process dies."""
        # Lock libraries take byte 0 on Windows, where that would stop others reading or copying the file.
        try:
            if sys.platform == "win32":
                import msvcrt

                self._file.seek(2**43)
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def close(self) -> None:
        self._file.close()


def sync_folder(folder: Path) -> None:
    """Make a new file's name durable. Windows has no such call; NTFS logs names itself."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with _where_supported():
                os.fsync(descriptor)
        finally:
            os.close(descriptor)
