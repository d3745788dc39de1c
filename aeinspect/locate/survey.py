"""From a survey's hits to its events."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from aeinspect.locate.building import build_events
from aeinspect.locate.calibrating import calibrate
from aeinspect.locate.fitter import Arrivals, Fitter
from aeinspect.locate.noise import Calibration, Noise, assumed_noise_m, estimate_noise
from aeinspect.locate.positions import position_events
from aeinspect.locate.records import FOUND
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.events import NO_EVENT, Events
from aeinspect.survey.hits import Hits
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.tank import Tank

STRETCH_HITS = 16_000
FIT_EVENTS = 4_000
CALIBRATION_HITS = 12_000
# The misfit that the search allows for, as parts of the tank's span.
MISFIT_LIMITS = (5e-4, 0.05)
NO_SHIFTS = np.empty(0, np.float32)


@dataclass(frozen=True)
class _Heard:
    """Every hit's sensor, as a row of `Tank.positions_m` or -1, and its arrival time."""

    sensor: Ints
    time_s: Floats
    amplitude_db: Floats

    @staticmethod
    def of(hits: Hits, tank: Tank, shift_s: Floats) -> "_Heard":
        channels = [sensor.channel for sensor in tank.enabled_sensors]
        sensor_of_channel = np.full(2**16, -1, np.int16)
        sensor_of_channel[channels] = np.arange(len(channels))
        time_s = hits["time_s"] + shift_s if len(shift_s) else hits["time_s"]
        return _Heard(sensor_of_channel[hits["channel"]], time_s, hits["amplitude_db"])

    def arrivals(self, grouped: "_Grouped", events: Ints) -> Arrivals:
        counts = grouped.bounds[events + 1] - grouped.bounds[events]
        bounds = np.r_[0, np.cumsum(counts)]
        rows = grouped.rows[np.arange(bounds[-1]) + np.repeat(grouped.bounds[events] - bounds[:-1], counts)]
        time_s, found = self.time_s[rows], grouped.found[events]
        lag_s = time_s - np.repeat(time_s[bounds[:-1]], counts)
        return Arrivals(self.sensor[rows], lag_s, self.amplitude_db[rows], bounds, found["x"], found["y"])


@dataclass(frozen=True)
class _Grouped:
    """Event i is `found[i]` and has the hits `rows[bounds[i]:bounds[i + 1]]`, the first arrival first."""

    rows: Ints
    bounds: Ints
    found: Array


def locate_hits(
    hits: Hits,
    tank: Tank,
    shift_s: Floats = NO_SHIFTS,
    calibration: Calibration | None = None,
    progress: Progress = SILENT,
) -> tuple[Events, Calibration]:
    """`shift_s` is added to the hits' times. Without a calibration, one is made from these hits."""
    heard = _Heard.of(hits, tank, shift_s)
    stretches = _stretches(heard, hits["recording"])
    progress.update(0.02, "Measuring the timing noise")
    misfit_m = calibration.misfit_m if calibration else _usual_misfit_m(heard, stretches, tank, progress)
    grouped = _build(heard, stretches, tank, misfit_m, progress.part(0.1, 0.85, "Building events"))
    calibration = calibration or _calibrate(heard, grouped, tank, misfit_m)
    fitting = progress.part(0.85, 1.0, "Fitting positions")
    return _events(hits, heard, grouped, tank, shift_s, calibration, fitting), calibration


def refit(hits: Hits, events: Events, tank: Tank, progress: Progress = SILENT) -> Events:
    """The same events, of the same hits, placed afresh: for a tank with another speed."""
    heard = _Heard.of(hits, tank, events.hit_shift_s)
    rows, bounds = events.grouped_hits()
    rows = rows[np.lexsort((rows != events.first_hit[events.hit_event[rows]], events.hit_event[rows]))]
    found = np.zeros(len(events), FOUND)
    found["x"], found["y"] = events.x_m, events.y_m
    grouped = _Grouped(rows, bounds, found)
    calibration = _calibrate(heard, grouped, tank, assumed_noise_m(tank))
    moved = _events(hits, heard, grouped, tank, events.hit_shift_s, calibration, progress)
    # A fit cannot see a three-sensor event's second solution, which its radius already takes in.
    radius_m = np.where(events.three_sensor, events.uncertainty_m, moved.uncertainty_m)
    return replace(moved, uncertainty_m=radius_m)


