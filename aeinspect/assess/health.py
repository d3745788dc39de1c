"""Whether each channel is listening as it should, judged against the others."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from aeinspect.assess.fates import tally
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.recording import Acquisition
from aeinspect.survey.wording import count_of, minutes_text

RECENT_S = 60.0
_LATELY_S = 600.0
_BINS = 240
_SHORTEST_SILENCE_S = 30.0
# Past this, the channels that still hear are believed even if they are the minority.
_LONG_SILENCE_S = 300.0
_TELLING_HITS = 20
_NOISY_FACTOR = 5.0
_DEAF_FACTOR = 50.0
_CLIPPED_SHARE = 0.1
_BUSY_SHARE = 1 / 3


class Condition(StrEnum):
    GOOD = "good"
    SILENT = "silent"
    NOISY = "noisy"
    SATURATED = "saturated"


@dataclass(frozen=True)
class ChannelHealth:
    channel: int
    condition: Condition
    hits_per_s: float
    sentence: str

    @property
    def is_unheard(self) -> bool:
        """Without a hit, while the others had too few to call it silent."""
        return self.condition == Condition.GOOD and not self.hits_per_s


@dataclass(frozen=True)
class Heard:
    """Hits on a clock that runs from 0 to `span_s`. `column` is each one's place in `channels`."""

    channels: Ints
    span_s: float
    time_s: Floats
    column: Ints
    amplitude_db: Floats
    duration_s: Floats

    def since(self, start_s: float) -> "Heard":
        start_s = max(start_s, 0.0)
        rows = np.flatnonzero(self.time_s >= start_s)
        kept = (self.column[rows], self.amplitude_db[rows], self.duration_s[rows])
        return Heard(self.channels, self.span_s - start_s, self.time_s[rows] - start_s, *kept)

    def bin_of(self, bins: int) -> Ints:
        return (self.time_s * (bins / max(self.span_s, 1e-9))).astype(np.int64).clip(0, bins - 1)

    def binned(self, bins: int) -> Ints:
        """Hits by equal stretch of time and by channel."""
        return tally(self.bin_of(bins), self.column, bins, len(self.channels))

    def deaf_s(self, acquisition: Acquisition) -> Floats:
        """For how long each hit kept its channel from hearing another."""
        return np.fmax(self.duration_s, 0) + (acquisition.hdt_s or 0.0) + (acquisition.hlt_s or 0.0)

    def by_channel(self, weights: Array | None = None) -> Floats:
        return np.bincount(self.column, weights, len(self.channels)).astype(float)


def _silence(counts: Ints, column: int, bin_s: float, ongoing: bool) -> tuple[float, int]:
    """The longest time without a hit that chance does not explain, and the others' usual hits in it."""
    own, others = counts[:, column], np.delete(counts, column, axis=1)
    bounds = np.flatnonzero(np.diff(np.r_[False, own == 0, False])).reshape(-1, 2)
    for start, end in sorted(bounds.tolist(), key=lambda run: run[0] - run[1]):
        silent_s, meanwhile = (end - start) * bin_s, others[start:end].sum(axis=0)
        if silent_s < _SHORTEST_SILENCE_S and own.any():
            break
        # A channel that hears less than the others at other times needs a longer silence to stand out.
        handicap = np.median(others.sum(axis=0) - meanwhile) / max(own.sum(), 1)
        needed = _TELLING_HITS * np.clip(handicap, 1, 10)
        if silent_s >= _LONG_SILENCE_S and np.count_nonzero(meanwhile) >= 2:
            meanwhile = meanwhile[meanwhile > 0]
        if np.median(meanwhile) >= needed and (end == len(own) or not ongoing):
            return silent_s, int(np.median(meanwhile))
    return 0.0, 0


def _beside_others(hits: Floats, column: int) -> tuple[int, int]:
    """A channel's hits, and the median of the other channels that have any."""
    others = np.delete(hits, column)
    return int(hits[column]), int(np.median(others[others > 0])) if others.any() else 0


def _compared(own: int, usual: int) -> str:
    return f"had {count_of(own, 'hit')}, while others had about {usual:,} each"


def channel_health(heard: Heard, acquisition: Acquisition, ongoing: bool) -> tuple[ChannelHealth, ...]:
    """Over the whole span, or if `ongoing` as things stand at its end."""
    counts = heard.binned(_BINS)
    judged = heard.since(heard.span_s - RECENT_S) if ongoing else heard
    hits, span_s = judged.by_channel(), max(judged.span_s, 1.0)
    lately = heard.since(heard.span_s - _LATELY_S).by_channel() if ongoing else hits
    busy = np.minimum(judged.by_channel(judged.deaf_s(acquisition)) / span_s, 1)
    clipped = judged.by_channel(judged.amplitude_db >= (acquisition.full_scale_db or np.inf) - 1)

    def diagnosis(column: int) -> tuple[Condition, str]:
        if len(hits) > 1:
            silent_s, meanwhile = _silence(counts, column, heard.span_s / _BINS, ongoing)
            if meanwhile:
                told = f"had no hit for {minutes_text(silent_s)}, while others had about {meanwhile:,} each"
                return Condition.SILENT, told
        if busy[column] >= _BUSY_SHARE:
            return Condition.SATURATED, f"is busy with hits {busy[column]:.0%} of the time, and misses others"
        if clipped[column] >= max(5, _CLIPPED_SHARE * hits[column]):
            return (
                Condition.SATURATED,
                f"reaches full scale on {clipped[column] / hits[column]:.0%} of its hits",
            )
        own, usual = _beside_others(hits, column)
        if len(hits) > 2 and own >= _NOISY_FACTOR * usual + _TELLING_HITS:
            return Condition.NOISY, _compared(own, usual)
        own, usual = _beside_others(lately, column)
        if np.count_nonzero(lately) - bool(own) >= 2 and usual >= _DEAF_FACTOR * (own + 1):
            return Condition.SILENT, _compared(own, usual)
        return Condition.GOOD, "shows no fault" if hits[column] else "has had no hit to judge it by"

    found = []
    for column, channel in enumerate(heard.channels.tolist()):
        condition, told = diagnosis(column)
        rate = float(hits[column] / span_s)
        found.append(ChannelHealth(channel, condition, rate, f"Channel {channel} {told}."))
    return tuple(found)
