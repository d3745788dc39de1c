"""Moments of a recording as a technician reads and types them."""

from datetime import datetime, timedelta

from aeinspect.survey.errors import InputError
from aeinspect.survey.recording import Recording
from aeinspect.workflow.recordings import RECORDINGS, offsets_s, recording_at
from aeinspect.workflow.state import State

_DAY_S = 86_400


def clock_text(recording: Recording, time_s: float) -> str:
    """The instrument's time of day, or "" where the recording does not say when it began."""
    if recording.started is None:
        return ""
    midnight = datetime.min + timedelta(seconds=(_seconds_of_day(recording.started) + time_s) % _DAY_S)
    return f"{midnight:%H:%M:%S}"


def timeline_clock_text(state: State, timeline_s: float) -> str:
    index = recording_at(state, timeline_s)
    return clock_text(state.get(RECORDINGS)[index], timeline_s - offsets_s(state)[index])


def _seconds_of_day(moment: datetime) -> float:
    return 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6


def from_clock_text(recording: Recording, text: str, near_s: float) -> float:
    """Seconds on the recording's clock for a time of day, on the day that puts it nearest to `near_s`."""
    if recording.started is None:
        raise InputError(f"{recording.name} does not say when it began, so type seconds instead of {text}.")
    layout = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f")[min(2, text.count(":") - 1 + ("." in text))]
    try:
        typed = datetime.strptime(text.strip(), layout)
    except ValueError:
        raise InputError(f'"{text}" is not a time of day. Type one like 14:05:30, or seconds.') from None
    time_s = _seconds_of_day(typed) - _seconds_of_day(recording.started)
    return time_s + _DAY_S * round((near_s - time_s) / _DAY_S)
