"""One run of an instrument, and the blocks in which it is read."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.hits import Columns, Hits
from aeinspect.survey.waveforms import Waveforms


class MarkerKind(StrEnum):
    START = "start"
    PAUSE = "pause"
    STOP = "stop"
    COMMENT = "comment"
    TIME_MARK = "time mark"
    SETTING = "setting"
    ALARM = "alarm"


@dataclass(frozen=True)
class Marker:
    """Something the instrument or its operator noted. START also resumes after a PAUSE or STOP."""

    time_s: float
    kind: MarkerKind
    text: str = ""


@dataclass(frozen=True)
class Acquisition:
    """The settings that most channels have, None where the file does not say."""

    channels: tuple[int, ...] = ()
    sample_rate_hz: float | None = None
    samples: int | None = None
    pretrigger_s: float | None = None
    threshold_db: float | None = None
    preamp_gain_db: float | None = None
    band_hz: tuple[float, float] | None = None
    full_scale_db: float | None = None
    pdt_s: float | None = None
    hdt_s: float | None = None
    hlt_s: float | None = None


@dataclass(frozen=True)
class SourceFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Recording:
    """Its clock reads 0 at `started`, the instrument's local time. It ran from `start_s` to `end_s`."""

    name: str
    format: str
    start_s: float = 0.0
    end_s: float = 0.0
    started: datetime | None = None
    instrument: str = ""
    title: str = ""
    acquisition: Acquisition = Acquisition()
    markers: tuple[Marker, ...] = ()
    sources: tuple[SourceFile, ...] = ()
    assumptions: tuple[str, ...] = ()
    simulated: bool = False
    # Single waveforms without times are set at even intervals, from which no rate follows.
    made_up_times: bool = False

    @property
    def shown_name(self) -> str:
        return (
            f"{self.name} (simulated)"
            if self.simulated and "simulated" not in self.name.lower()
            else self.name
        )


@dataclass(frozen=True)
class Block:
    """A piece of a recording, small enough to hold in memory.

    Waveform i belongs to row `waveform_hits[i]` of `hits`. `series` holds what is not a hit, such as
    time-driven samples and self-test records: tables by name, each with a `time_s` column.
    """

    hits: Hits
    waveforms: Waveforms | None = None
    waveform_hits: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    series: dict[str, Columns] = field(default_factory=dict)
