"""Training and classifying on simulated surveys, against the simulator's truth."""

from dataclasses import replace

import numpy as np
import pytest

from aeinspect.learn.company import STRETCH
from aeinspect.learn.methods import METHODS, Split, TrainingSettings
from aeinspect.simulate.scenario import Instrument, Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.classes import find_class
from aeinspect.survey.errors import Cancelled, InputError
from aeinspect.survey.progress import Progress
from aeinspect.survey.windows import Window
from aeinspect.workflow import classifying, models
from aeinspect.workflow.classifying import classify, classify_new, prediction_status
from aeinspect.workflow.filtering import HitFilter, set_filter
from aeinspect.workflow.labelled import training_data, training_rows
from aeinspect.workflow.labelling import add_windows, label_hits
from aeinspect.workflow.labels import CLASSES, confidence, labels, predicted
from aeinspect.workflow.project import Project
from aeinspect.workflow.training import rank_features, train
from tests.learn.surveys import add, add_simulated, mixed_survey, predicted_names, training_run

NOISES = ("vibration", "friction")
KINDS = ("corrosion", *NOISES)
TANK = ring_tank(20, 6)
QUICK = TrainingSettings("knn", "hit", clean=False)


def survey(kinds=KINDS, events=25, **options):
    return mixed_survey(kinds, events, tank=ring_tank(26, 8), seed=7, **options)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("labelled") / "run.h5") as project:
        add_simulated(project, training_run(NOISES, 14, tank=TANK, seed=1))
        yield project


@pytest.fixture(scope="module")
def training(labelled):
    return train(labelled, TrainingSettings())


@pytest.fixture
def model(training):
    return replace(training.model, name="field")


def test_auto_classifies_another_tank_with_honest_confidence(project, model):
    truth = add_simulated(project, survey(events=50)).kind_name
    classify(project, model)
    accuracy = (predicted_names(project) == truth).mean()
    assert accuracy > 0.9 and confidence(project.state).mean() == pytest.approx(accuracy, abs=0.06)
    assert model.simulated and "simulated" in model.trust and "95% interval" in model.trust


def test_an_unfamiliar_source_is_unknown_and_flagged(project, model):
    add_simulated(project, survey(["interference"], 60))
    done = classify(project, model)
    assert (predicted_names(project) == "unknown").mean() > 0.8 and "unlike" in done.warnings[0]


def test_a_leak_that_was_never_labelled_is_not_taken_for_the_noise_that_it_resembles(project, tmp_path):
    with Project.create(tmp_path / "no leak.h5") as run:
        add_simulated(run, training_run(["fluid", "impact"], tank=TANK, seed=3))
        model = train(run, TrainingSettings()).model
    truth = add_simulated(project, survey(["corrosion", "fluid", "impact", "leak"], 32)).kind_name
    classify(project, model)
    names = predicted_names(project)
    assert (names[truth == "leak"] == "unknown").mean() > 0.5
    assert (names == truth)[truth != "leak"].mean() > 0.85


def test_confusion_cells_open_their_hits(labelled, training):
    confusion = training.model.scores.confusion
    for (label, called), count in np.ndenumerate(confusion):
        rows = training.hits_in_cell(label, called)
        own = find_class(labelled.state.get(CLASSES), training.model.classes[label].key)
        assert len(rows) == count and (labels(labelled.state)[rows] == own).all()
    assert len(training.set_aside) < 0.05 * confusion.sum()


def test_impure_windows_lose_no_more_corrosion_than_pure_ones(project, labelled, tmp_path):
    truth = add_simulated(project, training_run(NOISES, 14, impurity=1.0, tank=TANK, seed=2)).kind
    lost = []
    with Project.create(tmp_path / "later.h5") as later:
        add_simulated(later, survey(["corrosion"], 80))
        for source, clean in ((labelled, False), (project, False), (project, True)):
            training = train(source, TrainingSettings("knn", "shape", selector="none", clean=clean))
            assert training.model.loss_limit == (0.03 if clean else 0.1 if source is project else None)
            classify(later, training.model if clean else models.with_loss_limit(training.model, None))
            lost.append(np.isin(predicted_names(later), NOISES).mean())

    pure, uncleaned, cleaned = lost
    assert cleaned <= 0.05
    assert cleaned <= pure + 0.01 and uncleaned > 3 * cleaned
    assert (truth[training.set_aside] == 0).mean() > 0.85 and "Set aside" in training.model.cleaning[1]


