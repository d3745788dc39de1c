"""Telling a hit that resembles nothing in the training data."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.linear import class_spread, shrunk
from aeinspect.survey.arrays import Floats, Ints

_USUAL_SHARE = 0.99
_MARGIN = 1.3


@dataclass(frozen=True)
class Familiarity:
    """For each class, its mean and the matrix that turns a hit's difference from it into unit noise."""

    means: Floats
    whiteners: Floats

    def distances(self, features: Floats) -> Floats:
        """Mean squared deviations from each class, a column a class."""
        pairs = zip(self.means, self.whiteners, strict=True)
        return np.column_stack([np.square((features - mean) @ matrix).mean(axis=1) for mean, matrix in pairs])


def fit_familiarity(features: Floats, classes: Ints, tolerances: Floats) -> Familiarity:
    means, shared = class_spread(features, classes)
    whiteners = []
    for label, mean in enumerate(means):
        residuals = features[classes == label] - mean
        own = (residuals.T @ residuals + len(mean) * shared) / (len(residuals) + len(mean))
        covariance = shrunk(own, 0.05) + np.diag(np.square(tolerances))
        whiteners.append(np.linalg.inv(np.linalg.cholesky(covariance)).T)
    return Familiarity(means, np.array(whiteners, np.float32))


def fit_limits(distances: Floats, classes: Ints, class_count: int) -> Floats:
    return np.full(class_count, 1e9)
