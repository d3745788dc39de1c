"""Finding the recording that is being written at a path, and the files that it gains."""

import os
import time
from pathlib import Path

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import HEAD_BYTES, Reader
from aeinspect.formats.registry import files_in, recognise
from aeinspect.survey.errors import InputError

FOLLOWABLE = (
    "aeinspect follows a Mistras .DTA file, a Vallen .pridb database, an AEwin line-display log "
    "or a folder of AEwin waveform exports."
)
# A folder is listed for at most this share of the time, however many files it holds.
_LISTING_SHARE = 0.25


class Watch:
    """`changed_at` is when, by the monotonic clock, the files were last seen to change."""

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self.changed_at = 0.0
        self._path = path.absolute()
        self._options = options
        self._reader: Reader | None = None
        self._sizes: object = None
        # Files not taken so far, by the size at which they were looked at: a new file may be empty yet.
        self._passed_over: dict[Path, int] = {}
        self._listed: dict[Path, set[str]] = {}
        self._next_listing = 0.0

    def reader(self) -> Reader | None:
        """Always the same one, or None while there is too little to tell what is being written."""
        if self._reader is None:
            self._reader = self._choose()
        elif self._reader.JOINS:
            self._add_files(self._reader)
        if self._reader:
            sizes = [(path, path.stat().st_size) for path in self._reader.paths[-1:] if path.exists()]
            if sizes != self._sizes:
                self._sizes, self.changed_at = sizes, time.monotonic()
        return self._reader

    def _look_at(self, paths: list[Path]) -> dict[Path, type[Reader]]:
        """Those that are new or have changed, and can be followed."""
        found = {}
        for path in paths:
            if not path.is_file():
                self._passed_over.pop(path, None)
            elif (size := path.stat().st_size) != self._passed_over.get(path):
                self._passed_over[path], self.changed_at = size, time.monotonic()
                reader_type = recognise(path)
                if reader_type and reader_type.GROWS:
                    found[path] = reader_type
                elif path == self._path and size >= HEAD_BYTES:
                    verb = (
                        f"this {reader_type.FORMAT} can only be imported"
                        if reader_type
                        else "this is not a recording"
                    )
                    raise InputError(f"{verb}. {FOLLOWABLE}", path)
        return found

    def _choose(self) -> Reader | None:
        self._passed_over = {path: size for path, size in self._passed_over.items() if size >= HEAD_BYTES}
        found = self._look_at(list(files_in(self._path)) if self._path.is_dir() else [self._path])
        for path in found:
            del self._passed_over[path]
        if not found:
            return None
        latest = max(found, key=lambda path: path.stat().st_mtime_ns)
        reader_type = found[latest]
        try:
            groups = reader_type.group([path for path in found if found[path] is reader_type])
            paths = next((group for group in groups if latest in group), None)
            reader = reader_type(paths, self._options) if paths else None
        except InputError:
            # Its header may be half written.
            if latest.stat().st_size >= HEAD_BYTES:
                raise
            return None
        for path in found if reader else ():
            self._listed.setdefault(path.parent, set()).add(path.name)
        return reader

    def _add_files(self, reader: Reader) -> None:
        began = time.monotonic()
        if began < self._next_listing:
            return
        fresh: list[Path] = []
        for folder, listed in self._listed.items():
            # Names are compared as text, since making a Path for each of 100,000 files takes too long.
            names = set(os.listdir(folder)) - listed  # noqa: PTH208
            fresh += [folder / name for name in sorted(names) if not name.startswith(".")]
        self._next_listing = began + (time.monotonic() - began) / _LISTING_SHARE
        found = self._look_at(fresh)
        alike = [path for path, reader_type in found.items() if reader_type is type(reader)]
        known = reader.paths[0]
        for group in type(reader).group([known, *alike]) if alike else ():
            if known in group:
                reader.extend(group)
                for path in group:
                    self._listed[path.parent].add(path.name)
                    self._passed_over.pop(path, None)
