"""Telling a new kind of source whose single hits could each pass for a trained class.

A source sounds again and again. Averaging a hit's look-alikes from other events cancels their scatter, and
what is left shows whether they centre on a trained class or somewhere else.
"""

import numpy as np

from aeinspect.learn.familiarity import Familiarity
from aeinspect.learn.pooling import Stream, pooled_share
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import Progress

# Look-alikes come from one stretch of this many hits, so that live and later agree.
STRETCH = 1_024
_LOOK_ALIKES = 80
# A rare hit has to borrow look-alikes from other classes, so they count only as far as it follows them.
_LEASH = 1.5
_USUAL_SHARE = 0.95
# Another tank moves every class a little. A new kind differs about as much as the trained ones do.
_LEAST_SHARE_OF_GAP = 2 / 3


def company_distances(
    scaled: Floats,
    usable: Mask,
    stream: Stream,
    related: Floats,
    familiarity: Familiarity,
    progress: Progress,
    first: int = 0,
) -> Floats:
    """By hit from `first` on, and by class. Stretches begin at `first`, and the last reaches back to be full.

    The distance is 0 for a hit that is not `usable`, or that has too few others about it.
    """
    share = pooled_share(stream, related).astype(np.float32)

    def of_stretch(start: int) -> Floats:
        end = min(start + STRETCH, len(scaled))
        low = max(0, end - STRETCH)
        rows, distances = low + np.flatnonzero(usable[low:end]), np.zeros((end - low, len(familiarity.means)))
        if len(rows) >= 2 * _LOOK_ALIKES:
            distances[rows - low] = _distances(scaled[rows], stream.take(rows), share[rows], familiarity)
        return distances[start - low :]

    return np.vstack(parallel_map(of_stretch, range(first, len(scaled), STRETCH), progress))


def _distances(scaled: Floats, stream: Stream, share: Floats, familiarity: Familiarity) -> Floats:
    together = np.abs(stream.times_s[:, None] - stream.times_s) <= stream.span_s
    beside = (together & (stream.channels[:, None] != stream.channels)).astype(np.float32)
    count = beside.sum(axis=1, keepdims=True)
    pooled = scaled + share[:, None] * (beside @ scaled - count * scaled) / np.maximum(count, 1)

    placed = pooled @ familiarity.shared
    apart = np.square(placed).sum(axis=1) - 2 * placed @ placed.T
    apart[together] = np.inf
    alike = apart <= np.partition(apart, _LOOK_ALIKES - 1, axis=1)[:, _LOOK_ALIKES - 1, None]
    centres = alike.astype(np.float32) @ scaled / alike.sum(axis=1, keepdims=True, dtype=np.float32)

    distances = np.empty((len(scaled), len(familiarity.means)))
    for label, (mean, whitener) in enumerate(zip(familiarity.means, familiarity.whole, strict=True)):
        theirs, own = ((each - mean.astype(np.float32)) @ whitener for each in (centres, pooled))
        length = np.linalg.norm(theirs, axis=1) + 1e-9
        distances[:, label] = np.square(np.clip(_LEASH * (own * theirs).sum(axis=1) / length, 0, length))
    return np.where(((~together).sum(axis=1) < _LOOK_ALIKES)[:, None], 0, distances)


def fit_company_limits(distances: Floats, classes: Ints, familiarity: Familiarity) -> Floats:
    """By class, from held-out hits. Empty where too few of those had look-alikes to say."""
    own = distances[np.arange(len(classes)), classes]
    known = np.isfinite(own) & distances.any(axis=1)
    own, classes, count = own[known], classes[known], len(familiarity.means)
    if len(own) < 2 * _LOOK_ALIKES:
        return np.empty(0)
    # A class with few hits takes after the others.
    typical = (np.bincount(classes, own, count) + _LOOK_ALIKES * own.mean()) / (
        np.bincount(classes, minlength=count) + _LOOK_ALIKES
    )
    gaps = familiarity.distances(familiarity.means)[..., 0] + np.diag(np.full(count, np.inf))
    return np.maximum(
        typical * np.quantile(own / typical[classes], _USUAL_SHARE), _LEAST_SHARE_OF_GAP**2 * gaps.min(axis=0)
    )
