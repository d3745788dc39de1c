"""The files that a project's data came from, known by their SHA-256 hashes."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event
from typing import Self

import numpy as np

from aeinspect.formats.tail import open_shared
from aeinspect.survey.progress import Progress
from aeinspect.survey.recording import SourceFile
from aeinspect.workflow.project import Project
from aeinspect.workflow.transaction import Transaction

SOURCES_TABLE = "sources"
_MOST_LISTED = 50
_READ_BYTES = 1 << 20


class Sources:
    """Hashes files on a thread of its own while they are being read."""

    def __init__(self, project: Project, progress: Progress) -> None:
        stored = project.read_table(SOURCES_TABLE, columns=("size", "sha256"))
        self._known_sizes = set(np.asarray(stored.get("size", ())).tolist())
        self._known = set(stored.get("sha256", ()))
        self._progress = progress
        self._hashes: dict[Path, tuple[int, Future[str]]] = {}
        self._pool = ThreadPoolExecutor(1)
        self._closed = Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def start(self, paths: Sequence[Path]) -> None:
        """Call before reading: a hash then never covers bytes that a growing file gained afterwards."""
        for path in paths:
            self._progress.check()
            if path not in self._hashes:
                size = path.stat().st_size
                self._hashes[path] = size, self._pool.submit(self._hash, path, size)

    def _hash(self, path: Path, size: int) -> str:
        digest, buffer = hashlib.sha256(), memoryview(bytearray(min(size, _READ_BYTES)))
        with open_shared(path) as file:
            while size and not self._closed.is_set() and (count := file.readinto(buffer[:size])):
                digest.update(buffer[:count])
                size -= count
        return digest.hexdigest()

    def file(self, path: Path) -> SourceFile:
        size, hashed = self._hashes[path]
        while not hashed.done():
            self._progress.check()
            wait([hashed], 0.1)
        return SourceFile(plain_name(path.name), size, hashed.result())

    def hash_now(self, paths: Sequence[Path]) -> None:
        """Files that have gone meanwhile are left without a hash."""
        for path in paths:
            try:
                self.start([path])
                self.file(path)
            except OSError:
                self._hashes.pop(path, None)

    def is_known(self, path: Path) -> bool:
        return self._hashes[path][0] in self._known_sizes and self.file(path).sha256 in self._known

    def distinct(self, paths: Sequence[Path]) -> list[Path]:
        """Without copies."""
        first: dict[str, Path] = {}
        for path in paths if len(paths) > 1 else ():
            first.setdefault(self.file(path).sha256, path)
        return list(first.values() or paths)

    def record(self, change: Transaction, paths: Sequence[Path]) -> tuple[SourceFile, ...]:
        """Store every hash, and return what the recording lists: a folder in place of very many files."""
        files = [self.file(path) for path in paths if path in self._hashes]
        if new := [file for file in files if file.sha256 not in self._known]:
            columns = {
                "name": np.array([file.name for file in new], object),
                "size": np.array([file.size for file in new], np.int64),
                "sha256": np.array([file.sha256 for file in new], object),
            }
            change.write(SOURCES_TABLE, columns)
            self._known.update(file.sha256 for file in new)
            self._known_sizes.update(file.size for file in new)
        if len(files) <= _MOST_LISTED:
            return tuple(files)
        digest = hashlib.sha256("".join(sorted(file.sha256 for file in files)).encode()).hexdigest()
        return (SourceFile(f"{plain_name(paths[0].parent.name)}/", sum(file.size for file in files), digest),)


def plain_name(name: str) -> str:
    """A file's name can hold bytes that are not text."""
    return name.encode(errors="replace").decode()
