"""Telling a new kind of source whose single hits could each pass for a trained class.

A source sounds again and again. Averaging a hit's look-alikes from other events cancels their scatter, and
what is left shows whether they centre on a trained class or somewhere else.
"""

from dataclasses import dataclass, field, replace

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
# Another tank moves every class a little. A new kind differs about as much as the trained ones do.
_LEAST_SHARE_OF_GAP = 2 / 3


@dataclass(frozen=True)
class CompanyRule:
    """What `fit_company` and `Company.calibrated` are given."""

    columns: Ints
    strict_classes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    usual_share: float = 0.99


@dataclass(frozen=True)
class Company:
    """`whiteners` turn a difference from each class's mean into unit noise, and `shared` one between hits.

    `limits` are by class, and empty until held-out hits have given them.
    """

    means: Floats
    whiteners: Floats
    shared: Floats
    limits: Floats

    def distances(
        self,
        scaled: Floats,
        usable: Mask,
        stream: Stream,
        related: Floats,
        progress: Progress,
        first: int = 0,
    ) -> Floats:
        """By hit from `first` on, and by class. Stretches begin there, and the last reaches back to be full.

        The distance is 0 for a hit that is not `usable`, or that has too few others about it.
        """
        share = pooled_share(stream, related).astype(np.float32)

        def of_stretch(start: int) -> Floats:
            end = min(start + STRETCH, len(scaled))
            low = max(0, end - STRETCH)
            rows, found = low + np.flatnonzero(usable[low:end]), np.zeros((end - low, len(self.means)))
            if len(rows) >= 2 * _LOOK_ALIKES:
                found[rows - low] = self._within(scaled[rows], stream.take(rows), share[rows])
            return found[start - low :]

        return np.vstack(parallel_map(of_stretch, range(first, len(scaled), STRETCH), progress))

    def _within(self, scaled: Floats, stream: Stream, share: Floats) -> Floats:
        together = np.abs(stream.times_s[:, None] - stream.times_s) <= stream.span_s
        beside = (together & (stream.channels[:, None] != stream.channels)).astype(np.float32)
        count = beside.sum(axis=1, keepdims=True)
        pooled = scaled + share[:, None] * (beside @ scaled - count * scaled) / np.maximum(count, 1)

        placed = pooled @ self.shared
        apart = np.square(placed).sum(axis=1) - 2 * placed @ placed.T
        apart[together] = np.inf
        alike = apart <= np.partition(apart, _LOOK_ALIKES - 1, axis=1)[:, _LOOK_ALIKES - 1, None]
        centres = alike.astype(np.float32) @ scaled / alike.sum(axis=1, keepdims=True, dtype=np.float32)

        by_class = []
        for mean, whitener in zip(self.means, self.whiteners, strict=True):
            theirs, own = (centres - mean) @ whitener, (pooled - mean) @ whitener
            length = np.linalg.norm(theirs, axis=1) + 1e-9
            by_class.append(np.square(np.clip(_LEASH * (own * theirs).sum(axis=1) / length, 0, length)))
        return np.where((~together).sum(axis=1) < _LOOK_ALIKES, 0, by_class).T

    def strangeness(self, distances: Floats) -> Floats:
        """It passes 1 for a stranger."""
        return (distances / self.limits).min(axis=1)

    def calibrated(self, distances: Floats, classes: Ints, usual_share: float) -> "Company | None":
        """With limits that this share of held-out hits keep to, or None if too few had look-alikes."""
        own = distances[np.arange(len(classes)), classes]
        known = np.isfinite(own) & (np.nan_to_num(distances, posinf=0) > 0).any(axis=1)
        own, classes, count = own[known], classes[known], len(self.means)
        if len(own) < 2 * _LOOK_ALIKES:
            return None
        # A class with few hits takes after the others.
        typical = (np.bincount(classes, own, count) + _LOOK_ALIKES * own.mean() + 1e-9) / (
            np.bincount(classes, minlength=count) + _LOOK_ALIKES
        )
        gaps = np.square((self.means - self.means[:, None]) @ self.whiteners).sum(axis=2)
        np.fill_diagonal(gaps, np.inf)
        usual = typical * np.quantile(own / typical[classes], usual_share)
        return replace(self, limits=np.maximum(usual, _LEAST_SHARE_OF_GAP**2 * gaps.min(axis=1)) + 1e-9)


def fit_company(every: Familiarity, some: Familiarity, columns: Ints, strict_classes: Ints) -> Company:
    """It goes by `some`, which is of these `columns`, but for the `strict_classes` by `every` feature."""
    whiteners, shared = np.zeros_like(every.whole), np.zeros((every.means.shape[1], len(columns)), np.float32)
    whiteners[:, columns, : len(columns)] = some.whole
    whiteners[strict_classes] = every.whole[strict_classes]
    spread = np.mean([np.linalg.inv(each @ each.T) for each in some.whole.astype(float)], axis=0)
    shared[columns] = np.linalg.cholesky(np.linalg.inv(spread))
    return Company(every.means.astype(np.float32), whiteners, shared, np.empty(0))
