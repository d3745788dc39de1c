"""The rows of a .pridb as hits, series, markers and settings."""

import contextlib
import sqlite3
import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import mode
from xml.etree import ElementTree

import numpy as np

from aeinspect.formats.reader import LEVELS, PARAMETRICS, SELF_TEST
from aeinspect.formats.vallen.database import Row, rows_until_damage
from aeinspect.survey.arrays import Array, Floats, Mask
from aeinspect.survey.hits import Columns, Hits
from aeinspect.survey.recording import Acquisition, Marker, MarkerKind

PARAMETRIC_SET, HIT_SET, STATUS_SET, LABEL_SET, DATE_SET, SECTION_SET = range(1, 7)
MOST_CHANNELS = 1024
_PULSE_SENT_OR_RECEIVED = 1 << 11 | 1 << 6
_MOST_SETUP_BYTES = 1 << 22
# An energy unit is 1e-14 V²s, which into 10 kΩ is 1 aJ.
_JOULES_PER_EU = 1e-18
_KEYS = ("SetID", "SetType", "Time", "Chan", "Status", "TRAI")
# The view's column: ours, and its unit in SI. Levels in µV become decibels.
_MEASURES = {
    "Amp": ("amplitude_db", 1.0),
    "Thr": ("threshold_db", 1.0),
    "RiseT": ("rise_time_s", 1e-6),
    "Dur": ("duration_s", 1e-6),
    "Eny": ("energy_j", _JOULES_PER_EU),
    "SS": ("signal_strength_vs", 1e-9),
    "RMS": ("rms_v", 1e-6),
    "Counts": ("counts", 1.0),
    "CHits": ("cascade_hits", 1.0),
}
_INPUTS = {
    **{f"PA{number}": (f"parametric_{number}_v", 1e-3) for number in range(8)},
    "PCTD": ("digital_count", 1.0),
    "PCTA": ("analog_count", 1.0),
}


def numbers(rows: Sequence[Row], width: int) -> Floats:
    """NaN where a cell is empty or holds something else."""
    try:
        return np.array(rows, np.float64).reshape(-1, width)
    except ValueError:
        return numbers([tuple(c if isinstance(c, int | float) else None for c in row) for row in rows], width)


def decibels(microvolts: Array) -> Array:
    return 20 * np.log10(np.where(microvolts > 0, microvolts, np.nan))


def is_placed(time_s: Floats, channel: Floats) -> Mask:
    return np.isfinite(time_s) & (channel >= 0) & (channel <= MOST_CHANNELS)


