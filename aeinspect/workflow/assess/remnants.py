"""Whether a cluster is no more than what the model is known to let through of a noise at the same place."""

from dataclasses import dataclass

import numpy as np

from aeinspect.assess.clusters import Concentration, keeps_time_with
from aeinspect.assess.fates import Fate
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.classes import Meaning
from aeinspect.survey.events import Events
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.timing import valid_time
from aeinspect.workflow.classifying import classifying_model
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.locating import event_timeline_s
from aeinspect.workflow.state import State

_DEVIATIONS = 2.5
# With less noise than this for each counted event, even a poor model does not explain the cluster.
_LEAST_NOISE_RATIO = 3


@dataclass(frozen=True)
class Remnant:
    """`noise` is like "130 friction events". What `kept_time` stopped with it, as corrosion would not."""

    noise: str
    kept_time: bool


def _let_through(state: State) -> Floats:
    """By the project's classes: the held-out hits that would be counted, for each that would be removed."""
    model, keys = classifying_model(state), [each.key for each in state.get(CLASSES)]
    odds = np.zeros(len(keys))
    if model:
        is_removed = np.array([*(each.meaning == Meaning.NOISE for each in model.classes), False])
        for each, row in zip(model.classes, model.scores.confusion, strict=True):
            if each.key in keys:
                odds[keys.index(each.key)] = row[~is_removed].sum() / max(1, row[is_removed].sum())
    return odds


class Remnants:
    def __init__(self, state: State, events: Events) -> None:
        counts = counted(state)
        self._state, self._rows = state, np.flatnonzero(counts.event_fate == Fate.NOISE)
        self._x_m, self._y_m = events.x_m[self._rows], events.y_m[self._rows]
        self._class, self._odds = counts.event_class[self._rows], _let_through(state)

    def at(self, spot: Concentration, event_rows: Ints, reach_m: float) -> Remnant | None:
        """None if the cluster of these events is too large to be left over from a noise."""
        near = np.hypot(self._x_m - spot.x_m, self._y_m - spot.y_m) <= max(reach_m, spot.radius_m)
        removed, size = np.bincount(self._class[near], minlength=len(self._odds)), len(event_rows)
        expected = float(removed @ self._odds)
        if removed.sum() < _LEAST_NOISE_RATIO * size or size > expected + _DEVIATIONS * np.sqrt(expected):
            return None
        kind, time, moments_s = removed.argmax(), valid_time(self._state), event_timeline_s(self._state)
        own_s, noise_s = (
            time.elapsed_s(moments_s[rows]) for rows in (event_rows, self._rows[near & (self._class == kind)])
        )
        return Remnant(
            f"{removed[kind]:,} {self._state.get(CLASSES)[kind].name} events",
            keeps_time_with(own_s, noise_s, time.valid_s),
        )
