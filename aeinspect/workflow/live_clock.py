"""What the time is on the clock of a recording that is being written."""

import time
from collections import deque

# The two clocks may drift, and some instruments stop theirs in a pause, so old sightings are forgotten.
_MEMORY_S = 120.0
_LEAST_SIGHTINGS = 10


class LiveClock:
    """A record can reach the file late but never early, so the one that came soonest sets the clock.

    Only the time that has passed on the laptop is used, never its time of day. Any thread may call `now_s`.
    """

    def __init__(self) -> None:
        self._sightings: deque[tuple[float, float]] = deque()
        self._latest_s: float | None = None
        self._offset_s: float | None = None

    def saw(self, latest_s: float, seen_s: float, resumed: bool = False) -> None:
        """The recording had reached `latest_s` when the monotonic clock read `seen_s`."""
        if latest_s == self._latest_s:
            return
        self._latest_s = latest_s
        if resumed:
            self._sightings.clear()
        self._sightings.append((seen_s, latest_s - seen_s))
        while len(self._sightings) > _LEAST_SIGHTINGS and self._sightings[0][0] < seen_s - _MEMORY_S:
            self._sightings.popleft()
        self._offset_s = max(offset_s for _, offset_s in self._sightings)

    def now_s(self) -> float | None:
        offset_s = self._offset_s
        return None if offset_s is None else time.monotonic() + offset_s
