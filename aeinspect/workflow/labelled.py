"""The hits that training may use, and whether there are enough of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.learn.pooling import Stream
from aeinspect.learn.validation import Labelled, events_of
from aeinspect.survey.arrays import Ints, mask_of
from aeinspect.survey.classes import CORROSION, LEAK, UNLABELLED, Classes, Meaning, find_class, has_meaning
from aeinspect.survey.errors import InputError
from aeinspect.survey.wording import count_of
from aeinspect.workflow.filtering import FILTER_TOPICS, visible
from aeinspect.workflow.labels import CLASSES, HIT_LABELS, WINDOWS, labels, window_of_hits
from aeinspect.workflow.recordings import GAP_S, RECORDINGS, time_order, timeline_s
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import TANK

TRAINING_TOPICS = (*FILTER_TOPICS, TANK)
LEAST_HITS = 5
AMPLE_EVENTS = 30
# With no tank set up, hits are kept together as for the largest tank, but pooled as for a usual one.
_LONGEST_EVENT_S = 0.1
_USUAL_EVENT_S = 0.03
_SURELY_AMPLE_HITS = 5_000


@dataclass(frozen=True)
class ClassCount:
    """`advice` is empty for a class with enough. One that is not `usable` cannot be trained on at all."""

    hit_class: int
    key: str
    name: str
    hits: int
    waveforms: int
    windows: int
    usable: bool
    advice: str


@dataclass(frozen=True)
class TrainingData:
    """`problem` is empty when training can start, and otherwise says what to do."""

    classes: tuple[ClassCount, ...]
    problem: str


@dataclass(frozen=True)
class LabelledHits:
    """`rows` are each hit's row in its own project. `labelled` numbers the classes as in `classes`."""

    labelled: Labelled
    rows: Ints
    classes: Classes
    advice: tuple[str, ...]


def event_span_s(state: State, otherwise: float = _USUAL_EVENT_S) -> float:
    """The longest that one source can take to reach every sensor."""
    tank = state.get(TANK)
    if tank is None:
        return otherwise
    height_m = max((sensor.height_m for sensor in tank.sensors), default=0.0)
    # Weak hits trigger late.
    return float(np.hypot(tank.floor.span_m, height_m)) / tank.speed_m_per_s + 1e-3


def class_keys(state: State, names: Sequence[str]) -> tuple[str, ...]:
    classes, keys = state.get(CLASSES), []
    for name in names:
        if (index := find_class(classes, name)) is None:
            raise InputError(
                f'There is no class "{name}". The classes are: {", ".join(c.name for c in classes)}.'
            )
        keys.append(classes[index].key)
    return tuple(keys)


@derived(*FILTER_TOPICS)
def training_rows(state: State) -> Ints:
    """Labelled hits that pass the filter and lie outside excluded time, in time order."""
    excluded = has_meaning(state.get(CLASSES), Meaning.EXCLUDED)
    by_window = np.array([*(excluded[window.hit_class] for window in state.get(WINDOWS)), False])
    own = labels(state)
    usable = (own >= 0) & ~excluded[own] & ~by_window[window_of_hits(state)] & visible(state)
    order = time_order(state)
    return order[usable[order]]


def _count(hit_class: int, key: str, states: Sequence[State]) -> ClassCount:
    name, hits, waveforms, windows, events = "", 0, 0, 0, 0
    for state in states:
        for index, known in enumerate(state.get(CLASSES)):
            if known.key == key:
                rows = training_rows(state)[_training_labels(state) == index]
                name, hits = name or known.name, hits + len(rows)
                waveforms += int((state.hits["waveform"][rows] >= 0).sum())
                windows += sum(window.hit_class == index for window in state.get(WINDOWS))
                if len(rows := rows[:_SURELY_AMPLE_HITS]):
                    span_s = event_span_s(state, _LONGEST_EVENT_S)
                    events += (
                        events_of(Stream(timeline_s(state)[rows], state.hits["channel"][rows], span_s))[-1]
                        + 1
                    )
    usable, advice = bool(hits >= LEAST_HITS and events >= 2), ""
    found = count_of(hits, "hit") + (f" from about {count_of(events, 'event')}" * int(events < hits))
    if not usable:
        advice = (
            f'"{name}" has {found}, too few to train on. Label more of it, {AMPLE_EVENTS} events if you can.'
        )
    elif events < AMPLE_EVENTS and hits < _SURELY_AMPLE_HITS:
        advice = f'"{name}" is thin, with {found}. Label at least {AMPLE_EVENTS} events of it.'
    return ClassCount(hit_class, key, name, hits, waveforms, windows, usable, advice)


