"""A project's recordings, and the one timeline on which they lie end to end."""

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.recording import Recording
from aeinspect.workflow.state import HITS, Slot, State, derived

# The hits' `recording` column indexes this. Each hit lies between its recording's `start_s` and `end_s`.
RECORDINGS: Slot[tuple[Recording, ...]] = Slot("recordings", tuple[Recording, ...], ())
GAP_S = 10.0


@derived(RECORDINGS)
def offsets_s(state: State) -> Floats:
    """What to add to each recording's clock to get the timeline's. The first keeps its own clock."""
    recordings = state.get(RECORDINGS)
    offsets = np.zeros(len(recordings))
    for index in range(1, len(recordings)):
        offsets[index] = offsets[index - 1] + recordings[index - 1].end_s + GAP_S - recordings[index].start_s
    return offsets


def timeline_span_s(state: State) -> tuple[float, float]:
    recordings = state.get(RECORDINGS)
    if not recordings:
        return 0.0, 0.0
    return recordings[0].start_s, recordings[-1].end_s + float(offsets_s(state)[-1])


def recording_at(state: State, timeline_s: float) -> int:
    """The recording that a moment on the timeline lies in, or is nearest to."""
    starts = offsets_s(state) + [recording.start_s for recording in state.get(RECORDINGS)]
    return int(np.searchsorted(starts[1:] - GAP_S / 2, timeline_s))


@derived(HITS, RECORDINGS)
def timeline_s(state: State) -> Floats:
    hits, offsets = state.hits, offsets_s(state)
    return hits["time_s"] + offsets[hits["recording"]] if len(offsets) > 1 else hits["time_s"]


@derived(HITS, RECORDINGS)
def time_order(state: State) -> Ints:
    """Hit rows by recording, then time."""
    return np.argsort(timeline_s(state), kind="stable")


@derived(HITS, RECORDINGS)
def channels(state: State) -> list[int]:
    """Those with hits."""
    return np.flatnonzero(np.bincount(state.hits["channel"])).tolist()


def is_simulated(state: State) -> bool:
    return any(recording.simulated for recording in state.get(RECORDINGS))
