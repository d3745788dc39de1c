"""The project's leak indications. They come from all time but pauses, sensor checks and excluded windows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.assess.clusters import Concentration, concentration_of, find_clusters
from aeinspect.assess.fates import Fate
from aeinspect.assess.health import Heard
from aeinspect.assess.leaks import LeakIndication, Search, leak_statement, leaking_channels, unbroken_channels
from aeinspect.assess.voting import is_leak
from aeinspect.survey.arrays import Ints, Mask, mask_of
from aeinspect.survey.classes import LEAK, UNLABELLED, Meaning, has_meaning
from aeinspect.survey.wording import channels_text, count_of, place_text, share_text
from aeinspect.workflow.assess.counting import counted, events_mostly_of, hits_in
from aeinspect.workflow.assess.decisions import DECISIONS, Ruling, ruled_hits
from aeinspect.workflow.assess.findings import FINDING_TOPICS, cluster_grid, clusters
from aeinspect.workflow.assess.timing import acquisition_of, heard_on
from aeinspect.workflow.classifying import STATUS_TOPICS, classifying_model, notable_unknown_share
from aeinspect.workflow.labels import CLASSES, best_class, labels, predicted
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.recordings import channels, timeline_s, timeline_span_s
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import required_tank

LEAK_TOPICS = (*FINDING_TOPICS, *STATUS_TOPICS)
_CLUSTERS_NAMED = 5
_SOUGHT_SHARE = 0.9


@dataclass(frozen=True)
class Leaks:
    """`isolated_events` are classed as leak but belong to no indication."""

    indications: tuple[LeakIndication, ...]
    isolated_events: Ints
    statement: str


def _spots(state: State, hits: Mask) -> list[Concentration]:
    """Where the leak events among these hits gather. The members are event rows."""
    events = current_events(state)
    rows = np.flatnonzero(
        events_mostly_of(state, hits) & is_leak(state.get(CLASSES))[counted(state).event_class]
    )
    if events is None or not len(rows):
        return []
    found = find_clusters(cluster_grid(state), events.x_m[rows], events.y_m[rows])
    return [concentration_of(events.x_m, events.y_m, rows[spot.members]) for spot in found]


def _indication(
    state: State, hits: Mask, spot: Concentration | None, what: str, advice: str = ""
) -> LeakIndication:
    rows = np.flatnonzero(hits)
    times_s = timeline_s(state)[rows]
    heard_by = np.flatnonzero(np.bincount(state.hits["channel"][rows])).tolist()
    if spot:
        place = place_text(spot.x_m, spot.y_m, required_tank(state).floor.span_m)
        where = f"with {count_of(len(spot.members), 'event')} at {place}"
    else:
        spot = Concentration(math.nan, math.nan, math.nan, rows[:0])
        where = f"on {channels_text(heard_by)}, not located"
    return LeakIndication(
        number=0,
        x_m=spot.x_m,
        y_m=spot.y_m,
        radius_m=spot.radius_m,
        channels=tuple(heard_by),
        start_s=float(times_s.min()),
        end_s=float(times_s.max()),
        event_rows=spot.members,
        hit_rows=rows,
        sentence=f"{count_of(len(rows), 'hit')} {what}, {where}. {advice}".strip(),
    )


def _on_timeline(state: State, hits: Mask) -> tuple[Heard, Ints]:
    rows, (start_s, end_s) = np.flatnonzero(hits), timeline_span_s(state)
    return heard_on(state, channels(state), rows, timeline_s(state)[rows] - start_s, end_s - start_s)


def _persistent(state: State, hits: Mask, leak_hits: Mask) -> Mask:
    heard, rows = _on_timeline(state, hits)
    return mask_of(rows[leaking_channels(heard, leak_hits[rows])[heard.column]], len(hits)) & leak_hits


def _unbroken(state: State, hits: Mask) -> Mask:
    heard, rows = _on_timeline(state, hits)
    return mask_of(rows[unbroken_channels(heard, acquisition_of(state))[heard.column]], len(hits))


def _classed(state: State, heard: Mask, left: Mask) -> list[LeakIndication]:
    """Those among the hits that a model calls leak, which are taken out of `left`."""
    found, times_s = [], timeline_s(state)
    spots = _spots(state, left)
    members = np.zeros(len(counted(state).event_class), np.int32)
    for number, spot in enumerate(spots, 1):
        members[spot.members] = number
    unplaced = left & ~hits_in(state, members > 0)
    for number, spot in enumerate(spots, 1):
        own = hits_in(state, members == number)
        # A leak locates badly, so a lesser number of loose hits heard along with it are taken to be its own.
        along = unplaced & left & (times_s >= times_s[own].min()) & (times_s <= times_s[own].max())
        own |= along if along.sum() <= own.sum() else False
        found.append(_indication(state, own, spot, "classed as leak"))
        left &= ~own
    if left.any() and (persistent := _persistent(state, heard, left)).any():
        found.append(_indication(state, persistent, None, "classed as leak"))
        left &= ~persistent
    return found


def _was_sought(state: State) -> bool:
    model = classifying_model(state)
    knows_leaks = model is not None and any(hit_class.key == LEAK for hit_class in model.classes)
    return knows_leaks and int((predicted(state) != UNLABELLED).sum()) >= _SOUGHT_SHARE * len(state.hits)


def _search(state: State) -> Search:
    strange = [each.mark for each in clusters(state) if each.is_unrecognised]
    unrecognised = [f"the source of {', '.join(strange[:_CLUSTERS_NAMED])}"] * bool(strange)
    if share := notable_unknown_share(state, predicted(state)):
        unrecognised.append(f"{share_text(share)} of the hits")
    has_durations = 2 * np.count_nonzero(np.isnan(state.hits["duration_s"])) <= len(state.hits)
    return Search(_was_sought(state), bool(has_durations), " or ".join(unrecognised))


@derived(*LEAK_TOPICS)
def leaks(state: State) -> Leaks:
    classes, counts, hit_class = state.get(CLASSES), counted(state), best_class(state)
    leak, heard = is_leak(classes), counts.hit_fate > Fate.EXCLUDED
    heard &= ~(ruled_hits(state, Ruling.NOT_A_LEAK) | ruled_hits(state, Ruling.RESTORED))
    labelled = heard & leak[labels(state)]
    left = heard & ~labelled & (leak[hit_class] | hits_in(state, leak[counts.event_class]))
    found = _classed(state, heard & ~labelled, left) if left.any() else []
    # A model that was never shown a leak takes one for some noise, so only labels can then explain it away.
    explanation = hit_class if _was_sought(state) else labels(state)
    unexplained = (
        heard & ~labelled & (has_meaning(classes, Meaning.FINDING) & ~leak)[explanation] & ~leak[hit_class]
    )
    if (unbroken := _unbroken(state, unexplained)).any():
        advice = "A leak or a steady noise can cause this."
        found.append(_indication(state, unbroken, None, "of unbroken emission", advice))
    if labelled.any():
        advice = "It counts until the review confirms that it was made on purpose."
        largest = next(iter(_spots(state, labelled)), None)
        found.append(_indication(state, labelled, largest, "labelled as leak", advice))
    overruled = sum(decision.ruling == Ruling.NOT_A_LEAK for decision in state.get(DECISIONS))
    return Leaks(
        tuple(replace(indication, number=number) for number, indication in enumerate(found, 1)),
        np.flatnonzero(events_mostly_of(state, left)),
        leak_statement(len(found), int(left.sum()), overruled, _search(state)),
    )
