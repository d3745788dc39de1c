"""Whether two tables that share no hit are parts of one test, cut by time or by channel."""

from collections.abc import Sequence

import numpy as np

from aeinspect.survey.arrays import Floats
from aeinspect.survey.hits import NO_CHANNEL, Hits

_FEWEST_HITS = 10
_LONGEST_GAP_S = 60.0
# Sound crosses the largest tank in this time.
_SAME_EVENT_S = 0.1
_LEAST_SHARE_TOGETHER, _LEAST_OVER_CHANCE = 0.3, 3
_CHANCE_SHIFTS_S = (-1.37, -0.61, 0.43, 1.79)


def other_part(stored: Hits, recordings: Sequence[int], hits: Hits) -> int | None:
    """The first of these recordings, if any, that is of one test with `hits`."""
    # One pass rules out all that listened on the same channel at the same time, which most have.
    meanwhile = (stored["time_s"] >= hits["time_s"].min()) & (stored["time_s"] <= hits["time_s"].max())
    clashing = stored["recording"][meanwhile & np.isin(stored["channel"], hits["channel"])]
    for index in np.setdiff1d(recordings, np.flatnonzero(np.bincount(clashing))).tolist():
        if _is_another_part(stored.take(stored["recording"] == index), hits):
            return index
    return None


def _is_another_part(stored: Hits, hits: Hits) -> bool:
    if min(len(stored), len(hits)) < _FEWEST_HITS:
        return False
    old_s, new_s = np.sort(stored["time_s"]), np.sort(hits["time_s"])
    old, new = (set(np.unique(each["channel"]).tolist()) for each in (stored, hits))
    if old & new:
        gap_s = max(new_s[0] - old_s[-1], old_s[0] - new_s[-1])
        # The one carries the other on if the pause between them is like those within them.
        return bool(0 < gap_s <= min(_LONGEST_GAP_S, 2 * max(np.diff(old_s).max(), np.diff(new_s).max())))
    # Times that are equal throughout are row numbers, and not arrivals.
    if NO_CHANNEL in old | new or np.isin(new_s, old_s).mean() > 0.5:
        return False
    by_chance = np.mean([_share_together(old_s, new_s + shift_s) for shift_s in _CHANCE_SHIFTS_S])
    return bool(_share_together(old_s, new_s) >= max(_LEAST_SHARE_TOGETHER, _LEAST_OVER_CHANCE * by_chance))


def _share_together(old_s: Floats, new_s: Floats) -> float:
    first, last = np.searchsorted(old_s, [new_s - _SAME_EVENT_S, new_s + _SAME_EVENT_S])
    return float((first < last).mean())
