"""What pencil-lead breaks show: each channel's sensitivity, and the speed of sound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.locate.validation import SPEED_M_PER_S
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Hits
from aeinspect.survey.tank import Tank
from aeinspect.survey.wording import count_of

BREAKS = 3
# A break and its echoes are over in this time, and no hand makes the next one sooner.
BREAK_S = 0.1
# Hits this far below a channel's loudest are something else.
BREAK_RANGE_DB = 15.0
# A channel this far from the median is left out of the mean, so that it cannot fail the sound ones.
FAULTY_DB = 10.0
_MOST_CANDIDATES = 100


@dataclass(frozen=True)
class ChannelCheck:
    """The amplitude and its deviation from the channels' mean are NaN for a channel that heard nothing."""

    channel: int
    amplitude_db: float
    deviation_db: float
    breaks: int
    passed: bool


@dataclass(frozen=True)
class MeasuredSpeed:
    """The speed lies within `uncertainty_m_per_s` of this with 95% probability."""

    speed_m_per_s: float
    uncertainty_m_per_s: float
    breaks: int
    sensors: int

    @property
    def origin(self) -> str:
        return (
            f"measured from {count_of(self.breaks, 'break')} on {self.sensors} sensors, "
            f"to ±{self.uncertainty_m_per_s:.1f} m/s (95%)"
        )


def check_channels(
    hits: Hits, channels: Sequence[int], tolerance_db: float
) -> tuple[float, list[ChannelCheck]]:
    """The mean in dB and each channel against it, from the hits of a check in time order."""
    hits = hits.take(np.isfinite(hits["amplitude_db"]))
    breaks = [_break_amplitudes_db(hits, channel) for channel in channels]
    levels = np.array([np.median(found) if len(found) else np.nan for found in breaks])
    heard = np.sort(levels[np.isfinite(levels)])
    mean_db = (
        float(heard[np.abs(heard - heard[len(heard) // 2]) <= FAULTY_DB].mean()) if len(heard) else math.nan
    )
    return mean_db, [
        ChannelCheck(channel, level, level - mean_db, len(found), abs(level - mean_db) <= tolerance_db)
        for channel, level, found in zip(channels, levels.tolist(), breaks, strict=True)
    ]


def _break_amplitudes_db(hits: Hits, channel: int) -> Floats:
    """A sensor's own breaks are those that no other heard louder. With none, its loudest hits serve."""
    time_s, amplitude_db = hits["time_s"], hits["amplitude_db"]
    rows = np.flatnonzero(hits["channel"] == channel)
    rows = rows[np.argsort(-amplitude_db[rows], kind="stable")[:_MOST_CANDIDATES]]
    rows = rows[amplitude_db[rows] >= amplitude_db[rows[:1]] - BREAK_RANGE_DB] if len(rows) else rows
    starts, ends = np.searchsorted(time_s, [time_s[rows] - BREAK_S, time_s[rows] + BREAK_S])
    own = [
        row
        for row, *ends in zip(rows, starts, ends, strict=True)
        if amplitude_db[row] >= amplitude_db[slice(*ends)].max()
    ]
    return amplitude_db[(own or rows)[:BREAKS]]


def speed_from_breaks(hits: Hits, tank: Tank, place_m: tuple[float, float, float]) -> MeasuredSpeed:
    """From hits in time order, by the slope of time against distance. The stated speed plays no part."""
    heard = np.isin([sensor.channel for sensor in tank.enabled_sensors], hits["channel"])
    channels = np.array([sensor.channel for sensor in tank.enabled_sensors], int)[heard]
    distance_m = np.linalg.norm(tank.positions_m()[heard] - place_m, axis=1)
    if len(channels) < 2:
        raise InputError("Fewer than two sensors have hits in this period. Mark the time of the breaks.")
    if np.ptp(distance_m) < 0.1 * distance_m.max():
        raise InputError(
            "That place is about equally far from every sensor that heard it, so the arrivals say nothing "
            "of the speed. Break the leads beside one sensor."
        )
    order = np.argsort(distance_m)
    path_m = distance_m[order] - distance_m.min()
    lags_s = _agreeing_lags_s(hits, channels[order], path_m)
    return _slope(lags_s, path_m)


def _agreeing_lags_s(hits: Hits, channels: Ints, path_m: Floats) -> Floats:
    """A row a break, a column a sensor: its lag behind the nearest, or NaN if none fits the usual speed."""
    times_s = [hits["time_s"][hits["channel"] == channel] for channel in channels]
    amplitude_db = np.nan_to_num(hits["amplitude_db"][hits["channel"] == channels[0]])
    loudest = np.argsort(-amplitude_db, kind="stable")[:_MOST_CANDIDATES]
    breaks_s = times_s[0][loudest[amplitude_db[loudest] >= amplitude_db.max() - BREAK_RANGE_DB]]

    def first_after(earliest_s: Floats) -> Floats:
        found = [
            np.r_[t, np.nan][np.searchsorted(t, breaks_s + lag)]
            for t, lag in zip(times_s, earliest_s, strict=True)
        ]
        return np.transpose(found) - breaks_s[:, None]

    far = path_m > 0.3 * path_m[-1]
    slowness = (first_after(path_m / SPEED_M_PER_S[1])[:, far] / path_m[far]).ravel()
    slowness = np.sort(slowness[slowness <= 1 / SPEED_M_PER_S[0]])
    if not len(slowness):
        return np.empty((0, len(channels)))
    ends = np.searchsorted(slowness, 1.05 * slowness)
    densest = int((ends - np.arange(len(ends))).argmax())
    expected_s = path_m * np.median(slowness[densest : ends[densest]])
    slack_s = 0.04 * expected_s[-1]
    lags_s = first_after(expected_s - slack_s)
    lags_s[~(lags_s <= expected_s + slack_s)] = np.nan
    sensors = np.isfinite(lags_s).sum(axis=1)
    return lags_s[sensors > max(sensors.max() / 2, 1)]


def _slope(lags_s: Floats, path_m: Floats) -> MeasuredSpeed:
    from scipy.special import stdtrit

    heard = np.isfinite(lags_s)
    dof = heard.sum() - len(lags_s) - 1
    if dof < 1:
        raise InputError(
            "Too few arrivals in this period agree on a speed. Check the period and the place, and make "
            "three breaks that the far sensors hear."
        )
    paths_m = np.where(heard, path_m, np.nan)
    x, y = (np.nan_to_num(each - np.nanmean(each, axis=1, keepdims=True)) for each in (paths_m, lags_s))
    slowness = (x * y).sum() / (x * x).sum()
    misfit_s = y - slowness * x
    spread = stdtrit(dof, 0.975) * math.sqrt((misfit_s**2).sum() / dof)
    counts = heard.sum(axis=0)
    sensors = int(np.count_nonzero(counts))
    if sensors > 3:
        # A misplaced sensor errs alike at every break, which more breaks do not average away.
        shared = (misfit_s.sum(axis=0) ** 2 / np.maximum(counts, 1)).sum()
        spread = max(spread, stdtrit(sensors - 2, 0.975) * math.sqrt(shared / (sensors - 2)))
    uncertainty = spread / math.sqrt((x * x).sum()) / slowness**2
    return MeasuredSpeed(float(1 / slowness), float(uncertainty), len(lags_s), sensors)
