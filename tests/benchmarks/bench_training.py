"""The speed of training and classifying, beside a plain scikit-learn loop."""

import time

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC

from aeinspect.learn import svm
from aeinspect.learn.classifier import Tuning
from aeinspect.learn.methods import TrainingSettings
from aeinspect.learn.optimisers import minimise
from aeinspect.learn.scaling import fit_scaling
from aeinspect.learn.selectors import rank
from aeinspect.simulate.dta import write_dta
from aeinspect.simulate.kinds import NOISES
from aeinspect.simulate.scenario import ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.progress import SILENT
from aeinspect.workflow.project import Project
from aeinspect.workflow.training_task import prepare
from tests.benchmarks.measure import Figure, best_seconds, command
from tests.learn.surveys import add_simulated, mixed_survey, training_run

CANDIDATES = 10 + 3 * 10 * 30
TIMED_CANDIDATES = 40


def search_figures(path):
    """Returns the plain loop's seconds. It is timed on an even sample of the search's own candidates."""
    with Project(path) as project:
        prepared = prepare([project], TrainingSettings("bes-svm"), SILENT)
    features = prepared.task.features[:, prepared.task.stages[0][0].columns]
    scaled, labelled = fit_scaling(features).apply(features), prepared.task.labelled
    examples = labelled.examples(scaled[:, rank("ide", scaled, labelled.classes).order[:20]])
    start = time.perf_counter()
    found = svm.search(examples, Tuning())
    seconds, tried, validation = time.perf_counter() - start, [], svm.CrossValidation(examples)

    def noting(positions, to_beat):
        tried.extend(positions)
        return validation(positions, to_beat)

    def plain(c, gamma):
        learner, folds = SVC(C=c, gamma=gamma, class_weight="balanced"), PredefinedSplit(examples.folds)
        return cross_val_score(
            learner, examples.features, examples.classes, cv=folds, scoring="balanced_accuracy"
        ).mean()

    minimise("bes", noting, -svm.REACH, svm.REACH)
    sample, start = tried[:: len(tried) // TIMED_CANDIDATES], time.perf_counter()
    best = max(plain(*svm.parameters(position, 20)) for position in sample)
    loop_s = (time.perf_counter() - start) / len(sample) * CANDIDATES
    accuracy = plain(found.c, found.gamma)
    yield Figure(
        f"BES search, {len(labelled):,} simulated hits, {CANDIDATES} candidates",
        f"{seconds:.1f} s, {loop_s / seconds:.0f}x; accuracy {accuracy:.1%}",
        f"cross_val_score: {loop_s:.0f} s, scaled up from {len(sample)} candidates; their best {best:.1%}",
        "4x at the same accuracy",
        loop_s >= 4 * seconds and accuracy >= best - 0.01,
    )
    return loop_s


def reference_vmd_s(simulation):
    import fast_vmdpy

    waveforms = simulation.waveforms(np.arange(3))
    signals = [waveforms.volts(index) / waveforms.volts(index).std() for index in range(3)]
    fast_vmdpy.VMD(signals[0][:64], 2000, 0, 10, False, 1, 1e-7)
    return (
        best_seconds(lambda: [fast_vmdpy.VMD(each, 2000, 0, 10, False, 1, 1e-7) for each in signals], 1) / 3
    )


def from_file_to_model(folder):
    scenario = training_run(NOISES, 10, 2, tank=ring_tank(30, 10), seed=11)
    simulation, path, log = Simulation(scenario), folder / "paper.h5", folder / "log.csv"
    write_dta(folder / "paper.DTA", simulation)
    log.write_text("start,end,label\n" + "".join(f"{a},{b},{label}\n" for a, b, label in scenario.windows()))
    seconds = sum(
        command(*words)[0]
        for words in (
            ("import", path, folder / "paper.DTA"),
            ("label", path, log),
            ("train", path, "--name", "paper", "--method", "bes-svm"),
        )
    )
    peer_s = (yield from search_figures(path)) + len(simulation) * reference_vmd_s(simulation)
    yield Figure(
        f"{len(simulation):,} simulated waveforms from .DTA to a saved BES-SVM, by the commands",
        f"{seconds:.1f} s, {peer_s / seconds:.0f}x",
        f"fast-vmdpy (scaled up from 3 waveforms) and that loop: {peer_s:.0f} s",
        "25x",
        peer_s >= 25 * seconds,
    )


def large_training(folder, quick):
    path = folder / "large.h5"
    with Project.create(path) as project:
        scenario = training_run(NOISES, 5 if quick else 282, 5, impurity=0.2, seed=12)
        hits = len(add_simulated(project, scenario))
    seconds, megabytes = command("train", path, "--name", "large")
    yield Figure(
        f"Training auto on {hits:,} labelled simulated hits with waveforms",
        f"{seconds:.0f} s, {megabytes:,.0f} MB",
        target="120 s and 2 GB for 100,000",
        met=None if quick else seconds < 120 and megabytes < 2000,
    )
    with Project.create(folder / "later.h5") as project:
        hits = len(add_simulated(project, mixed_survey(NOISES, 30 if quick else 250, 20, seed=13)))
    rate = hits / command("classify", folder / "later.h5", "--model", "large", "--from", path)[0]
    yield Figure(
        f"Classifying {hits:,} others with it, start-up and features included",
        f"{rate:,.0f} hits/s",
        "",
        "720",
        None if quick else rate >= 720,
    )
    path.unlink()


def the_demo(folder, quick):
    path, later = folder / "demo.h5", folder / "bare.h5"
    command("demo", "--save", path)
    yield Figure(
        "Training auto on the simulated demo", f"{command('train', path, '--name', 'demo')[0]:.1f} s"
    )
    with Project.create(later) as project:
        hits = len(add_simulated(project, mixed_survey(NOISES, 500 if quick else 20_000, 10), 0))
    seconds = command("classify", later, "--model", "demo", "--from", path)[0]
    yield Figure(f"Classifying {hits:,} hits without waveforms with it", f"{hits / seconds:,.0f} hits/s")


def run(folder, quick):
    yield from from_file_to_model(folder)
    yield from the_demo(folder, quick)
    yield from large_training(folder, quick)
