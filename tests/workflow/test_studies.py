import csv
import json
import shutil

import numpy as np
import openpyxl
import pytest
from scipy.stats import mannwhitneyu

from aeinspect.learn.methods import Split, TrainingSettings
from aeinspect.learn.trials import Trial, plan_repeats
from aeinspect.learn.validation import events_of
from aeinspect.simulate.scenario import Instrument, ring_tank
from aeinspect.survey.classes import Meaning, find_class
from aeinspect.survey.errors import Cancelled, InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.labelling import change_class
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.project import Project
from aeinspect.workflow.studies import STUDY_RESULTS, StudySettings, run_study
from aeinspect.workflow.study_figures import verdict
from aeinspect.workflow.study_results import Estimate
from aeinspect.workflow.training_task import prepare
from tests.learn.surveys import add_simulated, training_run

QUICK = StudySettings(repeats=2, iterations=(2,), population=4, training_hits=100, clean=False)
FORMULA = "=1+1"


def labelled_project(path, waveform_share, repeats=3):
    scenario = training_run(
        ["vibration", "leak"], 8, repeats, tank=ring_tank(10, 4), instrument=Instrument(250e3, 512)
    )
    with Project.create(path) as project:
        add_simulated(project, scenario, waveform_share)
        change_class(
            project, find_class(project.state.get(CLASSES), "vibration"), FORMULA, Meaning.NOISE, "#112233"
        )
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return labelled_project(tmp_path_factory.mktemp("study") / "a.h5", 1.0)


@pytest.fixture
def path(original, tmp_path):
    return shutil.copy(original, tmp_path / "a.h5")


@pytest.fixture
def survey(path):
    with Project(path) as project:
        yield project


def column(table, heading):
    return [row[table.headings.index(heading)] for row in table.rows]


def test_optimisers_at_equal_iterations_and_equal_evaluations(survey):
    study = run_study(survey, "optimisers", StudySettings(2, (3, 1), 4, 100, clean=False))
    by_iterations, by_evaluations = study.tables
    assert column(by_iterations, "Iterations") == [1, 3] * 9
    assert column(by_iterations, "Evaluations")[:4] == [16, 40, 8, 16]
    assert column(by_evaluations, "Evaluations") == [40] * 9
    assert min(cell.mean for cell in column(by_evaluations, "Recall (%)")) > 60
    for curve, fitness in zip(study.charts[1].curves, column(by_evaluations, "Fitness (%)"), strict=True):
        assert (np.diff(curve.y) >= 0).all()
        assert (curve.x[-1], curve.y[-1]) == (40, pytest.approx(fitness.mean))
    assert all("(BES)" in finding for finding in study.findings)
    assert "simulated" in study.title


def test_selectors_meet_when_all_features_are_kept(survey):
    accuracy, ranking = run_study(survey, "selectors", QUICK).tables
    count, *scores = accuracy.rows[-1]
    assert count == len(ranking.rows) == 40
    assert len(set(scores)) == 1
    assert scores[0].mean > accuracy.rows[0][-1].mean + 10


def test_domains_by_classifiers_and_the_sweep_of_modes(survey):
    study = run_study(survey, "domains", QUICK)
    assert column(study.tables[0], "Features") == ["Time", "Frequency", "Time-frequency", "All domains"]
    assert len(study.tables[1].rows) == 16
    assert [len(chart.curves) for chart in study.charts] == [4, 4, 4]
    assert min(cell.mean for cell in study.tables[0].rows[-1][1:]) > 60
    curve = run_study(survey, "modes", QUICK).charts[0].curves[0]
    assert curve.x.tolist() == list(range(5, 13))
    assert curve.y.min() > 50
    assert np.ptp(curve.y) > 0


def test_a_result_is_kept_and_the_seed_decides_it(path):
    with Project(path) as project:
        first = run_study(project, "crf", StudySettings(2))
    with Project(path, read_only=True) as project:
        kept = project.state.get(STUDY_RESULTS)["crf"]
        assert (kept.tables, kept.findings) == (first.tables, first.findings)
        assert np.array_equal(kept.charts[0].curves[0].y, first.charts[0].curves[0].y)
        assert run_study(project, "crf", StudySettings(2)).tables[1] == first.tables[1]
        assert run_study(project, "crf", StudySettings(2, seed=5)).tables[1] != first.tables[1]


