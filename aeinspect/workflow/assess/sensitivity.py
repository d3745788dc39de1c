"""Whether the grade would stand had the speed, the threshold or the circle been a little different."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.assess.density import Grid, busiest_circle
from aeinspect.assess.grading import NOT_GRADED, grade
from aeinspect.assess.valid_time import per_hour
from aeinspect.survey.events import Events
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.wording import rate_text
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS, assessment, graded_rates
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.findings import reference_circle, reference_share
from aeinspect.workflow.assess.timing import acquisition_of
from aeinspect.workflow.filtering import FILTER
from aeinspect.workflow.locating import current_events, relocated
from aeinspect.workflow.state import Held, State, derived
from aeinspect.workflow.tank_setup import required_tank

SPEED_CHANGE = 0.05
THRESHOLD_CHANGE_DB = 3.0
CIRCLE_CHANGE = 0.2

Trial = tuple[str, float, float]


@dataclass(frozen=True)
class Variation:
    """Per valid hour, NaN where not known: events in the busiest circle, and hits on the busiest channel."""

    title: str
    circle_per_hour: float
    channel_per_hour: float
    grade: str


@dataclass(frozen=True)
class Sensitivity:
    """The first variation is the survey as assessed. `survives` is None when there is no grade."""

    variations: tuple[Variation, ...]
    survives: bool | None
    sentence: str


def _thresholds(state: State) -> Iterator[Trial]:
    amplitude_db, limits = state.hits["amplitude_db"], state.get(FILTER)
    if np.isnan(amplitude_db).all():
        return
    recorded_db = acquisition_of(state).threshold_db or float(np.nanmin(amplitude_db))
    used_db = max(recorded_db, limits.amplitude_db[0] or recorded_db)
    # What lay under the instrument's own threshold was never recorded.
    for low_db in (max(used_db - THRESHOLD_CHANGE_DB, recorded_db), used_db + THRESHOLD_CHANGE_DB):
        if low_db != used_db:
            changed = Held(replace(limits, amplitude_db=(low_db, limits.amplitude_db[1])))
            supposed = State({**state.held, FILTER.name: changed}, dict(state.memo))
            yield f"Threshold {low_db - used_db:+.3g} dB", *graded_rates(supposed)


def _on_the_floor(state: State, events: Events, progress: Progress) -> Iterator[tuple[str, float]]:
    tank, counts, circle = required_tank(state), counted(state), reference_circle(state)

    def rate(placed: Events, stretch: float = 1.0) -> float:
        grid = Grid(tank.floor, reference_share(state) * stretch)
        found = busiest_circle(grid, placed.x_m[counts.events], placed.y_m[counts.events])
        return per_hour(found.events, counts.valid_s)

    for step, change in enumerate((-SPEED_CHANGE, SPEED_CHANGE)):
        moved = relocated(state, tank.speed_m_per_s * (1 + change), progress.part(step / 2, (step + 1) / 2))
        yield f"Speed {change:+.0%}", rate(moved)
    for change in (-CIRCLE_CHANGE, CIRCLE_CHANGE):
        yield f"Circle {change:+.0%}", rate(events, 1 + change)
    # The square root of a Poisson count has a deviation of one half, whatever the count.
    count = circle.events if circle else 0
    yield "Fewer events by chance", per_hour(max(math.sqrt(count) - 0.98, 0) ** 2, counts.valid_s)
    yield "More events by chance", per_hour((math.sqrt(count + 1) + 0.98) ** 2, counts.valid_s)


def _varied(state: State, progress: Progress) -> Sensitivity:
    progress.update(0, "Varying the speed, the threshold and the circle")
    assessed, events, (circle_rate, channel_rate) = (
        assessment(state),
        current_events(state),
        graded_rates(state),
    )
    trials: list[Trial] = [("As assessed", circle_rate, channel_rate), *_thresholds(state)]
    if events is not None:
        trials += [(*trial, channel_rate) for trial in _on_the_floor(state, events, progress.part(0.2, 1))]
    profile = None if assessed.grade.name == NOT_GRADED else assessed.profile
    variations = tuple(Variation(*trial, grade(profile, *trial[1:]).name) for trial in trials)
    if profile:
        changed = [
            f"{v.grade} with {v.title[0].lower()}{v.title[1:]}"
            for v in variations
            if v.grade != assessed.grade.name
        ]
        outcome = (
            f"is borderline: it becomes {'; '.join(changed)}" if changed else "survives every change tried"
        )
        return Sensitivity(variations, not changed, f"Grade {assessed.grade.name} {outcome}.")
    what, column = (
        ("hits on the busiest channel", 2) if events is None else ("events in the busiest circle", 1)
    )
    rates = [float(trial[column]) for trial in trials]
    if math.isnan(rates[0]):
        return Sensitivity(variations, None, "There is no rate to vary.")
    spread = f"{rate_text(min(rates))} to {rate_text(max(rates))}"
    return Sensitivity(
        variations, None, f"Over the changes tried, {what} range from {spread} per valid hour."
    )


@derived(*ASSESSMENT_TOPICS)
def _kept(_: State) -> list[Sensitivity]:
    """A place for the result, because a derived function cannot report progress."""
    return []


def sensitivity(state: State, progress: Progress = SILENT) -> Sensitivity:
    """The first call after a change refits every event twice, so it belongs on a worker thread."""
    kept = _kept(state)
    if not kept:
        kept.append(_varied(state, progress))
    return kept[0]
