"""The CRF and its rivals on mixed streams, the studies, and grouping. All data is simulated."""

import numpy as np

from aeinspect.learn.methods import TrainingSettings
from aeinspect.simulate.kinds import NOISES
from aeinspect.simulate.scenario import (
    IN_TANK_DETECTOR,
    Instrument,
    Period,
    Scenario,
    detector_tank,
    ring_tank,
)
from aeinspect.workflow.classifying import classify
from aeinspect.workflow.grouping import NO_GROUP, group_hits
from aeinspect.workflow.project import Project
from aeinspect.workflow.studies import STUDIES
from aeinspect.workflow.training import train
from tests.benchmarks.measure import Figure, best_seconds, command
from tests.learn.surveys import add_simulated, mixed_survey, predicted_names, training_run

KINDS = ("corrosion", *NOISES)
SET_UPS = {
    "in-tank detector": (detector_tank(), IN_TANK_DETECTOR),
    "ring of 12 sensors": (ring_tank(), Instrument()),
}


def drips(folder, name, seed, methods):
    """Each method's balanced accuracy, where "unknown" is an error, on another survey than it trained on."""
    tank, instrument = SET_UPS[name]
    windows = training_run(["drop-back"], 60, tank=tank, instrument=instrument, seed=seed)
    stream = Scenario(tank, [Period(600)], {"corrosion": 0.5, "drop-back": 2.5}, seed + 100, instrument)
    with (
        Project.create(folder / f"{name} {seed} windows.h5") as labelled,
        Project.create(folder / f"{name} {seed} stream.h5") as survey,
    ):
        add_simulated(labelled, windows, 0)
        truth = add_simulated(survey, stream, 0).kind_name
        for method in methods:
            classify(survey, train(labelled, TrainingSettings(method)).model)
            found = predicted_names(survey)
            yield np.mean([np.mean(found[truth == kind] == kind) for kind in ("corrosion", "drop-back")])


def grouping(project, scenario, waveform_share, what):
    kind, found = add_simulated(project, scenario, waveform_share).kind, []
    seconds = best_seconds(lambda: found.append(group_hits(project)), 2)
    grouped = np.count_nonzero(found[0].group != NO_GROUP)
    purity = sum(np.bincount(kind[group.rows]).max() for group in found[0].groups) / grouped
    return Figure(
        f"Grouping {len(kind):,} simulated hits of 7 kinds by {what}",
        f"{seconds:.1f} s; {len(found[0].groups)} groups, in which {purity:.0%} are of the commonest kind",
    )


def run(folder, quick):
    seeds = [51] if quick else [51, 52, 53]
    for name in SET_UPS:
        crf, *rivals = np.transpose([list(drips(folder, name, seed, ("crf", "hmm", "bp"))) for seed in seeds])
        yield Figure(
            f"CRF on five drips to each corrosion event, simulated {name}: balanced accuracy",
            f"{crf.mean():.1%} (least of {len(seeds)}: {crf.min():.1%})",
            "HMM {:.1%}, BP network {:.1%}".format(*np.mean(rivals, axis=1)),
            "80%",
            crf.min() >= 0.8,
        )

    with Project.create(folder / "study.h5") as project:
        hits = len(add_simulated(project, training_run(NOISES, 3 if quick else 6, seed=54)).hits)
    for key in ["crf"] if quick else STUDIES:
        seconds, megabytes = command("study", project.path, key, "--repeats", 1)
        yield Figure(
            f"`aeinspect study {key}`, one repeat, {hits:,} simulated hits",
            f"{seconds:.1f} s, {megabytes:.0f} MB",
        )

    with Project.create(folder / "few.h5") as project:
        yield grouping(project, mixed_survey(KINDS, 10 if quick else 60, seed=55), 1.0, "waveform")
    with Project.create(folder / "many.h5") as project:
        yield grouping(project, mixed_survey(KINDS, 200 if quick else 14_000, seed=56), 0, "hit parameters")
