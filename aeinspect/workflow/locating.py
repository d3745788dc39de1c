"""The located events, and whether they still hold. Locating uses every hit, whatever its class or the filter."""

from dataclasses import dataclass, replace

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.events import NO_EVENT, Events
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.tank import Tank
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, offsets_s
from aeinspect.workflow.state import HITS, Slot, State, derived
from aeinspect.workflow.tank_setup import TANK, required_tank, setup_problem


@dataclass(frozen=True)
class LocateSettings:
    """`repick` takes each arrival from the hit's waveform, where it has one, not from the threshold crossing."""

    repick: bool = False


@dataclass(frozen=True)
class Located:
    """Events with all that they were worked out from. Those of a survey being followed are `provisional`."""

    events: Events
    tank: Tank
    settings: LocateSettings
    hits_checksum: int
    provisional: bool = False


LOCATE_SETTINGS: Slot[LocateSettings] = Slot("locate_settings", LocateSettings, LocateSettings())
EVENTS: Slot[Located | None] = Slot("events", Located | None, None)
EVENT_TOPICS = (HITS, RECORDINGS, TANK, LOCATE_SETTINGS, EVENTS)


def set_locate_settings(project: Project, settings: LocateSettings) -> None:
    project.edit("Change how events are located", {LOCATE_SETTINGS: settings})


def hits_checksum(state: State, count: int) -> int:
    """Of the first `count` hits, so that it still holds when more are added."""
    hits = state.hits
    times = hits["time_s"][:count].view(np.uint64).sum()
    return (int(times) + int(hits["channel"][:count].sum()) + int(hits["recording"][:count].sum())) % 2**53


@derived(*EVENT_TOPICS)
def _outdated_by(state: State) -> str:
    located, tank = state.get(EVENTS), state.get(TANK)
    if located is None or tank is None:
        return setup_problem(state) or "Events have not been located yet."
    then, count = located.tank, len(located.events.hit_event)
    changes = {
        "The tank's size has": tank.floor != then.floor,
        "The speed of sound has": tank.speed_m_per_s != then.speed_m_per_s,
        "The sensors have": tank.enabled_sensors != then.enabled_sensors,
        "The level has": tank.has_guard and tank.level_m != then.level_m,
        "The way arrivals are picked has": state.get(LOCATE_SETTINGS) != located.settings,
        "The hits have": count > len(state.hits) or hits_checksum(state, count) != located.hits_checksum,
    }
    return next((f"{what} changed since events were located." for what, has in changes.items() if has), "")


def stale_reason(state: State) -> str:
    """Why there are no current events, or "" if there are."""
    located = state.get(EVENTS)
    if (reason := _outdated_by(state)) or located is None:
        return reason
    added = len(state.hits) - len(located.events.hit_event)
    return (
        f"Hits have been added since events were located ({added:,})."
        if added and not located.provisional
        else ""
    )


@derived(*EVENT_TOPICS)
def current_events(state: State) -> Events | None:
    """None when stale. While a survey is followed, the hits of the last moments are in no event yet."""
    located = state.get(EVENTS)
    if located is None or stale_reason(state):
        return None
    events = located.events
    if added := len(state.hits) - len(events.hit_event):
        shift_s = np.pad(events.hit_shift_s, (0, added if len(events.hit_shift_s) else 0))
        hit_event = np.pad(events.hit_event, (0, added), constant_values=NO_EVENT)
        return replace(events, hit_event=hit_event, hit_shift_s=shift_s)
    return events


@derived(*EVENT_TOPICS)
def event_of_hits(state: State) -> Ints:
    events = current_events(state)
    return np.full(len(state.hits), NO_EVENT, np.int32) if events is None else events.hit_event


@derived(*EVENT_TOPICS)
def event_timeline_s(state: State) -> Floats:
    events = current_events(state)
    return np.empty(0) if events is None else events.time_s + offsets_s(state)[events.recording]


def locate(project: Project, progress: Progress = SILENT) -> Events:
    """Locate every hit and store the events. A read-only project keeps them until it is closed."""
    from aeinspect.locate.survey import locate_hits

    state = project.state
    if problem := setup_problem(state):
        raise InputError(problem, project.path)
    tank = required_tank(state)
    events = locate_hits(state.hits, tank, progress=progress)
    located = Located(events, tank, state.get(LOCATE_SETTINGS), hits_checksum(state, len(state.hits)))
    if project.read_only_reason:
        project.remember({EVENTS: located})
    else:
        with project.transaction(f"Locate {len(events):,} events") as change:
            change.set(EVENTS, located)
    return events


def ensure_located(project: Project, progress: Progress = SILENT) -> Events | None:
    """The final events, located now if need be. None if the set-up does not allow it: see `stale_reason`."""
    state = project.state
    located = state.get(EVENTS)
    if located and not located.provisional and not stale_reason(state):
        return located.events
    return None if setup_problem(state) else locate(project, progress)