@pytest.mark.parametrize("method", [name for name in METHODS if name != "auto"])
def test_every_method_trains_without_waveforms_and_predicts_the_same_after_reopening(tmp_path, method):
    settings = TrainingSettings(method, iterations=2, clean=False, seed=3)
    with Project.create(tmp_path / "listing.h5") as project:
        add_simulated(project, training_run(["vibration"], 15, 2, tank=TANK), waveform_share=0)
        model = models.save_model(project, train(project, settings).model, "one")
        assert train(project, settings).model.identity == model.identity
        classify(project, model)
        before = predicted(project.state), confidence(project.state)
    assert model.scores.balanced_accuracy > 0.75 and (before[0] != -1).all()
    with Project(tmp_path / "listing.h5") as project:
        assert prediction_status(project.state) == ""
        classify(project, models.find_model(project.state, "one"))
        assert (predicted(project.state) == before[0]).all() and (
            confidence(project.state) == before[1]
        ).all()


def test_bes_svm_shows_its_ranking_first_and_its_fitness_as_it_goes(project):
    add_simulated(
        project, training_run(NOISES, 10, tank=ring_tank(20, 4), instrument=Instrument(250e3, 1024))
    )
    settings, curve = TrainingSettings("bes-svm", iterations=3, clean=False), []
    ranking = rank_features(project, settings)
    model = train(project, settings, on_fitness=curve.append).model
    used = tuple(model.features.names[column] for column in model.learned.predictors[0].columns)
    assert len(ranking.names) == 40 and ranking.names[: ranking.kept] == used and len(used) == 20
    assert curve == model.fitness_curve.tolist() and len(curve) == 3 and model.scores.accuracy > 0.7


def test_windows_that_differ_in_name_only_score_as_guessing(project):
    periods = [Period(20, {"corrosion": 1.0}, label) for label in ("corrosion", "rain") * 3]
    add_simulated(project, Scenario(TANK, periods, rates={}), waveform_share=0)
    model = train(project, replace(QUICK, clean=True)).model
    assert model.scores.balanced_accuracy < 0.6 and model.trust.startswith("Do not use")


@pytest.mark.parametrize("by_company", [True, False])
@pytest.mark.parametrize("method", ["auto", "crf"])
def test_live_classifying_ends_as_classifying_afterwards(project, labelled, model, method, by_company):
    if method == "crf":
        model = train(labelled, TrainingSettings("crf", clean=False)).model
    if not by_company:
        alone = tuple(replace(each, company=None) for each in model.learned.predictors)
        model = replace(model, learned=replace(model.learned, predictors=alone))
    simulation, random = Simulation(survey(events=115, events_per_s=2)), np.random.default_rng(0)
    assert len(simulation) > 2 * STRETCH and model.learned.judges_company == by_company
    blocks = [simulation.block(start, start + 131, 0.7) for start in range(0, len(simulation), 131)]
    add(project, simulation.recording, [])
    # Instruments write some hits late.
    for index in np.argsort(np.arange(len(blocks)) + random.normal(0, 1, len(blocks))):
        with project.transaction() as change:
            change.append_block(0, blocks[index])
        while classify_new(project, model, limit=100):
            assert (predicted(project.state) == -1).any()
    live = predicted(project.state), confidence(project.state)
    classify(project, model)
    assert (live[0] == predicted(project.state)).all() and (live[0] != -1).all()
    assert (live[1] == confidence(project.state)).all()


def test_hits_without_a_waveform_are_classified_too(project, model):
    truth = add_simulated(project, survey(), waveform_share=0).kind_name
    assert "hit parameters" in classify(project, model).warnings[0]
    assert (predicted_names(project) == truth).mean() > 0.75


def test_another_rate_length_and_gain_are_converted(project, model):
    instrument = Instrument(1e6, 10_000, 400e-6, preamp_gain_db=40)
    truth = add_simulated(project, survey(events=15, instrument=instrument)).kind_name
    assert "converted" in classify(project, model).warnings[0]
    assert (predicted_names(project) == truth).mean() > 0.85


@pytest.mark.parametrize(
    ("instrument", "cause"),
    [
        (Instrument(samples=1024), "shorter"),
        (Instrument(100e3, 1024), "sample rate of 100 kHz"),
        (Instrument(2e6, 16_384, band_hz=(100e3, 400e3)), "band 100 to 400 kHz"),
    ],
)
def test_settings_that_cannot_be_converted_are_refused(project, model, instrument, cause):
    add_simulated(project, survey(events=2, instrument=instrument))
    with pytest.raises(InputError, match=cause):
        classify(project, model)
    assert (predicted(project.state) == -1).all()


