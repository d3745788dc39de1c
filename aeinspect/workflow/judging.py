"""Running a model over hits in batches, each with the neighbours that bear on it."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.company import STRETCH
from aeinspect.learn.pooling import Stream, look_back_s, relatedness
from aeinspect.learn.steps import in_batches, steps
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.progress import Progress
from aeinspect.workflow.labelled import event_span_s
from aeinspect.workflow.model_features import model_features
from aeinspect.workflow.models import Model
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import State

# A sequence model reads the recording's clock in stretches of this length, so that live and later agree.
_SEQUENCE_S = 20.0
_HITS_A_BATCH = 8 * STRETCH


def judge(
    project: Project, state: State, model: Model, start: int, end: int, progress: Progress
) -> list[tuple[Ints, Ints, Floats]]:
    """Rows, their classes in the model's numbering, and confidences, as if there were only `end` hits.

    The rows are those from `start` on, and the earlier ones whose result these could change.
    """
    recording = state.hits["recording"][:end]
    batches = [
        batch
        for index in np.flatnonzero(np.bincount(recording[start:]))
        for batch in _batches(state, model, np.flatnonzero(recording == index), start)
    ]
    return [_judge(project, state, model, batch, step) for batch, step in steps(batches, progress)]


@dataclass(frozen=True)
class _Batch:
    """Hits of one recording in time order. Those in `judged` need those in `heard`, and the times of all."""

    rows: Ints
    heard: slice
    judged: slice


def _batches(state: State, model: Model, rows: Ints, first_new: int) -> list[_Batch]:
    """Of these hits of one recording, the new ones and all that they bear on."""
    times_s, span_s = state.hits["time_s"][rows], event_span_s(state)
    reach_s, history_s = (2 * span_s, look_back_s(span_s)) if model.learned.hears_events else (0.0, 0.0)

    def around(first_s: float, last_s: float, before_s: float, after_s: float) -> tuple[float, float]:
        low_s, high_s = first_s - before_s, last_s + after_s
        if model.learned.is_sequence:
            return (low_s // _SEQUENCE_S) * _SEQUENCE_S, np.nextafter(
                (high_s // _SEQUENCE_S + 1) * _SEQUENCE_S, -np.inf
            )
        return low_s, high_s

    new_s = times_s[rows >= first_new]
    earliest_s, latest_s = around(new_s.min(), new_s.max(), reach_s, history_s)
    stretch = STRETCH if model.learned.judges_company else 1
    # Stretches are counted from the recording's first hit, so a new hit moves all the later ones.
    first = int(np.count_nonzero(times_s < earliest_s)) // stretch * stretch
    if stretch > 1:
        rank = max(0, min(first, len(rows) - stretch))
        earliest_s, latest_s = np.partition(times_s, rank)[rank], np.inf
    near = times_s >= around(earliest_s, earliest_s, history_s, 0)[0]
    first -= int(np.count_nonzero(~near))
    rows = rows[near][np.argsort(times_s[near], kind="stable")]
    times_s = state.hits["time_s"][rows]

    def between(low_s: float, high_s: float) -> tuple[int, int]:
        return int(np.searchsorted(times_s, low_s)), int(np.searchsorted(times_s, high_s, "right"))

    batches = []
    last = between(earliest_s, latest_s)[1]
    for start in range(first, last, _HITS_A_BATCH):
        end = min(start + _HITS_A_BATCH, last)
        first_s, last_s = times_s[max(0, min(start, end - stretch))], times_s[end - 1]
        heard = between(*around(first_s, last_s, reach_s, reach_s))
        low, high = between(*around(first_s, last_s, history_s, reach_s))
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
    runs, everything = (heard.times_s // _SEQUENCE_S).astype(np.int64), np.arange(len(rows))
    if model.learned.is_sequence:
        probabilities, strangeness = model.learned.assess(features, runs)
    else:
        parts = in_batches(
            lambda some: model.learned.assess(features[some], runs[some]), everything, progress.part(0.8, 0.9)
        )
        probabilities, strangeness = map(np.concatenate, zip(*parts, strict=True))
    related = relatedness(stream)[batch.heard] if model.learned.hears_events else np.zeros(len(rows))
    company = model.learned.company(features, heard, related, batch.judged, progress.part(0.9, 1))
    classes, sureness = model.learned.conclude(probabilities, strangeness, company, heard, related)
    return rows[batch.judged], classes[batch.judged], sureness[batch.judged]
