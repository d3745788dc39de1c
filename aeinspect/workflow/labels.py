"""The class of each hit: what it is labelled, and what a model predicts."""

from dataclasses import dataclass, field

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.classes import BUILT_IN_CLASSES, UNLABELLED, Classes
from aeinspect.survey.windows import Window, window_of_each_hit
from aeinspect.workflow.recordings import RECORDINGS, time_order
from aeinspect.workflow.state import HITS, PREDICTIONS, Slot, State, derived


@dataclass(frozen=True)
class HitLabels:
    """Hits labelled one by one, which override their window. UNLABELLED takes a hit out of its window."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    hit_class: Ints = field(default_factory=lambda: np.empty(0, np.int16))


def _keep_predicted_classes(state: State, classes: Classes) -> Classes:
    # Classifying is not undone, so undo must leave the classes that the predictions point to.
    needed = int(predicted(state).max(initial=0)) + 1
    return classes + state.get(CLASSES)[len(classes) : needed]


CLASSES: Slot[Classes] = Slot("classes", Classes, BUILT_IN_CLASSES, _keep_predicted_classes)
WINDOWS: Slot[tuple[Window, ...]] = Slot("windows", tuple[Window, ...], ())
HIT_LABELS: Slot[HitLabels] = Slot("hit_labels", HitLabels, HitLabels())

LABEL_TOPICS = (HITS, RECORDINGS, CLASSES, WINDOWS, HIT_LABELS)
CLASS_TOPICS = (*LABEL_TOPICS, PREDICTIONS)


@derived(HITS, RECORDINGS, CLASSES, WINDOWS)
def window_of_hits(state: State) -> Ints:
    return window_of_each_hit(state.hits, time_order(state), state.get(WINDOWS), state.get(CLASSES))


@derived(*LABEL_TOPICS)
def labels(state: State) -> Ints:
    # NO_WINDOW is -1, which picks the last entry.
    by_window = np.array([*(window.hit_class for window in state.get(WINDOWS)), UNLABELLED], np.int16)
    result = by_window[window_of_hits(state)]
    overrides = state.get(HIT_LABELS)
    result[overrides.rows] = overrides.hit_class
    return result


@derived(HITS, PREDICTIONS)
def predicted(state: State) -> Ints:
    """UNLABELLED where no model has seen the hit."""
    known = state.table(PREDICTIONS).get("hit_class", np.empty(0, np.int16))
    return np.pad(known, (0, len(state.hits) - len(known)), constant_values=UNLABELLED)


@derived(HITS, PREDICTIONS)
def confidence(state: State) -> Floats:
    known = state.table(PREDICTIONS).get("confidence", np.empty(0, np.float32))
    return np.pad(known, (0, len(state.hits) - len(known)), constant_values=np.nan)


@derived(*CLASS_TOPICS)
def best_class(state: State) -> Ints:
    """A hit's own label, else its prediction, else its window's label.

    The prediction outranks the window because corrosion goes on while a noise is being made.
    """
    prediction = predicted(state)
    result = np.where(prediction == UNLABELLED, labels(state), prediction)
    overrides = state.get(HIT_LABELS)
    chosen = overrides.hit_class != UNLABELLED
    result[overrides.rows[chosen]] = overrides.hit_class[chosen]
    return result
