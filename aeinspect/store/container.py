"""The HDF5 file as a whole: creating, opening, locking, versions and transactions."""

import errno
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock
from typing import TypeVar

import h5py
import numpy as np

from aeinspect.store.disk import Disk, sync_folder
from aeinspect.store.journal import PAGE, JournaledFile
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress
from aeinspect.survey.version import VERSION

T = TypeVar("T")

FORMAT_NAME = "aeinspect project"
FORMAT_VERSION = 1
_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# The 1.8 layout has checksums but no "open for writing" flag, which would lock a file after a crash.
# Without a chunk cache, appending to a chunk writes only the new bytes.
_H5_OPTIONS = {"libver": ("v108", "v108"), "rdcc_nbytes": 0}
_COPY_BYTES = 8 << 20
# What h5py raises when it meets a damaged structure.
_DAMAGE = (OSError, KeyError, RuntimeError, ValueError, TypeError, IndexError)


def is_project(path: Path) -> bool:
    """Whether the file is HDF5, which no recording is."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def create(path: Path) -> None:
    """Write an empty project, which appears under its name only when it is whole."""
    if path.exists():
        raise InputError("a file of this name exists already. Choose another name.", path)
    if not path.parent.is_dir():
        raise InputError("its folder does not exist.", path)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    with h5py.File(partial.name, "w", driver="core", backing_store=False, libver=_H5_OPTIONS["libver"]) as h5:
        h5.attrs["commit"] = np.bytes_(uuid.uuid4().hex)
        h5.attrs["format"] = np.bytes_(FORMAT_NAME)
        h5.attrs["format_version"] = np.int32(FORMAT_VERSION)
        h5.attrs["written_by"] = np.array(VERSION, "S32")
        for group in ("records", "tables"):
            h5.create_group(group)
        h5.flush()
        image = h5.id.get_file_image()
    try:
        with closing(Disk(partial, "xb")) as disk:
            disk.write(0, image)
            disk.sync()
        partial.rename(path)
        sync_folder(path.parent)
    except OSError as error:
        raise InputError(f"the project cannot be created: {error.strerror}.", path) from error
    finally:
        if partial.exists():
            partial.unlink()


class Container:
    """One open project file, for any number of threads. `read_only_reason` is empty when it can be edited."""

    def __init__(self, path: Path, read_only: bool = False, disk_type: type[Disk] = Disk) -> None:
        if not path.exists():
            raise InputError("there is no such project.", path)
        if not is_project(path):
            raise InputError("this is not an aeinspect project, which is an HDF5 file (*.h5).", path)
        self.path = path
        self.read_only_reason = "it was opened that way" if read_only else ""
        self._handle_lock = RLock()
        self._disk = self._open_disk(disk_type)
        self._h5: h5py.File | None = None
        try:
            # A file is opened for writing only once it is known to be ours and of a version we know.
            self._attach(writable=False)
            self.read(self._check_format)
            if not self.read_only_reason:
                self._attach(writable=True)
        except BaseException:
            self.close()
            raise

    def _open_disk(self, disk_type: type[Disk]) -> Disk:
        if not self.read_only_reason:
            try:
                disk = disk_type(self.path, "r+b")
            except OSError as error:
                if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                    raise
                self.read_only_reason = "the file or its drive is read-only"
            else:
                if disk.try_lock():
                    return disk
                disk.close()
                self.read_only_reason = "it is open in another program"
        return disk_type(self.path, "rb")

    def _attach(self, writable: bool) -> None:
        self._detach()
        while True:
            self._first_page = self._disk.read(0, PAGE)
            self._file = JournaledFile(self._disk, writable)
            try:
                self._h5 = h5py.File(self._file, "r+" if writable else "r", **_H5_OPTIONS)
                break
            except _DAMAGE as error:
                if not self._changed_elsewhere():
                    raise self._damaged(error) from error
        if writable:
            self._h5.flush()
            self._file.drop_tail()

    def _detach(self) -> None:
        h5, self._h5 = self._h5, None
        if h5 is not None:
            try:
                self._file.abandon()
            finally:
                h5.close()

    def _check_format(self, h5: h5py.File) -> None:
        name = h5.attrs.get("format")
        if not isinstance(name, bytes) or name != FORMAT_NAME.encode():
            raise InputError("this HDF5 file is not an aeinspect project.", self.path)
        version = int(h5.attrs["format_version"])
        if version > FORMAT_VERSION:
            raise InputError(
                f"it was written by the newer aeinspect {h5.attrs['written_by'].decode()} in project format "
                f"{version}; aeinspect {VERSION} reads format {FORMAT_VERSION}. Install the newer version.",
                self.path,
            )

    def _changed_elsewhere(self) -> bool:
        return bool(self.read_only_reason) and self._disk.read(0, PAGE) != self._first_page

    def _damaged(self, error: Exception) -> InputError:
        return InputError(f"the project is damaged or was not copied in full ({error}).", self.path)

    def _open_h5(self) -> h5py.File:
        if self._h5 is None:
            raise InputError("the project is closed. Open it again.", self.path)
        return self._h5

    def read(self, reader: Callable[[h5py.File], T]) -> T:
        """Run `reader` on one consistent state, again if another program commits meanwhile."""
        with self._handle_lock:
            self._open_h5()
            while True:
                if self._changed_elsewhere():
                    self._attach(writable=False)
                try:
                    result = reader(self._h5)
                except _DAMAGE as error:
                    if not self._changed_elsewhere():
                        raise self._damaged(error) from error
                else:
                    if not self._changed_elsewhere():
                        return result

    def write(self, writer: Callable[[h5py.File], T]) -> T:
        """Run `writer` as part of the open transaction."""
        with self._handle_lock:
            result = writer(self._open_h5())
            if self._file.failure:
                raise self._not_saved(self._file.failure)
            return result

    def _not_saved(self, error: OSError) -> InputError:
        return InputError(f"the change was not saved: {error.strerror}. Earlier work is safe.", self.path)

    def require_writable(self) -> None:
        if self.read_only_reason:
            raise InputError(
                f"the project is read-only, since {self.read_only_reason}, and cannot be changed. "
                "Open it again, or save a copy.",
                self.path,
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything written inside is durable on leaving, or gone if it raises. One at a time."""
        self.require_writable()
        if self._file.failure:
            self._return_to_last_commit()
        try:
            yield
            self._commit()
        except BaseException:
            self._return_to_last_commit()
            raise

    def _return_to_last_commit(self) -> None:
        with self._handle_lock:
            if self._h5 is not None:
                self._attach(writable=True)

    def _commit(self) -> None:
        with self._handle_lock:
            h5 = self._open_h5()
            h5.attrs.modify("commit", np.bytes_(uuid.uuid4().hex))
            h5.attrs.modify("written_by", np.array(VERSION, "S32"))
            h5.flush()
            try:
                self._file.commit()
            except OSError as error:
                raise self._not_saved(error) from error

    def copy_to(self, path: Path, progress: Progress) -> None:
        """Copy the last commit. Call it between transactions."""
        first_page = self.read(lambda _: self._first_page)
        with closing(Disk(self.path, "rb")) as source, closing(Disk(path, "wb")) as target:
            file = JournaledFile(source, writable=False)
            size = file.seek(0, os.SEEK_END)
            for offset in progress.over(range(0, size, _COPY_BYTES), "Copying the project"):
                file.seek(offset)
                target.write(offset, file.read(min(_COPY_BYTES, size - offset)))
            target.sync()
        if self.read(lambda _: self._first_page) != first_page:
            raise InputError(
                "another program changed it during the copy. Try again when that is idle.", self.path
            )

    def close(self) -> None:
        with self._handle_lock:
            self._detach()
            self._disk.close()
