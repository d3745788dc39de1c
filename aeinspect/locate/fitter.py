"""Least-squares fits of many events at once, under one assumption or another."""

from dataclasses import dataclass

import numpy as np

from aeinspect.locate.kernels import fit_events
from aeinspect.locate.noise import Calibration
from aeinspect.locate.records import FITTED, arrival_records, source_model, surface_heights_m
from aeinspect.survey.arrays import Array, Floats, Ints, Mask
from aeinspect.survey.tank import Tank


@dataclass(frozen=True)
class Arrivals:
    """Event i, near x_m, y_m, has rows `bounds[i]` to `bounds[i + 1]`, each `lag_s` after its first."""

    sensor: Ints
    lag_s: Floats
    amplitude_db: Floats
    bounds: Ints
    x_m: Floats
    y_m: Floats


class Fitter:
    """The fits are FITTED records. `walk_m` is how late a hit of the calibration's `faintest_db` triggers."""

    def __init__(self, tank: Tank, arrivals: Arrivals, calibration: Calibration) -> None:
        self.tank, self.arrivals, self.calibration = tank, arrivals, calibration
        self.members = np.diff(arrivals.bounds)
        self._range_m = arrivals.lag_s * tank.speed_m_per_s
        self._records = arrival_records(tank.positions_m(), arrivals.sensor, self._range_m)
        # On a steady rise, the delay goes as the threshold over the peak.
        margin_db = np.maximum(arrivals.amplitude_db - calibration.faintest_db, 0)
        self._faintness = np.nan_to_num(10 ** (margin_db / -20), nan=0.3)

    def fit(self, slowness: tuple[float, float], walk_m: float, on_surface: bool) -> Array:
        fitted = np.zeros(len(self.members), FITTED)
        fitted["x"], fitted["y"], fitted["slowness"] = self.arrivals.x_m, self.arrivals.y_m, 1.0
        fitted["z"] = surface_heights_m(self.tank)[1] if on_surface else 0.0
        self._records["range"] = self._range_m - walk_m * self._faintness
        model = source_model(self.tank, self.calibration.misfit_m / 10, on_surface, slowness)
        fit_events(self._records, self.arrivals.bounds, model, fitted)
        return fitted

    def fit_as(self, drip: Mask, slowness: float, walk_m: float) -> Array:
        """The drips on the surface and the rest on the floor."""
        fitted = self.fit((slowness, slowness), walk_m, on_surface=False)
        if drip.any():
            fitted[drip] = self.fit((slowness, slowness), walk_m, on_surface=True)[drip]
        return fitted

    def dof(self, drip: Mask) -> Ints:
        return np.maximum(self.members - 3 - drip, 0)
