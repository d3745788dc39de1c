"""The project's valid time, and its hits as the checks of health see them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aeinspect.assess.fates import Fate
from aeinspect.assess.health import Heard
from aeinspect.assess.valid_time import LostPeriod, Span, ValidTime, cut_timeline, pauses, window_fate
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.classes import UNLABELLED
from aeinspect.survey.recording import Acquisition
from aeinspect.survey.windows import Window
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS
from aeinspect.workflow.filtering import FILTER
from aeinspect.workflow.labelling import RUNNING_WINDOWS
from aeinspect.workflow.labels import CLASSES, WINDOWS, predicted, window_of_hits
from aeinspect.workflow.recordings import RECORDINGS, channels, offsets_s, timeline_s
from aeinspect.workflow.sensor_checks import CHECK_TOPICS, SENSOR_CHECKS
from aeinspect.workflow.state import HITS, PREDICTIONS, State, derived
from aeinspect.workflow.tank_setup import TANK

TIME_TOPICS = (*CHECK_TOPICS, PREDICTIONS, CLASSES, WINDOWS, RUNNING_WINDOWS, FILTER, ASSESS_SETTINGS)
_CLASSIFIED_SHARE = 0.95


def _just_after(time_s: float) -> float:
    return math.nextafter(time_s, math.inf)


@derived(HITS, RECORDINGS, TANK)
def watched_channels(state: State) -> list[int]:
    """The enabled sensors or, until there are some, the channels that the instrument had on."""
    tank = state.get(TANK)
    if tank and tank.enabled_sensors:
        return sorted(sensor.channel for sensor in tank.enabled_sensors)
    return sorted(set(channels(state)).union(*(each.acquisition.channels for each in state.get(RECORDINGS))))


def acquisition_of(state: State) -> Acquisition:
    """That of the longest recording."""
    recordings = state.get(RECORDINGS)
    return max(recordings, key=lambda r: r.end_s - r.start_s).acquisition if recordings else Acquisition()


@derived(HITS, RECORDINGS)
def _pauses(state: State) -> list[Span]:
    found = [
        (start_s + offset_s, end_s + offset_s)
        for recording, offset_s in zip(state.get(RECORDINGS), offsets_s(state).tolist(), strict=True)
        for start_s, end_s in pauses(recording.markers, recording.end_s)
    ]
    if not found:
        return []
    # A hit shows that recording had resumed, whatever the markers say.
    times_s = np.r_[np.sort(timeline_s(state), kind="stable"), np.inf]
    return [
        (start, min(end, float(times_s[np.searchsorted(times_s, start, "right")]))) for start, end in found
    ]


def _lost_periods(state: State) -> Iterator[tuple[float, float, Fate]]:
    offsets = offsets_s(state).tolist()
    for start_s, end_s in _pauses(state):
        yield _just_after(start_s), end_s, Fate.PAUSED
    for check in state.get(SENSOR_CHECKS).periods:
        offset_s = offsets[check.recording]
        yield check.start_s + offset_s, _just_after(check.end_s + offset_s), Fate.SENSOR_CHECK
    low, high = state.get(FILTER).time_s
    if low is not None:
        yield -math.inf, low, Fate.TIME_LIMIT
    if high is not None:
        yield _just_after(high), math.inf, Fate.TIME_LIMIT


def _windows(state: State) -> Iterator[tuple[Window, Fate]]:
    """On the timeline, each cut to its own recording."""
    recordings, offsets, windows = state.get(RECORDINGS), offsets_s(state).tolist(), state.get(WINDOWS)
    running = [Window(w.recording, w.start_s, math.inf, w.hit_class) for w in state.get(RUNNING_WINDOWS)]
    classified = np.zeros(len(windows) + len(running), bool)
    if state.get(ASSESS_SETTINGS).count_classified_noise_windows:
        owner = window_of_hits(state) + 1
        seen = np.bincount(owner, predicted(state) != UNLABELLED, len(classified) + 1)[1:]
        classified = (seen > 0) & (seen >= _CLASSIFIED_SHARE * np.bincount(owner, None, len(seen) + 1)[1:])
    for window, is_classified in zip([*windows, *running], classified, strict=True):
        recording, offset_s = recordings[window.recording], offsets[window.recording]
        start_s = max(window.start_s, recording.start_s) + offset_s
        end_s = min(window.end_s + offset_s, _just_after(recording.end_s + offset_s))
        fate = window_fate(window, state.get(CLASSES))
        if start_s < end_s:
            moved = replace(window, recording=0, start_s=start_s, end_s=end_s)
            yield moved, Fate.COUNTED if is_classified and fate == Fate.NOISE_WINDOW else fate


@derived(*TIME_TOPICS)
def valid_time(state: State) -> ValidTime:
    recorded = [
        (recording.start_s + offset_s, _just_after(recording.end_s + offset_s))
        for recording, offset_s in zip(state.get(RECORDINGS), offsets_s(state).tolist(), strict=True)
    ]
    lost = [LostPeriod(*period) for period in _lost_periods(state)]
    every_channel = sorted({*channels(state), *watched_channels(state)})
    return cut_timeline(recorded, lost, list(_windows(state)), state.get(CLASSES), every_channel)


def heard_on(
    state: State, numbers: list[int], rows: Ints, time_s: Floats, span_s: float
) -> tuple[Heard, Ints]:
    """Those of these hits on the numbered channels, and their rows. `time_s` runs from 0 to `span_s`."""
    hits, column_of = state.hits, np.full(np.iinfo(np.int16).max + 1, -1, np.int16)
    column_of[numbers] = np.arange(len(numbers))
    column = column_of[hits["channel"][rows]]
    if not (wanted := column >= 0).all():
        rows, time_s, column = rows[wanted], time_s[wanted], column[wanted]
    measures = (hits["amplitude_db"][rows], hits["duration_s"][rows])
    return Heard(np.array(numbers, np.int64), span_s, time_s, column, *measures), rows
