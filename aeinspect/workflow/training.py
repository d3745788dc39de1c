"""Training a model on the labelled hits of one or more projects."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from aeinspect.features.bands import filtered
from aeinspect.features.frame import reframed
from aeinspect.learn.classifier import Tuning
from aeinspect.learn.learned import Learned
from aeinspect.learn.methods import NO_SELECTOR, TrainingSettings
from aeinspect.learn.optimisers import OPTIMISERS
from aeinspect.learn.selectors import SELECTORS
from aeinspect.learn.training import rank_task, train_task
from aeinspect.learn.validation import at_most
from aeinspect.store.records import encode
from aeinspect.survey.arrays import Ints
from aeinspect.survey.parallel import CORES
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow import model_notes
from aeinspect.workflow.models import Check, FeatureRanking, Model, with_loss_limit
from aeinspect.workflow.project import Project
from aeinspect.workflow.training_task import FEATURE_SETS, Prepared, prepare

_CHECK_HITS = 16
_TIMED_HITS = 32
_DOUBTFUL_BELOW = 0.5
# Cleaning leaves the least typical corrosion in the noise, which matters once the windows held this much.
_IMPURE_SHARE = 1 / 3
_IMPURE_LOSS_LIMIT = 0.03
# A poor model must let noise through rather than hide more corrosion than this.
_MOST_LOSS = 0.1


@dataclass(frozen=True)
class Choices:
    """Titles by key."""

    feature_sets: dict[str, str]
    selectors: dict[str, str]
    optimisers: dict[str, str]


@dataclass(frozen=True)
class Training:
    """A model not yet saved, with rows of the open project's hits. Those of other projects are not listed.

    `held_out_rows` goes with the model's `held_out`, and is -1 for a hit of another project. `doubtful`
    has the hits whose label the model least believed first.
    """

    model: Model
    held_out_rows: Ints
    set_aside: Ints
    doubtful: Ints

    def hits_in_cell(self, label: int, predicted: int) -> Ints:
        held_out, rule = self.model.held_out, self.model.learned.rule
        rows = self.held_out_rows[(held_out.labels == label) & (held_out.under(rule) == predicted)]
        return rows[rows >= 0]


def choices() -> Choices:
    return Choices(
        {key: title for key, (title, _) in FEATURE_SETS.items()},
        {key: each.title for key, each in SELECTORS.items()} | {NO_SELECTOR: "None: keep every feature"},
        {key: each.title for key, each in OPTIMISERS.items()},
    )


@contextmanager
def _opened(project: Project, others: Sequence[Path]) -> Iterator[list[Project]]:
    # A project that is listed twice would be tested on its own hits.
    paths = dict.fromkeys(path.resolve() for path in (project.path, *others))
    with ExitStack() as stack:
        yield [project, *(stack.enter_context(Project(path, read_only=True)) for path in list(paths)[1:])]


def _ranking(prepared: Prepared, labels: Ints, offered: Ints) -> FeatureRanking:
    ranking, count = rank_task(prepared.task, labels, offered)
    names = prepared.definition.names
    return FeatureRanking(
        tuple(names[c] for c in offered[ranking.order]), ranking.scores[ranking.order], count
    )


def rank_features(
    project: Project, settings: TrainingSettings, others: Sequence[Path] = (), progress: Progress = SILENT
) -> FeatureRanking:
    """The ranking that `train` makes with these settings, without the search."""
    with _opened(project, others) as projects:
        prepared = prepare(projects, settings, progress.part(0, 0.8))
    task = prepared.task
    labels = task.labels(np.arange(len(task.labelled)), progress.part(0.8, 1, "Ranking the features"))
    return _ranking(prepared, labels, task.stages[0][0].columns)


def train(
    project: Project,
    settings: TrainingSettings,
    others: Sequence[Path] = (),
    progress: Progress = SILENT,
    on_fitness: Callable[[float], None] | None = None,
) -> Training:
    """Stores nothing but cached features. `on_fitness` gets the best accuracy after each search iteration."""
    curve: list[float] = []

    def note_fitness(fitness: float) -> None:
        curve.append(fitness)
        if on_fitness:
            on_fitness(fitness)

    with _opened(project, others) as projects:
        prepared = prepare(projects, settings, progress.part(0, 0.3, "Reading the labelled hits"))
        tuning = Tuning(
            settings.seed, settings.optimiser, settings.population, settings.iterations, note_fitness
        )
        outcome = train_task(prepared.task, tuning, progress.part(0.3, 0.98))
        hits_per_s = _hits_per_s(projects, prepared, outcome.learned)

    task, definition, learned = prepared.task, prepared.definition, outcome.learned
    labelled = task.labelled
    checked = task.features[
        at_most(labelled.classes, max(_CHECK_HITS, labelled.class_count)), : len(definition.names)
    ]
    used = learned.predictors[0].columns
    offered = next(recipe.columns for recipe in task.stages[0] if np.isin(used, recipe.columns).all())
    model = Model(
        name="",
        identity=_identity(learned, prepared),
        created=datetime.now().astimezone(),
        settings=settings,
        classes=prepared.hits.classes,
        features=definition,
        acquisition=replace(prepared.recordings[0].acquisition, band_hz=definition.instrument_band_hz),
        learned=learned,
        check=Check(
            tuple(family.key for family in definition.families),
            checked,
            learned.assess(checked, np.arange(len(checked)))[0],
        ),
        held_out=outcome.held_out,
        scores=outcome.held_out.scores(learned.rule),
        ranking=_ranking(prepared, outcome.labels, offered),
        fitness_curve=np.array(curve),
        description=model_notes.description(prepared, outcome),
        data=model_notes.data(prepared),
        warnings=tuple(model_notes.warnings(prepared, outcome)),
        cleaning=tuple(model_notes.cleaning(prepared, outcome)),
        hits_per_s=hits_per_s,
        simulated=any(recording.simulated for recording in prepared.recordings),
        is_confounded=bool(len(model_notes.confounded(prepared, labelled.recordings))),
    )
    is_mended = outcome.labels != labelled.classes
    if is_mended[labelled.classes != task.rule.corrosion].mean() > _IMPURE_SHARE:
        model = with_loss_limit(model, _IMPURE_LOSS_LIMIT)
    elif outcome.held_out.outcome(learned.rule)[0] > _MOST_LOSS:
        model = with_loss_limit(model, _MOST_LOSS)
    own_rows = np.where(labelled.projects == 0, prepared.hits.rows, -1)
    by_doubt = np.argsort(outcome.label_probability, kind="stable")
    doubtful = own_rows[outcome.rows[by_doubt[outcome.label_probability[by_doubt] < _DOUBTFUL_BELOW]]]
    set_aside = own_rows[is_mended]
    return Training(model, own_rows[outcome.rows], set_aside[set_aside >= 0], doubtful[doubtful >= 0])


def _identity(learned: Learned, prepared: Prepared) -> str:
    record = encode((learned, prepared.definition, [each.key for each in prepared.hits.classes]))
    digest = hashlib.sha256(record.text.encode())
    for array in record.arrays.values():
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def _hits_per_s(projects: Sequence[Project], prepared: Prepared, learned: Learned) -> float:
    """On this computer, features included. The quicker of two tries leaves out any compiling."""
    definition, task = prepared.definition, prepared.task
    chosen = np.flatnonzero(task.has(task.stages[0][0]))
    origin = task.labelled.projects[chosen]
    chosen = chosen[origin == origin[0]][:_TIMED_HITS]
    tries = []
    for _ in range(2):
        start = time.perf_counter()
        if definition.frame:
            waveforms = filtered(
                projects[origin[0]].waveforms(prepared.hits.rows[chosen]), definition.band_filter
            )
            for family in definition.families:
                family.compute(reframed(waveforms, definition.frame), SILENT)
        middle = time.perf_counter()
        learned.assess(task.features[chosen], np.zeros(len(chosen), np.int64))
        tries.append((middle - start) / CORES + time.perf_counter() - middle)
    return len(chosen) / min(tries)