class Sets:
    """Consecutive rows of the data, whatever they hold."""

    def __init__(self, columns: dict[str, Array]) -> None:
        self.columns = columns

    @staticmethod
    def read(connection: sqlite3.Connection, after: int, count: int) -> tuple["Sets", bool]:
        """Also whether damage ended them."""
        present = {
            column[0] for column in connection.execute("SELECT * FROM view_ae_data LIMIT 0").description
        }
        names = [*_KEYS, *(name for name in (*_MEASURES, *_INPUTS) if name in present)]
        # NumPy converts numbers much faster than None, so an empty cell is read as infinity.
        cells = ", ".join(f"ifnull({name}, 9e999)" if name in present else "9e999" for name in names)
        query = f"SELECT {cells} FROM view_ae_data WHERE SetID > ? ORDER BY SetID LIMIT ?"
        rows, damaged = rows_until_damage(connection, query, after, count)
        table = numbers(rows, len(names))
        table[np.isinf(table)] = np.nan
        # A damaged index can send the rows round in a circle.
        ordered = np.logical_and.accumulate(np.diff(table[:, 0], prepend=after) > 0)
        return Sets(dict(zip(names, table[ordered].T, strict=True))), damaged or not ordered.all()

    def __len__(self) -> int:
        return len(self.columns["SetID"])

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def take(self, rows: Array | slice) -> "Sets":
        return Sets({name: values[rows] for name, values in self.columns.items()})

    def of_type(self, set_type: int) -> Mask:
        channel = self["Chan"] if set_type in (HIT_SET, STATUS_SET) else np.zeros(len(self))
        return (self["SetType"] == set_type) & is_placed(self["Time"], channel)

    @property
    def is_hit(self) -> Mask:
        flags = np.nan_to_num(self["Status"]).clip(0, 2**32).astype(np.int64)
        return self.of_type(HIT_SET) & (flags & _PULSE_SENT_OR_RECEIVED == 0)

    def table(self, rows: Mask, has_channel: bool = True) -> Hits:
        columns = {"time_s": self["Time"][rows]} | ({"channel": self["Chan"][rows]} if has_channel else {})
        for name, (column, unit) in (_MEASURES | _INPUTS).items():
            if name in self.columns and not np.isnan(values := self[name][rows]).all():
                columns[column] = decibels(values) if column.endswith("_db") else values * unit
        with np.errstate(over="ignore"):
            return Hits(columns)

    def series(self) -> dict[str, Columns]:
        tables = {
            LEVELS: self.table(self.of_type(STATUS_SET)),
            PARAMETRICS: self.table(self.of_type(PARAMETRIC_SET), has_channel=False),
            SELF_TEST: self.table(self.of_type(HIT_SET) & ~self.is_hit),
        }
        return {name: table.columns for name, table in tables.items() if len(table)}


def read_labels(connection: sqlite3.Connection, sets: Sets) -> dict[int, str]:
    """The text of the markers among these rows, by SetID."""
    if not np.isin(sets["SetType"], (LABEL_SET, DATE_SET)).any():
        return {}
    query = "SELECT SetID, CAST(Data AS TEXT) FROM ae_markers WHERE SetID BETWEEN ? AND ?"
    return dict(rows_until_damage(connection, query, sets["SetID"][0], sets["SetID"][-1])[0])


def markers(sets: Sets, labels: dict[int, str]) -> tuple[list[Marker], datetime | None]:
    """Also the time of day at which the clock read 0."""
    found, started = [], None
    for row in np.flatnonzero(sets.of_type(LABEL_SET) | sets.of_type(DATE_SET)).tolist():
        time_s, text = float(sets["Time"][row]), (labels.get(sets["SetID"][row]) or "").strip()
        if sets["SetType"][row] == DATE_SET:
            with contextlib.suppress(ValueError, OverflowError):
                date = datetime.fromisoformat(text).replace(tzinfo=None)
                started = started or date - timedelta(seconds=time_s)
        elif text and not text.startswith("TimeZone:"):
            word = text.lstrip("0123456789: ")
            kind = {"Resume": MarkerKind.START, "Suspend": MarkerKind.PAUSE}.get(word, MarkerKind.COMMENT)
            found.append(Marker(time_s, kind, text))
    return found, started


def read_acquisition(connection: sqlite3.Connection) -> Acquisition:
    """From the first setup, which is compressed XML. Databases that vallenae writes have none."""
    try:
        (packed,) = connection.execute("SELECT CAST(Data AS BLOB) FROM acq_setup ORDER BY ID").fetchone()
        setup = ElementTree.fromstring(zlib.decompressobj().decompress(packed, _MOST_SETUP_BYTES))
        channels = setup.findall(".//AEChannel/AE[@Enabled='True']/..")

        def usual(element: str, name: str) -> float:
            return mode(float(each.attrib[name]) for channel in channels for each in channel.findall(element))

        return Acquisition(
            channels=tuple(sorted(int(channel.attrib["Channel"]) for channel in channels)),
            threshold_db=usual("AE", "Thr"),
            preamp_gain_db=usual("Input", "PreampGain"),
            hdt_s=usual("AE", "DDT") / 1e6,
        )
    except (sqlite3.DatabaseError, zlib.error, ElementTree.ParseError, TypeError, KeyError, ValueError):
        return Acquisition()
