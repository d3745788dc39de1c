"""Which database is which, and which .tradb belongs to which .pridb."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from aeinspect.formats.tail import read_head
from aeinspect.formats.vallen.database import SIGNATURE, Busy, Database, global_info, tables

HITS_SUFFIX = ".pridb"
WAVEFORMS_SUFFIX = ".tradb"


@dataclass(frozen=True)
class Identity:
    """`test` is the ID of the hits' database, which the waveforms' database repeats. It may be absent."""

    path: Path
    has_hits: bool
    test: object = None

    @staticmethod
    def read(path: Path) -> "Identity | None":
        if read_head(path, len(SIGNATURE)) != SIGNATURE:
            return None
        try:
            with closing(Database(path)) as database, database.connected() as connection:
                names = tables(connection)
                if "ae_data" in names:
                    return Identity(path, True, global_info(connection, "ae").get("FileID"))
                if "tr_data" in names:
                    return Identity(path, False, global_info(connection, "tr").get("ReferenceID"))
                return None
        except (sqlite3.Error, UnicodeError, Busy):
            # The reader then says what is wrong with it, or waits for it.
            suffix = path.suffix.lower()
            return (
                Identity(path, suffix == HITS_SUFFIX) if suffix in (HITS_SUFFIX, WAVEFORMS_SUFFIX) else None
            )

    def partner(self, candidates: Sequence["Identity"]) -> Path | None:
        """The other half of the recording."""
        return min(
            (other.path for other in candidates if self._fits(other)), key=self._differences, default=None
        )

    def namesake(self) -> Path | None:
        """The waveforms' database, which a writer may create after that of the hits."""
        path = self.path.with_suffix(WAVEFORMS_SUFFIX)
        return self.partner(_identities([path] if path.is_file() else []))

    def _differences(self, path: Path) -> tuple[bool, bool]:
        return path.stem.casefold() != self.path.stem.casefold(), path.parent != self.path.parent

    def _fits(self, other: "Identity") -> bool:
        if other.has_hits == self.has_hits:
            return False
        return self.test == other.test if self.test and other.test else not any(self._differences(other.path))


def _identities(paths: Iterable[Path]) -> list[Identity]:
    return [found for path in paths if (found := Identity.read(path))]


def pairs(paths: Sequence[Path]) -> list[list[Path]]:
    """Each recording's files, that of the hits first."""
    given = _identities(paths)
    beside = {
        folder: _identities(
            path
            for path in sorted(folder.iterdir())
            if path.suffix.lower() in (HITS_SUFFIX, WAVEFORMS_SUFFIX)
            and os.access(path, os.R_OK)
            and path.is_file()
        )
        for folder in {path.parent for path in paths}
    }
    groups: dict[tuple[Path, ...], None] = {}
    for each in given:
        partner = each.partner(given) or each.partner(beside[each.path.parent])
        halves = (each.path, partner) if each.has_hits else (partner, each.path)
        groups[tuple(path for path in halves if path)] = None
    return [list(group) for group in groups]
