"""Located events as columns, and which hits each was built from."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from aeinspect.survey.arrays import Floats, Ints, Mask

NO_EVENT = -1
# Three arrivals always fit some position, so only a fourth shows that they belong together.
CONFIRMING_SENSORS = 4


class Origin(IntEnum):
    """What the guard ring says of an event. Only DRIP may be left out of the floor's activity."""

    FLOOR = 0
    DRIP = 1
    UNDECIDED = 2
    UNGUARDED = 3


ORIGIN_NAMES = ("floor", "drip", "undecided", "")


@dataclass(frozen=True)
class Events:
    """A row an event, by recording and then time.

    `time_s` is the first arrival on the recording's clock, at the hit in row `first_hit`. The source sounded
    `travel_s` before that. `uncertainty_m` is the radius that holds the source with 95% probability.
    `residual_s` is the root mean square misfit of the arrivals. `height_m` is 0 but for a drip.

    `hit_event` has a row a hit: its event, or NO_EVENT. `hit_shift_s` is what re-picking added to each hit's
    time to give its arrival, and is empty if nothing was re-picked.
    """

    recording: Ints
    time_s: Floats
    first_hit: Ints
    travel_s: Floats
    x_m: Floats
    y_m: Floats
    height_m: Floats
    uncertainty_m: Floats
    sensors: Ints
    residual_s: Floats
    origin: Ints
    hit_event: Ints
    hit_shift_s: Floats
    timing_noise_s: float

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def three_sensor(self) -> Mask:
        return self.sensors < CONFIRMING_SENSORS

    @property
    def drip(self) -> Mask:
        return self.origin == Origin.DRIP

    def arrivals_s(self, hit_time_s: Floats, rows: Ints) -> Floats:
        """The arrival times of these hits, given every hit's time."""
        return hit_time_s[rows] + self.hit_shift_s[rows] if len(self.hit_shift_s) else hit_time_s[rows]

    def hits_of(self, event: int) -> Ints:
        return np.flatnonzero(self.hit_event == event)

    def grouped_hits(self) -> tuple[Ints, Ints]:
        """Hit rows sorted by event, and bounds: event i has `rows[bounds[i]:bounds[i + 1]]`."""
        rows = np.flatnonzero(self.hit_event != NO_EVENT)
        rows = rows[np.argsort(self.hit_event[rows], kind="stable")]
        return rows, np.r_[0, np.cumsum(self.sensors, dtype=np.int64)]
