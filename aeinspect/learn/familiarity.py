"""Telling a hit that resembles nothing in the training data."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.linear import class_spread
from aeinspect.survey.arrays import Floats, Ints

VIEWS = 2
_USUAL_SHARE = 0.99
_MARGIN = 1.4
# Bounds on a limit over the typical distance. The second view has few dimensions, and so a long tail.
_LEAST_RATIO, _MOST_RATIOS = 3.0, (12.0, 40.0)
# One mounting shows nothing of how others differ, so a hit may then stray this far whatever was seen.
_LENIENT_LIMIT = 1.5
# With many mountings, most of what they add is in the training data already.
_STRICT_SLACK = 0.4
_SLACK_DEVIATIONS, _IGNORED_DEVIATIONS = 1.5, 100.0
_MOST_TIGHTENING = 4.0


@dataclass(frozen=True)
class Familiarity:
    """For each class, its mean and the matrices that turn a hit's difference from it into unit noise.

    There are two views: of every feature, and of the directions along which the known classes differ,
    which is often all that a new kind of source shows in.
    """

    means: Floats
    whole: Floats
    telling: Floats

    def distances(self, features: Floats) -> Floats:
        """Mean squared deviations, by hit, class and view."""
        distances = np.empty((len(features), len(self.means), VIEWS))
        for label, mean in enumerate(self.means):
            for view, whiteners in enumerate((self.whole, self.telling)):
                distances[:, label, view] = np.square((features - mean) @ whiteners[label]).sum(axis=1)
        return distances


def fit_familiarity(features: Floats, classes: Ints, tolerances: Floats, is_lenient: bool) -> Familiarity:
    """`tolerances` say how far another mounting may move each feature, and are 0 where that is not known."""
    # Loudness and duration change so much with the mounting that they are left out where there is a choice.
    unstated = _IGNORED_DEVIATIONS if is_lenient and tolerances.any() else _SLACK_DEVIATIONS
    slack = np.where(tolerances > 0, tolerances, unstated) * (1.0 if is_lenient else _STRICT_SLACK)
    means, shared = class_spread(features, classes)
    shared, size = shared + np.diag(np.square(slack)), features.shape[1]
    directions = np.linalg.qr(np.linalg.solve(shared, (means[1:] - means[0]).T))[0]
    whole, telling = [], []
    for label, mean in enumerate(means):
        residuals = features[classes == label] - mean
        own = residuals.T @ residuals + len(residuals) * np.diag(np.square(slack))
        own = (own + size * shared) / (len(residuals) + size)
        whole.append(_whitener(own))
        # Another mounting moves a hit along these directions too, and few sensors cannot say how far.
        telling.append(directions @ _whitener(directions.T @ own @ directions) * (not is_lenient))
    return Familiarity(means, np.array(whole, np.float32), np.array(telling, np.float32))


def _whitener(covariance: Floats) -> Floats:
    """Scaled so that the squared length of a usual deviation is 1."""
    return np.linalg.inv(np.linalg.cholesky(covariance * len(covariance))).T


def fit_limits(distances: Floats, classes: Ints, is_lenient: bool) -> tuple[Floats, Floats]:
    """From held-out hits, by class and view: the typical distance, and that beyond which a hit is not of it.

    A distance is infinite where the class was not in training.
    """
    own = np.maximum(distances[np.arange(len(classes)), classes], 1e-3)
    known = np.isfinite(own[:, 0])
    own, classes, typical, ratio = (
        own[known],
        classes[known],
        np.ones(distances.shape[1:]),
        np.full(VIEWS, np.inf),
    )
    if known.any():
        typical[:] = np.median(own, axis=0)
        for label in np.unique(classes):
            typical[label] = np.median(own[classes == label], axis=0)
        ratio = _MARGIN * np.quantile(own / typical[classes], _USUAL_SHARE, axis=0)
    limits = typical * np.clip(ratio, _LEAST_RATIO, _MOST_RATIOS)
    return typical, np.maximum(limits, _LENIENT_LIMIT if is_lenient else _LENIENT_LIMIT / 10)


def fit_tightening(strangeness: Floats, pooled_share: Floats) -> float:
    """The factor by which the limits can narrow for a wholly pooled hit, whose strangeness scatters less."""
    pooled = pooled_share > 0.5
    if pooled.sum() < 1 / (1 - _USUAL_SHARE):
        return 1.0
    room = (1 / (_MARGIN * strangeness[pooled])) ** (1 / pooled_share[pooled])
    return float(np.clip(np.quantile(room, 1 - _USUAL_SHARE), 1, _MOST_TIGHTENING))