def test_a_damaged_model_is_refused(project, model):
    add_simulated(project, survey(events=2))
    first, *others = model.learned.predictors
    first = replace(first, scaling=replace(first.scaling, centre=first.scaling.centre + 1))
    with pytest.raises(InputError, match="fails its own check"):
        classify(project, replace(model, learned=replace(model.learned, predictors=(first, *others))))


def test_the_model_list_and_what_makes_predictions_stale(project, model):
    add_simulated(project, survey(events=4))
    assert "not classified" in prediction_status(project.state)
    classify(project, models.save_model(project, model, "first"))
    with pytest.raises(InputError, match="already a model"):
        models.save_model(project, model, "first")
    models.rename_model(project, "first", "second")
    assert prediction_status(project.state) == ""
    assert classifying.classifying_model(project.state).name == "second"
    models.set_loss_limit(project, "second", 0.0)
    limited = models.find_model(project.state, "second")
    assert limited.corrosion_lost == 0 and "new limit" in prediction_status(project.state)
    assert models.comparison([model, limited])["Corrosion lost"][1] == "0.0%"
    models.delete_model(project, "second")
    assert "not in this project" in prediction_status(project.state)
    project.undo()
    project.undo()
    assert prediction_status(project.state) == ""
    doubtful = classifying.doubtful_hits(project.state)
    assert (np.diff(confidence(project.state)[doubtful]) >= 0).all()
    add_simulated(project, survey(events=1))
    assert "newer than the predictions" in prediction_status(project.state)
    classifying.clear_predictions(project)
    assert (predicted(project.state) == -1).all()


def test_excluded_time_and_filtered_hits_are_not_trained_on(project):
    add_simulated(project, training_run(NOISES, 10, 2, tank=TANK), waveform_share=0)
    hits = project.state.hits
    add_windows(project, [Window(0, 0, 18, find_class(project.state.get(CLASSES), "excluded"))])
    label_hits(project, np.arange(5), 0)
    set_filter(project, HitFilter(hidden_channels=(2,)))
    rows = training_rows(project.state)
    assert hits["time_s"][rows].min() >= 18 and 2 not in hits["channel"][rows]
    assert sorted(train(project, QUICK).held_out_rows) == sorted(rows)
    assert sum(count.hits for count in training_data(project.state).classes) == len(rows)


def test_thin_classes_are_named_and_thin_corrosion_stops_training(project):
    periods = [Period(15, {kind: 1.0}, kind) for kind in NOISES]
    add_simulated(project, Scenario(TANK, periods, rates={}), waveform_share=0)
    label_hits(project, np.arange(2), find_class(project.state.get(CLASSES), "rain"))
    said = " ".join(train(project, QUICK).model.warnings)
    assert '"friction" is thin' in said and '"rain" has 2 hits' in said and "No corrosion" in said
    label_hits(project, np.arange(2), 0)
    with pytest.raises(InputError, match='"corrosion" has 2 hits'):
        train(project, QUICK)


def test_a_class_with_one_short_busy_window_is_trained_on(project):
    periods = [Period(20, {"corrosion": 1.0}, "corrosion"), Period(0.4, {"leak": 40.0}, "leak")]
    truth = add_simulated(project, Scenario(ring_tank(), periods, rates={}), waveform_share=0).kind_name
    model = train(project, QUICK).model
    classify(project, model)
    assert (predicted_names(project)[truth == "leak"] == "leak").mean() > 0.8
    assert any("blocks of time" in warning for warning in model.warnings)


def test_a_whole_tank_can_be_held_out(project, labelled):
    settings = replace(QUICK, split=Split.PROJECTS)
    add_simulated(project, training_run(NOISES, 10, 1, seed=5), waveform_share=0)
    with pytest.raises(InputError, match="two projects"):
        train(project, settings, [project.path])
    training = train(project, settings, [labelled.path])
    assert (training.held_out_rows < 0).sum() == len(training_rows(labelled.state))
    assert training.model.scores.accuracy > 0.6 and "2 projects" in training.model.data


def test_cancel_leaves_the_project_as_it_was(project, labelled, model):
    add_simulated(project, survey(events=3))
    for work in (
        lambda p: train(labelled, TrainingSettings(), progress=p),
        lambda p: classify(project, model, p),
    ):
        progress = Progress(lambda done, _: done > 0.3 and progress.cancelled.set())  # noqa: B023
        with pytest.raises(Cancelled):
            work(progress)
    assert not labelled.state.get(models.MODELS) and (predicted(project.state) == -1).all()
