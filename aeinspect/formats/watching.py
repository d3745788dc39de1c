"""Finding the recording that is being written at a path, and the files that it gains."""

import os
import time
from pathlib import Path

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import HEAD_BYTES, Reader
from aeinspect.formats.registry import recognise
from aeinspect.formats.tail import read_head
from aeinspect.survey.errors import InputError

FOLLOWABLE = (
    "aeinspect follows a Mistras .DTA file, a Vallen .pridb database, an AEwin line-display log "
    "or a folder of AEwin waveform exports."
)
# A folder is listed for at most this share of the time, however many files it holds.
_LISTING_SHARE = 0.25
# A file that has this many bytes, or has not changed for this long, is past showing half a header.
_HEADER_BYTES = 700
_SETTLED_S = 2.0


class Watch:
    """`changed_at` is when, by the monotonic clock, the files were last seen to change.

    `is_superseded` is set once a new recording has begun in the folder. `unfollowed` names a file of the
    folder that could be joined to the recording by an import.
    """

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self.changed_at = 0.0
        self.is_superseded = False
        self.unfollowed: Path | None = None
        self._path = path.absolute()
        self._options = options
        self._reader: Reader | None = None
        self._sizes: dict[Path, tuple[int, float]] = {}
        # By folder, the names that need no second look.
        self._judged: dict[Path, set[str]] = {}
        # Files that are no recording at this size, which a log that holds only its preamble may outgrow.
        self._dismissed: dict[Path, int] = {}
        self._next_listing = 0.0

    def reader(self) -> Reader | None:
        """Always the same one, or None while there is too little to tell what is being written."""
        if self._reader is None:
            self._reader = self._choose(self._followable())
        else:
            self._add(self._reader, self._followable() if self._judged else {})
            self._age_s(self._reader.paths[-1])
        return self._reader

    def hurry(self) -> None:
        """List the folder at the next call, however lately that was done."""
        self._next_listing = 0.0

    def _age_s(self, path: Path) -> float:
        """How long the file has had its size."""
        size, now = path.stat().st_size if path.exists() else 0, time.monotonic()
        if path not in self._sizes or self._sizes[path][0] != size:
            self._sizes[path], self.changed_at = (size, now), now
        return now - self._sizes[path][1]

    def _judge(self, path: Path) -> None:
        self._judged.get(path.parent, set()).add(path.name)
        self._sizes.pop(path, None)

    def _unjudged(self) -> list[Path]:
        if not self._judged and not self._path.is_dir():
            return [self._path] if self._path.is_file() else []
        if (began := time.monotonic()) < self._next_listing:
            return []
        self._judged.setdefault(self._path, set())
        files, folders = [], list(self._judged)
        for folder in folders:
            if folder != self._path and not folder.is_dir():
                continue
            # Names are compared as text, since making a Path for each of 100,000 files takes too long.
            for name in sorted(set(os.listdir(folder)) - self._judged[folder]):  # noqa: PTH208
                path, is_hidden = folder / name, name.startswith((".", "~$"))
                if not is_hidden and path.is_file():
                    files.append(path)
                    continue
                self._judge(path)
                if not is_hidden and path.is_dir() and not path.is_symlink():
                    self._judged[path] = set()
                    folders.append(path)
        self._next_listing = began + min(5.0, (time.monotonic() - began) / _LISTING_SHARE)
        return files

    def _followable(self) -> dict[Path, type[Reader]]:
        found = {}
        for path in self._unjudged():
            try:
                if self._dismissed.get(path) == (size := path.stat().st_size):
                    continue
                reader_type, head = recognise(path), read_head(path, HEAD_BYTES)
            except FileNotFoundError:
                # The writer has renamed it.
                continue
            if reader_type and reader_type.GROWS:
                self._age_s(path)
                found[path] = reader_type
            elif (any(head) or not head) and self._is_settled(path):
                self._dismissed[path] = size
                if path == self._path and size >= HEAD_BYTES:
                    what = f"a {reader_type.FORMAT}, which can be imported" if reader_type else "no recording"
                    raise InputError(f"this is {what}. {FOLLOWABLE}", path)
        return found

    def _is_settled(self, path: Path) -> bool:
        # Other files of the folder, such as the project itself, may change while the instrument is idle.
        changed_at, age_s = self.changed_at, self._age_s(path)
        self.changed_at = changed_at
        return age_s > _SETTLED_S

    def _choose(self, found: dict[Path, type[Reader]]) -> Reader | None:
        if not found:
            return None
        latest = max(found, key=lambda path: path.stat().st_mtime_ns)
        reader_type = found[latest]
        try:
            groups = reader_type.group([path for path in found if found[path] is reader_type])
            paths = next((group for group in groups if latest in group), None)
            reader = reader_type(paths, self._options) if paths else None
        except InputError:
            if self._age_s(latest) > _SETTLED_S:
                raise
            return None
        if reader and reader.JOINS and self._is_short(reader.paths[0]):
            # The first file's header says which test the others must belong to.
            return None
        own = set(paths or ())
        for path in found if reader else ():
            if found[path].JOINS != reader_type.JOINS:
                self.unfollowed = path
            if path in own or not self._is_short(path):
                self._judge(path)
        return reader

    def _is_short(self, path: Path) -> bool:
        return self._age_s(path) < _SETTLED_S and self._sizes[path][0] < _HEADER_BYTES

    def _add(self, reader: Reader, found: dict[Path, type[Reader]]) -> None:
        known = reader.paths[0]
        alike = [path for path, reader_type in found.items() if reader_type is type(reader)]
        groups = type(reader).group([known, *alike]) if alike else []
        own = next((group for group in groups if known in group), [])
        if own:
            reader.extend(own)
        for path in own:
            found.pop(path, None)
            self._judge(path)
        for path, reader_type in found.items():
            if not self._is_short(path):
                self._judge(path)
                if reader_type.JOINS == reader.JOINS:
                    self.is_superseded = True
                else:
                    self.unfollowed = path
