"""The cumulative count of counted hits, its stages, and a reference run to lay it over."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from aeinspect.assess.valid_time import per_hour
from aeinspect.features.rate_changes import rate_changes
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.workflow.assess.counting import COUNT_TOPICS, counted
from aeinspect.workflow.assess.timing import valid_time
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import is_simulated, timeline_s
from aeinspect.workflow.state import Slot, State, derived

_POINTS = 1000
# A stage is a lasting change of pace, so it needs more evidence than a proposed window does.
_STRICTNESS = 2.0


@dataclass(frozen=True)
class Curve:
    """The hits counted by the time that `valid_s` of valid time had gone by."""

    name: str
    valid_s: Floats
    hits: Ints


@dataclass(frozen=True)
class ActivityStage:
    """`start_s` and `end_s` are on the timeline. `trend` compares it with the stage before."""

    number: int
    start_s: float
    end_s: float
    hits: int
    hits_per_hour: float
    trend: str


@dataclass(frozen=True)
class Activity:
    """`timeline_s` places the curve's points on the timeline."""

    curve: Curve
    timeline_s: Floats
    stages: tuple[ActivityStage, ...]


REFERENCE_RUN: Slot[Curve | None] = Slot("reference_run", Curve | None, None)
ACTIVITY_TOPICS = (*COUNT_TOPICS, REFERENCE_RUN)


@derived(*COUNT_TOPICS)
def activity(state: State) -> Activity:
    time = valid_time(state)
    elapsed_s = np.sort(time.elapsed_s(timeline_s(state)[counted(state).hits]), kind="stable")
    grid_s = np.linspace(0, time.valid_s, _POINTS)
    curve = Curve("This survey", grid_s, np.searchsorted(elapsed_s, grid_s, "right"))
    edges_s = rate_changes(elapsed_s, 0.0, time.valid_s, _STRICTNESS) if time.valid_s else np.empty(0)
    counts = np.diff(np.r_[0, np.searchsorted(elapsed_s, edges_s[1:], "right")]).tolist()
    stages: list[ActivityStage] = []
    for hits, span_s, moments_s in zip(
        counts, pairwise(edges_s.tolist()), pairwise(time.moments_s(edges_s).tolist()), strict=True
    ):
        rate = per_hour(hits, span_s[1] - span_s[0])
        trend = "" if not stages else "faster" if rate > stages[-1].hits_per_hour else "slower"
        stages.append(ActivityStage(len(stages) + 1, *moments_s, hits, rate, trend))
    return Activity(curve, time.moments_s(grid_s), tuple(stages))


def reference_on_timeline(state: State) -> tuple[Floats, Ints] | None:
    """The reference run's curve, laid over this survey's valid time and running on past its end."""
    reference = state.get(REFERENCE_RUN)
    return (valid_time(state).moments_s(reference.valid_s), reference.hits) if reference else None


def set_reference_run(project: Project, other: Path | None) -> None:
    """Copy another project's curve, so that it shows without that file. None removes it."""
    reference = None
    if other:
        with Project(other, read_only=True) as opened:
            curve = activity(opened.state).curve
            name = other.stem + " (simulated)" * is_simulated(opened.state)
        if not curve.hits[-1]:
            raise InputError("this project has no counted hits to serve as a reference run.", other)
        reference = Curve(name, curve.valid_s, curve.hits)
    description = f"Use {other.name} as the reference run" if other else "Remove the reference run"
    project.adjust(description, {REFERENCE_RUN: reference})
