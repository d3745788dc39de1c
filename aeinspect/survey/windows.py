"""Periods of a recording that give their class to the hits inside."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.survey.classes import Classes, Meaning
from aeinspect.survey.hits import Hits

NO_WINDOW = -1
OVERLAP_RULE = "Where windows overlap, excluded time wins, then the shorter window."


@dataclass(frozen=True)
class Window:
    """From `start_s` up to but not including `end_s` on its recording's clock. No channels means all."""

    recording: int
    start_s: float
    end_s: float
    hit_class: int
    channels: tuple[int, ...] = ()
    note: str = ""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def window_of_each_hit(hits: Hits, time_order: Ints, windows: Sequence[Window], classes: Classes) -> Ints:
    """Each hit's index in `windows` under `OVERLAP_RULE`. `time_order` sorts by recording, then time."""
    owner = np.full(len(hits), NO_WINDOW, np.int32)
    if not windows:
        return owner
    recording, time_s = hits["recording"], hits["time_s"]

    def precedence(index: int) -> tuple[bool, float]:
        return classes[windows[index].hit_class].meaning == Meaning.EXCLUDED, -windows[index].duration_s

    for index in sorted(range(len(windows)), key=precedence):
        window = windows[index]
        start, end = (
            bisect_left(time_order, (window.recording, edge_s), key=lambda row: (recording[row], time_s[row]))
            for edge_s in (window.start_s, window.end_s)
        )
        rows = time_order[start:end]
        owner[rows[np.isin(hits["channel"][rows], window.channels)] if window.channels else rows] = index
    return owner
