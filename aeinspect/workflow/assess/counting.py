"""Which hits and events count toward the floor's activity, and what removed the others."""

from dataclasses import dataclass

import numpy as np

from aeinspect.assess.fates import FATE_TITLES, Fate, LedgerLine, fate_of_events, ledger
from aeinspect.assess.voting import EventClasses, is_leak, vote
from aeinspect.survey.arrays import Array, Floats, Ints, Mask
from aeinspect.survey.classes import UNKNOWN, UNLABELLED, Meaning, has_meaning
from aeinspect.survey.events import NO_EVENT
from aeinspect.workflow.assess.decisions import DECISIONS, Ruling, ruled_hits
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS
from aeinspect.workflow.assess.timing import TIME_TOPICS, valid_time
from aeinspect.workflow.filtering import removed_by_measurement
from aeinspect.workflow.labels import CLASS_TOPICS, CLASSES, HIT_LABELS, best_class, confidence
from aeinspect.workflow.locating import EVENT_TOPICS, current_events, event_of_hits
from aeinspect.workflow.recordings import timeline_s
from aeinspect.workflow.state import State, Topic, derived

COUNT_TOPICS: tuple[Topic, ...] = (*TIME_TOPICS, *CLASS_TOPICS, *EVENT_TOPICS, DECISIONS)

_LIMITS = {
    "channel": Fate.CHANNEL_LIMIT,
    "amplitude": Fate.AMPLITUDE_LIMIT,
    "peak frequency": Fate.FREQUENCY_LIMIT,
}


@dataclass(frozen=True)
class Counted:
    """A `Fate` for each hit, and row for row with the current events, if any, their fates and classes.

    `raw` events are those that time and the filter leave, noise windows included, in `raw_s` of time.
    """

    hit_fate: Ints
    event_fate: Ints
    event_class: Ints
    event_confidence: Floats
    raw: Mask
    raw_s: float
    valid_s: float
    ledger: tuple[LedgerLine, ...]

    @property
    def hits(self) -> Mask:
        return self.hit_fate == Fate.COUNTED

    @property
    def events(self) -> Mask:
        return self.event_fate == Fate.COUNTED

    def reason(self, event: int) -> str:
        return FATE_TITLES[Fate(self.event_fate[event])]


def event_count(state: State) -> int:
    return len(current_events(state) or ())


def hits_in(state: State, events: Mask) -> Mask:
    # NO_EVENT is -1, which picks the added entry.
    return np.r_[events, False][event_of_hits(state)]


def events_mostly_of(state: State, hits: Mask) -> Mask:
    """The events with more than half their hits among these."""
    events = current_events(state)
    if events is None:
        return np.zeros(0, bool)
    return 2 * np.bincount(events.hit_event[hits] + 1, minlength=len(events) + 1)[1:] > events.sensors


def energy_by(state: State, group: Ints, rows: Ints | slice, count: int) -> Array:
    energy_j = state.hits["energy_j"][rows]
    known = ~np.isnan(energy_j)
    return np.bincount(group[known], energy_j[known], count) if known.any() else np.full(count, np.nan)


def _by_measurement(state: State) -> tuple[Ints, Ints]:
    """Each hit's fate by its time and the filter's limits, and the same had no window been labelled noise."""
    fate = valid_time(state).fate_at(timeline_s(state), state.hits["channel"])
    raw = np.where((fate == Fate.NOISE_WINDOW) | (fate == Fate.LEAK_WINDOW), np.int8(Fate.COUNTED), fate)
    for limit, removed in removed_by_measurement(state).items():
        for fates in (fate, raw):
            np.minimum(fates, np.int8(_LIMITS.get(limit, Fate.TIME_LIMIT)), out=fates, where=removed)
    return fate, raw


def _event_classes(state: State, measured: Ints, measured_events: Ints) -> EventClasses:
    classes, own = state.get(CLASSES), state.get(HIT_LABELS)
    vouched = np.zeros(len(measured), bool)
    vouched[own.rows] = has_meaning(classes, Meaning.FINDING)[own.hit_class] & (own.hit_class != UNLABELLED)
    abstains = (measured != Fate.COUNTED) & hits_in(state, measured_events == Fate.COUNTED)
    voters = np.where(abstains, NO_EVENT, event_of_hits(state))
    return vote(voters, len(measured_events), best_class(state), confidence(state), vouched, classes)


def _reviewed(state: State, hit_kind: Ints, event_kind: Ints) -> tuple[Ints, Ints]:
    """The fates by class, as the analyst has overruled them."""
    hit_kind, event_kind, loose = hit_kind.copy(), event_kind.copy(), event_of_hits(state) == NO_EVENT
    for ruling, before, after in (
        (Ruling.NOT_A_LEAK, [Fate.LEAK], Fate.COUNTED),
        (Ruling.RESTORED, [Fate.LEAK, Fate.DRIP, Fate.NOISE], Fate.COUNTED),
        (Ruling.DISMISSED, [Fate.COUNTED], Fate.OVERRULED),
    ):
        if (ruled := ruled_hits(state, ruling)).any():
            events = events_mostly_of(state, ruled) & np.isin(event_kind, before)
            hit_kind[hits_in(state, events) | (ruled & loose & np.isin(hit_kind, before))] = after
            event_kind[events] = after
    return hit_kind, event_kind


@derived(*COUNT_TOPICS)
def counted(state: State) -> Counted:
    events, hit_event, classes = current_events(state), event_of_hits(state), state.get(CLASSES)
    measured, raw = _by_measurement(state)
    measured_events, raw_events = (fate_of_events(f, hit_event, event_count(state)) for f in (measured, raw))
    voted = _event_classes(state, measured, measured_events)

    by_class = np.where(has_meaning(classes, Meaning.FINDING), Fate.COUNTED, Fate.NOISE).astype(np.int8)
    by_class[is_leak(classes)] = Fate.LEAK
    event_kind = by_class[voted.hit_class]
    if events is not None:
        event_kind[events.drip & (event_kind != Fate.LEAK)] = Fate.DRIP
        if not state.get(ASSESS_SETTINGS).count_three_sensor_events:
            measured_events[events.three_sensor & (measured_events == Fate.COUNTED)] = Fate.THREE_SENSOR
    # A located hit goes with its event.
    hit_kind = np.where(
        hit_event == NO_EVENT, by_class[best_class(state)], np.pad(event_kind, (0, 1))[hit_event]
    )
    reviewed_hits, reviewed_events = _reviewed(state, hit_kind, event_kind)
    hit_fates = np.minimum(measured, hit_kind), np.minimum(measured, reviewed_hits)
    event_fates = np.minimum(measured_events, event_kind), np.minimum(measured_events, reviewed_events)

    unlocated = (hit_fates[1] == Fate.COUNTED) & ~hits_in(state, event_fates[1] == Fate.COUNTED)
    lines = ledger(hit_fates, event_fates, 0 if events is None else int(unlocated.sum()))
    # The analyst has said what a restored event is not, and nobody what it is.
    restored = (event_fates[1] == Fate.COUNTED) & (by_class[voted.hit_class] != Fate.COUNTED)
    event_class = np.where(restored, np.int16(UNKNOWN), voted.hit_class)
    time = valid_time(state)
    return Counted(
        hit_fate=hit_fates[1],
        event_fate=event_fates[1],
        event_class=event_class,
        event_confidence=voted.confidence,
        raw=raw_events == Fate.COUNTED,
        raw_s=time.raw_s,
        valid_s=time.valid_s,
        ledger=tuple(lines),
    )
