"""Giving every hit a class with a model, all at once or as hits arrive."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.pooling import Stream, look_back_s, relatedness
from aeinspect.learn.steps import steps
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.classes import UNKNOWN, UNLABELLED, Classes, ensure_class
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.workflow.compatibility import compatibility_notes, verify
from aeinspect.workflow.labelled import event_span_s
from aeinspect.workflow.labels import CLASSES, HIT_LABELS, confidence, predicted
from aeinspect.workflow.model_features import model_features
from aeinspect.workflow.models import MODELS, Model
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import HITS, PREDICTIONS, Slot, State, derived

# A sequence model reads the recording's clock in stretches of this length, so that live and later agree.
_SEQUENCE_S = 20.0
_HITS_A_BATCH = 8_192
_UNLIKE_SHARE = 0.2
_DOUBTFUL_BELOW = 0.8


@dataclass(frozen=True)
class Classification:
    """Which model made the predictions, for the first `hits` hits, of which `waveforms` had a waveform."""

    model_name: str
    model_identity: str
    loss_limit: float | None
    event_span_s: float
    hits: int
    waveforms: int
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
    is_current = done and done.is_by(model) and done.event_span_s == event_span_s(state)
    start = done.hits if done and is_current and not _has_new_waveforms(state, done) else 0
    if start < total:
        start = _classify(project, model, state, start, min(total, start + limit), progress).hits
    return len(project.state.hits) - start


def _has_new_waveforms(state: State, done: Classification) -> bool:
    return bool(np.count_nonzero(state.hits["waveform"][: done.hits] >= 0) != done.waveforms)


def _classify(
    project: Project, model: Model, state: State, start: int, end: int, progress: Progress
) -> Classification:
    project.require_writable()
    if not start:
        verify(model)
    notes = compatibility_notes(state, model)
    recording = state.hits["recording"][:end]
    batches = [
        batch
        for index in np.flatnonzero(np.bincount(recording[start:]))
        for batch in _batches(state, model, np.flatnonzero(recording == index), start)
    ]
    results = [_judge(project, state, model, batch, step) for batch, step in steps(batches, progress)]
    progress.check()
    first = min(int(rows.min()) for rows, _, _ in results)

    with project.transaction("" if start else f'Classify with the model "{model.name}"') as change:
        classes, indexes = _project_classes(change.get(CLASSES), model)
        hit_class, sureness = np.full(end, UNLABELLED, np.int16), np.zeros(end, np.float32)
        hit_class[:start], sureness[first:start] = predicted(state)[:start], confidence(state)[first:start]
        for rows, found, own_sureness in results:
            hit_class[rows], sureness[rows] = indexes[found], own_sureness
        if (unknown := np.count_nonzero(hit_class == UNKNOWN) / end) > _UNLIKE_SHARE:
            notes.insert(
                0,
                f"This data is unlike the training data: {unknown:.0%} of the hits are unknown, and count as "
                "possible corrosion. Label some of them and train again.",
            )
        waveforms = int(np.count_nonzero(state.hits["waveform"][:end] >= 0))
        done = Classification(
            model.name, model.identity, model.loss_limit, event_span_s(state), end, waveforms, tuple(notes)
        )
        if classes != change.get(CLASSES):
            change.set(CLASSES, classes)
        if not start:
            change.clear(PREDICTIONS)
        change.write(PREDICTIONS, {"hit_class": hit_class[first:], "confidence": sureness[first:]}, first)
        change.set(CLASSIFICATION, done)
    return done


def _project_classes(classes: Classes, model: Model) -> tuple[Classes, Ints]:
    """The project's classes with the model's among them, and the index there of each, then of unknown."""
    indexes = []
    for own in model.classes:
        index = next((index for index, known in enumerate(classes) if known.key == own.key), None)
        if index is None:
            classes, index = ensure_class(classes, own.name, own.meaning)
        indexes.append(index)
    return classes, np.array([*indexes, UNKNOWN], np.int16)


@dataclass(frozen=True)
class _Batch:
    """Hits of one recording in time order. Those in `judged` need those in `heard`, and the times of all."""

    rows: Ints
    heard: slice
    judged: slice


def _batches(state: State, model: Model, rows: Ints, first_new: int) -> list[_Batch]:
    """Of these hits of one recording, the new ones and all that they bear on."""
    times_s, span_s = state.hits["time_s"][rows], event_span_s(state)
    reach_s = 2 * span_s if model.learned.pools_events else 0.0
    history_s = look_back_s(span_s) if model.learned.pools_events else 0.0

    def around(first_s: float, last_s: float, before_s: float, after_s: float) -> tuple[float, float]:
        low_s, high_s = first_s - before_s, last_s + after_s
        if model.learned.is_sequence:
            return (low_s // _SEQUENCE_S) * _SEQUENCE_S, np.nextafter(
                (high_s // _SEQUENCE_S + 1) * _SEQUENCE_S, -np.inf
            )
        return low_s, high_s

    new_s = times_s[rows >= first_new]
    touched_s = around(new_s.min(), new_s.max(), reach_s, history_s)
    near = times_s >= around(*touched_s, history_s, 0)[0]
    rows = rows[near][np.argsort(times_s[near], kind="stable")]
    times_s = state.hits["time_s"][rows]

    def between(low_s: float, high_s: float) -> tuple[int, int]:
        return int(np.searchsorted(times_s, low_s)), int(np.searchsorted(times_s, high_s, "right"))

    batches = []
    first, last = between(*touched_s)
    for start in range(first, last, _HITS_A_BATCH):
        end = min(start + _HITS_A_BATCH, last)
        heard = between(*around(times_s[start], times_s[end - 1], reach_s, reach_s))
        low, high = between(*around(times_s[start], times_s[end - 1], history_s, reach_s))
        batches.append(
            _Batch(
                rows[low:high], slice(heard[0] - low, heard[1] - low), slice(start - heard[0], end - heard[0])
            )
        )
    return batches


def _judge(
    project: Project, state: State, model: Model, batch: _Batch, progress: Progress
) -> tuple[Ints, Ints, Floats]:
    stream = Stream(state.hits["time_s"][batch.rows], state.hits["channel"][batch.rows], event_span_s(state))
    rows, heard = batch.rows[batch.heard], stream.take(batch.heard)
    features = model_features(project, rows, model.features, progress.part(0, 0.8, "Classifying"))
    probabilities, strangeness = model.learned.assess(
        features, (heard.times_s // _SEQUENCE_S).astype(np.int64)
    )
    related = relatedness(stream)[batch.heard] if model.learned.pools_events else np.zeros(len(rows))
    classes, sureness = model.learned.conclude(probabilities, strangeness, heard, related)
    return rows[batch.judged], classes[batch.judged], sureness[batch.judged]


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
        return f"{waiting:,} of the {len(state.hits):,} hits came after classifying and have no prediction. Classify again."
    if _has_new_waveforms(state, done):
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
