"""Windows proposed from changes in the hit rate."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from aeinspect.features.rate_changes import rate_changes
from aeinspect.survey.arrays import Floats
from aeinspect.workflow.labels import WINDOWS
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, time_order
from aeinspect.workflow.sensor_checks import SENSOR_CHECKS
from aeinspect.workflow.state import HITS, Slot, State, derived

# A period is proposed when its rate is this many times the quiet rate.
RAISED = 1.5
_QUIET_SHARE = 0.2
# Such a step in the rate ends a proposal, or accepting it as one noise could take a leak along.
_ANOTHER_SOURCE = 2.0


@dataclass(frozen=True)
class Proposal:
    recording: int
    start_s: float
    end_s: float
    hits_per_s: float


REJECTED_PROPOSALS: Slot[tuple[Proposal, ...]] = Slot("rejected_proposals", tuple[Proposal, ...], ())


PROPOSAL_TOPICS = (HITS, RECORDINGS, WINDOWS, SENSOR_CHECKS, REJECTED_PROPOSALS)


@derived(HITS, RECORDINGS)
def steady_periods(state: State) -> list[tuple[Floats, Floats]]:
    """For each recording, the edges of its periods of steady rate and their rates."""
    order, recordings = time_order(state), state.get(RECORDINGS)
    counts = np.bincount(state.hits["recording"], minlength=len(recordings))
    periods: list[tuple[Floats, Floats]] = []
    for recording, times_s in zip(
        recordings, np.split(state.hits["time_s"][order], np.cumsum(counts)), strict=False
    ):
        edges = rate_changes(times_s, recording.start_s, recording.end_s)
        periods.append((edges, np.diff(np.searchsorted(times_s, edges)) / np.maximum(np.diff(edges), 1e-9)))
    return periods


def nearest_rate_change(state: State, recording: int, time_s: float, within_s: float = np.inf) -> float:
    """`time_s` itself where no change is that near."""
    edges = steady_periods(state)[recording][0]
    nearest = float(edges[np.abs(edges - time_s).argmin()])
    return nearest if abs(nearest - time_s) <= within_s else time_s


@derived(*PROPOSAL_TOPICS)
def proposals(state: State) -> list[Proposal]:
    """Periods of raised rate that are not yet mostly under a window or a rejected proposal."""
    settled = [(each.recording, each.start_s, each.end_s) for each in state.get(WINDOWS)]
    settled += [(each.recording, each.start_s, each.end_s) for each in state.get(REJECTED_PROPOSALS)]
    settled += [(each.recording, each.start_s, each.end_s) for each in state.get(SENSOR_CHECKS).periods]
    found = []
    for recording, (edges, rates) in enumerate(steady_periods(state)):
        for start_s, end_s in _raised_periods(edges, rates):
            covered_s = sum(
                max(0.0, min(end_s, end) - max(start_s, start))
                for owner, start, end in settled
                if owner == recording
            )
            if covered_s < (end_s - start_s) / 2:
                inside = (edges[:-1] >= start_s) & (edges[1:] <= end_s)
                rate = np.average(rates[inside], weights=np.diff(edges)[inside])
                found.append(Proposal(recording, start_s, end_s, float(rate)))
    return found


def _raised_periods(edges: Floats, rates: Floats) -> list[tuple[float, float]]:
    if len(rates) < 2:
        return []
    quiet = np.quantile(rates, _QUIET_SHARE, weights=np.diff(edges), method="inverted_cdf")
    is_raised = rates > RAISED * quiet
    is_step = np.maximum(rates[1:], rates[:-1]) > _ANOTHER_SOURCE * np.minimum(rates[1:], rates[:-1])
    source = np.r_[0, np.cumsum(is_step | np.diff(is_raised))]
    runs = [list(run) for _, run in groupby(np.flatnonzero(is_raised), source.__getitem__)]
    return [(float(edges[run[0]]), float(edges[run[-1] + 1])) for run in runs]


def reject_proposals(project: Project, rejected: list[Proposal]) -> None:
    description = f"Reject the window proposed at {rejected[0].start_s:.1f} s" + " and others" * (
        len(rejected) > 1
    )
    with project.lock:
        project.edit(description, {REJECTED_PROPOSALS: (*project.state.get(REJECTED_PROPOSALS), *rejected)})