@pytest.mark.parametrize("windows", [1, 2, 3])
def test_repeats_hold_out_whole_events_of_every_class_in_a_mixed_order(tmp_path, windows):
    with Project(labelled_project(tmp_path / "b.h5", 0, windows)) as project:
        task, papers = (
            prepare([project], TrainingSettings("crf", split=split, clean=False), SILENT).task
            for split in (Split.WINDOWS, Split.RANDOM)
        )
    classes, events = task.labelled.classes, events_of(task.labelled.stream)
    for repeat in plan_repeats(task, 4, 1000, SILENT):
        assert set(classes[repeat.held]) == set(classes[repeat.training]) == {0, 1, 2}
        assert not set(events[repeat.held]) & set(events[repeat.training])
        assert (np.diff(repeat.held) < 0).any()
        if windows > 1:
            assert not set(task.labelled.windows[repeat.held]) & set(task.labelled.windows[repeat.training])
    assert len({tuple(repeat.training) for repeat in plan_repeats(papers, 4, 1000, SILENT)}) == 4


def test_auc_is_the_chance_of_ranking_a_pair_rightly():
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 3
    probabilities = np.round(rng.random((300, 3)) + 0.4 * np.eye(3)[classes], 1)
    found, area = Trial(classes, probabilities, 0).roc(1)
    wins = mannwhitneyu(probabilities[classes == 1, 1], probabilities[classes != 1, 1]).statistic
    assert area == pytest.approx(wins / (100 * 200))
    assert found[-1] == 1


def test_the_verdict_says_when_the_published_choice_loses():
    def trials(*wrong):
        classes = np.arange(100) % 2
        return [Trial(classes, np.eye(2)[classes ^ (np.arange(100) < count)], 0) for count in wrong]

    rivals = {"A": trials(20, 21, 22), "B": trials(2, 2, 4), "C": trials(0, 12, 0)}
    assert verdict("Here", rivals, "A") == (
        "Here, B comes first with 97.3 ± 1.2% balanced accuracy, and A, the published choice, is number "
        "3 of 3 with 79.0 ± 1.0%. The gap stands out from its scatter between repeats."
    )
    assert verdict("Here", rivals, "B").endswith("neither is clearly better.")
    assert str(Estimate.of([1.26])) == "1.3"


def test_cancel_leaves_no_result(survey):
    progress = Progress(lambda done, _: done > 0.3 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        run_study(survey, "optimisers", QUICK, progress)
    assert survey.state.get(STUDY_RESULTS) == {}


@pytest.mark.parametrize(
    "settings", [StudySettings(0), StudySettings(iterations=()), StudySettings(population=1)]
)
def test_bad_settings_are_refused(survey, settings):
    with pytest.raises(InputError, match="must be from"):
        run_study(survey, "crf", settings)


def test_the_command_exports_numbers_as_numbers_and_names_as_text(path, tmp_path, run):
    status, out, _ = run("study", path, "crf", "--repeats", 2, "--json", "--out", tmp_path / "s.xlsx")
    areas = json.loads(out)["crf"]["tables"][1]["rows"]
    sheet = list(openpyxl.load_workbook(tmp_path / "s.xlsx").worksheets[2].iter_rows(min_row=2))
    assert status == 0
    assert [(row[0].value, row[0].data_type) for row in sheet] == [(row[0], "s") for row in areas]
    assert FORMULA in [row[0] for row in areas]
    assert [cell.value for cell in sheet[0][1:3]] == pytest.approx(
        [areas[0][1]["mean"], areas[0][1]["deviation"]]
    )
    _, out, _ = run("study", path, "crf", "--repeats", 1, "--out", tmp_path / "s.csv")
    assert "Hidden Markov model" in out
    with (tmp_path / "s.csv").open(encoding="utf-8") as file:
        assert f"'{FORMULA}" in [row[0] for row in csv.reader(file) if row]


def test_the_command_without_waveforms_or_labels(tmp_path, run):
    path = labelled_project(tmp_path / "b.h5", 0)
    status, out, _ = run("study", path, "--repeats", 1, "--iterations", 1, "--population", 2, "--no-clean")
    assert status == 0
    assert "of 7 features" in out
    assert out.count("needs waveforms") == 2
    Project.create(tmp_path / "empty.h5").close()
    for words, message in (
        ((path, "modes"), "needs waveforms"),
        ((path, "nothing"), "Choose one of"),
        ((path, "--out", path), "must end in"),
        ((tmp_path / "empty.h5",), "no hits"),
    ):
        status, _, error = run("study", *words)
        assert (status, message in error) == (1, True)
