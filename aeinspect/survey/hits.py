"""Hits as columns, and the quantities that the columns hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from aeinspect.survey.arrays import Array

Columns = Mapping[str, Array]


@dataclass(frozen=True)
class Quantity:
    """How a column is shown: its stored SI value times `scale` is in `unit`."""

    title: str
    unit: str = ""
    scale: float = 1.0
    decimals: int = 0

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


QUANTITIES = {
    "time_s": Quantity("Time", "s", decimals=6),
    "channel": Quantity("Channel"),
    "amplitude_db": Quantity("Amplitude", "dB", decimals=1),
    "counts": Quantity("Counts"),
    "duration_s": Quantity("Duration", "µs", 1e6),
    "rise_time_s": Quantity("Rise time", "µs", 1e6),
    "energy_j": Quantity("Energy", "aJ", 1e18, 1),
    "average_frequency_hz": Quantity("Average frequency", "kHz", 1e-3),
    "peak_frequency_hz": Quantity("Peak frequency", "kHz", 1e-3, 1),
    "centroid_frequency_hz": Quantity("Centroid frequency", "kHz", 1e-3),
    "reverberation_frequency_hz": Quantity("Reverberation frequency", "kHz", 1e-3),
    "initiation_frequency_hz": Quantity("Initiation frequency", "kHz", 1e-3),
    "counts_to_peak": Quantity("Counts to peak"),
    "energy_counts": Quantity("Energy counts"),
    "signal_strength_vs": Quantity("Signal strength", "pVs", 1e12),
    "threshold_db": Quantity("Threshold", "dB", decimals=1),
    "asl_db": Quantity("Average signal level", "dB", decimals=1),
    "rms_v": Quantity("RMS", "µV", 1e6, 1),
    "lost_hits": Quantity("Lost hits"),
}

# The seven that every instrument measures or a waveform gives. Energy is the true energy into 10 kΩ.
HIT_PARAMETERS = (
    "amplitude_db",
    "counts",
    "duration_s",
    "rise_time_s",
    "energy_j",
    "average_frequency_hz",
    "peak_frequency_hz",
)

NO_WAVEFORM = -1
NO_CHANNEL = 0
_DTYPES = {"time_s": np.float64, "channel": np.int16, "recording": np.int16, "waveform": np.int32}


def quantity(column: str) -> Quantity:
    return QUANTITIES.get(column) or Quantity(column.replace("_", " ").capitalize(), decimals=3)


def dtype_of(column: str) -> type[Any]:
    return _DTYPES.get(column, np.float32)


class Hits:
    """Equal-length columns, a row a hit, in the order of arrival, which need not be that of time.

    `time_s` is on the recording's clock. `channel` is `NO_CHANNEL` where the file has none. `recording`
    and `waveform` are indexes that the project adds. Every other column is float32, NaN where unknown;
    a column that is absent reads as all NaN.
    """

    def __init__(self, columns: Columns | None = None) -> None:
        given = {name: np.empty(0) for name in _DTYPES} if columns is None else columns
        self.columns = {name: np.asarray(values, dtype_of(name)) for name, values in given.items()}

    def __len__(self) -> int:
        return len(self.columns["time_s"])

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> Array:
        if column in self.columns or column in _DTYPES:
            return self.columns[column]
        return np.broadcast_to(np.float32("nan"), len(self))

    def take(self, rows: Array | slice) -> "Hits":
        return Hits({name: values[rows] for name, values in self.columns.items()})

    @staticmethod
    def concatenate(parts: Sequence["Hits"]) -> "Hits":
        names = dict.fromkeys(name for part in parts for name in part.columns)
        return Hits({name: np.concatenate([part[name] for part in parts]) for name in names} or None)
