"""Running the papers' comparisons of methods on a project's labelled hits, and keeping the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeinspect.learn.methods import SPLITS, Split, TrainingSettings
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.labelled import LEAST_HITS, training_data_of
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot, State
from aeinspect.workflow.study_results import Study

if TYPE_CHECKING:
    from aeinspect.workflow.study_designs import Setup


@dataclass(frozen=True)
class StudyKind:
    """`design` names its function in `study_designs`, and `method` the one whose features it starts from."""

    title: str
    summary: str
    design: str
    needs_waveforms: bool = False
    method: str = "bes-svm"


STUDIES = {
    "optimisers": StudyKind(
        "Optimisers", "Nine ways to tune the SVM, at equal iterations and at equal evaluations.", "optimisers"
    ),
    "selectors": StudyKind(
        "Feature selectors", "Four rankings, with accuracy against the number of features kept.", "selectors"
    ),
    "domains": StudyKind(
        "Feature domains and classifiers",
        "Time, frequency, time-frequency and all features, each with four classifiers.",
        "domains",
        needs_waveforms=True,
    ),
    "modes": StudyKind("Number of VMD modes", "Accuracy with 5 to 12 modes.", "modes", needs_waveforms=True),
    "crf": StudyKind(
        "The CRF and its rivals",
        "The CRF, a BP network, an SVM and an HMM, from hit parameters on a mixed stream.",
        "sequences",
        method="crf",
    ),
}
MOST_REPEATS = 30
LEAST_TRAINING_HITS, MOST_TRAINING_HITS = 100, 20_000
# Thinning parts the hits of an event, from which the sequence models learn, so their study takes many more.
_SEQUENCE_HITS = MOST_TRAINING_HITS


@dataclass(frozen=True)
class StudySettings:
    """A repeat trains on at most `training_hits`. `left_out` has the keys of classes to leave out.

    The optimisers are compared at each of `iterations`; the other studies search for the largest.
    """

    repeats: int = 3
    iterations: tuple[int, ...] = (30,)
    population: int = 10
    training_hits: int = 600
    split: Split = Split.WINDOWS
    clean: bool = True
    seed: int = 0
    left_out: tuple[str, ...] = ()


# The sizes that the papers use, which take several times as long.
FULL_SIZE = StudySettings(repeats=10, iterations=(20, 30, 40, 50))
# The latest result of each study, by its key in STUDIES.
STUDY_RESULTS: Slot[dict[str, Study]] = Slot("studies", dict[str, Study], {})


def study_problem(state: State, key: str, left_out: Sequence[str] = ()) -> str:
    """Empty when the study can run, and otherwise what to do."""
    if key not in STUDIES:
        return f'There is no study "{key}". Choose one of: {", ".join(STUDIES)}.'
    data = training_data_of([state], left_out)
    lacking = [f'"{each.name}"' for each in data.classes if each.usable and each.waveforms < LEAST_HITS]
    if not data.problem and STUDIES[key].needs_waveforms and lacking:
        return (
            f'The study "{STUDIES[key].title}" needs waveforms, and there are too few of '
            f"{', '.join(lacking)}. Import a recording with waveforms, or choose another study."
        )
    return data.problem


def _training_settings(kind: StudyKind, settings: StudySettings) -> TrainingSettings:
    from aeinspect.workflow.training_task import MOST_ITERATIONS

    for what, numbers, low, high in (
        ("repeats", [settings.repeats], 1, MOST_REPEATS),
        ("iterations", settings.iterations or [0], 1, MOST_ITERATIONS),
        ("training hits", [settings.training_hits], LEAST_TRAINING_HITS, MOST_TRAINING_HITS),
    ):
        if not low <= min(numbers) <= max(numbers) <= high:
            raise InputError(f"The number of {what} must be from {low} to {high:,}.")
    if settings.split == Split.PROJECTS:
        raise InputError("A study runs on one project, so it cannot hold out a whole tank. Hold out windows.")
    return TrainingSettings(
        kind.method,
        population=settings.population,
        split=settings.split,
        clean=settings.clean,
        seed=settings.seed,
        left_out=settings.left_out,
    )


def _notes(setup: "Setup", settings: StudySettings) -> Iterator[str]:
    from aeinspect.workflow import model_notes

    prepared, repeats = setup.prepared, setup.repeats
    trained, held = max(len(each.training) for each in repeats), max(len(each.held) for each in repeats)
    yield model_notes.data(prepared)
    yield (
        f"Figures are the mean ± standard deviation over the repeats ({len(repeats)}, from seed "
        f"{settings.seed}), each trained on up to {trained:,} hits and scored on up to {held:,} others. "
        f"{SPLITS[settings.split]}."
    )
    yield "Precision, recall and F1 are means over the classes, so recall is the balanced accuracy."
    yield from (*prepared.notes, *prepared.hits.advice)
    if settings.clean and prepared.task.rule.corrosion >= 0:
        yield "Hits in noise windows that look like corrosion were neither trained on nor scored."
    if len(model_notes.confounded(prepared, prepared.task.labelled.recordings)):
        yield "Some classes have a recording to themselves, so the scores may be of telling recordings apart."


def run_study(
    project: Project, key: str, settings: StudySettings | None = None, progress: Progress = SILENT
) -> Study:
    """The result replaces the last of its kind in STUDY_RESULTS. No model is changed."""
    from aeinspect.learn.trials import plan_repeats
    from aeinspect.workflow import study_designs
    from aeinspect.workflow.training_task import prepare

    settings = settings or StudySettings()
    if problem := study_problem(project.state, key, settings.left_out):
        raise InputError(problem)
    kind = STUDIES[key]
    prepared = prepare(
        [project], _training_settings(kind, settings), progress.part(0, 0.1, "Reading the hits")
    )
    most_hits = _SEQUENCE_HITS if kind.method == "crf" else settings.training_hits
    repeats = plan_repeats(
        prepared.task, settings.repeats, most_hits, progress.part(0.1, 0.2, "Parting the hits")
    )
    setup = study_designs.Setup(project, prepared, repeats, settings.population, settings.iterations)
    results = getattr(study_designs, kind.design)(setup, progress.part(0.2, 1))

    simulated = any(recording.simulated for recording in prepared.recordings)
    study = Study(
        kind.title + " (simulated data)" * simulated,
        datetime.now().astimezone(),
        tuple(results.findings),
        tuple(_notes(setup, settings)),
        tuple(results.tables),
        tuple(results.charts),
        simulated,
    )
    with project.lock:
        kept = {**project.state.get(STUDY_RESULTS), key: study}
        project.keep(f"Run the study: {kind.title}", {STUDY_RESULTS: kept})
    return study


def export_studies(path: Path, studies: Sequence[Study], progress: Progress = SILENT) -> None:
    """As CSV or xlsx: the sentences, every table, and every curve's points."""
    from aeinspect.workflow.table_export import write_tables

    said = [(study.title, text) for study in studies for text in (*study.findings, *study.notes)]
    if not said:
        raise InputError("There is nothing to export. Run a study first.")
    tables: dict[str, Any] = {"Summary": dict(zip(("Study", "Text"), zip(*said, strict=True), strict=True))}
    for study in studies:
        tables |= {f"{table.title}: {study.title}": table.columns() for table in study.tables}
        tables |= {f"{chart.title}, curves: {study.title}": chart.columns() for chart in study.charts}
    write_tables(path, tables, progress)
