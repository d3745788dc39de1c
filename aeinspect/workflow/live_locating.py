"""Keeping the events up to date while a survey is being recorded."""

from dataclasses import fields, replace

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.events import NO_EVENT, Events
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.locating import (
    EVENTS,
    Located,
    ensure_located,
    extendable,
    hits_checksum,
    located_afresh,
    picked_shifts_s,
)
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import offsets_s, timeline_s
from aeinspect.workflow.state import State
from aeinspect.workflow.tank_setup import setup_problem

# Events this near to the new hits are built again with them, which also shows how common stray hits are.
REDONE_S = 5.0
# Until there are this many hits, everything is located afresh whenever their number has doubled.
SETTLED_HITS = 50_000


class LiveLocator:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._calibrated_on = 0

    def update(self, progress: Progress = SILENT) -> None:
        """Show provisional events for the hits so far, if the tank is set up. Nothing is stored."""
        state = self._project.state
        if setup_problem(state):
            return
        located, count = extendable(state), len(state.hits)
        if located and len(located.events.hit_event) == count:
            return
        if located is None or 2 * self._calibrated_on <= count <= SETTLED_HITS:
            located = located_afresh(self._project, state, progress)
            self._calibrated_on = count
        else:
            located = self._extended(state, located, progress)
        self._project.remember({EVENTS: replace(located, provisional=True)})

    def finish(self, progress: Progress = SILENT) -> None:
        """Store the final events: the same as locating afterwards gives."""
        ensure_located(self._project, progress)

    def _extended(self, state: State, located: Located, progress: Progress) -> Located:
        from aeinspect.locate.survey import locate_hits

        old, hits, time_s = located.events, state.hits, timeline_s(state)
        cut_s = time_s[len(old.hit_event) :].min() - REDONE_S
        kept = int(np.searchsorted(old.time_s + offsets_s(state)[old.recording], cut_s))
        hit_event = np.pad(old.hit_event, (0, len(hits) - len(old.hit_event)), constant_values=NO_EVENT)
        hit_event[hit_event >= kept] = NO_EVENT
        rows = np.flatnonzero(time_s >= cut_s)
        rows = rows[hit_event[rows] == NO_EVENT]
        shift_s = picked_shifts_s(self._project, state, old.hit_shift_s, progress)
        new, _ = locate_hits(
            hits.take(rows),
            located.tank,
            shift_s[rows] if len(shift_s) else shift_s,
            located.calibration,
            progress,
        )
        hit_event[rows] = np.where(new.hit_event == NO_EVENT, NO_EVENT, new.hit_event + kept)
        events = replace(_joined(old, kept, new, rows), hit_event=hit_event, hit_shift_s=shift_s)
        return replace(located, events=events, hits_checksum=hits_checksum(state, len(hits)))


def _joined(old: Events, kept: int, new: Events, rows: Ints) -> Events:
    """In the columns of events: the first `kept` of `old`, then `new`, which was made of these hit rows."""
    new = replace(new, first_hit=rows[new.first_hit].astype(np.int32))
    names = [each.name for each in fields(Events) if not each.name.startswith(("hit_", "timing_"))]
    return replace(old, **{name: np.r_[getattr(old, name)[:kept], getattr(new, name)] for name in names})
