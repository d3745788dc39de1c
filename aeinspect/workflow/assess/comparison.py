"""This survey beside another of the same tank."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aeinspect.assess.comparing import Change, SetUp, change_between, differences, same_floor
from aeinspect.assess.verdict import Validity
from aeinspect.survey.arrays import Floats
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.tank import Floor, Tank
from aeinspect.workflow.assess.assessment import Assessment, assess
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.findings import cluster_grid
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS
from aeinspect.workflow.assess.timing import acquisition_of
from aeinspect.workflow.classifying import classifying_model
from aeinspect.workflow.filtering import FILTER
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, is_simulated
from aeinspect.workflow.state import State
from aeinspect.workflow.tank_setup import required_tank


@dataclass(frozen=True)
class Survey:
    title: str
    tank: Tank
    assessment: Assessment


@dataclass(frozen=True)
class Comparison:
    """`change` runs from the other survey to this one. `differences` are sentences on what is not alike."""

    this: Survey
    other: Survey
    change: Change
    differences: tuple[str, ...]

    @property
    def comparable(self) -> bool:
        return not self.differences

    @property
    def sentence(self) -> str:
        doubt = "" if self.comparable else " The set-ups differ, so the change may not be the floor's."
        return self.change.sentence + doubt


def _assessed(project: Project, progress: Progress) -> tuple[Survey, State]:
    assessed, state = assess(project, progress), project.state
    if problem := assessed.unlocated_reason or ("" if assessed.valid_s else "It has no valid time."):
        raise InputError(f"this survey cannot be compared. {problem}", project.path)
    started = state.get(RECORDINGS)[0].started
    title = (
        project.path.stem
        + (f", {started:%Y-%m-%d}" if started else "")
        + " (simulated)" * is_simulated(state)
    )
    return Survey(title, required_tank(state), assessed), state


def _set_up(survey: Survey, state: State) -> SetUp:
    acquisition, limits, model = acquisition_of(state), state.get(FILTER), classifying_model(state)
    thresholds_db = [
        level for level in (acquisition.threshold_db, limits.amplitude_db[0]) if level is not None
    ]
    return SetUp(
        survey.tank,
        acquisition,
        max(thresholds_db, default=None),
        survey.assessment.verdict.validity != Validity.NOT_VALID,
        {
            "the model that removed noise": model.name if model else None,
            "the hidden channels": limits.hidden_channels,
            "the frequency filter": (limits.peak_frequency_hz, limits.hidden_frequencies_hz),
            "the upper amplitude limit": limits.amplitude_db[1],
            "whether three-sensor events count": state.get(ASSESS_SETTINGS).count_three_sensor_events,
            "whether the data is simulated": is_simulated(state),
        },
    )


def _counted_places(state: State) -> Floats:
    events = current_events(state)
    assert events is not None
    return np.array([events.x_m, events.y_m])[:, counted(state).events]


def _size(floor: Floor) -> str:
    return f"{floor.width_m:g} m across" if floor.is_round else f"{floor.width_m:g} m by {floor.length_m:g} m"


def compare(project: Project, other_path: Path, progress: Progress = SILENT) -> Comparison:
    """The other project is only read. Either is located first if its events are stale."""
    if other_path.samefile(project.path):
        raise InputError("this is the open project. Choose another survey of the same tank.", other_path)
    this, state = _assessed(project, progress.part(0, 0.4))
    with Project(other_path, read_only=True) as opened:
        other, other_state = _assessed(opened, progress.part(0.4, 1))
    if not same_floor(this.tank.floor, other.tank.floor):
        sizes = f"its floor is {_size(other.tank.floor)} and this one's {_size(this.tank.floor)}"
        raise InputError(f"{sizes}, so it is not a survey of the same tank.", other_path)
    grid = cluster_grid(state)
    before = _counted_places(other_state), other.assessment.valid_s
    change = change_between(grid, before, (_counted_places(state), this.assessment.valid_s))
    return Comparison(
        this, other, change, tuple(differences(_set_up(this, state), _set_up(other, other_state)))
    )