def _stretches(heard: _Heard, recording: Ints) -> list[Ints]:
    """The usable hits in time order, cut between recordings and at the longest silence near each limit."""
    rows = np.flatnonzero((heard.sensor >= 0) & np.isfinite(heard.time_s)).astype(np.int32)
    rows = rows[np.argsort(heard.time_s[rows], kind="stable")]
    rows = rows[np.argsort(recording[rows], kind="stable")]
    stretches = []
    for rest in np.split(rows, np.flatnonzero(np.diff(recording[rows])) + 1):
        while len(rest) > 1.5 * STRETCH_HITS:
            gaps_s = np.diff(heard.time_s[rest[STRETCH_HITS : STRETCH_HITS * 5 // 4]])
            stretch, rest = np.split(rest, [STRETCH_HITS + 1 + int(gaps_s.argmax())])
            stretches.append(stretch)
        stretches.append(rest)
    return [stretch for stretch in stretches if len(stretch) >= 3]


def _build(heard: _Heard, stretches: list[Ints], tank: Tank, misfit_m: float, progress: Progress) -> _Grouped:
    def build(rows: Ints) -> tuple[Ints, Array]:
        time_s = heard.time_s[rows]
        range_m = (time_s - time_s[0]) * tank.speed_m_per_s
        built = build_events(tank, heard.sensor[rows], range_m, misfit_m, progress)
        taken = np.flatnonzero(built.hit_event != NO_EVENT)
        first = np.full(len(built.found), len(rows))
        np.minimum.at(first, built.hit_event[taken], taken)
        by_event = taken[np.argsort(first[built.hit_event[taken]], kind="stable")]
        return rows[by_event], built.found[np.argsort(first)]

    parts = [(np.empty(0, np.int32), np.empty(0, FOUND)), *parallel_map(build, stretches, progress)]
    rows, found = (np.concatenate(column) for column in zip(*parts, strict=True))
    return _Grouped(rows, np.r_[0, np.cumsum(found["members"])], found)


def _usual_misfit_m(heard: _Heard, stretches: list[Ints], tank: Tank, progress: Progress) -> float:
    """Build events from pieces of the survey, each time allowing for the misfit that the last ones showed."""
    size = 400 + 30 * len(tank.enabled_sensors)
    pieces = [rows[start : start + size] for rows in stretches for start in range(0, len(rows) - 2, size)]
    pieces = pieces[:: len(pieces) // 8 + 1]
    low, high = (limit * tank.floor.span_m for limit in MISFIT_LIMITS)
    misfit_m = min(assumed_noise_m(tank), high)
    for _ in range(6):
        found = _build(heard, pieces, tank, misfit_m, Progress(cancelled=progress.cancelled)).found
        shown_m = estimate_noise(found["squares"], found["members"] - found["unknowns"], tank).scale_m
        allowed_m, misfit_m = misfit_m, min(max(shown_m, low), high)
        if misfit_m < 1.15 * allowed_m and misfit_m > allowed_m / 2:
            break
    return misfit_m


def _calibrate(heard: _Heard, grouped: _Grouped, tank: Tank, misfit_m: float) -> Calibration:
    # Three-sensor events have no misfit to learn from.
    telling = np.flatnonzero(np.diff(grouped.bounds) > 3)
    if not len(telling):
        return Calibration(misfit_m, Noise(assumed_noise_m(tank), 2.0))
    stride = min(len(grouped.rows) // CALIBRATION_HITS, len(telling) // 400) + 1
    return calibrate(tank, heard.arrivals(grouped, telling[::stride]), misfit_m)


def _events(
    hits: Hits,
    heard: _Heard,
    grouped: _Grouped,
    tank: Tank,
    shift_s: Floats,
    calibration: Calibration,
    progress: Progress,
) -> Events:
    count, speed = len(grouped.found), tank.speed_m_per_s
    batches = [np.arange(*ends) for ends in pairwise([*range(0, count or 1, FIT_EVENTS), count])]
    parts = parallel_map(
        lambda events: position_events(Fitter(tank, heard.arrivals(grouped, events), calibration)),
        batches,
        progress,
    )
    fitted = np.concatenate([part.fitted for part in parts])
    radius_m = np.concatenate([part.radius_m for part in parts]) + grouped.found["rival"]
    sensors, first_hit = np.diff(grouped.bounds), grouped.rows[grouped.bounds[:-1]]
    hit_event = np.full(len(hits), NO_EVENT, np.int32)
    hit_event[grouped.rows] = np.repeat(np.arange(count, dtype=np.int32), sensors)
    return Events(
        recording=hits["recording"][first_hit],
        time_s=heard.time_s[first_hit],
        first_hit=first_hit,
        travel_s=-fitted["start"] / speed,
        x_m=fitted["x"].copy(),
        y_m=fitted["y"].copy(),
        height_m=fitted["z"].copy(),
        uncertainty_m=np.minimum(radius_m, tank.floor.span_m),
        sensors=sensors.astype(np.int16),
        residual_s=np.sqrt(fitted["squares"] / sensors) / speed,
        origin=np.concatenate([part.origin for part in parts]),
        hit_event=hit_event,
        hit_shift_s=shift_s,
        timing_noise_s=calibration.noise.scale_m / speed,
    )
