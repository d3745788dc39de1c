"""Channel health, alarms and whether to pack up, from the latest hits alone so as to be cheap while live."""

from dataclasses import dataclass

import numpy as np

from aeinspect.assess.alarms import Alarm, burst_alarms, dead_channel_alarms, leak_alarms
from aeinspect.assess.health import ChannelHealth, Condition, Heard, channel_health
from aeinspect.assess.verdict import is_long_enough
from aeinspect.assess.voting import is_leak
from aeinspect.survey.arrays import Ints
from aeinspect.survey.wording import channels_text
from aeinspect.workflow.assess.assessment import sensor_checks_of
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS
from aeinspect.workflow.assess.timing import TIME_TOPICS, heard_on, valid_time, watched_channels
from aeinspect.workflow.labelling import RUNNING_WINDOWS
from aeinspect.workflow.labels import CLASSES, predicted
from aeinspect.workflow.recordings import RECORDINGS, offsets_s
from aeinspect.workflow.state import State

MONITOR_TOPICS = TIME_TOPICS
_LATEST_HITS = 100_000


@dataclass(frozen=True)
class Monitor:
    health: tuple[ChannelHealth, ...]
    alarms: tuple[Alarm, ...]
    valid_s: float
    planned_s: float
    can_pack_up: bool
    pack_up_line: str


def _latest(state: State, index: int, now_s: float | None) -> tuple[Heard, Ints]:
    hits, recording = state.hits, state.get(RECORDINGS)[index]
    rows = np.flatnonzero(hits["recording"] == index)
    is_cut, rows = len(rows) > _LATEST_HITS, rows[-_LATEST_HITS:]
    time_s = hits["time_s"][rows]
    start_s = float(time_s.min()) if is_cut else recording.start_s
    span_s = max(recording.end_s, now_s or recording.end_s) - start_s
    return heard_on(state, watched_channels(state), rows, time_s - start_s, span_s)


def _obstacles(state: State, health: tuple[ChannelHealth, ...]) -> list[str]:
    found = [
        f"{condition} on {channels_text(affected)}"
        for condition in (Condition.SILENT, Condition.SATURATED, Condition.NOISY)
        if (affected := [each.channel for each in health if each.condition == condition])
    ]
    classes, checked = state.get(CLASSES), sensor_checks_of(state)
    found += [
        f"the {classes[each.hit_class].name} window is still running" for each in state.get(RUNNING_WINDOWS)
    ]
    if checked.after is None:
        found.append("the closing sensor check is still to be marked")
    elif checked.after:
        found.append(f"the closing sensor check failed on {channels_text(checked.after)}")
    return found


def monitor(state: State, now_s: float | None = None, recording: int | None = None) -> Monitor:
    """As things stand at `now_s` on a recording's clock: by default, at the end of the last recording."""
    recordings, time = state.get(RECORDINGS), valid_time(state)
    planned_s = 60 * state.get(ASSESS_SETTINGS).planned_minutes
    if not recordings:
        return Monitor((), (), 0.0, planned_s, False, "Not yet: nothing has been recorded.")
    index = len(recordings) - 1 if recording is None else recording
    acquisition = recordings[index].acquisition
    heard, rows = _latest(state, index, now_s)
    health = channel_health(heard, acquisition, ongoing=True)
    alarms = leak_alarms(heard, is_leak(state.get(CLASSES))[predicted(state)[rows]], acquisition)
    alarms += dead_channel_alarms(heard, health)
    # A noise that is being labelled is no surprise.
    if time.is_valid[time.piece_at(offsets_s(state)[[index]] + recordings[index].end_s)].all():
        alarms += burst_alarms(heard)

    obstacles = _obstacles(state, health)
    is_done = is_long_enough(time.valid_s, planned_s) and not obstacles
    # Staying longer cannot make it up, but the report will hold it against the test.
    if sensor_checks_of(state).before is None:
        obstacles.insert(0, "no opening sensor check is marked")
    minutes = f"{int(time.valid_s / 6) / 10:g} of {planned_s / 60:g} planned minutes are valid"
    line = f"{'Yes' if is_done else 'Not yet'}: {'; '.join([minutes, *obstacles])}."
    return Monitor(health, tuple(alarms), time.valid_s, planned_s, is_done, line)
