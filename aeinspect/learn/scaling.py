"""Bringing features to one scale, and filling in those that a hit lacks."""

from dataclasses import dataclass

import numpy as np

from aeinspect.learn.linear import shrunk
from aeinspect.survey.arrays import Floats, Ints

_HEAVY_TAIL = 8.0
_FARTHEST = 50.0


@dataclass(frozen=True)
class Scaling:
    """A feature with a `knee` above 0 is taken as a logarithm beyond it, before the centre and spread."""

    knee: Floats
    centre: Floats
    spread: Floats
    covariance: Floats

    def take(self, columns: Ints) -> "Scaling":
        covariance = self.covariance[np.ix_(columns, columns)]
        return Scaling(self.knee[columns], self.centre[columns], self.spread[columns], covariance)

    def apply(self, features: Floats) -> Floats:
        """A missing value becomes what the hit's other features predict."""
        scaled = np.clip(
            (_compressed(features, self.knee) - self.centre) / self.spread, -_FARTHEST, _FARTHEST
        )
        missing = np.isnan(scaled)
        rows = np.flatnonzero(missing.any(axis=1))
        while len(rows):
            lacks = missing[rows[0]]
            same = (missing[rows] == lacks).all(axis=1)
            known = self.covariance[~lacks]
            weights = np.linalg.solve(known[:, ~lacks], known[:, lacks])
            scaled[np.ix_(rows[same], lacks)] = scaled[np.ix_(rows[same], ~lacks)] @ weights
            rows = rows[~same]
        return scaled.astype(np.float32)


def _compressed(features: Floats, knee: Floats) -> Floats:
    values = np.where(np.isfinite(features), features, np.nan).astype(np.float64)
    values[:, knee > 0] = np.arcsinh(values[:, knee > 0] / knee[knee > 0])
    return values


def fit_scaling(features: Floats, tolerances: Floats | None = None) -> Scaling:
    """A feature with a tolerance is already a logarithm, in which changes below that mean little."""
    tolerances = np.zeros(features.shape[1]) if tolerances is None else tolerances
    knee = np.zeros(features.shape[1])
    for column in np.flatnonzero(tolerances == 0):
        sizes = np.abs(features[:, column])
        if len(sizes := sizes[np.isfinite(sizes) & (sizes > 0)]):
            low, middle, high = np.quantile(sizes, [0.05, 0.5, 0.99])
            knee[column] = low if high > _HEAVY_TAIL * middle or middle > _HEAVY_TAIL * 2 * low else 0
    values = np.ma.masked_invalid(_compressed(features, knee))
    centre = values.mean(axis=0).filled(0)
    spread = np.hypot(values.std(axis=0).filled(0), tolerances / 4)
    is_constant = spread <= 1e-7 * np.abs(centre)
    spread[is_constant] = np.where(centre == 0, 1, np.abs(centre))[is_constant]
    scaled = ((values - centre) / spread).filled(0)
    return Scaling(knee, centre, spread, shrunk(scaled.T @ scaled / len(scaled), 0.02))
