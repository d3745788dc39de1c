"""Projects filled by the simulator, for a first look and for practice."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from aeinspect.simulate import demo
from aeinspect.simulate.scenario import Scenario
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.classes import ensure_class
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import require_suffix
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.windows import Window
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS
from aeinspect.workflow.importing import HeldBlocks, store_recording
from aeinspect.workflow.labels import CLASSES, WINDOWS
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.replay import Replay
from aeinspect.workflow.sensor_checks import SENSOR_CHECKS, CheckPeriod, SensorChecks, Stage
from aeinspect.workflow.tank_setup import TANK
from aeinspect.workflow.transaction import Transaction


def _require_empty(project: Project) -> None:
    if project.state.get(RECORDINGS) or project.state.get(TANK) is not None:
        raise InputError(
            "this project is in use, and simulated data is kept apart. Use a new one.", project.path
        )


def _set_up(change: Transaction, scenario: Scenario, planned_minutes: float) -> None:
    change.set(TANK, scenario.tank)
    change.set(ASSESS_SETTINGS, replace(ASSESS_SETTINGS.default, planned_minutes=planned_minutes))


def fill_with_demo(project: Project, progress: Progress = SILENT) -> None:
    """The recording, its tank, its sensor checks and its labels. Training is left to the user."""
    _require_empty(project)
    scenario = demo.finished_survey()
    simulation, end_s = Simulation(scenario), scenario.duration_s
    blocks = simulation.blocks(progress=progress.part(0, 1, "Simulating a survey"))
    index = store_recording(project, simulation.recording, blocks, Progress(cancelled=progress.cancelled))
    classes = project.state.get(CLASSES)
    windows = [
        Window(index, start, end, ensure_class(classes, name)[1]) for start, end, name in scenario.windows()
    ]
    before = CheckPeriod(index, 0.0, demo.CHECK_S, Stage.BEFORE)
    after = CheckPeriod(index, end_s - demo.CHECK_S, end_s, Stage.AFTER)
    with project.transaction("Set up the simulated tank, its sensor checks and its labels") as change:
        _set_up(change, scenario, planned_minutes=20)
        change.set(WINDOWS, tuple(windows))
        change.set(SENSOR_CHECKS, SensorChecks(periods=(before, after)))


def save_demo(path: Path, progress: Progress = SILENT) -> None:
    require_suffix(path, ".h5")
    with Project.opened_or_created(path) as project:
        fill_with_demo(project, progress)


def replay_demo(project: Project, speed: float = 1.0) -> Replay:
    """Set up the tank in an empty project, and return a feed that plays a survey of it as if live."""
    _require_empty(project)
    simulation = Simulation(demo.live_survey())
    with project.transaction("Set up the simulated tank") as change:
        _set_up(change, simulation.scenario, planned_minutes=5)
    source = HeldBlocks(simulation.recording, simulation.blocks())
    return Replay(project, source, speed, partial(demo.sounding, simulation.scenario))
