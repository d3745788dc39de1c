"""Which stretches of the timeline count, on each channel and for the floor as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aeinspect.assess.fates import FATE_TITLES, LOCATING_HITS, Fate
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.classes import LEAK, Classes, Meaning
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Marker, MarkerKind
from aeinspect.survey.windows import Window, window_of_each_hit

Span = tuple[float, float]
WHOLE_TIMELINE: Span = (-np.inf, np.inf)
HOUR_S = 3600.0
# The gaps between recordings, which hold no hits and are nobody's loss.
_UNRECORDED = -1


@dataclass(frozen=True)
class LostPeriod:
    """Time that does not count, on the timeline."""

    start_s: float
    end_s: float
    fate: Fate
    reason: str = ""


@dataclass(frozen=True)
class ValidTime:
    """The timeline cut at `edges_s`. `by_channel` has a `Fate` for each piece and channel, `overall` for each
    piece: time counts for the floor while enough channels to locate with are left. `is_raw` pieces would be
    valid had no window been labelled as a noise or a leak.
    """

    edges_s: Floats
    channels: Ints
    by_channel: Ints
    overall: Ints
    is_raw: Mask
    lost: tuple[LostPeriod, ...]

    @property
    def is_valid(self) -> Mask:
        return self.overall == Fate.COUNTED

    def seconds(self, pieces: Mask, within: Span = WHOLE_TIMELINE) -> float:
        # Rounded, because spans are stretched by the least possible step to take in their ends.
        return round(float(np.diff(self.edges_s.clip(*within))[pieces].sum()), 7)

    @property
    def valid_s(self) -> float:
        return self.seconds(self.is_valid)

    @property
    def raw_s(self) -> float:
        return self.seconds(self.is_raw)

    @property
    def recorded_s(self) -> float:
        return self.seconds(self.overall != _UNRECORDED)

    @property
    def channel_s(self) -> Floats:
        return (np.diff(self.edges_s) @ (self.by_channel == Fate.COUNTED)).round(7)

    def column_of(self, channel: Ints) -> Ints:
        """Each channel number's place in `channels`."""
        places = np.zeros(self.channels.max() + 1, np.int16)
        places[self.channels] = np.arange(len(self.channels))
        return places[channel]

    def piece_at(self, timeline_s: Floats) -> Ints:
        return np.searchsorted(self.edges_s[1:-1], timeline_s, "right")

    def fate_at(self, timeline_s: Floats, channel: Ints) -> Ints:
        return self.by_channel.clip(0)[self.piece_at(timeline_s), self.column_of(channel)]

    def _elapsed_at_edges(self) -> Floats:
        return np.r_[0.0, np.cumsum(np.diff(self.edges_s) * self.is_valid)]

    def elapsed_s(self, timeline_s: Floats) -> Floats:
        """The valid time gone by at these moments."""
        return np.interp(timeline_s, self.edges_s, self._elapsed_at_edges())

    def moments_s(self, elapsed_s: Floats) -> Floats:
        """When on the timeline this much valid time had gone by."""
        valid = np.flatnonzero(self.is_valid)
        if not len(valid):
            return np.full(len(elapsed_s), self.edges_s[0])
        begun_s = self._elapsed_at_edges()[valid]
        piece = np.searchsorted(begun_s[1:], elapsed_s)
        return self.edges_s[valid][piece] + elapsed_s - begun_s[piece]


def per_hour(count: float, seconds: float) -> float:
    """NaN without any time."""
    return count * HOUR_S / seconds if seconds > 0 else float("nan")


def pauses(markers: Sequence[Marker], end_s: float) -> list[Span]:
    found: list[Span] = []
    since_s = None
    for marker in sorted(markers, key=lambda marker: marker.time_s):
        if marker.kind in (MarkerKind.PAUSE, MarkerKind.STOP) and since_s is None:
            since_s = marker.time_s
        elif marker.kind == MarkerKind.START and since_s is not None:
            found.append((since_s, marker.time_s))
            since_s = None
    return found if since_s is None or since_s >= end_s else [*found, (since_s, end_s)]


def window_fate(window: Window, classes: Classes) -> Fate:
    """Corrosion goes on under a noise or a leak, so dropping the hits and keeping the time would hide it."""
    if classes[window.hit_class].key == LEAK:
        return Fate.LEAK_WINDOW
    by_meaning = {Meaning.NOISE: Fate.NOISE_WINDOW, Meaning.EXCLUDED: Fate.EXCLUDED}
    return by_meaning.get(classes[window.hit_class].meaning, Fate.COUNTED)


def cut_timeline(
    recorded: Sequence[Span],
    lost: Sequence[LostPeriod],
    windows: Sequence[tuple[Window, Fate]],
    classes: Classes,
    channels: Sequence[int],
) -> ValidTime:
    """All times are on the timeline, and the windows all name recording 0."""
    numbers = np.array(channels or [0])
    spans = [*recorded, *((p.start_s, p.end_s) for p in lost), *((w.start_s, w.end_s) for w, _ in windows)]
    first_s, last_s = (recorded[0][0], recorded[-1][1]) if recorded else (0.0, 0.0)
    inner_s = np.unique(spans)
    edges_s = np.r_[first_s, inner_s[(inner_s > first_s) & (inner_s < last_s)], last_s]
    starts_s = edges_s[:-1]

    # A probe hit at the start of each piece on each channel finds the window that rules there.
    time_s, channel = np.repeat(starts_s, len(numbers)), np.tile(numbers, len(starts_s))
    probes = Hits({"time_s": time_s, "channel": channel, "recording": np.zeros(len(time_s))})
    owner = window_of_each_hit(probes, np.arange(len(probes)), [w for w, _ in windows], classes)
    owner = owner.reshape(len(starts_s), -1)
    fates = np.array([*(fate for _, fate in windows), Fate.COUNTED], np.int8)[owner]
    is_lost = np.zeros(len(starts_s), bool)
    for period in lost:
        inside = (starts_s >= period.start_s) & (starts_s < period.end_s)
        fates[inside] = np.minimum(fates[inside], period.fate)
        is_lost |= inside
    for before, after in pairwise(recorded):
        fates[(starts_s >= before[1]) & (starts_s < after[0])] = _UNRECORDED

    deciding = np.argsort(fates, axis=1, kind="stable")[:, -min(LOCATING_HITS, len(numbers))]
    pieces = np.arange(len(starts_s))
    overall, owner = fates[pieces, deciding], owner[pieces, deciding]
    periods: list[LostPeriod] = []
    for piece in np.flatnonzero((overall != Fate.COUNTED) & (overall != _UNRECORDED)):
        fate, start_s = Fate(overall[piece]), float(edges_s[piece])
        reason = FATE_TITLES[fate]
        if fate in (Fate.EXCLUDED, Fate.NOISE_WINDOW, Fate.LEAK_WINDOW):
            window = windows[owner[piece]][0]
            reason = ": ".join(filter(None, (f"Labelled {classes[window.hit_class].name}", window.note)))
        if periods and (periods[-1].end_s, periods[-1].reason) == (start_s, reason):
            start_s = periods.pop().start_s
        periods.append(LostPeriod(start_s, float(edges_s[piece + 1]), fate, reason))
    is_raw = (overall > Fate.EXCLUDED) & ~is_lost
    lasting = tuple(period for period in periods if period.end_s - period.start_s > 1e-6)
    return ValidTime(edges_s, numbers, fates, overall, is_raw, lasting)
