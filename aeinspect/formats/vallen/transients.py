"""The waveforms of a .tradb, which hits point to by their index, the TRAI."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.formats.vallen.database import Row, rows_until_damage
from aeinspect.formats.vallen.records import decibels, is_placed, numbers
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.hits import Hits
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.waveforms import Waveforms

BLOCK_SAMPLES = 1 << 22
_SAMPLES_A_TASK = 1 << 18
_MOST_SAMPLES = 1 << 26
_FLAC = 2
_COLUMNS = "TRAI, Time, Chan, Thr, TR_mV, SampleRate, Pretrigger, Samples, DataFormat, Data"
_SAMPLES = 7


def _decode(rows: Sequence[Row]) -> list[Array | None]:
    from vallenae.io.compression import decode_data_blob

    decoded: list[Array | None] = []
    for *_, data_format, blob in rows:
        try:
            # A FLAC header has the number of samples in these 36 bits, and the decoder allocates that many.
            if data_format == _FLAC and not 0 < int.from_bytes(blob[21:26]) % 2**36 <= _MOST_SAMPLES:
                raise ValueError
            samples = decode_data_blob(blob, data_format, 1.0, raw=True)
            decoded.append(samples if samples.ndim == 1 and len(samples) else None)
        except (ValueError, TypeError, RuntimeError):
            decoded.append(None)
    return decoded


@dataclass(frozen=True)
class Transients:
    """Those that could be decoded, with their places among the rows that they came from."""

    places: Ints
    hits: Hits
    waveforms: Waveforms

    @staticmethod
    def decode(rows: Sequence[Row]) -> "Transients":
        _, time_s, channel, threshold, millivolts, rate_hz, pretrigger, samples = numbers(
            [row[: _SAMPLES + 1] for row in rows], _SAMPLES + 1
        ).T
        step = max(1, _SAMPLES_A_TASK // int(np.nan_to_num(samples).clip(1, _MOST_SAMPLES).max(initial=1)))
        tasks = [rows[first : first + step] for first in range(0, len(rows), step)]
        decoded = [each for task in parallel_map(_decode, tasks) for each in task]
        sound = is_placed(time_s, channel) & (rate_hz > 0) & (np.abs(millivolts) > 0)
        places = np.flatnonzero(sound & np.array([each is not None for each in decoded], bool))
        hits = {
            "time_s": time_s[places],
            "channel": channel[places],
            "threshold_db": decibels(threshold[places]),
        }
        waveforms = Waveforms.of(
            [each for place in places if (each := decoded[place]) is not None],
            millivolts[places] / 1e3,
            rate_hz[places],
            np.nan_to_num(pretrigger[places]).clip(-_MOST_SAMPLES, _MOST_SAMPLES),
        )
        return Transients(places, Hits(hits), waveforms)


def last_index(connection: sqlite3.Connection) -> float:
    """Infinite where damage hides it."""
    rows, damaged = rows_until_damage(connection, "SELECT CAST(max(TRAI) AS INTEGER) FROM tr_data")
    return np.inf if damaged else rows[0][0] or 0


class Fetcher:
    def __init__(self) -> None:
        # Where damage has taken the index: each TRAI's row, as far as the table can be read.
        self._set_ids: dict[int, int] | None = None

    def fetch(self, connection: sqlite3.Connection, indexes: Floats) -> tuple[dict[int, Row], int]:
        """Rows by their place in `indexes`, until a block is full, and how many indexes were looked for."""
        found: dict[int, Row] = {}
        samples = 0
        for place, index in enumerate(indexes.tolist()):
            if samples > BLOCK_SAMPLES:
                return found, place
            if row := self._row(connection, index):
                found[place] = row
                samples += row[_SAMPLES] if isinstance(row[_SAMPLES], int) else 0
        return found, len(indexes)

    def _row(self, connection: sqlite3.Connection, index: int) -> Row | None:
        key, value = ("TRAI", index) if self._set_ids is None else ("SetID", self._set_ids.get(index))
        query = f"SELECT {_COLUMNS} FROM view_tr_data WHERE {key} = ? LIMIT 1"
        rows, damaged = rows_until_damage(connection, query, value)
        if damaged and self._set_ids is None:
            self._set_ids = dict(
                rows_until_damage(connection, "SELECT TRAI, SetID FROM tr_data NOT INDEXED")[0]
            )
            return self._row(connection, index)
        return rows[0] if rows else None


def indexes_after(connection: sqlite3.Connection, set_id: int, count: int) -> tuple[Floats, bool]:
    """The SetID and TRAI of the next rows, and whether damage ended them."""
    query = "SELECT SetID, TRAI FROM tr_data WHERE SetID > ? ORDER BY SetID LIMIT ?"
    rows, damaged = rows_until_damage(connection, query, set_id, count)
    table = numbers(rows, 2)
    ordered = np.logical_and.accumulate(np.diff(table[:, 0], prepend=set_id) > 0)
    return table[ordered], damaged or not ordered.all()
