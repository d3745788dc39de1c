"""Write a small simulated project of the current format version: python -m tests.store.make_released

Run it once for each new version. The files of earlier versions are never made again.
"""

from pathlib import Path

import numpy as np

from aeinspect.assess.grading import GradeProfile
from aeinspect.features.bands import BandFilter
from aeinspect.learn.methods import METHODS, TrainingSettings
from aeinspect.simulate.scenario import Instrument, Patch, Scenario, noise_run, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.store.container import FORMAT_VERSION
from aeinspect.survey.classes import Meaning, find_class
from aeinspect.survey.windows import Window
from aeinspect.workflow import labelling, locating, sensor_checks
from aeinspect.workflow.assess import activity, review, settings
from aeinspect.workflow.classifying import classify
from aeinspect.workflow.features import set_band_filter
from aeinspect.workflow.filtering import change_filter
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.labels import CLASSES, predicted
from aeinspect.workflow.models import save_model
from aeinspect.workflow.project import Project
from aeinspect.workflow.proposals import Proposal, reject_proposals
from aeinspect.workflow.report_details import change_report_details
from aeinspect.workflow.studies import StudySettings, run_study
from aeinspect.workflow.tank_setup import set_tank
from aeinspect.workflow.training import train

FOLDER = Path(__file__).parent / "released"


def fill(project):
    periods, instrument = noise_run(["impact"], 3, 12, 1.0), Instrument(samples=512)
    scenario = Scenario(ring_tank(10, 4), periods, {"corrosion": 0.6}, 2, instrument, [Patch(1, 2, 0.1)], 0.1)
    simulation, project.user = Simulation(scenario), "analyst"
    store_recording(project, simulation.recording, simulation.blocks())
    set_tank(project, scenario.tank)
    classes = project.state.get(CLASSES)
    labelling.add_windows(
        project, [Window(0, *span, find_class(classes, name)) for *span, name in scenario.windows()]
    )
    labelling.add_class(project, "pump", Meaning.NOISE)
    labelling.label_hits(project, np.array([3]), 0)
    labelling.toggle_running_window(project, 5, 0, scenario.duration_s - 0.5)
    reject_proposals(project, [Proposal(0, 1, 2, 3)])
    change_filter(project, amplitude_db=(20, None))
    set_band_filter(project, BandFilter((10e3, 200e3)))
    sensor_checks.add_check_period(project, sensor_checks.CheckPeriod(0, 0, 1, sensor_checks.Stage.BEFORE))
    locating.set_locate_settings(project, locating.LocateSettings())
    settings.set_assess_settings(project, settings.AssessSettings(planned_minutes=0.5))
    settings.set_profile(project, GradeProfile("invented for a test", ("A", "B"), (100.0,)))
    for method in METHODS:
        model = save_model(project, train(project, TrainingSettings(method, iterations=2)).model, method)
        classify(project, model)

        with project.transaction() as transaction:
            transaction.write(f"expected/{method}", {"hit_class": predicted(project.state)})
    run_study(project, "crf", StudySettings(repeats=1, iterations=(2,)))
    locating.locate(project)
    review.accept(project, review.review_queue(project.state)[0], "seen")
    change_report_details(project, client="Example Terminals")
    activity.set_reference_run(project, project.path)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with Project.create(FOLDER / f"format-{FORMAT_VERSION}.h5") as created:
        fill(created)
