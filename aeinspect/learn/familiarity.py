"""Telling a hit that resembles nothing in the training data."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.linear import class_spread
from aeinspect.survey.arrays import Floats, Ints

_USUAL_SHARE = 0.99
_MARGIN = 1.4
_LEAST_RATIO, _MOST_RATIO = 3.0, 12.0
# One mounting shows nothing of how others differ, so a hit may then stray this far whatever was seen.
_NARROW_LIMIT = 1.5
# With many mountings, most of what they add is in the training data already.
_BROAD_SLACK = 0.4
_SLACK_DEVIATIONS = 1.5
_TELLING_WEIGHT = 1.5
_MOST_TIGHTENING = 4.0


@dataclass(frozen=True)
class Familiarity:
    """For each class, its mean and the matrix that turns a hit's difference from it into unit noise."""

    means: Floats
    whiteners: Floats

    def distances(self, features: Floats) -> Floats:
        """Mean squared deviations from each class, a column a class."""
        pairs = zip(self.means, self.whiteners, strict=True)
        return np.column_stack([np.square((features - mean) @ matrix).sum(axis=1) for mean, matrix in pairs])


def fit_familiarity(features: Floats, classes: Ints, tolerances: Floats, is_narrow: bool) -> Familiarity:
    """`tolerances` say how far another mounting may move each feature, and are 0 where that is not known."""
    slack = np.where(tolerances > 0, tolerances, _SLACK_DEVIATIONS) * (1.0 if is_narrow else _BROAD_SLACK)
    means, shared = class_spread(features, classes)
    shared, size = shared + np.diag(np.square(slack)), features.shape[1]
    # A new kind of source often shows only in the few directions along which the known kinds differ.
    telling = np.linalg.solve(shared, (means[1:] - means[0]).T)
    telling = np.linalg.qr(telling)[0]
    whiteners = []
    for label, mean in enumerate(means):
        residuals = features[classes == label] - mean
        own = (residuals.T @ residuals + len(residuals) * np.diag(np.square(slack)) + size * shared) / (
            len(residuals) + size
        )
        whitener = _whitener(own)
        if not is_narrow:
            whitener = np.hstack([whitener, _TELLING_WEIGHT * telling @ _whitener(telling.T @ own @ telling)])
        whiteners.append(whitener)
    return Familiarity(means, np.array(whiteners, np.float32))


def _whitener(covariance: Floats) -> Floats:
    """Scaled so that the squared length of a usual deviation is 1."""
    return np.linalg.inv(np.linalg.cholesky(covariance * len(covariance))).T


def fit_limits(distances: Floats, classes: Ints, is_narrow: bool) -> tuple[Floats, Floats]:
    """From held-out hits: each class's typical distance, and that beyond which a hit is not of it.

    A distance is infinite where the class was not in training.
    """
    own = distances[np.arange(len(classes)), classes]
    own, classes = np.maximum(own[np.isfinite(own)], 1e-3), classes[np.isfinite(own)]
    typical = np.full(distances.shape[1], np.median(own) if len(own) else 1.0)
    for label in np.unique(classes):
        typical[label] = np.median(own[classes == label])
    ratio = _MARGIN * np.quantile(own / typical[classes], _USUAL_SHARE) if len(own) else _MOST_RATIO
    limits = typical * np.clip(ratio, _LEAST_RATIO, _MOST_RATIO)
    return typical, np.maximum(limits, _NARROW_LIMIT if is_narrow else _NARROW_LIMIT / 10)


def fit_tightening(strangeness: Floats, pooled_share: Floats) -> float:
    """The factor by which the limits can narrow for a wholly pooled hit, whose strangeness scatters less."""
    pooled = pooled_share > 0.5
    if pooled.sum() < 1 / (1 - _USUAL_SHARE):
        return 1.0
    room = (1 / (_MARGIN * strangeness[pooled])) ** (1 / pooled_share[pooled])
    return float(np.clip(np.quantile(room, 1 - _USUAL_SHARE), 1, _MOST_TIGHTENING))
