"""The located events, and whether they still hold. Every hit is used, whatever its class or the filter."""

from dataclasses import dataclass, replace

import numpy as np

from aeinspect.assess.fates import LOCATING_HITS
from aeinspect.features.arrivals import onset_shifts_s
from aeinspect.locate.noise import Calibration
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.events import NO_EVENT, Events, Origin
from aeinspect.survey.hits import NO_WAVEFORM
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.tank import Tank
from aeinspect.survey.wording import count_of
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, offsets_s
from aeinspect.workflow.state import HITS, WAVEFORMS, Slot, State, derived
from aeinspect.workflow.tank_setup import TANK, required_tank, setup_problem


@dataclass(frozen=True)
class LocateSettings:
    """`repick` takes each arrival from the waveform, not from the threshold crossing."""

    repick: bool = False


@dataclass(frozen=True)
class Located:
    """Events with all that they were worked out from. Those of a survey being followed are `provisional`."""

    events: Events
    tank: Tank
    settings: LocateSettings
    hits_checksum: int
    provisional: bool = False
    calibration: Calibration | None = None


LOCATE_SETTINGS: Slot[LocateSettings] = Slot("locate_settings", LocateSettings, LocateSettings())
EVENTS: Slot[Located | None] = Slot("events", Located | None, None)
EVENT_TOPICS = (HITS, RECORDINGS, TANK, LOCATE_SETTINGS, EVENTS)
PICKED_SAMPLES = 2_000_000
# A speed that the arrivals contradict by more than this share is pointed out. Slow rises explain less.
NOTABLE_SPEED_ERROR = 0.02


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


def extendable(state: State) -> Located | None:
    """What was located, if nothing has changed since but that hits were added."""
    return None if _outdated_by(state) else state.get(EVENTS)


def stale_reason(state: State) -> str:
    """Why there are no current events, or "" if there are."""
    located = state.get(EVENTS)
    if (reason := _outdated_by(state)) or located is None:
        return reason
    recording, count = state.hits["recording"], len(located.events.hit_event)
    being_followed = located.provisional and count and recording[-1] == recording[count - 1]
    if len(recording) == count or being_followed:
        return ""
    return f"Hits have been added since events were located ({len(recording) - count:,})."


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


def picked_shifts_s(project: Project, state: State, known_s: Floats, progress: Progress) -> Floats:
    """`known_s`, which is for the first hits, carried on to all. Empty unless arrivals are re-picked."""
    if not state.get(LOCATE_SETTINGS).repick or not state.table(WAVEFORMS):
        return np.empty(0, np.float32)
    waveform = state.hits["waveform"][len(known_s) :]
    rows = np.flatnonzero(waveform != NO_WAVEFORM)
    batch = np.cumsum(state.table(WAVEFORMS)["length"][waveform[rows]], dtype=np.int64) // PICKED_SAMPLES
    shift_s = np.full(len(waveform), np.nan, np.float32)
    for part in progress.over(np.split(rows, np.flatnonzero(np.diff(batch)) + 1), "Picking arrivals"):
        if len(part):
            shift_s[part] = onset_shifts_s(project.waveforms(part + len(known_s)))
    # A hit that cannot be picked is taken to have triggered as late as most do.
    picked = np.r_[known_s[-1000:], shift_s[np.isfinite(shift_s)]]
    return np.r_[known_s, np.nan_to_num(shift_s, nan=np.median(picked) if len(picked) else 0.0)]


def located_afresh(project: Project, state: State, progress: Progress) -> Located:
    from aeinspect.locate.survey import locate_hits

    tank, settings = required_tank(state), state.get(LOCATE_SETTINGS)
    picking = 0.8 if settings.repick else 0.0
    shift_s = picked_shifts_s(project, state, np.empty(0, np.float32), progress.part(0, picking))
    events, calibration = locate_hits(state.hits, tank, shift_s, progress=progress.part(picking, 1))
    return Located(events, tank, settings, hits_checksum(state, len(state.hits)), calibration=calibration)


def locate(project: Project, progress: Progress = SILENT) -> Events:
    """Locate every hit and store the events. A read-only project keeps them until it is closed."""
    state = project.state
    if problem := setup_problem(state):
        raise InputError(problem, project.path)
    located = located_afresh(project, state, progress)
    events = located.events
    project.keep(f"Locate {len(events):,} events", {EVENTS: located})
    return events


def ensure_located(project: Project, progress: Progress = SILENT) -> Events | None:
    """The final events, located now if need be. None if the set-up does not allow it: see `stale_reason`."""
    state = project.state
    located = state.get(EVENTS)
    if located and not located.provisional and not stale_reason(state):
        return located.events
    return None if setup_problem(state) else locate(project, progress)


def relocated(state: State, speed_m_per_s: float, progress: Progress = SILENT) -> Events:
    """The current events, row for row and of the same hits, as another speed places them."""
    from aeinspect.locate.survey import refit

    events = current_events(state)
    if events is None:
        raise InputError(stale_reason(state))
    return refit(state.hits, events, replace(required_tank(state), speed_m_per_s=speed_m_per_s), progress)


def fitting_speed_m_per_s(state: State) -> float | None:
    """The speed at which the events' arrivals agree best, if clearly not the stated one. It is a hint."""
    located = extendable(state)
    if (
        located is None
        or located.calibration is None
        or abs(located.calibration.slowness - 1) < NOTABLE_SPEED_ERROR
    ):
        return None
    return round(located.tank.speed_m_per_s / located.calibration.slowness, 0)


def locating_summary(state: State) -> str:
    events = current_events(state)
    if events is None:
        return stale_reason(state)
    hits = len(state.hits)
    if not len(events):
        recordings = state.get(RECORDINGS)
        if len(recordings) > 1 and all(len(each.acquisition.channels) < LOCATING_HITS for each in recordings):
            return (
                f"No events among {hits:,} hits: no recording has three channels, and their clocks differ. "
                "Put the channels of one test into one file."
            )
        return f"No events among {hits:,} hits: nothing reached three sensors at times that fit one source."
    sentences = [
        f"Located {count_of(len(events), 'event')} from {events.sensors.sum():,} of {hits:,} "
        f"hits, {events.three_sensor.sum():,} with only three sensors.",
        f"The median 95% radius is {np.median(events.uncertainty_m):.2g} m, at a timing noise of "
        f"{events.timing_noise_s * 1e6:.3g} µs.",
    ]
    if required_tank(state).has_guard:
        floor, drip, undecided = np.bincount(events.origin, minlength=len(Origin))[: Origin.UNGUARDED]
        sentences.append(f"By the guard ring: {floor:,} floor, {drip:,} drip, {undecided:,} undecided.")
    if speed := fitting_speed_m_per_s(state):
        tank = required_tank(state)
        sentences.append(
            f"The arrivals suggest a speed of {speed:,.0f} m/s, not the stated {tank.speed_m_per_s:,.0f} "
            "m/s, and the radii allow for that. Check the tank's size and measure the speed."
        )
        if speed < tank.speed_m_per_s and not tank.has_guard:
            sentences.append("Drips also make the speed seem lower where there is no guard ring.")
    return " ".join(sentences)