@derived(*FILTER_TOPICS)
def _training_labels(state: State) -> Ints:
    return labels(state)[training_rows(state)]


def _marked(state: State) -> Classes:
    """The classes that have a window or a hit to train on."""
    marked = {
        *np.flatnonzero(np.bincount(_training_labels(state))),
        *(w.hit_class for w in state.get(WINDOWS)),
    }
    return tuple(c for i, c in enumerate(state.get(CLASSES)) if i in marked and c.meaning != Meaning.EXCLUDED)


def training_data_of(states: Sequence[State], left_out: Sequence[str] = ()) -> TrainingData:
    """Of several projects together. A class that the first lacks has the index UNLABELLED."""
    index_of = {known.key: index for index, known in enumerate(states[0].get(CLASSES))}
    keys = dict.fromkeys(
        known.key for state in states for known in _marked(state) if known.key not in left_out
    )
    counts = tuple(_count(index_of.get(key, UNLABELLED), key, states) for key in keys)
    return TrainingData(counts, _problem(states, counts))


@derived(*TRAINING_TOPICS)
def training_data(state: State) -> TrainingData:
    return training_data_of([state])


def _problem(states: Sequence[State], counts: Sequence[ClassCount]) -> str:
    if not any(len(state.hits) for state in states):
        return "There are no hits to train on. Import a recording, then label it."
    lacking = [count for count in counts if not count.usable]
    if len(counts) - len(lacking) < 2:
        usable = [f'Only "{count.name}" has enough.' for count in counts if count.usable]
        hidden = any((~visible(state) & (labels(state) >= 0)).any() for state in states)
        return " ".join(
            [
                f"There are too few labelled hits: training needs two classes with {LEAST_HITS} or more.",
                *usable,
                *(count.advice for count in lacking),
                "Label a quiet window as corrosion, and a window for each noise.",
                *["The filter hides some labelled hits, so clearing it may help."] * hidden,
            ]
        )
    # A model that was never shown these could only mistake them for something else.
    vital = [count.advice for count in lacking if count.key in (CORROSION, LEAK)]
    return " ".join([*vital, "Or leave that class out of training."]) if vital else ""


def labelled_hits(states: Sequence[State], left_out: Sequence[str] = ()) -> LabelledHits:
    """The projects lie end to end on one clock. A class with too few hits is left out, with advice."""
    data = training_data_of(states, left_out)
    if data.problem:
        raise InputError(data.problem)
    keys = [count.key for count in data.classes if count.usable]
    known = {each.key: each for state in reversed(states) for each in state.get(CLASSES)}
    parts, start_s, first_window, first_recording = [], 0.0, 0, 0
    for project, state in enumerate(states):
        number = np.array([keys.index(each.key) if each.key in keys else -1 for each in state.get(CLASSES)])
        rows = training_rows(state)[number[_training_labels(state)] >= 0]
        times_s = timeline_s(state)[rows]
        times_s = times_s - times_s[:1] + start_s
        recordings = state.hits["recording"][rows].astype(np.int64)
        window, window_count = window_of_hits(state)[rows], len(state.get(WINDOWS))
        parts.append(
            (
                rows,
                number[labels(state)[rows]],
                times_s,
                state.hits["channel"][rows],
                first_window + np.where(window >= 0, window, window_count + recordings),
                first_recording + recordings,
                np.full(len(rows), project),
                mask_of(state.get(HIT_LABELS).rows, len(state.hits))[rows],
            )
        )
        start_s = times_s.max(initial=start_s) + GAP_S
        first_window += window_count + len(state.get(RECORDINGS))
        first_recording += len(state.get(RECORDINGS))
    rows, classes, times_s, channels, *origins = map(np.concatenate, zip(*parts, strict=True))
    stream = Stream(times_s, channels, max(event_span_s(state, _LONGEST_EVENT_S) for state in states))
    return LabelledHits(
        Labelled(classes, len(keys), stream, *origins),
        rows,
        tuple(known[key] for key in keys),
        tuple(c.advice + " It was left out." * (not c.usable) for c in data.classes if c.advice),
    )
