"""A file object for h5py whose changes reach the disk whole or not at all.

Writes past the committed end go straight to disk, where no committed data points to them. Overwrites stay
in memory until a commit appends them as a checksummed journal, syncs, copies them into place, syncs and cuts
the journal off. As the journal is part of the file, a copy made after a crash carries it along.
"""

import hashlib
import os
import struct

from aeinspect.store.disk import Disk

PAGE = 4096
_MAGIC = b"aeinspect-commit"
_ENTRY = struct.Struct(f"<Q{PAGE}s")  # page number, content
_FOOTER = struct.Struct("<QQ16s")  # the file's size after the commit, number of pages, magic
_DIGEST = hashlib.sha256().digest_size
_WRITE_BACK_BYTES = 32 << 20

Pages = dict[int, bytearray]


def _page_end(size: int) -> int:
    return -(-size // PAGE) * PAGE


def _read_journal(disk: Disk) -> tuple[int, Pages] | None:
    """The size and pages of a commit that is on disk in full but perhaps not yet in place."""
    footer_at = disk.size() - _DIGEST - _FOOTER.size
    if footer_at < 0:
        return None
    size, count, magic = _FOOTER.unpack(disk.read(footer_at, _FOOTER.size))
    start = _page_end(size)
    if magic != _MAGIC or start + count * _ENTRY.size != footer_at:
        return None
    journal = disk.read(start, footer_at + _FOOTER.size - start)
    if hashlib.sha256(journal).digest() != disk.read(footer_at + _FOOTER.size, _DIGEST):
        return None
    return size, {number: bytearray(page) for number, page in _ENTRY.iter_unpack(journal[: -_FOOTER.size])}


class JournaledFile:
    """Shows the last commit on `disk`, and writes nothing to it unless `writable`."""

    def __init__(self, disk: Disk, writable: bool) -> None:
        self._disk = disk
        self._writable = writable
        self._position = 0
        self._unsynced_bytes = 0
        self._size, self._pages = _read_journal(disk) or (disk.size(), {})
        self._committed_size = self._size
        # HDF5 does not survive a failed write, so the error waits here while writes go to memory.
        self.failure: OSError | None = None
        if writable and self._pages:
            disk.sync()
            self._apply()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def truncate(self, size: int) -> int:
        self._size = size
        return size

    def flush(self) -> None:
        """Nothing is buffered that a commit does not write."""

    def read(self, length: int) -> bytes:
        data = bytearray(length)
        self.readinto(data)
        return bytes(data)

    def readinto(self, buffer: bytearray | memoryview) -> int:
        view = memoryview(buffer).cast("B")
        start, end = self._position, self._position + len(view)
        found = self._disk.read_into(start, view)
        view[found:] = bytes(len(view) - found)
        if self._pages:
            for number in self._pages.keys() & range(start // PAGE, -(-end // PAGE)):
                base = number * PAGE
                low, high = max(start, base), min(end, base + PAGE)
                view[low - start : high - start] = self._pages[number][low - base : high - base]
        self._position = end
        return len(view)

    def write(self, data: bytes | memoryview) -> int:
        view = memoryview(data).cast("B")
        start, end = self._position, self._position + len(view)
        held = min(len(view), max(0, _page_end(self._committed_size) - start))
        if held < len(view) and not self._append(start + held, view[held:]):
            held = len(view)
        if held:
            self._hold(start, view[:held])
        self._position, self._size = end, max(self._size, end)
        return len(view)

    def _hold(self, start: int, view: memoryview) -> None:
        end = start + len(view)
        for number in range(start // PAGE, -(-end // PAGE)):
            base = number * PAGE
            if number not in self._pages:
                self._pages[number] = self._disk.read(base, PAGE)
            low, high = max(start, base), min(end, base + PAGE)
            self._pages[number][low - base : high - base] = view[low - start : high - start]

    def _append(self, start: int, view: memoryview) -> bool:
        if self.failure or not self._writable:
            return False
        try:
            self._fill_to(start)
            self._disk.write(start, view)
        except OSError as error:
            self.failure = error
            return False
        self._unsynced_bytes += len(view)
        if self._unsynced_bytes > _WRITE_BACK_BYTES:
            self._unsynced_bytes = 0
            self._disk.start_sync()
        return True

    def _fill_to(self, offset: int) -> None:
        # A hole would need free space when a later commit writes into it, too late to back out.
        size = self._disk.size()
        if size < offset:
            self._disk.write(size, bytes(offset - size))

    def commit(self) -> None:
        """Durable on return. If it raises or sets `failure`, start again with a new object."""
        if self.failure:
            raise self.failure
        self._size = max(self._size, self._committed_size)
        start = _page_end(self._size)
        self._fill_to(start)
        if self._disk.size() > start:
            self._disk.truncate(start)
        self._disk.sync()
        # Page 0 goes first: readers in other programs watch it to learn that the file is changing.
        self._pages = dict(sorted(self._pages.items()))
        journal = b"".join(_ENTRY.pack(number, bytes(page)) for number, page in self._pages.items())
        journal += _FOOTER.pack(self._size, len(self._pages), _MAGIC)
        self._disk.write(start, journal + hashlib.sha256(journal).digest())
        self._disk.sync()
        try:
            self._apply()
        except OSError as error:
            # The journal has made the commit durable; the next opening puts it in place.
            self.failure = error

    def _apply(self) -> None:
        self._committed_size = self._size
        # From here the journal must outlive any failure, so `abandon` may no longer cut it off.
        writable, self._writable = self._writable, False
        for number, page in self._pages.items():
            self._disk.write(number * PAGE, page)
        self._disk.sync()
        self._disk.truncate(self._size)
        self._pages, self._writable = {}, writable

    def drop_tail(self) -> None:
        """Take the size that HDF5 has just set as committed: what lies beyond is a killed program's."""
        self._committed_size = self._size
        if self._disk.size() > self._size:
            self._disk.truncate(self._size)

    def abandon(self) -> None:
        """Give back the space of what was not committed. Whatever HDF5 still writes goes nowhere."""
        writable, self._writable = self._writable, False
        if writable and self._disk.size() > self._committed_size:
            self._disk.truncate(self._committed_size)
