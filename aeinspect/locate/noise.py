"""The timing noise that a survey's own misfits show, and the 95% radius that follows from it."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.tank import Tank

_DOF_CHOICES = (2.0, 3.0, 5.0, 8.0, 15.0, 40.0, 200.0)
_MOST_EVENTS = 4000
# With fewer degrees of freedom than this in all, the assumed noise still has a say.
_ENOUGH_DOF = 20


@dataclass(frozen=True)
class Noise:
    """Events' timing noise, as a path, is about `scale_m`, and the more alike the higher `dof`."""

    scale_m: float
    dof: float

    def variance(self, squares: Floats, dof: Ints) -> Floats:
        """Each event's own, given its sum of squared misfits and their degrees of freedom."""
        return (self.dof * self.scale_m**2 + squares) / (self.dof + dof)


@dataclass(frozen=True)
class Calibration:
    """What was learnt of a survey as a whole, with which more of it can be located.

    `misfit_m` is the usual misfit at the stated speed. `slowness` is the stated speed over that which fits
    best. A hit of `faintest_db` triggers `walk_m` late, and a louder one less so.
    """

    misfit_m: float
    noise: Noise
    slowness: float = 1.0
    walk_m: float = 0.0
    faintest_db: float = 0.0


def assumed_noise_m(tank: Tank) -> float:
    """Before anything is heard: 0.3% of the time to cross the tank, and no less than a microsecond."""
    return max(0.003 * tank.floor.span_m, 1e-6 * tank.speed_m_per_s)


def estimate_noise(squares: Floats, dof: Ints, tank: Tank) -> Noise:
    """By maximum likelihood, with the events' variances drawn from a scaled inverse chi-squared law."""
    informative = np.flatnonzero(dof > 0)
    chosen = informative[:: len(informative) // _MOST_EVENTS + 1]
    dof = dof[chosen]
    squares = np.maximum(squares[chosen], dof * (1e-6 * tank.floor.span_m) ** 2)
    total_dof = int(dof.sum())
    if total_dof < _ENOUGH_DOF:
        return Noise(
            math.sqrt((squares.sum() + 2 * assumed_noise_m(tank) ** 2) / (total_dof + 2)), 2 + total_dof / 2
        )
    values, counts = np.unique(dof, return_counts=True)
    best = (-math.inf, 0.0, 0.0)
    for prior in _DOF_CHOICES:
        variance = float(np.median(squares / dof))
        for _ in range(8):
            weights = (prior + dof) / (prior * variance + squares)
            variance = float(weights @ squares) / total_dof * variance
        likelihood = sum(n * math.lgamma((prior + d) / 2) for d, n in zip(values, counts, strict=True))
        likelihood += len(dof) * (prior / 2 * math.log(prior * variance) - math.lgamma(prior / 2))
        likelihood -= (prior + dof) @ np.log(prior * variance + squares) / 2
        best = max(best, (likelihood, variance, prior))
    return Noise(math.sqrt(best[1]), min(best[2], total_dof / 2))


def radius_95(xx: Floats, xy: Floats, yy: Floats, dof: Floats | float = 1e9) -> Floats:
    """Of the circle that holds 95% of a planar Student's t with this scale matrix."""
    middle, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    major = middle + spread
    roundness = np.sqrt(np.maximum(middle - spread, 0) / major)
    # Exact for a line and for a circle, and within 1% between them.
    normal = 1.960 + 0.488 * roundness**2.7
    circle = -2 * math.log(0.05)
    return np.sqrt(major * dof * np.expm1(circle / dof) / circle) * normal


def with_bias(radius_m: Floats, bias_m: Floats) -> Floats:
    """The 95% radius about a point that is `bias_m` from the centre of the scatter, after Rice's law."""
    return 0.67 * radius_m + np.hypot(0.33 * radius_m, bias_m)
