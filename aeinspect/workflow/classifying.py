"""Giving every hit a class with a model, all at once or as hits arrive."""

from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.classes import UNKNOWN, UNLABELLED, Classes, ensure_class
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Columns
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.compatibility import compatibility_notes, verify
from aeinspect.workflow.judging import judge
from aeinspect.workflow.labelled import event_span_s
from aeinspect.workflow.labels import CLASSES, HIT_LABELS, confidence, predicted
from aeinspect.workflow.models import MODELS, Model
from aeinspect.workflow.project import Project
from aeinspect.workflow.sensor_checks import SENSOR_CHECKS, is_during
from aeinspect.workflow.state import HITS, PREDICTIONS, Slot, State, derived

_UNLIKE_SHARE = 0.1
_DOUBTFUL_BELOW = 0.8


@dataclass(frozen=True)
class Classification:
    """Which model made the predictions, for the first `hits` hits."""

    model_name: str
    model_identity: str
    loss_limit: float | None
    event_span_s: float
    hits: int
    warnings: tuple[str, ...]

    def is_by(self, model: Model) -> bool:
        return (self.model_identity, self.loss_limit) == (model.identity, model.loss_limit)


CLASSIFICATION: Slot[Classification | None] = Slot("classification", Classification | None, None)
STATUS_TOPICS = (HITS, PREDICTIONS, CLASSIFICATION, MODELS, CLASSES)


def classify(project: Project, model: Model, progress: Progress = SILENT) -> Classification:
    """Replace all predictions in one step."""
    if not len(project.state.hits):
        raise InputError("There are no hits to classify. Import a recording first.")
    return _classify(project, model, project.state, 0, len(project.state.hits), progress)


def classify_new(project: Project, model: Model, progress: Progress = SILENT, limit: int = 2_000) -> int:
    """Classify up to `limit` of the hits that this model has not seen; return how many still wait.

    Earlier hits that the new ones bear on are judged again, so the end result is that of `classify`.
    """
    state = project.state
    done, total = state.get(CLASSIFICATION), len(state.hits)
    seen = done.hits if done and done.is_by(model) and done.event_span_s == event_span_s(state) else 0
    start = int(_given_waveforms_since(state).min(initial=seen))
    if start < total:
        seen = _classify(project, model, state, start, min(total, seen + limit), progress).hits
    return len(project.state.hits) - seen


def _given_waveforms_since(state: State) -> Ints:
    had = state.table(PREDICTIONS).get("had_waveform", np.empty(0, np.uint8))
    return np.flatnonzero((state.hits["waveform"][: len(had)] >= 0) != had)


def _classify(
    project: Project, model: Model, state: State, start: int, end: int, progress: Progress
) -> Classification:
    project.require_writable()
    if not start:
        verify(model)
    notes = compatibility_notes(state, model)
    results = judge(project, state, model, start, end, progress)
    progress.check()
    first = min(int(rows.min()) for rows, _, _ in results)

    with project.transaction("" if start else f'Classify with the model "{model.name}"') as change:
        # Another thread may have classified meanwhile, and then these rows no longer fit on.
        if start and (other := change.get(CLASSIFICATION)) is not state.get(CLASSIFICATION) and other:
            return other
        classes, indexes = _project_classes(change.get(CLASSES), model)
        hit_class, sureness = np.full(end, UNLABELLED, np.int16), np.zeros(end, np.float32)
        hit_class[:start], sureness[first:start] = predicted(state)[:start], confidence(state)[first:start]
        for rows, found, own_sureness in results:
            hit_class[rows], sureness[rows] = indexes[found], own_sureness
        if unknown := notable_unknown_share(state, hit_class):
            notes.insert(
                0,
                f"This data is unlike the training data: {unknown:.0%} of the hits are unknown, and count as "
                "possible corrosion. Label some of them and train again.",
            )
        done = Classification(
            model.name, model.identity, model.loss_limit, event_span_s(state), end, tuple(notes)
        )
        if classes != change.get(CLASSES):
            change.set(CLASSES, classes)
        if not start:
            change.clear(PREDICTIONS)
        columns: Columns = {
            "hit_class": hit_class,
            "confidence": sureness,
            "had_waveform": (state.hits["waveform"][:end] >= 0).view(np.uint8),
        }
        change.write(PREDICTIONS, {name: values[first:] for name, values in columns.items()}, first)
        change.set(CLASSIFICATION, done)
    return done


