"""Simulated projects for the tests and the benchmark of the assessment."""

from dataclasses import replace

import numpy as np

from aeinspect.assess.density import Grid
from aeinspect.simulate.kinds import KIND_NAMES
from aeinspect.simulate.scenario import Patch, Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.classes import UNKNOWN
from aeinspect.survey.tank import Floor
from aeinspect.survey.windows import Window
from aeinspect.workflow.assess.settings import AssessSettings, set_assess_settings
from aeinspect.workflow.filtering import HitFilter, set_filter
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.labelling import add_windows
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.state import PREDICTIONS
from aeinspect.workflow.tank_setup import set_tank

FLOOR = Floor.round(30)
GRID = Grid(FLOOR, 0.1)
TANK = ring_tank(20, 8)
PATCH = Patch(-4, 3, 0.3)
FRICTION = Patch(5, -4, 0.3)
LEAK = Patch(1, -6, 0.05)


def scatter(rng, count, *patches):
    """Events evenly over the floor, then patches of x, y, spread and count."""
    radius, angle = 15 * np.sqrt(rng.random(count)), rng.uniform(0, 2 * np.pi, count)
    parts = [rng.normal((x, y), spread, (size, 2)).T for x, y, spread, size in patches]
    points = np.hstack([radius * [np.cos(angle), np.sin(angle)], *parts])
    return points[:, FLOOR.contains(*points)]


def scenario(*periods, **options):
    """Half an event of corrosion a second, seven in ten of them in one patch."""
    usual = {"rates": {"corrosion": 0.5}, "patches": [PATCH], "places": {"friction": FRICTION, "leak": LEAK}}
    return Scenario(options.pop("tank", TANK), periods or [Period(600)], **usual | options)


def surveyed(project, scenario, with_tank=True, **recording):
    simulation = Simulation(scenario)
    store_recording(project, replace(simulation.recording, **recording), simulation.blocks(0))
    set_assess_settings(project, AssessSettings(planned_minutes=5))
    if with_tank:
        set_tank(project, scenario.tank)
    return simulation


def class_index(project, key):
    return [each.key for each in project.state.get(CLASSES)].index(key)


def label(project, key, start_s, end_s, recording=0, **fields):
    add_windows(project, [Window(recording, start_s, end_s, class_index(project, key), **fields)])


def limit(project, **limits):
    set_filter(project, HitFilter(**limits))


def truth(simulation):
    """What a perfect model would predict."""
    return np.where(simulation.kind < KIND_NAMES.index("stray"), simulation.kind, UNKNOWN)


def predict(project, hit_class, confidence=0.95):
    sure = np.broadcast_to(confidence, len(hit_class)).astype(np.float32)
    with project.transaction() as change:
        change.write(PREDICTIONS, {"hit_class": hit_class.astype(np.int16), "confidence": sure}, 0)


def near(found, place, within_m=0.4):
    return np.hypot(found.x_m - place.x_m, found.y_m - place.y_m) < within_m
