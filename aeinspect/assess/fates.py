"""Why a hit or an event is not counted, and the ledger that adds those reasons up."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.events import NO_EVENT

LOCATING_HITS = 3


class Fate(IntEnum):
    """The filters in the order in which they act. What several would remove goes to the first."""

    PAUSED = 0
    SENSOR_CHECK = 1
    EXCLUDED = 2
    NOISE_WINDOW = 3
    LEAK_WINDOW = 4
    TIME_LIMIT = 5
    CHANNEL_LIMIT = 6
    AMPLITUDE_LIMIT = 7
    FREQUENCY_LIMIT = 8
    LEAK = 9
    DRIP = 10
    NOISE = 11
    THREE_SENSOR = 12
    OVERRULED = 13
    COUNTED = 14


FATE_TITLES = {
    Fate.PAUSED: "Recording paused",
    Fate.SENSOR_CHECK: "Sensor checks",
    Fate.EXCLUDED: "Excluded time",
    Fate.NOISE_WINDOW: "Windows labelled as noise",
    Fate.LEAK_WINDOW: "Windows labelled as leak",
    Fate.TIME_LIMIT: "Filter: time",
    Fate.CHANNEL_LIMIT: "Filter: channel",
    Fate.AMPLITUDE_LIMIT: "Filter: amplitude",
    Fate.FREQUENCY_LIMIT: "Filter: peak frequency",
    Fate.LEAK: "Classed as leak, listed apart",
    Fate.DRIP: "Drips, by the guard ring",
    Fate.NOISE: "Classed as noise",
    Fate.THREE_SENSOR: "Heard by only three sensors",
    Fate.OVERRULED: "Overruled in review",
    Fate.COUNTED: "Counted",
}


@dataclass(frozen=True)
class LedgerLine:
    """What one step removed and left. A step that puts some back removes a negative number."""

    title: str
    hits_removed: int
    hits_left: int
    events_removed: int
    events_left: int


def tally(groups: Ints, values: Ints, group_count: int, value_count: int) -> Ints:
    """How often each value occurs in each group, as a matrix with a row for each group."""
    cells = groups.astype(np.int64) * value_count + values
    return np.bincount(cells, minlength=group_count * value_count).reshape(group_count, value_count)


def fate_of_events(hit_fate: Ints, hit_event: Ints, event_count: int) -> Ints:
    """An event falls to the filter that leaves it too few hits to be located from."""
    left = np.bincount(hit_event - NO_EVENT, minlength=event_count + 1)[1:]
    rows = np.flatnonzero((hit_fate != Fate.COUNTED) & (hit_event != NO_EVENT))
    event, fate = hit_event[rows], hit_fate[rows]
    result = np.full(event_count, Fate.COUNTED, np.int8)
    for step in np.flatnonzero(np.bincount(fate)):
        left -= np.bincount(event[fate == step], minlength=event_count)
        result[(left < LOCATING_HITS) & (result == Fate.COUNTED)] = step
    return result


def ledger(hits: tuple[Ints, Ints], events: tuple[Ints, Ints], unlocated: int) -> list[LedgerLine]:
    """From the fates of each before and after review, and the number of counted hits in no counted event."""
    lines = [LedgerLine("Recorded", 0, len(hits[0]), 0, len(events[0]))]

    def step(title: str, lost_hits: int, lost_events: int) -> None:
        if lost_hits or lost_events:
            hits_left, events_left = lines[-1].hits_left - lost_hits, lines[-1].events_left - lost_events
            lines.append(LedgerLine(title, lost_hits, hits_left, lost_events, events_left))

    lost = [np.bincount(before, minlength=len(Fate)).tolist() for before, _ in (hits, events)]
    for fate in list(Fate)[: Fate.COUNTED]:
        step(FATE_TITLES[fate], lost[0][fate], lost[1][fate])
    changes = [(before == Fate.COUNTED, after == Fate.COUNTED) for before, after in (hits, events)]
    step(FATE_TITLES[Fate.OVERRULED], *(int((before & ~after).sum()) for before, after in changes))
    step("Restored in review", *(-int((after & ~before).sum()) for before, after in changes))
    step("Not located, counted by channel", unlocated, 0)
    return [*lines, LedgerLine(FATE_TITLES[Fate.COUNTED], 0, lines[-1].hits_left, 0, lines[-1].events_left)]