def notable_unknown_share(state: State, hit_class: Ints) -> float:
    """Among the first hits, which have these classes; 0 if small. No model knows a sensor check's breaks."""
    judged = ~is_during(state, state.get(SENSOR_CHECKS).periods)[: len(hit_class)]
    share = int(np.count_nonzero(judged & (hit_class == UNKNOWN))) / max(1, int(np.count_nonzero(judged)))
    return share if share > _UNLIKE_SHARE else 0.0


def _project_classes(classes: Classes, model: Model) -> tuple[Classes, Ints]:
    """The project's classes with the model's among them, and the index there of each, then of unknown."""
    indexes = []
    for own in model.classes:
        index = next((index for index, known in enumerate(classes) if known.key == own.key), None)
        if index is None:
            classes, index = ensure_class(classes, own.name, own.meaning)
        indexes.append(index)
    return classes, np.array([*indexes, UNKNOWN], np.int16)


def clear_predictions(project: Project) -> None:
    with project.transaction("Remove the predictions") as change:
        change.clear(PREDICTIONS)
        change.set(CLASSIFICATION, None)


def classifying_model(state: State) -> Model | None:
    """The saved model that made the predictions, under whatever name it now has."""
    done = state.get(CLASSIFICATION)
    makers = [model for model in state.get(MODELS) if done and done.is_by(model)]
    return min(makers, key=lambda model: not done or model.name != done.model_name, default=None)


@derived(*STATUS_TOPICS)
def prediction_status(state: State) -> str:
    """Empty while every hit has a prediction from a model as it now stands."""
    done = state.get(CLASSIFICATION)
    if done is None:
        return "The hits are not classified yet."
    if classifying_model(state) is None:
        now = [m for m in state.get(MODELS) if m.identity == done.model_identity or m.name == done.model_name]
        if not now:
            return f'The predictions come from the model "{done.model_name}", which is not in this project.'
        change = (
            "has a new limit on corrosion lost"
            if now[0].identity == done.model_identity
            else "was trained again"
        )
        return f'The predictions are out of date: the model "{now[0].name}" {change}. Classify again.'
    if (waiting := len(state.hits) - done.hits) > 0:
        return f"{waiting:,} of the {len(state.hits):,} hits are newer than the predictions. Classify again."
    if len(_given_waveforms_since(state)):
        return "The predictions are out of date: waveforms were added since. Classify again."
    return ""


@derived(*STATUS_TOPICS)
def classification_summary(state: State) -> str:
    done, model = state.get(CLASSIFICATION), classifying_model(state)
    if done is None:
        return prediction_status(state)
    names = ["unknown", "", *(each.name for each in state.get(CLASSES))]
    counts = np.bincount(predicted(state)[: done.hits] - UNKNOWN)
    found = ", ".join(f"{counts[i]:,} {names[i]}" for i in np.argsort(-counts, kind="stable") if counts[i])
    return f'"{model.name if model else done.model_name}" classified {done.hits:,} hits: {found}.'


def doubtful_hits(state: State, count: int = 200) -> Ints:
    """The least sure predictions first, leaving out hits that were labelled one by one."""
    sureness = confidence(state).copy()
    sureness[state.get(HIT_LABELS).rows] = np.nan
    rows = np.flatnonzero(sureness < _DOUBTFUL_BELOW)
    return rows[np.argsort(sureness[rows], kind="stable")[:count]]
