"""The project as the panels show it at one moment: its state, the selection and the colouring."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

import numpy as np

from aeinspect.plots.groups import Groups, class_groups
from aeinspect.plots.style import series_colour
from aeinspect.survey.arrays import Ints
from aeinspect.survey.hits import NO_CHANNEL
from aeinspect.survey.windows import Window
from aeinspect.workflow.filtering import FILTER_TOPICS, visible
from aeinspect.workflow.labels import CLASSES, best_class, labels
from aeinspect.workflow.recordings import channels
from aeinspect.workflow.state import State, derived


class Shift(Enum):
    """What can change in the window while the project stays the same."""

    SELECTION = auto()
    # A selection of several hits, which dims the others, has come, gone or changed.
    DIMMING = auto()
    CURRENT_HIT = auto()
    CHOSEN_WINDOWS = auto()
    COLOURING = auto()
    DRAWING_CLASS = auto()
    PROPOSALS = auto()
    LIVE_SWITCHED = auto()
    LIVE_STATUS = auto()
    THEME = auto()
    REFUSED_EDIT = auto()


class Colouring(StrEnum):
    CLASS = "Class"
    LABEL = "Label"
    CHANNEL = "Channel"


GROUP_TOPICS = (*FILTER_TOPICS, Shift.COLOURING, Shift.THEME)


def channel_name(channel: int) -> str:
    return "none" if channel == NO_CHANNEL else str(channel)


@derived(*FILTER_TOPICS)
def by_class(state: State) -> Groups:
    return class_groups(state.get(CLASSES), best_class(state), visible(state))


@derived(*FILTER_TOPICS)
def _by_label(state: State) -> Groups:
    return class_groups(state.get(CLASSES), labels(state), visible(state))


@derived(*FILTER_TOPICS)
def by_channel(state: State) -> Groups:
    numbers = channels(state)[::-1]
    group_of_channel = np.zeros(max(numbers, default=0) + 1, np.int16)
    group_of_channel[numbers] = np.arange(len(numbers))
    names, colours = [channel_name(n) for n in numbers], [series_colour(n - 1) for n in numbers]
    return Groups.of(state.hits["channel"], group_of_channel, visible(state), names, colours)


@dataclass(frozen=True)
class View:
    state: State
    selection: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    current_hit: int | None = None
    chosen_windows: tuple[Window, ...] = ()
    colouring: Colouring = Colouring.CLASS

    @property
    def groups(self) -> Groups:
        grouping = {Colouring.CLASS: by_class, Colouring.LABEL: _by_label, Colouring.CHANNEL: by_channel}
        return grouping[self.colouring](self.state)
