"""The measurements in hit and time-driven messages, as columns in SI units."""

from dataclasses import dataclass

import numpy as np

from aeinspect.formats.dta.setup import Setup
from aeinspect.survey.arrays import Array, Ints

PARAMETRIC_VOLTS = 10 / 32768
_PARTIAL_POWERS = 22
_MOST_PARTIAL_POWERS = 64
# By feature ID: its column (none where it is reserved), its type in the file, and one step in SI units.
_FEATURES = {
    1: ("rise_time_s", "<u2", 1e-6),
    2: ("counts_to_peak", "<u2", 1.0),
    3: ("counts", "<u2", 1.0),
    4: ("energy_counts", "<u2", 1.0),
    5: ("duration_s", "<u4", 1e-6),
    6: ("amplitude_db", "u1", 1.0),
    7: ("rms_v", "u1", 1 / 20),
    8: ("asl_db", "u1", 1.0),
    9: ("gain_db", "u1", 1.0),
    10: ("threshold_db", "u1", 1.0),
    11: ("preamp_current", "u1", 1.0),
    12: ("lost_hits", "<u4", 1.0),
    13: ("average_frequency_hz", "<u2", 1e3),
    14: ("", "V2", 1.0),
    15: ("", "V6", 1.0),
    16: ("", "V4", 1.0),
    17: ("rms_v", "<u2", 1 / 5000),
    18: ("reverberation_frequency_hz", "<u2", 1e3),
    19: ("initiation_frequency_hz", "<u2", 1e3),
    20: ("signal_strength_vs", "<u4", 3.05e-12),
    21: ("energy_j", "<f4", 9.31e-22),
    23: ("centroid_frequency_hz", "<u2", 1e3),
    24: ("peak_frequency_hz", "<u2", 1e3),
    27: ("amplitude_db", "<u2", 0.1),
    28: ("asl_db", "<u2", 0.1),
    31: ("feature_31", "<f4", 1.0),
}


@dataclass(frozen=True)
class Layout:
    """Where the features lie, as far as the first whose ID, and so whose size, is `unknown`."""

    fields: dict[str, tuple[int, str, float]]
    size: int
    unknown: int | None

    @staticmethod
    def of(features: bytes, setup: Setup) -> "Layout":
        fields: dict[str, tuple[int, str, float]] = {}
        offset, powers = 0, setup.partial_powers
        for feature in features:
            if feature == _PARTIAL_POWERS and powers is not None and powers <= _MOST_PARTIAL_POWERS:
                parts = [(f"partial_power_{band + 1}_percent", "u1", 1.0) for band in range(powers)]
            elif feature in _FEATURES:
                parts = [_FEATURES[feature]]
            else:
                return Layout(fields, offset, feature)
            for column, dtype, step in parts:
                # Of two features for one quantity, the finer is kept.
                if column and (column not in fields or step < fields[column][2]):
                    fields[column] = (offset, dtype, step)
                offset += np.dtype(dtype).itemsize
        return Layout(fields, offset, None)

    def decode(self, rows: Array, setup: Setup) -> dict[str, Array]:
        """`rows` has the bytes of a channel number and its features."""
        columns: dict[str, Array] = {"channel": rows[:, 0].astype(np.int16)}
        for column, (offset, dtype, step) in self.fields.items():
            with np.errstate(invalid="ignore"):
                values = (_field(rows, 1 + offset, dtype) * np.float64(step)).astype(np.float32)
            if dtype == "<f4":
                values[np.isinf(values)] = np.nan
            columns[column] = values
        if "rms_v" in columns:
            # Unlike the levels in decibels, it is recorded at the preamplifier's output.
            columns["rms_v"] /= setup.amplification()[columns["channel"]]
        return columns


def _field(rows: Array, offset: int, dtype: str) -> Array:
    return rows[:, offset : offset + np.dtype(dtype).itemsize].view(dtype)[:, 0]


def ticks_at(rows: Array, offset: int) -> Ints:
    return _field(rows, offset, "<u4") + (_field(rows, offset + 4, "<u2").astype(np.int64) << 32)


def parametrics(rows: Array, count: int, counter: int | None = None) -> dict[str, Array]:
    """From the bytes of `count` inputs, each an ID and a value. The one at place `counter` counts cycles."""
    columns: dict[str, Array] = {}
    for place in range(count):
        offset = 3 * place + (counter is not None and place > counter)
        if place == counter:
            cycles = _field(rows, offset, "<u4") >> 8
            columns["cycle_count"] = cycles.astype(np.float32)
            continue
        volts = _field(rows, offset + 1, "<i2") * np.float32(PARAMETRIC_VOLTS)
        for number in np.flatnonzero(np.bincount(rows[:, offset])).tolist():
            if number:
                column = columns.setdefault(f"parametric_{number}_v", np.full(len(rows), np.nan, np.float32))
                np.copyto(column, volts, where=rows[:, offset] == number)
    return columns


def cycle_counter(tail: Array, numbers: bytes, stride: int) -> int | None:
    """Which of a time-driven record's inputs has a cycle counter's extra byte, which the setup does not say.

    `tail` follows the time, and each channel after the inputs takes `stride` bytes.
    """
    for counter in (None, *range(len(numbers))):
        offsets = [3 * place + (counter is not None and place > counter) for place in range(len(numbers) + 1)]
        fits = offsets[-1] <= len(tail) and (len(tail) - offsets[-1]) % stride == 0
        if fits and tail[offsets[:-1]].tobytes() == numbers:
            return counter
    return None
