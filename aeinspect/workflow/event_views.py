"""What the floor's panels draw besides the events: the array's expected error, and one event's waveforms."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.locate.coverage import ErrorMap, error_map
from aeinspect.locate.noise import assumed_noise_m
from aeinspect.survey.arrays import Floats
from aeinspect.survey.hits import NO_WAVEFORM
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import TANK, required_tank, setup_problem


@dataclass(frozen=True)
class Trace:
    """One hit of an event. Times are seconds from the event's first arrival; with no waveform there are none.

    `trigger_s` is the threshold crossing, `picked_s` the arrival used, and `fitted_s` the position's own.
    """

    row: int
    channel: int
    distance_m: float
    trigger_s: float
    picked_s: float
    fitted_s: float
    times_s: Floats
    volts: Floats


@derived(TANK)
def expected_error(state: State) -> ErrorMap | None:
    """None until the set-up can locate. The timing noise is the assumed one, so no recording is needed."""
    if setup_problem(state):
        return None
    tank = required_tank(state)
    return error_map(tank, assumed_noise_m(tank) / tank.speed_m_per_s)


def event_traces(project: Project, event: int) -> list[Trace]:
    """Nearest sensor first. Empty if the events have gone stale since this one was chosen."""
    state = project.state
    events = current_events(state)
    if events is None or not 0 <= event < len(events):
        return []
    hits, tank, rows = state.hits, required_tank(state), events.hits_of(event)
    places = {sensor.channel: (sensor.x_m, sensor.y_m, sensor.height_m) for sensor in tank.sensors}
    source = (events.x_m[event], events.y_m[event], events.height_m[event])
    recorded = [row for row in rows.tolist() if hits["waveform"][row] != NO_WAVEFORM]
    waveforms = project.waveforms(np.array(recorded)) if recorded else None
    traces = []
    for row, arrival_s in zip(rows.tolist(), events.arrivals_s(hits["time_s"], rows), strict=True):
        channel = int(hits["channel"][row])
        distance_m = math.dist(source, places[channel])
        trigger_s, picked_s = (float(t - events.time_s[event]) for t in (hits["time_s"][row], arrival_s))
        fitted_s = distance_m / tank.speed_m_per_s - float(events.travel_s[event])
        times_s: Floats = np.empty(0)
        volts = times_s
        if waveforms and row in recorded:
            index = recorded.index(row)
            times_s, volts = waveforms.times_s(index) + trigger_s, waveforms.volts(index)
        traces.append(Trace(row, channel, distance_m, trigger_s, picked_s, fitted_s, times_s, volts))
    return sorted(traces, key=lambda trace: trace.distance_m)
