"""Which reader takes which file, judged by content."""

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from aeinspect.formats.reader import HEAD_BYTES, Reader, Skipped
from aeinspect.formats.tail import read_head
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress

# Tried in this order, the most particular first. Each is imported only when those before it have said no.
READER_MODULES = (
    "dta",
    "vallen",
    "waveform_exports",
    "listing",
    "vallen_listing",
    "aeinspect.workflow.streams",
    "hit_table",
)
READABLE = (
    "aeinspect reads Mistras .DTA files, Vallen .pridb and .tradb databases, AEwin and Vallen text listings, "
    "AEwin waveform exports, hit tables (CSV, xlsx) and raw waveforms (WAV, NPY, CSV)."
)
# Vallen's software keeps these beside a recording, so they come along when everything is selected.
_COMPANIONS = (".trfdb", ".vaex", "db-wal", "db-shm", "db-journal")


@dataclass(frozen=True)
class Found:
    """The files of one recording. `named` is false where they only lay in a folder that was given."""

    reader_type: type[Reader]
    paths: list[Path]
    named: bool


def recognise(path: Path) -> type[Reader] | None:
    head = read_head(path, HEAD_BYTES)
    for name in READER_MODULES if head else ():
        reader_type: type[Reader] = importlib.import_module(
            name if "." in name else f"aeinspect.formats.{name}"
        ).READER
        if reader_type.recognises(path, head):
            return reader_type
    return None


def files_in(folder: Path) -> Iterator[Path]:
    """At any depth, but for hidden ones and the lock files of office programs."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from files_in(path)


def find_recordings(paths: Sequence[Path], progress: Progress = SILENT) -> tuple[list[Found], list[Skipped]]:
    """The recordings among these files and folders, and the other files of the folders."""
    named: dict[Path, bool] = {}
    for path in paths:
        if path.is_dir():
            named |= {file: named.get(file, False) for file in files_in(path.absolute())}
        elif path.is_file():
            named[path.absolute()] = True
        else:
            raise InputError(
                "this is not a file." if path.exists() else "there is no such file or folder.", path
            )
    by_reader: dict[type[Reader], list[Path]] = {}
    skipped = []
    for path in progress.over(list(named), "Looking at the files"):
        is_companion = path.name.lower().endswith(_COMPANIONS)
        if not is_companion and (reader_type := recognise(path)):
            by_reader.setdefault(reader_type, []).append(path)
        elif named[path] and not (len(named) > 1 and is_companion):
            cause = "this is not a recording." if path.stat().st_size else "the file is empty."
            raise InputError(f"{cause} {READABLE}", path)
        else:
            skipped.append(Skipped(path, "not a recording"))
    found = [
        Found(reader_type, group, any(named.get(path, False) for path in group))
        for reader_type, files in by_reader.items()
        for group in reader_type.group(files)
    ]
    if not found:
        raise InputError(f"there is no recording here. {READABLE}", paths[0] if paths else None)
    # Hits come before the waveforms that are joined to them.
    return sorted(found, key=lambda each: each.reader_type.JOINS), skipped
