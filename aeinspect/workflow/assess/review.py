"""The analyst's queue of leak indications, clusters and doubtful events, each to accept or overrule."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from aeinspect.assess.fates import Fate
from aeinspect.survey.arrays import Ints
from aeinspect.survey.classes import UNKNOWN, with_special
from aeinspect.survey.errors import InputError
from aeinspect.survey.events import NO_EVENT, Origin
from aeinspect.survey.wording import place_text
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.decisions import DECISIONS, Decision, Ruling, Subject
from aeinspect.workflow.assess.findings import clusters
from aeinspect.workflow.assess.leaks import leaks
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.locating import EVENT_TOPICS, current_events, event_of_hits
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import required_tank

MOST_DOUBTFUL_EVENTS = 50
SURE_CONFIDENCE = 0.7

_OVERRULING = {
    Subject.LEAK: (
        Ruling.NOT_A_LEAK,
        "Not a leak. In valid time, its hits then count as possible corrosion.",
    ),
    Subject.CLUSTER: (Ruling.DISMISSED, "Not from the floor. Its events are then not counted."),
    Subject.COUNTED_EVENT: (Ruling.DISMISSED, "Not from the floor. It is then not counted."),
    Subject.REMOVED_EVENT: (Ruling.RESTORED, "It then counts as possible corrosion."),
}


@dataclass(frozen=True, eq=False)
class ReviewItem:
    """Its place is NaN if it has none. `decision` is None while it waits."""

    subject: Subject
    title: str
    description: str
    x_m: float
    y_m: float
    event_rows: Ints
    hit_rows: Ints
    decision: Decision | None = None

    @property
    def overruling_means(self) -> str:
        return _OVERRULING[self.subject][1]


@derived(*EVENT_TOPICS)
def _grouped_hits(state: State) -> tuple[Ints, Ints]:
    events = current_events(state)
    return (np.zeros(0, np.int64), np.zeros(1, np.int64)) if events is None else events.grouped_hits()


def _hits_of(state: State, events: Ints) -> Ints:
    rows, bounds = _grouped_hits(state)
    sizes = bounds[events + 1] - bounds[events]
    return rows[np.repeat(bounds[events + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())]


def _doubtful_events(state: State) -> Iterator[ReviewItem]:
    """Those that may be hiding something come first, and within each kind the least sure."""
    events, counts = current_events(state), counted(state)
    if events is None:
        return
    unsure, is_counted = counts.event_confidence < SURE_CONFIDENCE, counts.events
    lone_leak = np.isin(np.arange(len(events)), leaks(state).isolated_events) & (
        counts.event_fate == Fate.LEAK
    )
    doubts = {
        "Classed as leak, but stands alone": lone_leak,
        "Removed as {kind}, with a confidence of only {confidence:.0%}": unsure
        & (counts.event_fate == Fate.NOISE),
        "Counted, though the model does not recognise it": is_counted & (counts.event_class == UNKNOWN),
        "Counted as {kind}, with a confidence of only {confidence:.0%}": is_counted & unsure,
        "Counted, though the guard ring cannot tell it from a drip": is_counted
        & (events.origin == Origin.UNDECIDED),
    }
    rank = np.select(list(doubts.values()), range(len(doubts)), -1)
    rows = np.flatnonzero(rank >= 0)
    names, span_m = with_special(state.get(CLASSES)), required_tank(state).floor.span_m
    for row in rows[np.lexsort((counts.event_confidence[rows], rank[rows]))][:MOST_DOUBTFUL_EVENTS].tolist():
        x_m, y_m, own = float(events.x_m[row]), float(events.y_m[row]), np.array([row])
        kind = names[counts.event_class[row]].name
        doubt = list(doubts)[rank[row]].format(kind=kind, confidence=counts.event_confidence[row])
        yield ReviewItem(
            subject=Subject.COUNTED_EVENT if is_counted[row] else Subject.REMOVED_EVENT,
            title=f"Event at {events.time_s[row]:.3f} s",
            description=f"{doubt}: {events.sensors[row]} sensors, at {place_text(x_m, y_m, span_m)}.",
            x_m=x_m,
            y_m=y_m,
            event_rows=own,
            hit_rows=_hits_of(state, own),
        )


def _standing(state: State) -> Iterator[ReviewItem]:
    for leak in leaks(state).indications:
        title = f"Leak indication {leak.number}"
        yield ReviewItem(
            Subject.LEAK, title, leak.sentence, leak.x_m, leak.y_m, leak.event_rows, leak.hit_rows
        )
    for each in clusters(state):
        rows = each.event_rows, _hits_of(state, each.event_rows)
        yield ReviewItem(Subject.CLUSTER, f"Cluster {each.number}", each.sentence, each.x_m, each.y_m, *rows)
    yield from _doubtful_events(state)


def _overruled(state: State, decision: Decision) -> ReviewItem:
    events, rows = current_events(state), np.unique(event_of_hits(state)[decision.hit_rows])
    rows, place = rows[rows != NO_EVENT], [math.nan, math.nan]
    if events is not None and len(rows):
        place = [float(np.median(values[rows])) for values in (events.x_m, events.y_m)]
    title = f"Overruled {decision.subject}"
    return ReviewItem(
        decision.subject, title, decision.description, place[0], place[1], rows, decision.hit_rows, decision
    )


@derived(*ASSESSMENT_TOPICS)
def review_queue(state: State) -> tuple[ReviewItem, ...]:
    """Leak indications, clusters and doubtful events, then what was overruled, which can be taken back."""
    decisions = state.get(DECISIONS)
    latest = {subject: np.zeros(len(state.hits), np.int32) for subject in Subject}
    for number, decision in enumerate(decisions, 1):
        is_restored = decision.ruling == Ruling.RESTORED
        if is_restored or decision.ruling == Ruling.ACCEPTED:
            latest[Subject.COUNTED_EVENT if is_restored else decision.subject][decision.hit_rows] = number
    queue = []
    for item in _standing(state):
        votes = np.bincount(latest[item.subject][item.hit_rows])
        # A decision holds for as long as most of the item is what was decided on.
        number = int(votes.argmax()) if 2 * votes.max() > len(item.hit_rows) else 0
        if not number:
            queue.append(item)
        elif decisions[number - 1].ruling == Ruling.ACCEPTED:
            queue.append(replace(item, decision=decisions[number - 1]))
    return (*queue, *(_overruled(state, each) for each in decisions if each.ruling != Ruling.ACCEPTED))


def _decide(project: Project, verb: str, item: ReviewItem, ruling: Ruling | None, note: str = "") -> None:
    with project.lock:
        known = project.state.get(DECISIONS)
        kept = [decision for decision in known if decision is not item.decision]
        if item.decision and len(kept) == len(known):
            raise InputError("That decision has been changed meanwhile. Select it again.")
        if ruling:
            when = datetime.now().astimezone().isoformat(timespec="seconds")
            rows = item.hit_rows.astype(np.int32)
            kept.append(Decision(item.subject, ruling, item.description, note, project.user, when, rows))
        reason = f" Note: {note}" if note else ""
        project.edit(f"{verb} the {item.subject}: {item.description}{reason}", {DECISIONS: tuple(kept)})


def accept(project: Project, item: ReviewItem, note: str = "") -> None:
    """Agree with the program. On an overruled item this takes the overruling back."""
    _decide(project, "Accept", item, Ruling.ACCEPTED, note.strip())


def overrule(project: Project, item: ReviewItem, note: str) -> None:
    if not note.strip():
        raise InputError("Give the reason for overruling in a note. The report quotes it.")
    _decide(project, "Overrule", item, _OVERRULING[item.subject][0], note.strip())


def reopen(project: Project, item: ReviewItem) -> None:
    """Withdraw the decision on an item, so that it waits again."""
    if item.decision:
        _decide(project, "Reopen", item, None)
