"""Where each event lies, how surely, and whether it is a drip."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.locate.kernels import fit_events
from aeinspect.locate.noise import Calibration, Noise, estimate_noise, radius_95, with_bias
from aeinspect.locate.records import FITTED, arrival_records, source_model, surface_heights_m
from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.events import Origin
from aeinspect.survey.tank import Role, Tank

# A wrong speed bends the arrivals much as height does, so the guard's verdict must hold at any speed in here.
DOUBTFUL_SLOWNESS = (0.94, 1.06)
# Twice the log of the likelihood ratio. A drip is not counted, so it takes much more to call one.
DRIP_EVIDENCE = 14.0
FLOOR_EVIDENCE = 5.0


@dataclass(frozen=True)
class Arrivals:
    """Event i was heard by `sensor[bounds[i]:bounds[i + 1]]`, each `lag_s` after the first, near x_m, y_m."""

    sensor: Ints
    lag_s: Floats
    bounds: Ints
    x_m: Floats
    y_m: Floats


@dataclass(frozen=True)
class Positions:
    """`fitted` holds FITTED records."""

    fitted: Array
    radius_m: Floats
    origin: Ints


class Fitter:
    def __init__(self, tank: Tank, arrivals: Arrivals, misfit_m: float) -> None:
        self.tank, self.arrivals, self.misfit_m = tank, arrivals, misfit_m
        self.members = np.diff(arrivals.bounds)
        self._records = arrival_records(
            tank.positions_m(), arrivals.sensor, arrivals.lag_s * tank.speed_m_per_s
        )

    def fit(self, slowness: tuple[float, float], on_surface: bool = False) -> Array:
        fitted = np.zeros(len(self.members), FITTED)
        fitted["x"], fitted["y"], fitted["slowness"] = self.arrivals.x_m, self.arrivals.y_m, 1.0
        fitted["z"] = surface_heights_m(self.tank)[1] if on_surface else 0.0
        model = source_model(self.tank, self.misfit_m / 10, on_surface, slowness)
        fit_events(self._records, self.arrivals.bounds, model, fitted)
        return fitted

    def fit_as(self, origin: Ints, slowness: tuple[float, float]) -> Array:
        fitted, drip = self.fit(slowness), origin == Origin.DRIP
        if drip.any():
            fitted[drip] = self.fit(slowness, on_surface=True)[drip]
        return fitted

    def origins(self, noise: Noise | None) -> Ints:
        if not self.tank.has_guard:
            return np.full(len(self.members), Origin.UNGUARDED, np.int8)
        floor, surface = (self.fit(DOUBTFUL_SLOWNESS, lifted)["squares"] for lifted in (False, True))
        dof = np.maximum(self.members - 4 - (surface < floor), 0)
        noise = noise or estimate_noise(np.minimum(floor, surface), dof, self.tank)
        # However steady the survey, one event may be noisier, and that must not make it a drip.
        wary = Noise(noise.scale_m, min(noise.dof, 20.0))
        evidence = (wary.dof + dof) * np.log(wary.variance(floor, dof) / wary.variance(surface, dof))
        is_guard = np.array([sensor.role == Role.GUARD for sensor in self.tank.enabled_sensors], np.int64)
        guards = np.add.reduceat(is_guard[self.arrivals.sensor], self.arrivals.bounds[:-1])
        evidence[(guards == 0) | (guards == self.members)] = 0
        verdicts = np.select(
            [evidence > DRIP_EVIDENCE, evidence < -FLOOR_EVIDENCE],
            [Origin.DRIP, Origin.FLOOR],
            Origin.UNDECIDED,
        )
        return verdicts.astype(np.int8)


def calibrate(tank: Tank, arrivals: Arrivals, misfit_m: float) -> Calibration:
    fitter = Fitter(tank, arrivals, misfit_m)
    origin = fitter.origins(None)
    dof = np.maximum(fitter.members - 3 - (origin == Origin.DRIP), 0)
    slowness = _common_slowness(fitter.fit_as(origin, (0.85, 1.15))[dof > 0])
    squares = fitter.fit_as(origin, (1.0, 1.0))["squares"]
    if slowness != 1:
        squares = np.minimum(squares, fitter.fit_as(origin, (slowness, slowness))["squares"])
    return Calibration(misfit_m, estimate_noise(squares, dof, tank), slowness)


def _common_slowness(free: Array) -> float:
    """From fits with the speed left free: the median of the half that tell most about it."""
    if len(free) < 10:
        return 1.0
    telling = free["slowness"][free["slowness_variance"] <= np.median(free["slowness_variance"])]
    middle = float(np.median(telling))
    standard_error = 1.86 * np.median(np.abs(telling - middle)) / math.sqrt(len(telling))
    return middle if abs(middle - 1) > max(4 * standard_error, 5e-4) else 1.0


def position_events(tank: Tank, arrivals: Arrivals, calibration: Calibration) -> Positions:
    """At the tank's stated speed. Where another speed fits better, the radius takes in the difference."""
    fitter, noise = Fitter(tank, arrivals, calibration.misfit_m), calibration.noise
    origin = fitter.origins(noise)
    dof = np.maximum(fitter.members - 3 - (origin == Origin.DRIP), 0)
    fitted = likeliest = fitter.fit_as(origin, (1.0, 1.0))
    if calibration.slowness != 1:
        other = fitter.fit_as(origin, (calibration.slowness, calibration.slowness))
        likeliest = np.where(other["squares"] < fitted["squares"] + 6 * noise.scale_m**2, other, fitted)
    variance = noise.variance(likeliest["squares"], dof)
    radius_m = radius_95(*(likeliest[name] * variance for name in ("xx", "xy", "yy")), noise.dof + dof)
    bias_m = np.hypot(fitted["x"] - likeliest["x"], fitted["y"] - likeliest["y"])
    return Positions(fitted, np.minimum(with_bias(radius_m, bias_m), tank.floor.span_m), origin)
