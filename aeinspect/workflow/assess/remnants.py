"""Whether a cluster is no more than what the model is known to let through of a noise at the same place."""

import numpy as np

from aeinspect.assess.clusters import Concentration
from aeinspect.assess.fates import Fate
from aeinspect.survey.arrays import Floats
from aeinspect.survey.classes import Meaning
from aeinspect.survey.events import Events
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.classifying import classifying_model
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.state import State

_DEVIATIONS = 2.5
# With less noise than this for each counted event, even a poor model does not explain the cluster.
_LEAST_NOISE_RATIO = 3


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
        removed = counts.event_fate == Fate.NOISE
        self._x_m, self._y_m, self._class = (
            events.x_m[removed],
            events.y_m[removed],
            counts.event_class[removed],
        )
        self._odds, self._classes = _let_through(state), state.get(CLASSES)

    def noise_behind(self, spot: Concentration, reach_m: float) -> str:
        """The noise that the cluster may be left over from, or "" if it is too large for that."""
        near = np.hypot(self._x_m - spot.x_m, self._y_m - spot.y_m) <= max(reach_m, spot.radius_m)
        removed, size = np.bincount(self._class[near], minlength=len(self._odds)), len(spot.members)
        expected = float(removed @ self._odds)
        if removed.sum() < _LEAST_NOISE_RATIO * size or size > expected + _DEVIATIONS * np.sqrt(expected):
            return ""
        return f"{removed.max():,} {self._classes[removed.argmax()].name} events"
