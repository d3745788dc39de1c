"""The analyst's decisions. Each is tied to hits, not to events, so that it outlasts locating again."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from aeinspect.survey.arrays import Ints, Mask
from aeinspect.workflow.state import Slot, State


class Subject(StrEnum):
    LEAK = "leak indication"
    CLUSTER = "cluster"
    COUNTED_EVENT = "counted event"
    REMOVED_EVENT = "removed event"


class Ruling(StrEnum):
    ACCEPTED = "accepted"
    DISMISSED = "overruled: not counted"
    RESTORED = "overruled: counted"
    NOT_A_LEAK = "overruled: not a leak"


@dataclass(frozen=True, eq=False)
class Decision:
    """`description` is how the subject read when it was decided. `when` is an ISO date and time."""

    subject: Subject
    ruling: Ruling
    description: str
    note: str
    who: str
    when: str
    hit_rows: Ints


DECISIONS: Slot[tuple[Decision, ...]] = Slot("decisions", tuple[Decision, ...], ())


def ruled_hits(state: State, ruling: Ruling) -> Mask:
    ruled = np.zeros(len(state.hits), bool)
    for decision in state.get(DECISIONS):
        if decision.ruling == ruling:
            ruled[decision.hit_rows] = True
    return ruled
