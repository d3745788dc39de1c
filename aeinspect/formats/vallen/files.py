"""Which database is which, and which .tradb belongs to which .pridb."""

import sqlite3
from collections.abc import Sequence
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

    def partner(self, given: Sequence["Identity"]) -> Path | None:
        """The other half of the recording, among those given or else in the same folder."""
        suffix = WAVEFORMS_SUFFIX if self.has_hits else HITS_SUFFIX
        paths = sorted(path for path in self.path.parent.iterdir() if path.suffix.lower() == suffix)
        beside = [found for path in paths if path.is_file() and (found := Identity.read(path))]
        for candidates in (given, beside):
            fitting = [other for other in candidates if self._fits(other)]
            if fitting:
                return min(fitting, key=lambda other: self._differences(other.path)).path
        return None

    def _differences(self, path: Path) -> tuple[bool, bool]:
        return path.stem.casefold() != self.path.stem.casefold(), path.parent != self.path.parent

    def _fits(self, other: "Identity") -> bool:
        if other.has_hits == self.has_hits:
            return False
        return self.test == other.test if self.test and other.test else not any(self._differences(other.path))


def pairs(paths: Sequence[Path]) -> list[list[Path]]:
    """Each recording's files, that of the hits first."""
    given = [found for path in paths if (found := Identity.read(path))]
    groups: dict[tuple[Path, ...], None] = {}
    for each in given:
        partner = each.partner(given)
        halves = (each.path, partner) if each.has_hits else (partner, each.path)
        groups[tuple(path for path in halves if path)] = None
    return [list(group) for group in groups]
