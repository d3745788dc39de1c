"""The counted activity of each channel, which needs no located events."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.assess.valid_time import per_hour
from aeinspect.survey.tank import Role
from aeinspect.workflow.assess.counting import COUNT_TOPICS, counted, energy_by, hits_in
from aeinspect.workflow.assess.timing import valid_time
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import TANK


@dataclass(frozen=True)
class ChannelActivity:
    """Rates are of counted hits in its own valid time. Guards and disabled sensors are not `graded`."""

    channel: int
    recorded_hits: int
    counted_hits: int
    unlocated_hits: int
    valid_s: float
    hits_per_hour: float
    unlocated_per_hour: float
    energy_j: float
    graded: bool


@derived(*COUNT_TOPICS)
def channel_activity(state: State) -> tuple[ChannelActivity, ...]:
    if not len(state.hits):
        return ()
    time, counts, tank = valid_time(state), counted(state), state.get(TANK)
    column, size, kept = time.column_of(state.hits["channel"]), len(time.channels), counts.hits
    rows = np.flatnonzero(kept)
    columns = (
        time.channels,
        np.bincount(column, minlength=size),
        np.bincount(column[rows], minlength=size),
        np.bincount(column[kept & ~hits_in(state, counts.events)], minlength=size),
        time.channel_s,
        energy_by(state, column[rows], rows, size),
    )
    ungraded = {s.channel for s in (tank.sensors if tank else ()) if s.role == Role.GUARD or not s.enabled}
    return tuple(
        ChannelActivity(
            channel=channel,
            recorded_hits=recorded,
            counted_hits=hits,
            unlocated_hits=unlocated,
            valid_s=valid_s,
            hits_per_hour=per_hour(hits, valid_s),
            unlocated_per_hour=per_hour(unlocated, valid_s),
            energy_j=energy_j,
            graded=channel not in ungraded,
        )
        for channel, recorded, hits, unlocated, valid_s, energy_j in zip(
            *(values.tolist() for values in columns), strict=True
        )
    )


def busiest_channel(state: State) -> ChannelActivity | None:
    graded = [each for each in channel_activity(state) if each.graded and not math.isnan(each.hits_per_hour)]
    return max(graded, key=lambda each: each.hits_per_hour, default=None)
