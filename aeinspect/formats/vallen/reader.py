"""Streaming a Vallen recording from either or both of its databases."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.reader import Reader, WaveformsOnly
from aeinspect.formats.tail import Replaced
from aeinspect.formats.vallen import records, transients
from aeinspect.formats.vallen.database import SIGNATURE, Busy, Database, Row, rows_until_damage
from aeinspect.formats.vallen.files import Identity, pairs
from aeinspect.formats.vallen.records import Sets
from aeinspect.formats.vallen.transients import Fetcher, Transients
from aeinspect.survey.arrays import Floats
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Acquisition, Block, Marker, Recording

_BLOCK_ROWS = 20_000
# How long live hits are held back for a .tradb that lags. Waveforms that take longer are joined later.
WAVEFORM_WAIT_S = 2.0


class Cursor:
    """The last row read from a database, by which a replaced one is noticed."""

    def __init__(self, path: Path, table: str) -> None:
        self.database = Database(path)
        self.set_id = 0
        self.last_set_id = 0
        self._table = table
        self._witness: tuple[int, list[Row]] | None = None

    @contextmanager
    def connected(self, growing: bool) -> Iterator[sqlite3.Connection]:
        path = self.database.path
        try:
            with self.database.connected(growing) as connection:
                yield connection
        except (sqlite3.Error, UnicodeError) as error:
            if growing:
                raise Busy(f"{path.name}: {error}") from error
            raise InputError(
                f"the database is damaged or truncated ({error}). Copy it again.", path
            ) from error

    @contextmanager
    def reading(self, growing: bool) -> Iterator[sqlite3.Connection]:
        query = f"SELECT SetID, Time, Chan FROM {self._table} WHERE SetID = ?"
        with self.connected(growing) as connection:
            if (
                self._witness
                and rows_until_damage(connection, query, self._witness[0])[0] != self._witness[1]
            ):
                raise Replaced("it has been replaced by a different or shorter database.", self.database.path)
            rows, _ = rows_until_damage(connection, f"SELECT max(SetID) FROM {self._table}")
            last = rows[0][0] if rows and isinstance(rows[0][0], int) else 0
            witness = (last, rows_until_damage(connection, query, last)[0]) if last else None
            yield connection
        self.last_set_id, self._witness = last, witness


class VallenReader(Reader):
    FORMAT = "Vallen database"
    GROWS = True

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        super().__init__(paths, options)
        first = Identity.read(self.paths[0])
        self._identity = first if first and first.has_hits else None
        self._hits = Cursor(self.paths[0], "ae_data") if self._identity else None
        self._waveforms = Cursor(self.paths[-1], "tr_data") if len(paths) > 1 or not self._hits else None
        self._fetcher = Fetcher()
        self._sets: Sets | None = None
        self._labels: dict[int, str] = {}
        self._is_damaged = False
        self._awaited: Floats = np.empty(0)
        self._waiting_since: float | None = None
        self._markers: list[Marker] = []
        self._started: datetime | None = None
        self._end_s = 0.0
        self._acquisition: Acquisition | None = None
        self._digitiser = Acquisition()
        self._list_files()

    @property
    def waveforms_only(self) -> bool:
        return self._hits is None

    @staticmethod
    def recognises(path: Path, head: bytes) -> bool:
        return head.startswith(SIGNATURE) and Identity.read(path) is not None

    @classmethod
    def group(cls, paths: Sequence[Path]) -> list[list[Path]]:
        return pairs(paths)

    def _list_files(self) -> None:
        self.paths = [
            path for cursor in (self._hits, self._waveforms) if cursor for path in cursor.database.files
        ]

    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        if self._identity and not self._waveforms and (partner := self._identity.namesake()):
            self._waveforms = Cursor(partner, "tr_data")
        cursor = self._hits or self._waveforms
        assert cursor
        self._list_files()
        next_block = self._next_block if self._hits else self._next_waveforms
        while block := self._late_block(growing) or next_block(cursor, growing):
            yield block
            progress.update(min(1.0, cursor.set_id / max(1, cursor.last_set_id)))
        if not growing:
            self._finish(cursor)

    def _next_block(self, cursor: Cursor, growing: bool) -> Block | None:
        if not self._sets:
            with cursor.reading(growing) as connection:
                sets, damaged = Sets.read(connection, cursor.set_id, _BLOCK_ROWS)
                labels = records.read_labels(connection, sets)
                acquisition = self._acquisition or records.read_acquisition(connection)
            if not sets:
                self._is_damaged = damaged
                return None
            self._sets, self._labels, self._acquisition = sets, labels, acquisition
        sets = self._sets
        wanting = np.flatnonzero(sets.is_hit & (sets["TRAI"] > 0))
        found, settled = self._fetch(sets["TRAI"][wanting], growing)
        end = int(wanting[settled]) if settled < len(wanting) else len(sets)
        if not end:
            return None
        sets, self._sets, wanting = sets.take(slice(end)), sets.take(slice(end, None)), wanting[:settled]
        cursor.set_id = int(sets["SetID"][-1])
        self._awaited = np.r_[self._awaited, np.delete(sets["TRAI"][wanting], list(found))]
        self._note(sets)
        decoded = self._decode(list(found.values()))
        rows = wanting[np.array(list(found), np.int64)[decoded.places]]
        return Block(
            sets.table(sets.is_hit), decoded.waveforms, np.cumsum(sets.is_hit)[rows] - 1, sets.series()
        )

    def _fetch(self, indexes: Floats, growing: bool) -> tuple[dict[int, Row], int]:
        """The waveforms' rows by place, and how many of `indexes` need wait no longer."""
        if not self._waveforms or not len(indexes):
            return {}, len(indexes)
        with self._waveforms.connected(growing) as connection:
            ahead = np.flatnonzero(indexes > transients.last_index(connection)) if growing else indexes[:0]
            self._waiting_since = (self._waiting_since or time.monotonic()) if len(ahead) else None
            if self._waiting_since and time.monotonic() - self._waiting_since < WAVEFORM_WAIT_S:
                indexes = indexes[: ahead[0]]
                self._waiting_since = None if len(indexes) else self._waiting_since
            return self._fetcher.fetch(connection, indexes)

    def _late_block(self, growing: bool) -> Block | None:
        if not self._waveforms or not len(self._awaited):
            return None
        with self._waveforms.connected(growing) as connection:
            due = np.flatnonzero(self._awaited <= transients.last_index(connection))
            found, settled = self._fetcher.fetch(connection, self._awaited[due])
        self._awaited = np.delete(self._awaited, due[:settled])
        self._skip_missing(settled - len(found))
        if not found:
            return None
        decoded = self._decode(list(found.values()))
        return WaveformsOnly(decoded.hits, decoded.waveforms, np.arange(len(decoded.hits)))

    def _next_waveforms(self, cursor: Cursor, growing: bool) -> Block | None:
        with cursor.reading(growing) as connection:
            table, self._is_damaged = transients.indexes_after(connection, cursor.set_id, _BLOCK_ROWS // 10)
            found, settled = self._fetcher.fetch(connection, table[:, 1])
        if not settled:
            return None
        cursor.set_id = int(table[settled - 1, 0])
        self._skip_missing(settled - len(found))
        decoded = self._decode(list(found.values()))
        return Block(decoded.hits, decoded.waveforms, np.arange(len(decoded.hits)))

    def _decode(self, rows: list[Row]) -> Transients:
        decoded = Transients.decode(rows)
        self._skip_missing(len(rows) - len(decoded.places))
        if (waveforms := decoded.waveforms) and not self._digitiser.sample_rate_hz:
            rate_hz = float(waveforms.sample_rate_hz[0])
            self._digitiser = Acquisition(
                sample_rate_hz=rate_hz,
                pretrigger_s=int(waveforms.pretrigger_samples[0]) / rate_hz,
                full_scale_db=float(20 * np.log10(abs(waveforms.volts_per_count[0]) * 32768e6)),
            )
        return decoded

    def _note(self, sets: Sets) -> None:
        markers, started = records.markers(sets, self._labels)
        self._markers += markers
        self._started = self._started or started
        self._end_s = float(np.nanmax(sets["Time"], initial=self._end_s))
        unread = ~np.any([sets.of_type(each) for each in range(1, records.SECTION_SET + 1)], axis=0)
        if unread.any():
            place = f"data set {sets['SetID'][unread][0]:.0f}"
            self.skip(
                self.paths[0], "records that are damaged or of an unknown type", place, int(unread.sum())
            )

    def _skip_missing(self, count: int) -> None:
        if count and self._waveforms:
            self.skip(self._waveforms.database.path, "waveforms that are missing or damaged", count=count)

    def _finish(self, cursor: Cursor) -> None:
        path = cursor.database.path
        if self._is_damaged or cursor.database.is_truncated:
            reason = "the database is truncated or damaged, so reading stopped here"
            self.skip(path, reason, f"after data set {cursor.set_id:,}")
        if not self._hits:
            self.assume("No .pridb was found for the waveforms, so each waveform is taken as a hit.")
        elif len(self._awaited) and not self._waveforms:
            self.skip(path, f"its {len(self._awaited):,} waveforms, as their .tradb is not in its folder")
        self._skip_missing(len(self._awaited))
        self._awaited = np.empty(0)
        for each in (self._hits, self._waveforms):
            if each:
                each.database.close()

    def recording(self) -> Recording:
        return Recording(
            self.paths[0].stem,
            self.FORMAT,
            end_s=self._end_s,
            started=self._started,
            instrument="Vallen",
            acquisition=replace(
                self._acquisition or Acquisition(),
                sample_rate_hz=self._digitiser.sample_rate_hz,
                pretrigger_s=self._digitiser.pretrigger_s,
                full_scale_db=self._digitiser.full_scale_db,
            ),
            markers=tuple(self._markers),
        )
