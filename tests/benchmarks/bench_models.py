"""How good the models are on data that they were not trained on."""

import numpy as np

from aeinspect.learn.methods import TrainingSettings
from aeinspect.simulate.kinds import NOISES
from aeinspect.simulate.scenario import ring_tank
from aeinspect.workflow.classifying import classify
from aeinspect.workflow.labels import confidence
from aeinspect.workflow.project import Project
from aeinspect.workflow.training import train
from tests.benchmarks.measure import SAMPLES, Figure
from tests.learn.surveys import (
    add_simulated,
    add_waveforms,
    mixed_survey,
    pencil_breaks,
    predicted_names,
    training_run,
)

METHODS = ("auto", "bes-svm")


def calibration_error(right, sureness):
    tenth = np.minimum(sureness * 10, 9).astype(int)
    return np.abs(np.bincount(tenth, right - sureness)).sum() / len(right)


def simulated(folder, quick):
    kinds, events = ("corrosion", *NOISES), 8 if quick else 20
    with (
        Project.create(folder / "pure.h5") as pure,
        Project.create(folder / "impure.h5") as impure,
        Project.create(folder / "unseen.h5") as unseen,
        Project.create(folder / "strange.h5") as strange,
    ):
        add_simulated(pure, training_run(NOISES, events, tank=ring_tank(30, 10), seed=21))
        add_simulated(impure, training_run(NOISES, events, impurity=1.0, tank=ring_tank(30, 6), seed=22))
        add_simulated(strange, mixed_survey(["interference"], 200, seed=23))
        surveys = [
            mixed_survey(kinds, events, events_per_s, ring_tank(diameter_m, sensors), seed=seed)
            for events_per_s, diameter_m, sensors, seed in ((1, 18, 8, 24), (3, 42, 12, 25))
        ]
        truth = np.concatenate([add_simulated(unseen, survey).kind_name for survey in surveys])

        def verdicts(model, project=unseen):
            classify(project, model)
            return predicted_names(project)

        auto, paper = (train(pure, TrainingSettings(method)).model for method in METHODS)
        paper_errors, right = (verdicts(paper) != truth).mean(), verdicts(auto) == truth
        errors = 1 - right.mean()
        yield Figure(
            f"Errors of auto on {len(truth):,} simulated hits from two other tanks (unknown is an error)",
            f"{errors:.1%}, {errors / paper_errors:.2f} of the peer's",
            f"BES-SVM {paper_errors:.1%}",
            "half; aim for a quarter",
            errors <= paper_errors / 2,
        )
        gap = calibration_error(right, confidence(unseen.state))
        yield Figure("Mean gap between auto's confidence and its accuracy there", f"{gap:.1%}")

        for method in METHODS:
            # A short search, since it is the cleaning that is measured.
            model = train(impure, TrainingSettings(method, iterations=5)).model
            found = verdicts(model)[truth == "corrosion"]
            kept = np.isin(found, ["corrosion", "unknown"]).mean()
            yield Figure(
                f"Simulated corrosion kept by {method}, trained on noise windows that are half corrosion",
                f"{kept:.1%} ({(found == 'unknown').mean():.1%} as unknown)",
                target="95%",
                met=kept >= 0.95,
            )

        strangers = {"interference": verdicts(auto, strange)}
        for kind in NOISES:
            without = train(pure, TrainingSettings(left_out=(kind,))).model
            strangers[kind] = verdicts(without)[truth == kind]
        for kind, names in strangers.items():
            share, kept = (names == "unknown").mean(), np.isin(names, ["unknown", "corrosion", "leak"]).mean()
            yield Figure(
                f"Called unknown when not trained on: simulated {kind}",
                f"{share:.0%}; {1 - kept:.0%} removed as a noise",
                "",
                "most",
                share > 0.5,
            )


def real(folder):
    breaks = pencil_breaks(SAMPLES)
    cuts = {angle: len(volts) * 2 // 3 for angle, volts in breaks.items()}
    truth = np.concatenate([[angle] * (len(volts) - cuts[angle]) for angle, volts in breaks.items()])
    errors = []
    with Project.create(folder / "early.h5") as early, Project.create(folder / "late.h5") as late:
        for angle, volts in breaks.items():
            add_waveforms(early, angle, volts[: cuts[angle]], 10e6, angle)
            add_waveforms(late, angle, volts[cuts[angle] :], 10e6)
        for method in METHODS:
            classify(late, train(early, TrainingSettings(method)).model)
            errors.append((predicted_names(late) != truth).mean())
    yield Figure(
        f"Errors of auto on the last third ({len(truth)}) of real pencil breaks at six angles",
        f"{errors[0]:.1%}; each angle is one recording, so class and recording are confounded",
        f"BES-SVM {errors[1]:.1%}",
    )


def run(folder, quick):
    yield from simulated(folder, quick)
    if SAMPLES.is_dir():
        yield from real(folder)
