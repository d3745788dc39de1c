"""Where each event lies, how surely, and whether it is a drip."""

from dataclasses import dataclass

import numpy as np

from aeinspect.locate.fitter import Fitter
from aeinspect.locate.noise import Noise, radius_95, with_bias
from aeinspect.survey.arrays import Array, Floats, Ints, Mask
from aeinspect.survey.events import Origin
from aeinspect.survey.tank import Role

# A wrong speed bends the arrivals much as height does, so the guard's verdict must hold at any speed in here.
DOUBTFUL_SLOWNESS = (0.94, 1.06)
# Twice the log of the likelihood ratio. A drip is not counted, so it takes much more to call one.
DRIP_EVIDENCE = 14.0
FLOOR_EVIDENCE = 5.0
# Sources differ in rise time, so this share of the correction for late triggers stays in doubt.
WALK_DOUBT = 0.25
# And so much may one source's delays differ from the usual, where its own misfits say so.
WALK_SCATTER = 0.5


@dataclass(frozen=True)
class Positions:
    """`fitted` holds FITTED records."""

    fitted: Array
    radius_m: Floats
    origin: Ints


def origins(fitter: Fitter) -> Ints:
    """By how much better the liquid's surface explains the arrivals than the floor does."""
    tank, arrivals, calibration = fitter.tank, fitter.arrivals, fitter.calibration
    if not tank.has_guard:
        return np.full(len(fitter.members), Origin.UNGUARDED, np.int8)
    floor = fitter.fit(DOUBTFUL_SLOWNESS, calibration.walk_m, on_surface=False)["squares"]
    surface = fitter.fit(DOUBTFUL_SLOWNESS, calibration.walk_m, on_surface=True)["squares"]
    dof = np.maximum(fitter.dof(surface < floor) - 1, 0)
    # However steady the survey, one event may be noisier, and that must not make it a drip.
    wary = Noise(calibration.noise.scale_m, min(calibration.noise.dof, 20.0))
    evidence = (wary.dof + dof) * np.log(wary.variance(floor, dof) / wary.variance(surface, dof))
    is_guard = np.array([sensor.role == Role.GUARD for sensor in tank.enabled_sensors], np.int64)
    guards = np.add.reduceat(is_guard[arrivals.sensor], arrivals.bounds[:-1])
    evidence[(guards == 0) | (guards == fitter.members)] = 0
    # One hit on one guard may be another sound's.
    evidence[(guards < min(2, is_guard.sum())) & (evidence > 0)] = 0
    verdicts = np.full(len(evidence), Origin.UNDECIDED, np.int8)
    verdicts[evidence > DRIP_EVIDENCE], verdicts[evidence < -FLOOR_EVIDENCE] = Origin.DRIP, Origin.FLOOR
    return verdicts


def position_events(fitter: Fitter) -> Positions:
    """At the tank's stated speed. Where another speed fits better, the radius takes in the difference."""
    calibration, origin = fitter.calibration, origins(fitter)
    noise, drip = calibration.noise, origin == Origin.DRIP
    fitted = likeliest = fitter.fit_as(drip, 1.0, calibration.walk_m)
    if calibration.slowness != 1:
        # Where drips outnumber the floor's events and set the slowness, the latter still fit better without.
        other = fitter.fit_as(drip, calibration.slowness, calibration.walk_m)
        likeliest = np.where(other["squares"] < fitted["squares"] + 6 * noise.scale_m**2, other, fitted)
    bias_m = _apart_m(fitted, likeliest)
    if calibration.walk_m:
        bias_m += _walk_bias_m(fitter, drip)
    dof = fitter.dof(drip)
    variance = noise.variance(likeliest["squares"], dof)
    xx, xy, yy = (likeliest[name] * variance for name in ("xx", "xy", "yy"))
    return Positions(fitted, with_bias(radius_95(xx, xy, yy, noise.dof + dof), bias_m), origin)


def _walk_bias_m(fitter: Fitter, drip: Mask) -> Floats:
    """How far each event may lie off because its own triggers are later or sooner than the survey's."""
    calibration = fitter.calibration
    none, usual, double = (
        fitter.fit_as(drip, calibration.slowness, share * calibration.walk_m) for share in range(3)
    )
    slope = (double["squares"] - none["squares"]) / 2
    curvature = np.maximum(double["squares"] + none["squares"] - 2 * usual["squares"], 0)
    own_share = slope / (curvature + 2 * (calibration.noise.scale_m / WALK_SCATTER) ** 2)
    return np.hypot(WALK_DOUBT, own_share) * _apart_m(usual, none)


def _apart_m(one: Array, other: Array) -> Floats:
    return np.hypot(one["x"] - other["x"], one["y"] - other["y"])
