"""Letting the hits of one event, heard on several channels, agree on its class.

No events are built, since a wrong grouping would overrule a hit. Each hit weighs the hits beside it on other
channels by the chance that they share its source. All sums are of integers, so a hit's result is the same in
whatever pieces the data is handled.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aeinspect.survey.arrays import Array, Floats, Ints

# Coincidences are counted over this much of the past.
_MEMORY_S = 3.0
# The chance rate is measured over this many spans before a hit's own.
_CONTROL_SPANS = 8
_SUREST = 0.9
_UNIT = 1 << 24


@dataclass(frozen=True)
class Stream:
    """Hits in time order, where sound takes at most `span_s` to reach every sensor."""

    times_s: Floats
    channels: Ints
    span_s: float

    def take(self, rows: Array | slice) -> "Stream":
        return Stream(self.times_s[rows], self.channels[rows], self.span_s)

    def beside(self, values: Array, earliest: float = -1.0, latest: float = 1.0) -> Ints:
        """For each hit, the sum of whole-number `values` on other channels between these spans from it."""
        first_s, last_s = earliest * self.span_s, latest * self.span_s
        total = _window_sums(self.times_s, values, first_s, last_s)
        for channel in np.unique(self.channels):
            own = np.flatnonzero(self.channels == channel)
            total[own] -= _window_sums(self.times_s[own], values[own], first_s, last_s)
        return total

    @cached_property
    def neighbours(self) -> Ints:
        return self.beside(np.ones(len(self.times_s), np.int64))


def _window_sums(times_s: Floats, values: Array, first_s: float, last_s: float) -> Ints:
    running = np.zeros((len(values) + 1, *values.shape[1:]), np.int64)
    np.cumsum(values, axis=0, out=running[1:])
    ends = np.searchsorted(times_s, times_s + last_s, "right")
    return running[ends] - running[np.searchsorted(times_s, times_s + first_s)]


def look_back_s(span_s: float) -> float:
    """How far before a hit `relatedness` reads. It reads one span ahead."""
    return _MEMORY_S + (_CONTROL_SPANS + 2) * span_s


def relatedness(stream: Stream) -> Floats:
    """The chance that a hit shares its source with those beside it: 0 where chance explains them."""
    ones = np.ones(len(stream.times_s), np.int64)
    by_chance = stream.beside(ones, -_CONTROL_SPANS - 1, -1)
    recent = _window_sums(stream.times_s, np.column_stack([stream.neighbours, by_chance]), -_MEMORY_S, 0)
    excess = recent[:, 0] - recent[:, 1] * 2 / _CONTROL_SPANS
    return np.clip(excess / (recent[:, 0] + 1), 0, _SUREST)


def pooled_share(stream: Stream, related: Floats) -> Floats:
    """How much of a hit's pooled strangeness comes from its neighbours."""
    count = stream.neighbours
    return related * count / (count + 1)


def pool(
    probabilities: Floats, strangeness: Floats, stream: Stream, related: Floats
) -> tuple[Floats, Floats]:
    """Both as they stand once each hit has heard its neighbours. A hit that is sure of itself stays."""
    count = stream.neighbours[:, None]
    chance = np.where(count > 0, related[:, None], 0.0)
    own = np.column_stack([probabilities, np.log(strangeness)])
    theirs = stream.beside(np.rint(own * _UNIT).astype(np.int64)) / _UNIT / np.maximum(count, 1)
    # Hits of one event are far from independent witnesses, so any number of them counts as two.
    evidence = (theirs[:, :-1] + 1e-9) ** np.minimum(count, 2)
    evidence /= evidence.mean(axis=1, keepdims=True)
    pooled = probabilities * (chance * evidence + 1 - chance)
    return (
        pooled / pooled.sum(axis=1, keepdims=True),
        np.exp(own[:, -1] + pooled_share(stream, related) * (theirs[:, -1] - own[:, -1])),
    )
